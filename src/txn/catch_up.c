/* Telling a consumer's walk what has changed behind it: by other transactions' commits, which the ring names;
 * by its own transaction, which tells it here; and by the clock. */
#include "txn/consumer_state.h"
#include "txn/ring.h"

enum {
    OWN_WRITE_BYTES = 32 * 1024
};

static int notice_row(struct consumer *consumer, struct slice key)
{
    return has_groups(consumer) ? groups_notice_row(&consumer->groups, key, &consumer->walk)
                                : walk_notice(&consumer->walk, key);
}

static int follow_ring(struct consumer *consumer, const struct table_state *table)
{
    struct txn *txn = consumer->txn;
    if (ring_has_overtaken(table, consumer->ring_position))
        walk_rewind(&consumer->walk);
    while (consumer->walk.has_place && consumer->ring_position < table->ring_head) {
        uint64_t vacated_tree;
        TRY(ring_read(txn->board, table, &consumer->ring_position, &txn->key, &vacated_tree));
        if (vacated_tree == 0)
            TRY(notice_row(consumer, buffer_slice(&txn->key)));
        else if (vacated_tree == consumer->claim->consumer.grouping_tree)
            TRY(groups_notice_entry(&consumer->groups, buffer_slice(&txn->key), &consumer->walk));
    }
    consumer->ring_position = table->ring_head;
    return STATUS_OK;
}

/* The holder of a row that a single pass waited for may have put it behind the walk: in the index, or under a
 * table key that the consumer, having no snapshot, cannot follow it to. */
static int return_to_untaken(struct consumer *consumer, const struct table_state *table)
{
    if (consumer->untaken_at != 0 && table->last_move_commit > consumer->untaken_at) {
        if (consumer->went_back_for == 0)
            consumer->went_back_for = consumer->untaken_at;
        TRY(walk_go_back(&consumer->walk));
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
    if (consumer->claim != NULL)
        TRY(follow_ring(consumer, table));
    struct slice key;
    for (struct slice keys = buffer_slice(&consumer->own_writes); take_counted(&keys, &key);)
        TRY(notice_row(consumer, key));
    consumer->own_writes.length = 0;
    TRY(return_to_untaken(consumer, table));
    if (consumer->has_changed_taken_row)
        TRY(groups_notice_entry(&consumer->groups, buffer_slice(&consumer->taken_group), &consumer->walk));
    consumer->has_changed_taken_row = false;
    consumer->taken_key.length = 0;
    if (!consumer->walk.has_place)
        alarms_clear(&consumer->alarms);
    return alarms_ring(&consumer->alarms, *consumer->options.now, &consumer->walk);
}

/* A stream sees its own transaction's work, of which the ring knows nothing. Any row that leaves a group may
 * give that a new head, and only of the row just taken is the group known. */
static void note_write(struct consumer *consumer, struct slice key, enum own_write write)
{
    if (consumer->is_listed)
        link_poll_stir(&consumer->txn->link);
    if (has_groups(consumer) && write != OWN_INSERT) {
        if (slice_equal(key, buffer_slice(&consumer->taken_key)))
            consumer->has_changed_taken_row = true;
        else
            walk_rewind(&consumer->walk);
    }
    if (write == OWN_DELETE || consumer->claim == NULL || !consumer->walk.has_place)
        return;
    if (consumer->own_writes.length > OWN_WRITE_BYTES ||
        buffer_append_counted(&consumer->own_writes, key) < 0)
        walk_rewind(&consumer->walk);
}

void consumers_note_write(struct txn *txn, uint64_t table, struct slice key, enum own_write write)
{
    for (struct consumer *consumer = txn->consumers; consumer != NULL; consumer = consumer->next) {
        if (consumer->options.order.layout->id == table)
            note_write(consumer, key, write);
    }
}

/* A walk that is among the transaction's new rows goes with them to their final keys. */
void consumers_note_commit(struct txn *txn, uint64_t syskey_shift)
{
    for (struct consumer *consumer = txn->consumers; consumer != NULL; consumer = consumer->next) {
        struct walk *walk = &consumer->walk;
        if (consumer->claim == NULL && walk->order->layout->has_syskey && walk->has_place &&
            walk->place_is_passed)
            syskey_settle(&walk->place, syskey_shift);
        if (walk->order->layout->has_syskey && consumer->untaken_key.length > 0)
            syskey_settle(&consumer->untaken_key, syskey_shift);
        if (consumer->claim == NULL && walk->company != WALK_UNSCOUTED)
            walk_rewind(walk);
    }
}

/* A single pass that began again would take a second time the rows that others have changed behind it. */
int consumer_untake(struct consumer *consumer)
{
    if (consumer->claim != NULL)
        return STATUS_OK;
    consumer->last_take_step = consumer->earlier_take_step;
    return buffer_set(&consumer->untaken_key, consumer->record.key);
}

/* The ring names the stored rows that come back. It does not name the transaction's own, which come back when
 * only later steps are undone; nor the groups that they leave. A single pass does not follow it. */
void consumers_note_undo(struct txn *txn, uint64_t step)
{
    link_poll_stir(&txn->link);
    for (struct consumer *consumer = txn->consumers; consumer != NULL; consumer = consumer->next) {
        const struct write_tree *tree = write_set_tree(txn->stage.writes, consumer->options.order.layout->id);
        bool own_rows_return = step != 0 && tree != NULL && tree->last_step >= step;
        bool taken_rows_return = consumer->last_take_step >= (step != 0 ? step : txn->first_step);
        if (consumer->claim != NULL ? own_rows_return || consumer->groups.has_met_own_row : taken_rows_return)
            walk_rewind(&consumer->walk);
        consumer->groups.has_met_own_row = false;
    }
}
