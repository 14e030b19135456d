/* Keeping subscriptions' positions in a snapshot, so that BACKLOG reads the same state as the rest of its
 * query. Each is a use that stops the change log being trimmed. */
#include "txn/mvcc/backlog.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/hash.h"
#include "storage/store.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/retained.h"
#include "txn/changelog/subscription.h"
#include "txn/changelog/subscription_store.h"
#include "txn/mvcc/mvcc.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

#define PROGRESS_MIX UINT64_C(0x9E3779B97F4A7C15)

int subscription_copy_use(struct mvcc *mvcc, const struct table_use *original, struct table_use **copy)
{
    TRY(use_add(&mvcc->backend->store, use_table(mvcc->backend->shared, original), USE_BACKLOG, copy));
    (*copy)->subscriber.subscription = original->subscriber.subscription;
    (*copy)->subscriber.log = original->subscriber.log;
    (*copy)->subscriber.mark = original->subscriber.mark;
    (*copy)->subscriber.kept = original->subscriber.kept;
    (*copy)->subscriber.limit = original->subscriber.limit;
    (*copy)->subscriber.has_overflowed = original->subscriber.has_overflowed;
    return STATUS_OK;
}

static struct past_backlog present_backlog(struct mvcc *mvcc, struct table_use *subscription)
{
    const struct table_state *table = use_table(mvcc->backend->shared, subscription);
    struct past_backlog backlog = { subscription, log_backlog(table, subscription), table->last_commit };
    for (struct table_use *use = use_first(mvcc->backend->shared, table, USE_SUBSCRIBER); use != NULL;
         use = use_next(mvcc->backend->shared, use)) {
        if (use->subscriber.subscription == subscription->subscriber.subscription &&
            use->subscriber.has_turn && store_probe_slot(&mvcc->backend->store, use->slot) == SLOT_ALIVE)
            backlog.size.session = store_slot_session(&mvcc->backend->store, use->slot);
    }
    return backlog;
}

static const struct past_backlog *backlogs_in(const struct snapshot *snapshot, size_t *count)
{
    *count = snapshot->backlogs.length / sizeof(struct past_backlog);
    return (const struct past_backlog *)snapshot->backlogs.data;
}

static int keep_backlog(struct snapshot *snapshot, struct past_backlog backlog)
{
    TRY(buffer_reserve(&snapshot->backlogs, sizeof backlog));
    struct log_mark kept;
    TRY(retained_start(snapshot->mvcc->backend, backlog.use, clock_utc(), &kept));
    TRY(subscription_copy_use(snapshot->mvcc, backlog.use, &backlog.use));
    backlog.use->subscriber.kept = kept;
    snapshot->backlog_progress =
        hash_mix(snapshot->backlog_progress + backlog.use->subscriber.mark.passed.rows +
                     backlog.size.has_overflowed,
                 PROGRESS_MIX) +
        kept.passed.rows;
    return buffer_append(&snapshot->backlogs, &backlog, sizeof backlog);
}

static int keep_present(struct snapshot *snapshot, const struct table_state *table)
{
    struct mvcc *mvcc = snapshot->mvcc;
    for (struct table_use *use = use_first(mvcc->backend->shared, table, USE_SUBSCRIPTION); use != NULL;
         use = use_next(mvcc->backend->shared, use))
        TRY(keep_backlog(snapshot, present_backlog(mvcc, use)));
    return STATUS_OK;
}

static int keep_frozen(struct snapshot *snapshot, const struct snapshot *frozen,
                       const struct table_state *table)
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(frozen, &count);
    for (size_t i = 0; i < count; i++) {
        if (use_table(snapshot->mvcc->backend->shared, backlogs[i].use) == table)
            TRY(keep_backlog(snapshot, backlogs[i]));
    }
    return STATUS_OK;
}

static void release_backlogs(struct snapshot *snapshot, void (*release)(struct backend *, struct table_use *))
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(snapshot, &count);
    for (size_t i = 0; i < count; i++)
        release(snapshot->mvcc->backend, backlogs[i].use);
    snapshot->backlogs.length = 0;
}

/* A subscription moves with no commit to its table, so the pins do not notice. */
int subscription_keep_backlogs(struct snapshot *snapshot, const struct snapshot *frozen)
{
    struct mvcc *mvcc = snapshot->mvcc;
    uint64_t earlier_progress = snapshot->backlog_progress;
    snapshot->backlog_progress = 0;
    release_backlogs(snapshot, use_release);
    for (int i = 0; i < snapshot->pin_count; i++) {
        const struct table_state *table = use_table(mvcc->backend->shared, snapshot->pins[i].use);
        TRY(frozen != NULL ? keep_frozen(snapshot, frozen, table) : keep_present(snapshot, table));
    }
    snapshot->epoch += snapshot->backlog_progress != earlier_progress ||
                       snapshot->schema_version != mvcc_schema_version(mvcc);
    return STATUS_OK;
}

void subscription_drop_backlogs(struct snapshot *snapshot)
{
    release_backlogs(snapshot, use_drop);
}

const struct past_backlog *subscription_find_backlog(const struct snapshot *snapshot, uint64_t id)
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(snapshot, &count);
    for (size_t i = 0; i < count; i++) {
        if (backlogs[i].use->subscriber.subscription == id)
            return &backlogs[i];
    }
    return NULL;
}

static int find_backlog(struct mvcc *mvcc, const struct subscription *subscription,
                        struct past_backlog *backlog)
{
    if (mvcc->frozen != NULL) {
        const struct past_backlog *past = subscription_find_backlog(mvcc->frozen, subscription->id);
        if (past != NULL)
            *backlog = *past;
        return past != NULL ? STATUS_OK : STATUS_END;
    }
    struct table_state *table;
    TRY(shared_table(&mvcc->backend->store, subscription->layout->id, &table));
    struct table_use *use = subscription_use(mvcc->backend->shared, table, subscription->id);
    if (use == NULL)
        return STATUS_END;
    *backlog = present_backlog(mvcc, use);
    return STATUS_OK;
}

static int measure(struct mvcc *mvcc, const struct subscription *subscription, struct backlog *backlog)
{
    struct past_backlog found = { 0 };
    struct log_mark kept;
    int64_t now = clock_utc();
    TRY(find_backlog(mvcc, subscription, &found));
    TRY(retained_start(mvcc->backend, found.use, now, &kept));
    *backlog = found.size;
    backlog->retained_rows = found.use->subscriber.mark.passed.rows - kept.passed.rows;
    backlog->first_commit = log_first_commit(&kept);
    int64_t time = 0;
    if (backlog->rows == 0 || backlog->has_overflowed)
        return STATUS_OK;
    TRY(end_is_ok(log_next_time(mvcc->backend, found.use, &time)));
    backlog->age = time == 0 ? -1 : time < now ? now - time : 0;
    return STATUS_OK;
}

int subscription_backlog(struct mvcc *mvcc, const struct subscription *subscription, struct backlog *backlog)
{
    *backlog = (struct backlog){ 0 };
    TRY(backend_latch(mvcc->backend));
    int status = measure(mvcc, subscription, backlog);
    backend_unlatch(mvcc->backend);
    return status;
}
