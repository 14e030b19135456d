/* The file in which typed statements outlast the session. */
#ifndef SHELL_TERMINAL_HISTORY_FILE_H
#define SHELL_TERMINAL_HISTORY_FILE_H

enum {
    HISTORY_FILE_SIZE = 1000
};

/* From malloc; NULL if the user has no home. */
char *history_file_path(void);

/* These return 0 or an errno value. Loading hands over the entries, oldest first. */
int history_file_load(const char *path, void (*add)(const char *entry));
int history_file_append(const char *path, const char *entry);

#endif
