/* What a transaction has done to subscriptions, kept in its write set until it commits. */
#ifndef TXN_CHANGELOG_SUBSCRIPTION_CHANGE_H
#define TXN_CHANGELOG_SUBSCRIPTION_CHANGE_H

#include "txn/shm/shared_state.h"

struct stage;
struct subscription;

/* What a transaction does to a subscription. It is the value of an entry for TREE_SYSTEM in the write set,
 * whose flags say whether it creates (none), moves (WRITE_REPLACES) or drops (WRITE_DELETES). */
struct subscription_change {
    uint64_t table;
    uint64_t limit;
    struct log_mark mark; /* for a creation, within its own commit */
    bool is_restored;
};

int subscription_stage_change(struct stage *stage, uint64_t id, const struct subscription_change *change,
                              unsigned flags);
int subscription_move(struct stage *stage, const struct subscription *subscription, struct log_mark mark);

/* The last change to it, or STATUS_END. */
int subscription_own_change(struct stage *stage, uint64_t id, struct subscription_change *change,
                            unsigned *flags);

#endif
