/* What this folder's other files need of subscriptions. */
#ifndef TXN_SUBSCRIPTION_STATE_H
#define TXN_SUBSCRIPTION_STATE_H

#include "txn/change_log.h"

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

void subscription_end_readers(struct txn *txn, const struct table_state *table, uint64_t id); /* in a visit */
void subscription_wake_readers(struct txn *txn, const struct table_state *table, uint64_t id); /* likewise */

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

/* In a visit: appends one of those to `list` for each of the table's subscriptions. */
int subscription_keep_backlogs(struct txn *txn, struct table_state *table, struct buffer *list);
void subscription_drop_backlogs(struct txn *txn, struct buffer *list);

/* In a visit: as of now, or of a frozen transaction's moment. The claim is not the caller's. STATUS_END if
 * there was no such subscription. */
int subscription_find_backlog(struct txn *txn, const struct subscription *subscription,
                              struct past_backlog *backlog);
int subscription_copy_claim(struct txn *txn, const struct claim *original, struct claim **copy);

#endif
