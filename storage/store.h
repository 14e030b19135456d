/* Opening a database, the latch that guards it, and the work that whoever is there does for it. See README.
 */
#ifndef STORAGE_STORE_H
#define STORAGE_STORE_H

#include "base/buffer.h"
#include "base/observer.h"
#include "storage/region/handle.h"
#include "storage/wal/record.h"

/* In TREE_VERSIONS, TREE_CHANGES and TREE_MOVES, the merge drops every entry that is in no such range. A
 * bound is three numbers of 8 bytes. The low bound of a range of versions is a snapshot: its table and its
 * commit. */
struct kept_range {
    uint64_t tree;
    char low[3 * sizeof(uint64_t)];
    char high[3 * sizeof(uint64_t)];
};

struct kept_range kept_every_change_log(void);

struct store_options {
    bool must_exist;    /* no database is created */
    bool is_unfinished; /* it is a copy that is being made, and has no format file yet */
    bool is_host;       /* of a replica; see replica.h */
    struct region_options region;
    size_t cache_bytes;    /* counts for the first connection of a process */
    size_t memtable_bytes; /* counts for the first process in */
    int64_t patience;      /* as in struct store, and for others who are opening or closing */

    /* Under the latch: appends a struct kept_range for all that is still needed. If NULL, every change log
     * is. */
    int (*list_kept)(struct store *store, struct buffer *ranges);
};

/* Creates the database if the directory is missing or empty. store_close is safe after a failure. */
int store_open(struct store *store, struct diag *diag, const char *directory,
               const struct store_options *options);

/* A connection that still has a slot leaves it to be cleared by others, as if its process had died. */
int store_close(struct store *store);

const char *store_directory(const struct store *store);

/* A path to the same, which stays so if the directory is replaced. */
const char *store_home(const struct store *store);

/* Whether this is a child of fork looking at its parent's connection. Then store_latch fails. */
static inline bool store_is_inherited(const struct store *store)
{
    return store->region->is_inherited;
}

/* ERR_DATABASE_GONE if it has been moved, removed or replaced. The latch sees to this too, but not at every
 * turn. */
int store_check_location(struct store *store);

/* ---- The latch ---- */

/* It nests. If the last holder died, this first finishes or forgets what that was writing. */
int store_latch(struct store *store);
void store_unlatch(struct store *store);

/* The same for a long task, which notices store_cancel. */
int store_latch_for_task(struct store *store);

/* For the rare hold that is long: tells those who wait that it is getting on. */
void store_note_progress(struct store *store);

/* ---- Counters, under the latch. They start at 1, and survive any crash. ---- */

/* Takes `count` numbers in a row. */
int counter_take(struct store *store, enum counter counter, uint64_t count, uint64_t *first);

/* No number above this has been taken. */
uint64_t counter_last(const struct store *store, enum counter counter);

/* ---- Outside the latch ---- */

/* Returns once the commit is on disk, or a replica's is confirmed. ERR_OUTCOME_UNKNOWN if that cannot be
 * done. */
int store_await_durable(struct store *store, uint64_t commit);

/* After writing: archives the log, and takes the turns of the merge that this connection owes. A failure is
 * not the commit's, so it is only a warning. Under the latch it does nothing. */
void store_maintain(struct store *store);

/* Has the next store_maintain merge every commit so far, to give back the disk space of what has been
 * dropped. */
void store_request_checkpoint(struct store *store);

/* Merges every commit so far into the trees. The tree `rewritten`, unless that is 0, moves to a new, packed
 * file. The observer may be NULL. */
int store_checkpoint(struct store *store, uint64_t rewritten, struct observer *observer);

/* From now on every commit is also copied to this directory, or to none if it is NULL. */
int store_set_archive(struct store *store, const char *directory);

/* The directory, or "". `is_behind` says that the archive lacks some commit, and could not be given it now.
 */
int store_archive(struct store *store, char directory[PATH_MAX], bool *is_behind);

#endif
