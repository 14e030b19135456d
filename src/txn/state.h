/* A transaction's private state, and the calls that this folder's files make of each other. */
#ifndef TXN_STATE_H
#define TXN_STATE_H

#include "base/clock.h"
#include "storage/tree.h"
#include "txn/activity.h"
#include "txn/board.h"
#include "txn/lock.h"
#include "txn/stage.h"
#include "txn/txn.h"

/* Rows of one table; see tally.c. */
struct tally {
    int64_t held;
    int64_t taken;
    int64_t discarded;
};

/* What the transaction holds in one table. A step of 0 means "not held". */
struct held_table {
    uint64_t id;
    struct claim *claim;
    uint64_t mode_step[TABLE_MODE_COUNT];
    uint64_t all_rows_step;
    uint64_t all_keys_step;
    uint64_t redefined_step; /* DDL has changed its layout */
    uint64_t seized_step;    /* DDL that will end its streams */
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
    struct tally tally;
    struct buffer marks;
};

/* A tree that DDL has created or dropped. */
struct tree_change {
    uint64_t tree;
    uint64_t step;
    uint64_t dropped_from; /* its table, or 0 if it was created */
};

/* With a table's id, names the owner of the loose trees that were dropped from it. No session has this bit.
 */
#define OWNED_BY_TABLE (UINT64_C(1) << 63)

struct consumer;
struct snapshot;

struct txn {
    struct link link;
    struct board *board;
    struct peer *peer;
    struct diag *diag;
    struct budget *budget;
    const struct txn_settings *settings;
    bool gate_is_stuck; /* the last try at a visit failed, so clean-up does not wait for one */

    uint64_t step;
    uint64_t first_step; /* of this transaction */
    bool is_serializable;
    int cursor;
    struct snapshot *frozen; /* see snapshot_freeze_transaction */
    struct stage stage;
    uint64_t syskeys_used;    /* provisional ones; they do not repeat, since a held cursor may remember one */
    uint64_t earlier_syskeys; /* used by earlier transactions */
    int64_t last_syskey;
    struct held_table *tables; /* kept, with their buffers, from one transaction to the next */
    int table_count;
    int table_capacity;
    bool has_images;
    struct buffer last_image; /* the key of the one that was saved last, and in which step */
    uint64_t last_image_step;
    struct buffer tree_changes; /* of struct tree_change */
    uint64_t schema_step;       /* the last step that wrote the catalog or undid that, or 0 */
    uint64_t earlier_schema_step;
    struct write_set *deferred; /* rows of the running UPDATE whose unique keys collided */
    uint64_t last_lock;         /* the hash that lock_row has just locked, or 0 */
    bool last_lock_is_first;    /* that row was not held before */
    uint64_t grouping;          /* under which a row is being locked, or 0; see groups.h */
    uint64_t undo_count;        /* rollbacks and undone steps so far */

    struct slot_set blockers; /* who stood in the way of the last lock request */
    bool is_blocked;          /* the board says so too */
    int64_t wake_at;          /* the next sleep ends by then */
    int64_t give_up_at;       /* see txn_bound_lock_waits */
    struct stall stall;
    bool is_only_queued;   /* the blockers hold nothing in the way: they asked first */
    bool works_for_others; /* its commit saved versions or logged rows, for connections that may be dead */
    bool made_litter;      /* and is to clear all of it */
    struct consumer *consumers;

    struct notice *notice;
    uint64_t noticed[NOTICE_TEXTS]; /* the number of the statement in each of its texts */
    struct ender ender;

    struct buffer key; /* scratch, within one call */
    struct buffer value;
    struct buffer sought_key;  /* scratch, within one lock_row or image_read_base */
    struct buffer applied_key; /* scratch, within one commit */
    struct buffer applied_value;
};

/* visit.c */
int64_t txn_patience(const struct txn *txn);
int txn_enter(struct txn *txn);
int txn_enter_uncancelled(struct txn *txn);
bool txn_enter_to_release(struct txn *txn);
void txn_leave(struct txn *txn);
void txn_drop_claim(struct txn *txn, struct claim *claim);
int txn_await_durable(struct txn *txn, uint64_t commit);
int txn_damaged(struct txn *txn);

/* peers.c: clearing up after others. At the start of a visit, with no tree cursor open. */
int peers_make_sound(struct txn *txn);
int peers_sweep(struct txn *txn);
int peers_check_table(struct txn *txn, const struct table_state *table);
int peers_check(struct txn *txn, int slot, bool *was_cleared);
int peers_clear_transaction(struct txn *txn, int slot);
void claim_release(struct txn *txn, struct claim *claim);

