/* What statements do to a subscription. Its id is locked as a table's would be, by a transaction that
 * moves it or drops it. */
#include "txn/subscribe.h"

#include "txn/changelog/subscription.h"
#include "txn/changelog/subscription_change.h"
#include "txn/lock/lock.h"
#include "txn/parts.h"
#include "txn/shm/backend.h"
#include "txn/shm/settings.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

int subscription_create(struct txn *txn, const struct subscription *subscription, bool is_restored)
{
    struct subscription_change change = { .table = subscription->layout->id,
                                          .limit = txn->backend.settings->subscription_limit,
                                          .is_restored = is_restored };
    if (is_restored && txn->stage.writes != NULL)
        change.mark.position.order = txn->stage.writes->last_order + 1;
    return subscription_stage_change(&txn->stage, subscription->id, &change, 0);
}

int subscription_lock(struct txn *txn, const struct subscription *subscription)
{
    return lock_table_until_end(
        &txn->locker, &(struct layout){ .id = subscription->id, .name = subscription->name }, TABLE_SHARE);
}

int subscription_drop(struct txn *txn, const struct subscription *subscription)
{
    TRY(lock_table(&txn->locker, &(struct layout){ .id = subscription->id, .name = subscription->name },
                   TABLE_EXCLUSIVE));
    return subscription_stage_change(&txn->stage, subscription->id,
                                     &(struct subscription_change){ .table = subscription->layout->id },
                                     WRITE_DELETES);
}

int subscription_restore_row(struct txn *txn, const struct layout *layout, const struct value *values)
{
    return stage_logged_row(&txn->stage, txn->backend.step, layout, values);
}
