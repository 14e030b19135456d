/* Telling a consumer's scan what has changed behind it: by other transactions' commits, which the change
 * ring names; by its own transaction, which tells it here; and by the clock. */
#include "base/buffer.h"
#include "storage/store.h"
#include "txn/queue/consumer.h"
#include "txn/queue/consumer_state.h"
#include "txn/queue/due_timers.h"
#include "txn/queue/groups.h"
#include "txn/queue/queue_scan.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    OWN_WRITE_BYTES = 32 * 1024
};

static int notice_row(struct consumer *consumer, struct slice key)
{
    return takes_heads(consumer) ? groups_notice_row(&consumer->groups, key, &consumer->scan)
                                 : queue_scan_notice(&consumer->scan, key);
}

static int follow_ring(struct consumer *consumer, const struct table_state *table)
{
    struct streams *streams = consumer->streams;
    if (ring_has_lost(table, consumer->ring_position))
        queue_scan_rewind(&consumer->scan);
    while (consumer->scan.has_place && consumer->ring_position < table->ring_head) {
        uint64_t vacated_tree;
        uint64_t position = consumer->ring_position;
        TRY(ring_read(streams->backend->shared, table, &position, &streams->backend->key, &vacated_tree));
        if (vacated_tree == 0)
            TRY(notice_row(consumer, buffer_slice(&streams->backend->key)));
        else if (takes_heads(consumer) && vacated_tree == consumer->use->consumer.grouping_tree)
            TRY(groups_notice_entry(&consumer->groups, buffer_slice(&streams->backend->key),
                                    &consumer->scan));
        consumer->ring_position = position;
    }
    consumer->ring_position = table->ring_head;
    return STATUS_OK;
}

/* The holder of a row that a single pass waited for may have put it behind the scan: in the index, or under a
 * table key that the consumer, having no snapshot, cannot follow it to. */
static int return_to_untaken(struct consumer *consumer, const struct table_state *table)
{
    if (consumer->untaken_at != 0 && table->last_move_commit > consumer->untaken_at) {
        if (consumer->went_back_for == 0)
            consumer->went_back_for = consumer->untaken_at;
        TRY(queue_scan_go_back(&consumer->scan));
    }
    if (consumer->untaken_key.length > 0)
        TRY(notice_row(consumer, buffer_slice(&consumer->untaken_key)));
    consumer->untaken_key.length = 0;
    consumer->untaken_at = 0;
    return STATUS_OK;
}

int consumer_catch_up(struct consumer *consumer, const struct table_state *table)
{
    consumer->groups.noticed.length = 0;
    consumer->may_have_room |= consumer->use == NULL || consumer->ring_position != table->ring_head;
    if (consumer->use != NULL)
        TRY(follow_ring(consumer, table));
    struct slice key;
    for (struct slice keys = buffer_slice(&consumer->own_writes); take_counted(&keys, &key);)
        TRY(notice_row(consumer, key));
    consumer->own_writes.length = 0;
    TRY(return_to_untaken(consumer, table));
    if (consumer->has_changed_taken_row)
        TRY(groups_notice_entry(&consumer->groups, buffer_slice(&consumer->taken_group), &consumer->scan));
    consumer->has_changed_taken_row = false;
    consumer->taken_key.length = 0;
    if (has_limit(consumer) && (consumer->may_have_room || !consumer->scan.has_place))
        TRY(group_limit_catch_up(&consumer->limit, table));
    consumer->may_have_room = false;
    if (!consumer->scan.has_place)
        timers_clear(&consumer->timers);
    return timers_fire(&consumer->timers, *consumer->options.now, &consumer->scan);
}

/* A stream sees its own transaction's work, of which the ring knows nothing. Any row that leaves a group may
 * give that a new head, and only of the row just taken is the group known. */
static void note_write(struct consumer *consumer, struct slice key, enum own_write write)
{
    if (consumer->is_listed)
        store_poll_wake_self(&consumer->streams->backend->store);
    if (takes_heads(consumer) && write != OWN_INSERT) {
        if (slice_equal(key, buffer_slice(&consumer->taken_key)))
            consumer->has_changed_taken_row = true;
        else
            queue_scan_rewind(&consumer->scan);
    }
    if (write == OWN_DELETE || consumer->use == NULL || !consumer->scan.has_place)
        return;
    if (consumer->own_writes.length > OWN_WRITE_BYTES ||
        buffer_append_counted(&consumer->own_writes, key) < 0)
        queue_scan_rewind(&consumer->scan);
}

void consumers_note_write(struct streams *streams, uint64_t table, struct slice key, enum own_write write)
{
    for (struct consumer *consumer = streams->consumers; consumer != NULL; consumer = consumer->next) {
        if (consumer->options.order.layout->id == table)
            note_write(consumer, key, write);
    }
}

/* A scan that is among the transaction's new rows goes with them to their final keys. */
void consumers_note_commit(struct streams *streams, uint64_t syskey_shift)
{
    for (struct consumer *consumer = streams->consumers; consumer != NULL; consumer = consumer->next) {
        struct queue_scan *scan = &consumer->scan;
        if (consumer->use == NULL && scan->order->layout->has_syskey && scan->has_place &&
            scan->place_is_passed)
            syskey_settle(&scan->place, syskey_shift);
        scan->cursor_is_at_place = false;
        if (scan->order->layout->has_syskey && consumer->untaken_key.length > 0)
            syskey_settle(&consumer->untaken_key, syskey_shift);
        if (consumer->use == NULL && scan->skip_state != SKIP_NOT_BEGUN)
            queue_scan_rewind(scan);
    }
}

/* A single pass that began again would take a second time the rows that others have changed behind it.
 * A stream learns from the ring that a stored row is free, but not that one of the transaction's own is. */
int consumer_untake(struct consumer *consumer)
{
    if (consumer->use != NULL && consumer->record.commit != 0)
        return STATUS_OK;
    consumer->last_take_step = consumer->earlier_take_step;
    return buffer_set(&consumer->untaken_key, consumer->record.key);
}

/* The ring names the stored rows that come back. It does not name the transaction's own, which come back when
 * only later steps are undone; nor the groups that they leave. A single pass does not follow it. */
void consumers_note_undo(struct streams *streams, uint64_t step)
{
    store_poll_wake_self(&streams->backend->store);
    for (struct consumer *consumer = streams->consumers; consumer != NULL; consumer = consumer->next) {
        const struct write_tree *tree =
            write_set_tree(streams->stage->writes, consumer->options.order.layout->id);
        bool own_rows_return = step != 0 && tree != NULL && tree->last_step >= step;
        bool taken_rows_return =
            consumer->last_take_step >= (step != 0 ? step : streams->backend->first_step);
        if (consumer->use != NULL ? own_rows_return || consumer->groups.has_met_own_row : taken_rows_return)
            queue_scan_rewind(&consumer->scan);
        consumer->groups.has_met_own_row = false;
    }
}
