/* Staging the creation, the advance or the drop of a subscription, as an entry for TREE_SYSTEM in the
 * write set. */
#include "txn/changelog/subscription_change.h"

#include "base/diag.h"
#include "storage/tree.h"
#include "txn/changelog/subscription.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

int subscription_stage_change(struct stage *stage, uint64_t id, const struct subscription_change *change,
                              unsigned flags)
{
    struct system_key key;
    return stage_system_entry(
        stage,
        &(struct write_entry){
            .key = system_key(&key, RECORD_SUBSCRIPTION, id),
            .value = slice_of((const char *)change,
                              flags == 0 ? sizeof *change : offsetof(struct subscription_change, kept)),
            .step = stage->backend->step,
            .flags = flags });
}

struct subscription_change subscription_change_of(const struct write_entry *entry)
{
    struct subscription_change change = { 0 };
    memcpy(&change, entry->value.data, entry->value.length);
    return change;
}

int subscription_own_change(struct stage *stage, uint64_t id, struct subscription_change *change,
                            unsigned *flags)
{
    struct write_set *writes = stage->writes;
    struct system_key key;
    struct write_entry entry;
    TRY(write_set_find(writes, write_set_tree(writes, TREE_SYSTEM), FIND_EQUAL,
                       system_key(&key, RECORD_SUBSCRIPTION, id), ALL_STEPS, &entry));
    *change = subscription_change_of(&entry);
    *flags = entry.flags;
    return STATUS_OK;
}

int subscription_move(struct stage *stage, const struct subscription *subscription, struct log_mark mark)
{
    return subscription_stage_change(
        stage, subscription->id,
        &(struct subscription_change){ .table = subscription->layout->id, .mark = mark }, WRITE_REPLACES);
}

int subscription_overflowed(struct backend *backend, const struct subscription *subscription, uint64_t limit)
{
    int status =
        diag_error(backend->diag, ERR_STREAM_OVERFLOW,
                   "The subscription %s overflowed: it fell more than %llu bytes behind, and has lost "
                   "rows. Drop it and create it again, with no STREAM_BACKLOG_LIMIT or a higher one.",
                   subscription->name, (unsigned long long)limit);
    return diag_about(backend->diag, status, &subscription->layout->stored_name, NULL, NULL);
}
