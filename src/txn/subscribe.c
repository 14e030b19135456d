/* What statements do to a subscription. Its id is locked as a table's would be, by a transaction that
 * moves it or drops it. */
#include "txn/subscribe.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/diag.h"
#include "base/status.h"
#include "storage/store.h"
#include "storage/wal/record.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription.h"
#include "txn/changelog/subscription_change.h"
#include "txn/changelog/subscription_store.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/snapshot.h"
#include "txn/parts.h"
#include "txn/queue/subscriber.h"
#include "txn/shm/backend.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"
#include "value/type.h"
#include "value/value.h"

static uint64_t next_order(const struct txn *txn)
{
    return (txn->stage.writes == NULL ? 0 : txn->stage.writes->last_order) + 1;
}

int subscription_create(struct txn *txn, const struct subscription *subscription, int64_t retention,
                        bool is_restored)
{
    struct subscription_change change = { .table = subscription->layout->id,
                                          .limit = txn->backend.settings->subscription_limit,
                                          .retention = retention,
                                          .log = subscription->log,
                                          .is_restored = is_restored };
    if (is_restored)
        change.kept_order = change.mark_order = next_order(txn);
    return subscription_stage_change(&txn->stage, subscription->id, &change, 0);
}

static int lock_to_change(struct txn *txn, const struct subscription *subscription)
{
    return lock_table(&txn->locker, &(struct layout){ .id = subscription->id, .name = subscription->name },
                      TABLE_EXCLUSIVE);
}

int subscription_lock(struct txn *txn, const struct subscription *subscription)
{
    return lock_table_until_end(
        &txn->locker, &(struct layout){ .id = subscription->id, .name = subscription->name }, TABLE_SHARE);
}

int subscription_drop(struct txn *txn, const struct subscription *subscription)
{
    TRY(lock_to_change(txn, subscription));
    return subscription_stage_change(&txn->stage, subscription->id,
                                     &(struct subscription_change){ .table = subscription->layout->id },
                                     WRITE_DELETES);
}

int subscription_read_kept(struct txn *txn, const struct subscription *subscription, kept_log_fn *read,
                           void *context)
{
    struct snapshot *snapshot;
    struct subscriber *subscriber = NULL;
    TRY(snapshot_create(&txn->mvcc, &subscription->layout->id, 1, &snapshot));
    snapshot_keep_backlogs(snapshot);
    int status = snapshot_take(snapshot);
    if (status == STATUS_OK)
        status = subscriber_open_backlog(&txn->streams, subscription, snapshot, true, &subscriber);
    if (status == STATUS_OK)
        status = end_is_ok(read(context, subscriber));
    subscriber_close(subscriber);
    snapshot_free(snapshot);
    return status;
}

/* ---- RESTART ---- */

struct restart {
    struct txn *txn;
    const struct subscription *subscription;
    struct restart_place place;
    struct log_mark mark;
};

static struct value_text time_text(int64_t time)
{
    struct type type = type_of(TYPE_TIMESTAMP);
    struct value value = value_exact(time);
    return value_text(&type, &value);
}

static int check_place(const struct restart *restart, const struct log_mark *kept)
{
    struct diag *diag = restart->txn->backend.diag;
    const struct restart_place *place = &restart->place;
    const char *name = restart->subscription->name;
    if (place->kind == RESTART_AT_END ||
        (place->kind == RESTART_WITH_COMMIT ? place->value >= (int64_t)log_first_commit(kept)
                                            : place->value > kept->time))
        return STATUS_OK;
    if (kept->time == 0)
        return diag_error(diag, ERR_PLACE_NOT_KEPT,
                          "The subscription %s does not keep that place. Its earliest is commit %" PRIu64 ".",
                          name, log_first_commit(kept));
    return diag_error(diag, ERR_PLACE_NOT_KEPT,
                      "The subscription %s does not keep that place. Its earliest is commit %" PRIu64
                      ", or TIMESTAMP '%s'.",
                      name, log_first_commit(kept), time_text(kept->time + 1).text);
}

static int find_mark(void *context, struct subscriber *subscriber)
{
    struct restart *restart = context;
    const struct restart_place *place = &restart->place;
    restart->mark = subscriber_mark(subscriber);
    TRY(check_place(restart, &restart->mark));
    for (struct log_entry entry;; restart->mark = subscriber_mark(subscriber)) {
        TRY(subscriber_next(subscriber, &entry));
        if (place->kind == RESTART_AT_TIME && entry.time == 0)
            return diag_error(restart->txn->backend.diag, ERR_PLACE_NOT_KEPT,
                              "The subscription %s has rows of an earlier release, whose times were not "
                              "kept. Write RESTART WITH a commit number.",
                              restart->subscription->name);
        if (place->kind != RESTART_AT_END &&
            (place->kind == RESTART_AT_TIME ? entry.time : (int64_t)entry.position.commit) >= place->value)
            return STATUS_OK;
    }
}