/* ending.c */
int ending_check(struct txn *txn);
int ending_forestall(struct txn *txn);
void ending_accept(struct txn *txn);

/* notice.c: inside a visit. */
int notice_put_up(struct txn *txn);
void notice_read(const struct notice *notice, struct connection_activity *activity);

/* tally.c: inside a visit. */
int tally_add(struct txn *txn, struct held_table *held, int rows_held, int rows_taken);
void tally_undo(struct txn *txn, struct held_table *held, uint64_t step);
void tally_commit(struct txn *txn, const struct held_table *held);

/* litter.c: outside a visit. */
void litter_note(struct board *board, struct table_state *table);
void litter_collect(struct txn *txn, bool all);
int litter_clear_all(struct txn *txn);

/* wait.c */
enum release {
    RELEASE_HELD,
    RELEASE_TRIED, /* only locks that the present fetch took, for a row that it puts back */
};

typedef int attempt_fn(struct txn *txn, void *context);
int wait_for_lock(struct txn *txn, const struct layout *layout, attempt_fn *attempt, void *context);
void wait_add_blocker(struct txn *txn, int slot, bool is_first);
int wait_note_blocked(struct txn *txn, const struct layout *layout);
void wait_note_awaited(struct txn *txn);
void wait_note_unblocked(struct txn *txn);
int wait_timed_out(struct txn *txn, const struct layout *layout);
void wait_wake_blocked(struct txn *txn, int holder, enum release release);
int wait_sweep_if_due(struct txn *txn);
int64_t wait_lock_timeout(const struct txn *txn, uint64_t table);

/* table_lock.c; the "try" calls need a visit, and give STATUS_WAIT with txn->blockers set. */
struct held_table *held_table_find(const struct txn *txn, uint64_t id);
int table_lock_try(struct txn *txn, uint64_t id, enum table_mode mode, struct held_table **held);
int table_lock_test(struct txn *txn, uint64_t id, enum table_mode mode);
void table_lock_stop_wanting(struct txn *txn);
void table_lock_hold_until_end(struct txn *txn, struct held_table *held);
void table_lock_release(struct txn *txn, uint64_t step, bool committed);
int table_lock_pass_on(struct txn *txn, uint64_t cursors);

/* row_lock.c: inside a visit. */
int row_lock_test(struct txn *txn, const struct table_state *table, const struct record *record,
                  enum row_mode mode);
int row_lock_try(struct txn *txn, struct held_table *held, const struct record *record, enum row_mode mode,
                 enum lock_scope scope);
int row_lock_try_key(struct txn *txn, struct held_table *held, uint64_t tree, struct slice key);
int row_lock_test_group(struct txn *txn, uint64_t grouping, struct slice group);
int row_lock_take_group(struct txn *txn, uint64_t grouping, struct slice group);
int row_lock_step(struct txn *txn, const struct held_table *held, struct slice key, uint64_t *step);
int row_lock_is_held(struct txn *txn, const struct table_state *table, const struct record *record,
                     bool *is_held);
int row_lock_release_steps(struct txn *txn, uint64_t step);
int row_lock_release_last(struct txn *txn);
int row_lock_keep_only_cursors(struct txn *txn, uint64_t cursors);
void row_lock_release_all(struct peer *peer);
void row_lock_release_all_but_cursors(struct peer *peer);
enum lock_scope row_lock_scope_of_keys(const struct txn *txn);

/* apply.c: inside a visit. */
struct commit {
    struct write_set *writes;
    bool is_own; /* the transaction's own commit, rather than images being applied */
    int (*also)(struct txn *txn, void *context); /* more work for the same update */
    void *context;
    uint64_t number; /* set by apply_commit; 0 if nothing was written */
};
int apply_commit(struct txn *txn, struct commit *commit);

/* image.c: inside a visit. Session 0 is everyone's. */
int image_apply(struct txn *txn, uint64_t session, uint64_t step);
int image_discard(struct txn *txn);

/* schema.c */
void schema_note_write(struct txn *txn);
void schema_undo(struct txn *txn, uint64_t step);
int schema_commit_trees(struct txn *txn);
void schema_end_streams(struct txn *txn, struct table_state *table);
int schema_stream_ended(struct txn *txn, const struct layout *layout);

/* write.c */
void write_forget_deferred(struct txn *txn);

/* catch_up.c, and the last in take.c */
enum own_write {
    OWN_INSERT,
    OWN_UPDATE,
    OWN_DELETE
};
void consumers_note_write(struct txn *txn, uint64_t table, struct slice key, enum own_write write);
void consumers_note_commit(struct txn *txn, uint64_t syskey_shift);
void consumers_note_undo(struct txn *txn, uint64_t step);
void consumers_stop_waiting(struct txn *txn);

#endif
