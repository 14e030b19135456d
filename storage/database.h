/* A database as one process has it open, and the state that its processes share. Each part belongs to the
 * module that is named after it; the files of this folder put them together. */
#ifndef STORAGE_DATABASE_H
#define STORAGE_DATABASE_H

#include "storage/memtable/memtable.h"
#include "storage/merge.h"
#include "storage/open_trees.h"
#include "storage/os/location.h"
#include "storage/piece.h"
#include "storage/store.h"
#include "storage/wal/control.h"
#include "storage/wal/wal.h"

/* See counter.c. */
struct counter_state {
    uint64_t next[COUNTER_COUNT];
    uint64_t ceiling[COUNTER_COUNT];
};

/* See space.c. */
struct space_state {
    int64_t allowance;
    _Atomic int64_t reusable; /* bytes that merges have deleted from the trees */
};

/* See archive.c. */
struct archive_state {
    _Atomic uint64_t
        position; /* a generation, and then 32 bits of the offset of its last record there; or 0 */
    _Atomic int64_t synced_at;
    bool is_of_original; /* this database is a copy, whose log must not be mixed with that */
    char directory[PATH_MAX];
};

enum replica_role {
    ROLE_NONE, /* it is no replica */
    ROLE_FOLLOWS,
    ROLE_STARTS_TO_LEAD,
    ROLE_LEADS,
    ROLE_DEPOSED
};

/* See replica.c. The confirmed commit is in the crash header, so that it outlives the host. */
struct replica_state {
    _Atomic enum replica_role role;
    uint32_t host_ticket; /* or 0 */

    _Atomic int64_t lease_until;
    _Atomic uint32_t round; /* rises when one of those changes for a waiter */
    atomic_bool has_waiters;
    int node_count;
    mx_node nodes[MX_MOST_NODES];
};

/* In the region. What is not atomic is guarded by the latch. */
struct store_state {
    uint64_t id;
    struct stamp format;
    bool is_pristine_backup; /* nothing has been written to it but the rollback of the rows that were held */
    size_t memtable_limit;
    struct counter_state counters;
    struct space_state space;
    struct wal_state wal;

    /* The first generation that is not in the trees. If it is not the present one, its memtable is frozen. */
    _Atomic uint64_t checkpoint;
    uint64_t merged_commit;
    bool has_pending_files;       /* of the generation before it */
    uint32_t stamps[TREE_STAMPS]; /* one changes when the files of a tree do, at its id modulo the count */

    struct memtable_state memtables[2]; /* each at its generation modulo 2 */
    struct merge_state merge;
    struct archive_state archive;
    struct replica_state replica;
};

struct database {
    struct database *next; /* these two are guarded by the registry's mutex */
    int connections;

    struct directory directory;
    struct location location;
    _Atomic int64_t located_at;
    struct region region;
    struct store_state *state;
    struct store_options options;

    /* Guarded by the latch. */
    struct wal wal;
    struct memtable memtables[2];
    struct open_trees trees;
    struct buffer dead_low; /* cursor.c's */
    struct buffer dead_high;

    /* Of a replica's host. */
    int host_fd;
    struct outbox outbox;
    struct inbox inbox;
};

static inline struct memtable *database_memtable(struct database *database, uint64_t generation)
{
    return &database->memtables[generation % 2];
}

static inline struct memtable *database_active(struct database *database)
{
    return database_memtable(database, database->state->wal.generation);
}

/* NULL if none is. */
static inline struct memtable *database_frozen(struct database *database)
{
    uint64_t generation = database->state->checkpoint;
    return generation == database->state->wal.generation ? NULL : database_memtable(database, generation);
}

/* Under the latch. */
static inline int database_tree(struct store *store, uint64_t id, struct open_tree **tree)
{
    const struct store_state *state = store->database->state;
    struct file_state files = { state->stamps,
                                state->has_pending_files ? state->checkpoint - 1 : NO_PENDING };
    return open_trees_find(&store->database->trees, store->diag, &files, id, tree);
}

/* counter.c, under the latch: begins the log, unless that has been done since the database was opened. */
int counter_begin_log(struct store *store);

/* Likewise: sees to it that the numbers up to this one are never given out. */
int counter_pass(struct store *store, enum counter counter, uint64_t last);

/* store.c: returns once the commit is on this database's own disk. */
int store_sync(struct store *store, uint64_t commit);

#endif