/* A subscription that was moved there would have to pass over commits as they come. */
static int refuse_future(struct txn *txn, struct restart_place place)
{
    TRY(backend_latch(&txn->backend));
    uint64_t last = counter_last(&txn->backend.store, COUNTER_COMMIT);
    backend_unlatch(&txn->backend);
    if (place.kind == RESTART_AT_END ||
        place.value <= (place.kind == RESTART_AT_TIME ? clock_utc() : (int64_t)last + 1))
        return STATUS_OK;
    return diag_error(txn->backend.diag, ERR_PLACE_NOT_KEPT,
                      "That place is in the future: the last commit is %" PRIu64 ", and it is %s UTC.", last,
                      time_text(clock_utc()).text);
}

static int refuse_overflow(const struct restart *restart)
{
    struct txn *txn = restart->txn;
    struct table_state *table;
    TRY(shared_table(&txn->backend.store, restart->subscription->layout->id, &table));
    const struct table_use *use = subscription_use(txn->backend.shared, table, restart->subscription->id);
    if (use->subscriber.has_overflowed)
        return subscription_overflowed(&txn->backend, restart->subscription, use->subscriber.limit);
    if (table->logged[restart->subscription->log].bytes - restart->mark.passed.bytes <= use->subscriber.limit)
        return STATUS_OK;
    return diag_error(txn->backend.diag, ERR_LIMIT,
                      "That would put the subscription %s past its limit of %" PRIu64 " bytes behind.",
                      restart->subscription->name, use->subscriber.limit);
}

static int restart_own(struct txn *txn, const struct subscription *subscription,
                       struct subscription_change *created, struct restart_place place)
{
    if (!created->is_restored || place.kind != RESTART_AT_END)
        return diag_error(
            txn->backend.diag, ERR_UNSUPPORTED,
            "The subscription %s cannot be restarted in the transaction that creates it. Commit that first.",
            subscription->name);
    created->mark_order = next_order(txn);
    return subscription_stage_change(&txn->stage, subscription->id, created, 0);
}

/* Only the subscription's own commits let go of its log, so the lock keeps the place until this one. */
int subscription_restart(struct txn *txn, const struct subscription *subscription, struct restart_place place)
{
    struct subscription_change own;
    unsigned flags = WRITE_REPLACES;
    TRY(end_is_ok(subscription_own_change(&txn->stage, subscription->id, &own, &flags)));
    if (flags == 0)
        return restart_own(txn, subscription, &own, place);
    struct restart restart = { .txn = txn, .subscription = subscription, .place = place };
    TRY(lock_to_change(txn, subscription));
    TRY(refuse_future(txn, place));
    TRY(subscription_read_kept(txn, subscription, find_mark, &restart));
    TRY(backend_latch(&txn->backend));
    int status = refuse_overflow(&restart);
    backend_unlatch(&txn->backend);
    TRY(status);
    txn->streams.restarts++;
    return subscription_move(&txn->stage, subscription, restart.mark);
}

/* ---- Restoring a log ---- */

static int check_restored(struct txn *txn, const struct layout *layout, const struct restored_entry *entry)
{
    uint64_t greatest = txn->backend.settings->restored_commits;
    if (entry->commit > greatest)
        return diag_error(txn->backend.diag, ERR_SYSTEM_COLUMN,
                          "A row of %s cannot have COMMIT_NUMBER %" PRId64
                          ": RESTORE_COMMITS allows 1 to %" PRIu64 ".",
                          layout->name, (int64_t)entry->commit, greatest);
    if (entry->commit != 0 && (txn->stage.first_new_id == 0 || layout->id < txn->stage.first_new_id))
        return diag_error(
            txn->backend.diag, ERR_UNSUPPORTED,
            "INSERT INTO STREAM can give a COMMIT_NUMBER only in the transaction that creates %s.",
            layout->name);
    return STATUS_OK;
}

int subscription_restore_entry(struct txn *txn, const struct layout *layout,
                               const struct restored_entry *restored)
{
    struct stage *stage = &txn->stage;
    TRY(check_restored(txn, layout, restored));
    stage->table_key.length = stage->old_key.length = stage->value.length = 0;
    TRY(layout_append_key(&stage->table_key, layout, 0, restored->values));
    TRY(layout_append_row(&stage->value, layout, restored->values));
    if (restored->log == LOG_CHANGES && restored->action == LOG_UPDATE)
        TRY(layout_append_row(&stage->old_key, layout, restored->old_values));
    struct log_entry entry = { .action = restored->action,
                               .time = restored->time,
                               .old_row = buffer_slice(&stage->old_key),
                               .record = { .key = buffer_slice(&stage->table_key),
                                           .row = buffer_slice(&stage->value) } };
    struct buffer *value = &txn->backend.value;
    value->length = 0;
    TRY(buffer_append_u64(value, restored->commit));
    TRY(log_encode(value, &entry));
    return stage_log_entry(stage, layout, restored->log, buffer_slice(value));
}
