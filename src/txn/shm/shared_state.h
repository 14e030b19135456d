/* The shared state: what the transactions of a database know of each other, in memory that every process
 * maps. It has a slot for each backend, an entry for each table in use, and a "use" for each lock,
 * snapshot or cursor that a backend has on a table. It is read and written only under the latch, except
 * for what is atomic.
 *
 * Its writer may die at any instruction. So each fact is set by one store, made last, and whatever links
 * facts together (lists, hash chains) is derived, and rebuilt by shared_repair. */
#ifndef TXN_SHM_SHARED_STATE_H
#define TXN_SHM_SHARED_STATE_H

#include "storage/region/latch.h"
#include "storage/store.h"
#include "txn/shm/status.h"
#include "txn/table/layout.h"

enum {
    SHARED_STATE_VERSION = 3,
    SHARED_TABLES = 8192, /* in use at one moment; idle ones are forgotten to make room */
    SHARED_BUCKETS = 1024,
    SHARED_USES = 128 * 1024,
    SHARED_RINGS = 512,
    RING_BYTES = 64 * 1024,
    LOCK_PARTITIONS = 32,
    NO_SLOT = -1,
    TRANSACTION_ABORTED = -1,
};

/* One connection, at the index of its slot. */
struct backend_state {
    uint64_t top_step;         /* no row lock of this slot has a later step */
    uint64_t live_from;        /* its row locks of earlier steps have been released */
    uint64_t cursor_live_from; /* likewise, for those of SCOPE_CURSOR */
    int64_t last_seen;         /* when it was last found alive */
    bool has_images;
    bool has_waiters;
    bool is_blocked;
    bool is_only_queued;
    atomic_bool left_transaction; /* it rolled back without the latch, and anyone may release what it held */
    atomic_bool left_uses;        /* some of its uses are abandoned */
    struct slot_set blockers;
    uint64_t wanted_row;     /* as in struct locker, while it is blocked */
    int64_t wanted_since;    /* 0 if it is not to be lined up behind another */
    struct slot_set awaited; /* it wants waking when these let go, but does not sleep for them */
    atomic_uint releases;    /* times that one of those has */
    _Atomic int64_t
        began; /* its transaction; 0 if there is none, or TRANSACTION_ABORTED: see remote_abort.c */
    _Atomic uint64_t aborter_session;
    _Atomic uint64_t aborter_process;
    _Atomic int64_t aborter_timeout;
    _Atomic int64_t holds_until; /* when HOLD_TIMEOUT ends its transaction, on the steady clock; or 0 */
    int64_t hold_timeout;

    uint32_t held_bytes; /* of its list of held rows; see lock/held_rows.h */
    bool holds_unlisted_rows;
};

static inline void backend_release_row_locks(struct backend_state *state)
{
    state->live_from = state->top_step + 1;
    state->cursor_live_from = state->live_from;
    state->held_bytes = 0;
    state->holds_unlisted_rows = false;
}

enum use_kind {
    USE_LOCK,         /* a transaction's locks on the table */
    USE_PIN,          /* a snapshot */
    USE_CONSUMER,     /* a dequeue cursor */
    USE_SUBSCRIBER,   /* a channel cursor, or one that reads a subscription */
    USE_SUBSCRIPTION, /* a copy of what is stored, with no slot */
    USE_BACKLOG,      /* a look at a subscription as it was, for which the log is kept */
    USE_WATCHER,      /* wants waking at each commit, and nothing more */
    USE_KIND_COUNT
};

struct log_position {
    uint64_t commit;
    uint64_t order;
};

struct log_size {
    uint64_t rows;
    uint64_t bytes;
};

/* A place in a table's change log, and how much had been logged before it. */
struct log_mark {
    struct log_position position;
    struct log_size passed;
    int64_t time; /* of the last commit before it, or 0 if that is not known */
};

/* One connection's interest in one table. Uses and tables refer to each other by index, from 1;
 * 0 is none. */
