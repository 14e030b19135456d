/* The locks of one transaction, and the lock manager's calls for the rest of the transaction layer. They
 * need the latch unless they say otherwise. A "try" or a "test" never waits: it gives STATUS_WAIT, with
 * `blockers` set. */
#ifndef TXN_LOCK_LOCKER_H
#define TXN_LOCK_LOCKER_H

#include "base/buffer.h"
#include "storage/store.h"
#include "txn/lock/lock.h"

struct backend;
struct layout;
struct record;
struct table_state;
struct table_use;

/* Rows of one table; see row_counts.c. */
struct row_counts {
    int64_t held;
    int64_t taken;
    int64_t discarded;
};

/* What the transaction holds in one table. A step of 0 means "not held". */
struct held_table {
    uint64_t id;
    struct table_use *use;
    uint64_t mode_step[TABLE_MODE_COUNT];
    uint64_t all_rows_step;
    uint64_t all_keys_step;
    uint64_t redefined_step; /* DDL has changed its layout */

    bool uses_identity;

    uint64_t row_locks;
    uint64_t cursor_locks;    /* those of them that have SCOPE_CURSOR */
    uint64_t locking_cursors; /* the sets of those that have such locks, and TABLE_SHARE */
    uint64_t sharing_cursors;
    uint64_t key_locks;
    uint64_t bulk_step; /* the step that took `bulk_locks` of the row locks */
    uint64_t bulk_locks;
    uint64_t changed_rows;     /* committed rows that the commit deleted or updated */
    struct buffer locked_keys; /* counted keys, for telling consumers of their release */
    bool locked_too_many;      /* `locked_keys` is not complete */
    struct row_counts counts;
    struct buffer marks;
};

/* Set `backend`, and `give_up_at` to FOREVER; zero the rest. */
struct locker {
    struct backend *backend;

    struct held_table *tables; /* kept, with their buffers, from one transaction to the next */
    int table_count;
    int table_capacity;

    bool is_serializable;
    int cursor;               /* see lock_set_cursor */
    uint64_t grouping;        /* under which a row is being locked, or 0; see queue/groups.h */
    uint64_t last_lock;       /* the hash that row_lock_try has just locked, or 0 */
    uint64_t last_owner;      /* which tells that lock from others on the same row */
    bool last_lock_is_first;  /* that row was not held before */
    bool last_lock_is_listed; /* or only for a foreign key; see held_rows.h */
    struct buffer taken;      /* its latest row locks, in order */
    uint64_t forgotten_step;  /* `taken` has all those of later steps */

    uint64_t wanted_row;      /* the hash that row_lock_try was last refused, if only one can have it; or 0 */
    int64_t waits_since;      /* in wait_for_lock, or 0 */
    struct slot_set blockers; /* who stood in the way of the last request */
    bool is_only_queued;      /* they hold nothing in the way: they asked first */
    bool is_blocked;          /* the shared state says so too */
    int64_t give_up_at;       /* see lock_bound_waits */

    bool refuses_waits;
    struct stall stall;
};

void locker_free(struct locker *locker);

/* ---- table_lock.c ---- */

/* NULL if the transaction has not asked for a lock on the table. Needs no latch. */
struct held_table *held_table_find(const struct locker *locker, uint64_t id);

int table_lock_try(struct locker *locker, uint64_t id, enum table_mode mode, bool is_consumer,
                   struct held_table **held);

/* Whether anyone else who is alive holds a lock in the way. Takes none. */
int table_lock_test(struct locker *locker, uint64_t id, enum table_mode mode);

/* Withdraws a request that gave STATUS_WAIT. */
void table_lock_stop_wanting(struct locker *locker);

/* The transaction has TABLE_HOLD or TABLE_WRITE already, so nobody is in the way. */
void table_lock_hold_until_end(struct locker *locker, struct held_table *held);

/* Gives up what this step and later ones took, or everything if `step` is 0. */
void table_lock_release(struct locker *locker, uint64_t step, bool committed);

/* As table_lock_release for a commit, but the tables that cursors have locked rows in stay held. Moves those
 * to the front, and gives their number. */
int table_lock_pass_on(struct locker *locker, uint64_t cursors);

/* ---- row_lock.c ---- */

int row_lock_try(struct locker *locker, struct held_table *held, const struct record *record,
                 enum row_mode mode, enum lock_scope scope);

/* STATUS_WAIT if the row could not be locked in this mode now. */
int row_lock_test(struct locker *locker, const struct table_state *table, const struct record *record,
                  enum row_mode mode);

/* Whether anyone at all, this transaction included, has the row locked. */
int row_lock_is_held(struct locker *locker, const struct table_state *table, const struct record *record,
                     bool *is_held);

/* Locks a unique key that is not in the table. */
int row_lock_try_key(struct locker *locker, struct held_table *held, uint64_t tree, struct slice key);

/* How long a lock lasts that is taken in looking up a unique key. */
enum lock_scope row_lock_scope_of_keys(const struct locker *locker);

/* Locks on the groups of ORDERED PER. */
int row_lock_test_group(struct locker *locker, uint64_t grouping, struct slice group);
int row_lock_take_group(struct locker *locker, uint64_t grouping, struct slice group);

/* For AT MOST: each row that is taken has a place in its group. Counting adds to *count. */
int row_lock_count_places(struct locker *locker, uint64_t grouping, struct slice group,
                          const struct slot_set *left_out, int *count);
int row_lock_take_place(struct locker *locker, uint64_t grouping, struct slice group);

/* The step whose undoing would free a row that the transaction holds. */
int row_lock_step(struct locker *locker, const struct held_table *held, struct slice key, uint64_t *step);

/* These give up the locks of this step and later ones, and the lock that row_lock_try has just taken. */
int row_lock_release_steps(struct locker *locker, uint64_t step);
int row_lock_release_last(struct locker *locker);

/* The locks of all other cursors become ordinary ones. */
int row_lock_keep_only_cursors(struct locker *locker, uint64_t cursors);

/* After a commit that has kept some locks: brings the list of held rows up to date. */
void row_lock_forget_released(struct locker *locker);

/* ---- lock_wait.c ---- */

typedef int attempt_fn(void *context);

/* Outside the latch: calls `attempt`, each time under the latch of its own, until it stops giving
 * STATUS_WAIT. */
int wait_for_lock(struct locker *locker, const struct layout *layout, attempt_fn *attempt, void *context);

/* Outside the latch: withdraws the request that was blocked, if one was. */
void lock_stop_waiting(struct locker *locker);

void wait_add_blocker(struct locker *locker, int slot, bool is_first);

/* Under the latch whose lock request gave STATUS_WAIT. Gives STATUS_WAIT, STATUS_AGAIN if a blocker turned
 * out to be dead, or ERR_DEADLOCK: whoever closes a cycle is its victim. */
int wait_note_blocked(struct locker *locker, const struct layout *layout);

/* As wait_note_blocked, for a connection that will go on with other things and so closes no cycle. */
void wait_note_awaited(struct locker *locker);

void wait_note_unblocked(struct locker *locker);

/* The lock timeout for a table, and the error for having reached it. These need no latch. */
int64_t wait_lock_timeout(const struct locker *locker, uint64_t table);
int wait_timed_out(struct locker *locker, const struct layout *layout);

/* ---- row_counts.c ---- */

int row_counts_add(struct locker *locker, struct held_table *held, int rows_held, int rows_taken);
void row_counts_undo(struct locker *locker, struct held_table *held, uint64_t step);

/* What a use still has when it is given up counts as rolled back. */
void row_counts_commit(struct locker *locker, const struct held_table *held);

#endif
