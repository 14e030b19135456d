/* The subscriptions of a snapshot's tables, as they were when it was taken. */
#ifndef TXN_MVCC_BACKLOG_H
#define TXN_MVCC_BACKLOG_H

#include "txn/changelog/subscription.h"

struct table_use;
struct mvcc;
struct snapshot;

/* As last committed, or as of a frozen transaction's moment. STATUS_END if its creation has not committed. */
int subscription_backlog(struct mvcc *mvcc, const struct subscription *subscription, struct backlog *backlog);

/* A subscription at one moment. Its use keeps the log for it. */
struct past_backlog {
    struct table_use *use;
    struct backlog size;
    uint64_t last_commit;
};

/* Under the latch, once the snapshot's pins are in place: makes its backlogs those of the subscriptions on
 * its tables. They are copied from `frozen`, unless that is NULL. */
int subscription_keep_backlogs(struct snapshot *snapshot, const struct snapshot *frozen);
void subscription_drop_backlogs(struct snapshot *snapshot);

/* NULL if the snapshot has no such subscription. */
const struct past_backlog *subscription_find_backlog(const struct snapshot *snapshot, uint64_t id);
int subscription_copy_use(struct mvcc *mvcc, const struct table_use *original,
                          struct table_use **copy); /* under the latch */

#endif
