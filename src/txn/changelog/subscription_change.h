/* What a transaction has done to subscriptions, kept in its write set until it commits. */
#ifndef TXN_CHANGELOG_SUBSCRIPTION_CHANGE_H
#define TXN_CHANGELOG_SUBSCRIPTION_CHANGE_H

#include "txn/shm/shared_state.h"

struct stage;
struct subscription;
struct write_entry;

/* What a transaction does to a subscription. It is the value of an entry for TREE_SYSTEM in the write set,
 * whose flags say whether it creates (none), moves (WRITE_REPLACES) or drops (WRITE_DELETES). */
struct subscription_change {
    uint64_t table;
    struct log_mark
        mark; /* for a creation, counted from the start of its commit; a commit of 0 is that one */

    /* For a creation. */
    struct log_mark kept;
    uint64_t limit;
    int64_t retention;
    enum log_kind log;
    bool is_restored; /* then it keeps the rows from one order on, and has read those before another */
    uint64_t kept_order;
    uint64_t mark_order;
};

int subscription_stage_change(struct stage *stage, uint64_t id, const struct subscription_change *change,
                              unsigned flags);
int subscription_move(struct stage *stage, const struct subscription *subscription, struct log_mark mark);

struct subscription_change subscription_change_of(const struct write_entry *entry);

/* The last change to it, or STATUS_END. */
int subscription_own_change(struct stage *stage, uint64_t id, struct subscription_change *change,
                            unsigned *flags);

#endif
