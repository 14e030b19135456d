/* The file in which typed statements outlast the session. */
#ifndef SHELL_TERMINAL_HISTORY_H
#define SHELL_TERMINAL_HISTORY_H

enum {
    TERMINAL_HISTORY_SIZE = 1000
};

/* From malloc; NULL if the user has no home. */
char *terminal_history_path(void);

/* These return 0 or an errno value. Loading hands over the entries, oldest first. */
int terminal_history_load(const char *path, void (*add)(const char *entry));
int terminal_history_append(const char *path, const char *entry);

#endif
