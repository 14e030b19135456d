/* A watch over what Berkeley DB does with files and memory. Left alone, it retries a failed sync, takes a
 * failed read for the end of the log and a page of zeros for the end of a tree, and maps files that have no
 * disk space.
 *
 * In a thread that has no watch, its hooks only pass the call on (hooks.h). */
#ifndef STORAGE_WATCH_H
#define STORAGE_WATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "storage/loans.h"

struct database;

enum {
    FILE_NAME_SIZE = 32,
    REGION_FILES = 3
};

/* The first thing that went wrong, which Berkeley DB may report as something else, or not at all. */
struct failure {
    int error; /* an errno value, EBADMSG for a page that is not the one asked for, or 0 */
    const char *action;
    char file[FILE_NAME_SIZE]; /* empty if it is not known */
    uint32_t page;
    bool is_final; /* every later write and sync fails too */
};

/* A zeroed watch is ready. */
struct watch {
    struct database *database; /* NULL for a temporary file */
    struct failure failure;
    bool has_suspect;
    bool is_opening; /* any failure is final, and a page may be one that was never written */
    uint64_t bytes_written;
    uint64_t newest_page;         /* the latest position in the log that a page has named when it was read */
    char suspect[FILE_NAME_SIZE]; /* see watch_note_suspect */
    struct loans loans;

    int last_read_fd; /* plus 1; 0 if the suspect was opened since */
    int unretried_error;
    int region_fds[REGION_FILES]; /* each plus 1 */
};

/* For hooks_install. */
void watch_install(void);

/* Makes this, or NULL, the thread's watch, and gives the one before. */
struct watch *watch_exchange(struct watch *watch);

void watch_note_failure(struct watch *watch, int error, const char *action, const char *file);

/* When Berkeley DB first complains while it opens: names the file that it last opened or read. */
void watch_note_suspect(struct watch *watch);

/* For a file whose sync has failed. */
void watch_note_lost_writes(struct database *database, int fd, const char *file, int error);

/* Once the environment is closed or abandoned: frees what Berkeley DB has not. */
void watch_end_environment(struct watch *watch);

#endif