struct table_use {
    bool in_use;
    atomic_bool is_abandoned; /* its owner let go of it without the latch */
    uint8_t kind;
    int slot; /* NO_SLOT for a subscription */
    int table;
    int next;
    union {
        struct {
            uint8_t held;    /* a bit for each table_mode */
            uint8_t wanted;  /* likewise, while it waits */
            bool locks_rows; /* every row committed up to `rows_through` */
            bool locks_keys; /* every unique key that is not in the table */
            int64_t wanted_since;
            uint64_t rows_through;
            uint64_t grouping; /* that all its rows were taken under; 0 for no rows, UINT64_MAX if mixed */
            int64_t since;
            int64_t rows_held;
            int64_t rows_taken; /* by embedded statements */
        } lock;
        struct {
            uint64_t commit;  /* the table's last commit when it was taken */
            bool keeps_trees; /* some of the table's have been dropped since */
        } pin;
        struct {
            uint64_t seen;          /* the ring's head when it last found nothing */
            uint64_t grouping_tree; /* it wants to hear of entries that leave this tree; or 0 */
            uint64_t test_hash;     /* as in its options, while it can speak for those that are alike */
            int64_t watches_for;    /* the due time at which it will wake for them; or 0 */
            bool is_waiting;
            atomic_bool is_parked; /* its cursor is closed */
            bool owes_handoff;     /* it was woken for a row, and must see that someone takes it */
        } consumer;
        struct {
            struct log_mark mark;  /* it has read the log up to here */
            struct log_mark kept;  /* of a subscription: the log before this is of no more use to it */
            int64_t retention;     /* for how long that stays behind the mark */
            uint8_t log;           /* an enum log_kind */
            uint64_t limit;        /* on the bytes behind */
            uint64_t subscription; /* that it is or reads, or 0 */
            bool has_overflowed;
            bool has_turn;                 /* to read the subscription */
            _Atomic uint32_t rows_in_hand; /* before the mark, but not yet fetched */
            _Atomic uint32_t bytes_in_hand;
        } subscriber; /* and the two kinds after it */
    };
};

/* Rows, since the table's entry in the shared state was made. */
struct table_counts {
    int64_t published;
    int64_t consumed;
    int64_t rolled_back;
    int64_t discarded;
    int64_t uncomputable; /* times that a consumer passed one over */
};

struct table_state {
    uint64_t id; /* 0 if the entry is free */
    int next;
    int uses[USE_KIND_COUNT];
    uint64_t last_commit;
    uint64_t last_sync_commit;
    uint64_t last_move_commit; /* that changed the table key of a row */

    bool rows_are_known;
    bool identity_is_known;
    bool rows_are_exact;
    int64_t rows;      /* how many more it has than when this entry was made */
    int64_t base_rows; /* how many it had then: estimated once `rows_are_known`, or counted */
    struct table_counts counts;
    struct {
        uint64_t commit;
        uint8_t key_length; /* 0 if none is known */
        char key[55];
    } oldest; /* see monitor/oldest_row.c */
    uint64_t identities_used;
    struct log_size logged[LOG_KIND_COUNT];  /* in all; only differences mean anything */
    atomic_bool is_followed[LOG_KIND_COUNT]; /* commits must append; one that finds no reader clears this */
    int ring;
    uint64_t ring_tail; /* positions count every byte ever pushed; nothing before the tail can be read */
    uint64_t ring_head;
    uint64_t ring_settled; /* no waiting consumer needs waking for what is before this */
};

/* See lock/lock_table.c. */
struct lock_partition {
    uint32_t name;
    uint64_t cells_used;
};

struct shared_state {
    _Atomic uint64_t schema_commit; /* the last commit to the catalog */
    _Atomic int64_t last_sweep;
    uint64_t last_sync_commit;
    uint64_t hash_seed;
    int64_t sampled_second; /* see changelog/commit_times.c */
    uint64_t repairs;
    struct lock_partition lock_partitions[LOCK_PARTITIONS];
    int table_limit; /* no entry above these has ever been used, or has disk space */
    int use_limit;
    int ring_limit;
    int free_uses;
    int buckets[SHARED_BUCKETS];
    bool ring_in_use[SHARED_RINGS + 1];
    struct backend_state backends[LIMIT_CONNECTIONS];

    struct table_state tables[SHARED_TABLES + 1];
    struct table_use uses[SHARED_USES + 1];
    char rings[SHARED_RINGS][RING_BYTES];
    struct backend_status statuses[LIMIT_CONNECTIONS];
};

static inline struct shared_state *shared_of(const struct store *store)
{
    return store->area;
}

static inline struct table_use *use_at(struct shared_state *shared, int index)
{
    return index == 0 ? NULL : &shared->uses[index];
}

static inline struct table_use *use_first(struct shared_state *shared, const struct table_state *table,
                                          enum use_kind kind)
{
    return use_at(shared, table->uses[kind]);
}

static inline struct table_use *use_next(struct shared_state *shared, const struct table_use *use)
{
    return use_at(shared, use->next);
}

static inline struct table_state *use_table(struct shared_state *shared, const struct table_use *use)
{
    return &shared->tables[use->table];
}

/* Gives new shared state the disk space that reading takes, so that it goes on when the disk is full. */
int shared_reserve_first(struct store *store);

/* Finds or makes a table's entry. It stays put while the latch is held, and for as long as the table has a
 * use. */
int shared_table(struct store *store, uint64_t id, struct table_state **table);

/* A use of this backend's, zeroed. */
int use_add(struct store *store, struct table_state *table, enum use_kind kind, struct table_use **use);
void use_remove(struct shared_state *shared, struct table_use *use);

void shared_repair(struct shared_state *shared);

#endif
