/* The board: what transactions share, in memory that every process maps. It is read and written only during a
 * visit, except for what is atomic.
 *
 * Its writer may die at any instruction. So each fact is set by one store, made last, and whatever links
 * facts together (lists, hash chains) is derived, and rebuilt by board_repair. */
#ifndef TXN_BOARD_H
#define TXN_BOARD_H

#include "storage/link.h"
#include "txn/notice.h"

enum {
    BOARD_VERSION = 2,
    BOARD_TABLES = 8192, /* in use at one moment; idle ones are forgotten to make room */
    BOARD_BUCKETS = 1024,
    BOARD_CLAIMS = 128 * 1024,
    BOARD_RINGS = 512,
    RING_BYTES = 64 * 1024,
    NO_SLOT = -1,
    TRANSACTION_ENDED = -1,
};

/* Keeps the compiler from moving a store across the one that makes it count. */
static inline void board_order_stores(void)
{
    atomic_signal_fence(memory_order_seq_cst);
}

/* One connection, at the index of its slot. */
struct peer {
    uint64_t top_step;         /* no row lock of this slot has a later step */
    uint64_t live_from;        /* its row locks of earlier steps have been released */
    uint64_t cursor_live_from; /* likewise, for those of SCOPE_CURSOR */
    int64_t last_seen;         /* when it was last found alive */
    bool has_images;
    bool has_loose_trees;
    bool has_waiters;
    bool is_blocked;
    bool is_only_queued;
    atomic_bool left_transaction; /* it rolled back without a visit, and anyone may release what it held */
    atomic_bool left_claims;      /* some of its claims are abandoned */
    struct slot_set blockers;
    struct slot_set awaited; /* it wants waking when these let go, but does not sleep for them */
    atomic_uint releases;    /* times that one of those has */
    _Atomic int64_t began;   /* its transaction; 0 if there is none, or TRANSACTION_ENDED: see ending.c */
    _Atomic uint64_t ender_session;
    _Atomic uint64_t ender_process;
};

enum claim_kind {
    CLAIM_LOCK,         /* a transaction's locks on the table */
    CLAIM_PIN,          /* a snapshot */
    CLAIM_CONSUMER,     /* a dequeue cursor */
    CLAIM_SUBSCRIBER,   /* a channel cursor, or one that reads a subscription */
    CLAIM_SUBSCRIPTION, /* a copy of what is stored, with no slot */
    CLAIM_BACKLOG,      /* a look at a subscription as it was, for which the log is kept */
    CLAIM_WATCHER,      /* wants waking at each commit, and nothing more */
    CLAIM_KIND_COUNT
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
};

/* One connection's interest in one table. Claims and tables refer to each other by index, from 1;
 * 0 is none. */
struct claim {
    bool in_use;
    atomic_bool is_abandoned; /* its owner let go of it without a visit */
    uint8_t kind;
    int slot; /* NO_SLOT for a pin that only stays until its versions have been deleted */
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
            uint64_t commit; /* the table's last commit when it was taken */
            bool has_versions;
            bool keeps_trees; /* some of the table's have been dropped since */
        } pin;
        struct {
            uint64_t seen;          /* the ring's head when it last found nothing */
            uint64_t grouping_tree; /* it wants to hear of entries that leave this tree; or 0 */
            bool is_waiting;
            atomic_bool is_parked; /* its cursor is closed */
            bool has_baton;        /* it was woken for a row, and must see that someone takes it */
        } consumer;
        struct {
            struct log_mark mark;  /* the log before this is of no more use to it */
            uint64_t limit;        /* on the bytes behind */
            uint64_t subscription; /* that it is or reads, or 0 */
            bool has_overflowed;
            bool has_turn;                 /* to read the subscription */
            _Atomic uint32_t rows_in_hand; /* before the mark, but not yet fetched */
            _Atomic uint32_t bytes_in_hand;
        } subscriber; /* and the two kinds after it */
    };
};

struct table_state {
    uint64_t id; /* 0 if the entry is free */
    int next;
    int claims[CLAIM_KIND_COUNT];
    uint64_t last_commit;
    uint64_t last_sync_commit;
    uint64_t last_move_commit; /* that changed the table key of a row */
    _Atomic uint64_t endings;  /* counts the times that DDL has ended its streams */
    bool has_litter;           /* versions or log entries that nobody needs */
    bool has_dropped_trees;
    bool rows_are_known;
    bool identity_is_known;
    bool rows_are_exact;
    int64_t rows;      /* how many more it has than when this entry was made */
    int64_t base_rows; /* how many it had then: estimated once `rows_are_known`, or counted */
    struct table_counts counts;
    uint64_t identities_used;
    struct log_size logged;        /* in all; only differences mean anything */
    struct log_size logged_before; /* the commit below */
    uint64_t last_logged_commit;
    int ring;
    uint64_t ring_tail; /* positions count every byte ever pushed; nothing before the tail can be read */
    uint64_t ring_head;
    uint64_t ring_settled; /* no waiting consumer needs waking for what is before this */
};

struct board {
    _Atomic uint64_t schema_commit; /* the last commit to the catalog */
    atomic_bool has_litter;
    _Atomic int64_t last_sweep;
    uint64_t last_sync_commit;
    uint64_t hash_seed;
    uint64_t repairs;
    uint32_t lock_table; /* see row_lock.c */
    uint64_t lock_cells_used;
    int table_limit; /* no entry above these has ever been used, or has disk space */
    int claim_limit;
    int ring_limit;
    int free_claims;
    int buckets[BOARD_BUCKETS];
    bool ring_in_use[BOARD_RINGS + 1];
    struct peer peers[LIMIT_CONNECTIONS];

    struct table_state tables[BOARD_TABLES + 1];
    struct claim claims[BOARD_CLAIMS + 1];
    char rings[BOARD_RINGS][RING_BYTES];
    struct notice notices[LIMIT_CONNECTIONS];
};

static inline struct board *board_of(const struct link *link)
{
    return link->area;
}

static inline struct claim *claim_at(struct board *board, int index)
{
    return index == 0 ? NULL : &board->claims[index];
}

static inline struct claim *claim_first(struct board *board, const struct table_state *table,
                                        enum claim_kind kind)
{
    return claim_at(board, table->claims[kind]);
}

static inline struct claim *claim_next(struct board *board, const struct claim *claim)
{
    return claim_at(board, claim->next);
}

static inline struct table_state *claim_table(struct board *board, const struct claim *claim)
{
    return &board->tables[claim->table];
}

/* Gives a new board the disk space that reading takes, so that it goes on when the disk is full. */
int board_reserve_first(struct link *link);

/* Finds or makes a table's entry. It stays put for the visit, and for as long as the table has a claim. */
int board_table(struct link *link, uint64_t id, struct table_state **table);

/* A claim of this link's, zeroed. */
int board_claim(struct link *link, struct table_state *table, enum claim_kind kind, struct claim **claim);
void board_unclaim(struct board *board, struct claim *claim);

void board_repair(struct board *board);

#endif
