/* Noticing that a database has been moved, removed or replaced since it was opened. */
#ifndef STORAGE_OS_LOCATION_H
#define STORAGE_OS_LOCATION_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct diag;
struct directory;

struct stamp {
    uint64_t device;
    uint64_t inode;
    int64_t seconds;
    int64_t nanoseconds;
};

/* With `fd` at -1, it is never lost. */
struct location {
    int fd;
    struct stamp stamp;
    char path[PATH_MAX];
};

/* With the directory locked. `shared` is what the processes that are in have found. */
int location_note(struct location *location, const struct directory *directory, struct diag *diag,
                  bool is_first_in, struct stamp *shared);

bool location_is_lost(const struct location *location);

#endif
