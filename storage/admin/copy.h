/* A database that is being made as a copy of another, for a backup or a restore. Its directory is claimed
 * with UNFINISHED_FILE, which becomes the format file when all else is on disk. Until then nobody can open
 * it, nor make a database in it. */
#ifndef STORAGE_ADMIN_COPY_H
#define STORAGE_ADMIN_COPY_H

#include "storage/store.h"
#include "storage/wal/control.h"

struct copy {
    struct diag *diag;
    struct observer *observer;
    struct directory directory;
    bool was_made;
    bool is_claimed;

    struct store store;     /* open once the trees have been copied */
    struct origin position; /* in the original's log, up to which it has every commit */
    struct buffer record;   /* scratch */
};

/* destination.c. `purpose` is for messages: "back up" or "restore". Close it even if opening fails; a failed
 * `status` discards it. */
int destination_open(struct copy *copy, struct store *original, const char *path, const char *purpose);
int destination_close(struct copy *copy, int status);

/* Copies the trees, each entry as it is at some moment of the call. So the copy is whole only once it has
 * been given the log from copy->position to the end of the call. `next` has the original's counters. */
int copy_trees(struct copy *copy, struct store *original, const uint64_t next[COUNTER_COUNT]);

/* Gives it a record that follows its position, with any run that this names in the reader's directory. */
int copy_add_record(struct copy *copy, const struct wal_reader *reader, const struct record_header *record);

/* Closes its store. New SYSKEYs start after a gap, since the original may have given out more. */
int copy_finish(struct copy *copy);

#endif
