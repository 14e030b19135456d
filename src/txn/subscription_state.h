/* What this folder's other files need of subscriptions. */
#ifndef TXN_SUBSCRIPTION_STATE_H
#define TXN_SUBSCRIPTION_STATE_H

#include "txn/change_log.h"

struct snapshot;

/* ---- subscription_store.c: all need a visit ---- */

/* What a transaction does to a subscription. It is the value of an entry for TREE_SYSTEM in the write set,
 * whose flags say whether it creates (none), moves (WRITE_REPLACES) or drops (WRITE_DELETES). */
struct subscription_change {
    uint64_t table;
    uint64_t limit;
    struct log_mark mark; /* for a creation, only the order */
    bool is_restored;
};

/* NULL if it is not committed. */
struct claim *subscription_claim(struct board *board, const struct table_state *table, uint64_t id);

/* Makes the board's copies anew. */
int subscription_load_all(struct txn *txn);

/* Inside a commit's update, before and after its rows; and for each table that it has logged rows of. These
 * change the board at once, so if the commit then fails that must be repaired. */
int subscription_begin_commit(struct txn *txn, struct write_set *writes, uint64_t commit);
int subscription_finish_commit(struct txn *txn, struct write_set *writes);
int subscription_check_limits(struct txn *txn, struct table_state *table);

/* ---- subscription.c ---- */

void subscription_wake_readers(struct txn *txn, const struct table_state *table,
                               uint64_t id); /* in a visit */

/* The transaction's own last change to it, or STATUS_END. */
int subscription_own_change(struct txn *txn, uint64_t id, struct subscription_change *change,
                            unsigned *flags);
int subscription_move(struct txn *txn, const struct subscription *subscription, struct log_mark mark);

/* A subscription at one moment. Its claim keeps the log for it. */
struct past_backlog {
    struct claim *claim;
    struct backlog size;
    uint64_t last_commit;
};

/* In a visit, once the snapshot's pins are in place: makes its backlogs those of the subscriptions on its
 * tables. They are copied from `frozen`, unless that is NULL. */
int subscription_keep_backlogs(struct snapshot *snapshot, const struct snapshot *frozen);
void subscription_drop_backlogs(struct snapshot *snapshot);

/* NULL if the snapshot has no such subscription. */
const struct past_backlog *subscription_find_backlog(const struct snapshot *snapshot, uint64_t id);
int subscription_copy_claim(struct txn *txn, const struct claim *original,
                            struct claim **copy); /* in a visit */

#endif
