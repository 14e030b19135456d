/* A take is one visit, as a rule: catch up with the ring, walk to the first row that qualifies and is free,
 * and lock it. If there is none, the consumer is listed as waiting in that same visit, so no commit can slip
 * between looking and sleeping. */
#include "txn/consumer.h"

#include <stdlib.h>

#include "storage/counter.h"
#include "txn/alarms.h"
#include "txn/baton.h"
#include "txn/ring.h"
#include "txn/schema.h"
#include "txn/scout.h"
#include "txn/snapshot.h"

enum {
    ROWS_PER_VISIT = 256,
    OWN_WRITE_BYTES = 32 * 1024
};

/* How a look at one row, or a visit, turns out. */
enum finding {
    FOUND_NOTHING,
    FOUND_PASSED,   /* not this row; there may be others */
    FOUND_UNTESTED, /* it is in `record`, to be tested outside the gate */
    FOUND_ROW_HELD,
    FOUND_TABLE_HELD,
    FOUND_TAKEN,
};

struct consumer {
    struct txn *txn;
    struct consumer *next;
    struct consumer_options options;
    struct walk walk;
    struct alarms alarms;
    struct groups groups;
    struct scout scout;
    uint64_t opened_at; /* the last commit before it */
    uint64_t writer;
    uint64_t last_take_step;
    bool has_passed_rows;
    bool has_failed; /* so it may have missed something */

    struct claim *claim; /* only a stream has one */
    uint64_t endings;
    uint64_t ring_position;
    struct buffer own_writes; /* counted keys that its transaction has written since it last looked */
    bool is_listed;
    struct buffer taken_key; /* with groups: of the row that its last look took, and its group's prefix */
    struct buffer taken_group;
    bool has_changed_taken_row;

    struct buffer copy;
    struct record record;
    uint64_t sync_commit;
    bool has_verdict; /* on `record` */
    struct verdict verdict;
    uint64_t blocked_on; /* a hash of the row's key */
    int64_t blocked_until;

    struct claim *watches[];
};

static int claim_tables(struct consumer *consumer, struct table_state *table)
{
    struct link *link = &consumer->txn->link;
    TRY(board_claim(link, table, CLAIM_CONSUMER, &consumer->claim));
    TRY(ring_attach(link, table));
    const struct grouping *grouping = &consumer->options.grouping;
    if (grouping->parts > 0)
        consumer->claim->consumer.grouping_tree = consumer->options.order.layout->keys[grouping->key].tree;
    consumer->endings = table->endings;
    consumer->ring_position = table->ring_head;
    for (int i = 0; i < consumer->options.watched_count; i++) {
        TRY(board_table(link, consumer->options.watched[i], &table));
        TRY(board_claim(link, table, CLAIM_WATCHER, &consumer->watches[i]));
    }
    return STATUS_OK;
}

static int enrol(struct consumer *consumer)
{
    struct link *link = &consumer->txn->link;
    struct table_state *table;
    if (consumer->options.marks_writes)
        TRY(counter_take(link, COUNTER_WRITER, 1, &consumer->writer));
    if (!consumer->options.is_stream)
        return STATUS_OK;
    TRY(board_table(link, consumer->options.order.layout->id, &table));
    TRY(claim_tables(consumer, table));
    if (!consumer->options.after_last_row)
        return STATUS_OK;
    consumer->opened_at = counter_last(link, COUNTER_COMMIT);
    TRY(walk_resume(&consumer->walk, 0));
    int status = walk_skip_all(&consumer->walk);
    return first_error(status, walk_pause(&consumer->walk));
}

int consumer_open(struct txn *txn, const struct consumer_options *options, struct consumer **consumer)
{
    struct consumer *opened =
        calloc(1, sizeof *opened + (size_t)options->watched_count * sizeof(struct claim *));
    TRY_ALLOC(opened);
    opened->txn = txn;
    opened->options = *options;
    opened->groups =
        (struct groups){ .txn = txn, .layout = options->order.layout, .grouping = options->grouping };
    walk_init(&opened->walk, txn, &opened->options.order);
    alarms_init(&opened->alarms);
    scout_init(&opened->scout, &opened->options, &opened->walk, &opened->groups);
    opened->next = txn->consumers;
    txn->consumers = opened;
    int status = txn_enter(txn);
    if (status == STATUS_OK) {
        status = enrol(opened);
        txn_leave(txn);
    }
    if (status != STATUS_OK) {
        consumer_close(opened);
        return status;
    }
    *consumer = opened;
    return STATUS_OK;
}

void consumer_close(struct consumer *consumer)
{
    if (consumer == NULL)
        return;
    struct consumer **link = &consumer->txn->consumers;
    while (*link != consumer)
        link = &(*link)->next;
    *link = consumer->next;

    txn_drop_claim(consumer->txn, consumer->claim);
    for (int i = 0; i < consumer->options.watched_count; i++)
        txn_drop_claim(consumer->txn, consumer->watches[i]);
    walk_free(&consumer->walk);
    alarms_free(&consumer->alarms);
    groups_free(&consumer->groups);
    scout_free(&consumer->scout);
    buffer_free(&consumer->taken_key);
    buffer_free(&consumer->taken_group);
    buffer_free(&consumer->own_writes);
    buffer_free(&consumer->copy);
    free(consumer);
}

bool consumer_park(struct consumer *consumer)
{
    const struct consumer_options *options = &consumer->options;
    if (!options->is_stream || options->after_last_row || options->marks_writes ||
        options->watched_count > 0 || !consumer->has_passed_rows || consumer->has_failed ||
        consumer->is_listed || txn_is_inherited(consumer->txn))
        return false;
    consumer->claim->consumer.is_parked = true;
    return true;
}

bool consumer_resume(struct consumer *consumer)
{
    consumer->claim->consumer.is_parked = false;
    return claim_table(consumer->txn->board, consumer->claim)->endings == consumer->endings;
}

void consumer_rewind(struct consumer *consumer)
{
    if (consumer->options.is_stream)
        walk_rewind(&consumer->walk);
}

static bool has_groups(const struct consumer *consumer)
{
    return consumer->options.grouping.parts > 0;
}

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

static int catch_up(struct consumer *consumer, const struct table_state *table)
{
    consumer->groups.noticed.length = 0;
    if (consumer->claim != NULL)
        TRY(follow_ring(consumer, table));
    struct slice key;
    for (struct slice keys = buffer_slice(&consumer->own_writes); take_counted(&keys, &key);)
        TRY(notice_row(consumer, key));
    consumer->own_writes.length = 0;
    if (consumer->has_changed_taken_row)
        TRY(groups_notice_entry(&consumer->groups, buffer_slice(&consumer->taken_group), &consumer->walk));
    consumer->has_changed_taken_row = false;
    consumer->taken_key.length = 0;
    if (!consumer->walk.has_place)
        alarms_clear(&consumer->alarms);
    return alarms_ring(&consumer->alarms, *consumer->options.now, &consumer->walk);
}

static int keep_record(struct consumer *consumer, const struct record *record)
{
    consumer->has_verdict = false;
    consumer->record = *record;
    return record_keep(&consumer->copy, &consumer->record);
}

static int judge(struct consumer *consumer, const struct record *record)
{
    consumer->verdict.until = consumer->alarms.horizon;
    return consumer->options.qualifies(consumer->options.context, record, &consumer->verdict);
}

/* Sets *finding to FOUND_TAKEN if the row qualifies. */
static int test(struct consumer *consumer, const struct record *record, enum finding *finding)
{
    if (consumer->options.test_snapshot == NULL) {
        TRY(judge(consumer, record));
    } else if (record->commit > snapshot_last_commit(consumer->options.test_snapshot)) {
        return STATUS_AGAIN;
    } else if (!consumer->has_verdict || consumer->record.commit != record->commit ||
               !slice_equal(consumer->record.key, record->key)) {
        *finding = FOUND_UNTESTED;
        return keep_record(consumer, record);
    }
    *finding = consumer->verdict.holds ? FOUND_TAKEN : FOUND_PASSED;
    return consumer->verdict.holds ? STATUS_OK
                                   : alarms_add(&consumer->alarms, consumer->verdict.until, record->key);
}

/* The table is locked only once the row is known to be free, so that a waiting consumer holds nothing. */
static int take(struct consumer *consumer, const struct record *record, enum finding *finding)
{
    struct txn *txn = consumer->txn;
    struct held_table *held;
    int status = table_lock_try(txn, consumer->options.order.layout->id, TABLE_WRITE, &held);
    if (status == STATUS_WAIT) {
        *finding = FOUND_TABLE_HELD;
        return STATUS_OK;
    }
    TRY(status);
    if (has_groups(consumer)) {
        TRY(groups_lock(&consumer->groups, held, record, consumer->options.mode));
        TRY(buffer_set(&consumer->taken_group, buffer_slice(&consumer->groups.prefix)));
        TRY(buffer_set(&consumer->taken_key, record->key));
    } else {
        TRY(row_lock_try(txn, held, record, consumer->options.mode, false));
    }
    TRY(tally_add(txn, held, 0, 1));
    consumer->sync_commit = latest_sync_commit(claim_table(txn->board, held->claim), record);
    return keep_record(consumer, record);
}

static int examine(struct consumer *consumer, const struct table_state *table, struct record *record,
                   enum finding *finding)
{
    if ((record->commit != 0 && record->commit <= consumer->opened_at) ||
        (record->writer != 0 && record->writer == consumer->writer))
        return STATUS_OK;
    int lock_status = row_lock_test(consumer->txn, table, record, consumer->options.mode);
    if (lock_status < 0 || (lock_status == STATUS_WAIT && consumer->options.skip_held))
        return lock_status < 0 ? lock_status : STATUS_OK;
    bool is_admitted = true;
    if (has_groups(consumer))
        TRY(groups_admit(&consumer->groups, table, record, &is_admitted));
    if (is_admitted)
        TRY(test(consumer, record, finding));
    if (*finding != FOUND_TAKEN)
        return STATUS_OK;
    if (lock_status == STATUS_OK)
        return take(consumer, record, finding);

    uint64_t row = hash_bytes(0, record->key);
    if (row != consumer->blocked_on)
        consumer->blocked_until = 0;
    consumer->blocked_on = row;
    *finding = FOUND_ROW_HELD;
    return STATUS_OK;
}

static int search(struct consumer *consumer, const struct table_state *table, enum finding *finding)
{
    *finding = FOUND_PASSED;
    for (int looked = 0; looked < ROWS_PER_VISIT && *finding == FOUND_PASSED; looked++) {
        if (scout_next_time(&consumer->scout) <= *consumer->options.now) {
            TRY(scout_step(&consumer->scout));
            continue;
        }
        struct record record;
        bool has_row;
        int status = walk_peek(&consumer->walk, &record, &has_row);
        if (status != STATUS_OK) {
            *finding = FOUND_NOTHING;
            return end_is_ok(status);
        }
        if (has_row)
            TRY(examine(consumer, table, &record, finding));
        if (*finding == FOUND_PASSED || *finding == FOUND_TAKEN)
            TRY(walk_pass(&consumer->walk));
        if (*finding == FOUND_PASSED) {
            consumer->has_passed_rows = true;
            TRY(scout_step(&consumer->scout));
        }
    }
    return STATUS_OK;
}

static bool is_blocked(enum finding finding)
{
    return finding == FOUND_ROW_HELD || finding == FOUND_TABLE_HELD;
}

static int finish_looking(struct consumer *consumer, bool will_wait)
{
    struct claim *claim = consumer->claim;
    consumer->is_listed = will_wait;
    claim->consumer.is_waiting = will_wait;
    claim->consumer.seen = consumer->ring_position;
    return baton_put_down(consumer->txn, claim);
}

static int look(struct consumer *consumer, uint64_t schema_version, bool may_sleep, enum finding *finding)
{
    struct txn *txn = consumer->txn;
    const struct layout *layout = consumer->options.order.layout;
    struct table_state *table;
    if (txn->is_blocked)
        table_lock_stop_wanting(txn);
    wait_note_unblocked(txn);
    TRY(board_table(&txn->link, layout->id, &table));
    TRY(peers_check_table(txn, table));
    if (consumer->claim != NULL && table->endings != consumer->endings)
        return schema_stream_ended(txn, layout);
    if (txn_schema_version(txn) != schema_version)
        return STATUS_AGAIN;
    TRY(catch_up(consumer, table));

    TRY(walk_resume(&consumer->walk, table->last_commit));
    int status = search(consumer, table, finding);
    TRY(first_error(status, walk_pause(&consumer->walk)));
    if (consumer->claim != NULL && *finding != FOUND_PASSED && *finding != FOUND_UNTESTED)
        TRY(finish_looking(consumer, *finding != FOUND_TAKEN));
    if (is_blocked(*finding) && !may_sleep)
        wait_note_awaited(txn);
    status = is_blocked(*finding) && may_sleep ? wait_note_blocked(txn, layout) : STATUS_OK;
    return status == STATUS_WAIT ? STATUS_OK : status;
}

/* A stream that skips conflicts sits out a lock on the whole table, such as CREATE INDEX takes. */
static int wait_for_holder(struct consumer *consumer)
{
    struct txn *txn = consumer->txn;
    const struct layout *layout = consumer->options.order.layout;
    if (consumer->options.is_stream && consumer->options.skip_held)
        return STATUS_WAIT;
    if (consumer->blocked_until == 0)
        consumer->blocked_until = clock_deadline(wait_lock_timeout(txn, layout->id));
    if (clock_steady() >= consumer->blocked_until)
        return wait_timed_out(txn, layout);
    txn->wake_at = clock_earlier(txn->wake_at, consumer->blocked_until);
    return STATUS_WAIT;
}

/* If the clock is set meanwhile, the next tick puts that right. */
static void wake_when_due(struct consumer *consumer)
{
    int64_t due = clock_earlier(alarms_next(&consumer->alarms), scout_next_time(&consumer->scout));
    if (due != FOREVER)
        consumer->txn->wake_at = clock_earlier(consumer->txn->wake_at, clock_deadline(due - clock_utc()));
}

int consumer_take(struct consumer *consumer, uint64_t schema_version, bool may_sleep, struct record *record)
{
    struct txn *txn = consumer->txn;
    enum finding finding = FOUND_PASSED;
    consumer->has_verdict = false;
    while (finding == FOUND_PASSED || finding == FOUND_UNTESTED) {
        if (finding == FOUND_UNTESTED) {
            TRY(judge(consumer, &consumer->record));
            consumer->has_verdict = true;
        }
        TRY(txn_check_cancel(txn));
        TRY(txn_enter(txn));
        int status = look(consumer, schema_version, may_sleep, &finding);
        txn_leave(txn);
        consumer->has_failed |= status < 0;
        TRY(status);
    }
    if (finding != FOUND_TAKEN && consumer->options.is_stream)
        wake_when_due(consumer);
    if (is_blocked(finding))
        return may_sleep ? wait_for_holder(consumer) : STATUS_WAIT;
    consumer->blocked_until = 0;
    if (finding == FOUND_NOTHING)
        return consumer->options.is_stream ? STATUS_WAIT : STATUS_END;
    *record = consumer->record;
    consumer->last_take_step = txn->step;
    txn->stage.writer = consumer->writer;
    return txn_await_durable(txn, consumer->sync_commit);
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
        if (consumer->claim == NULL && walk->company != WALK_UNSCOUTED)
            walk_rewind(walk);
    }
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

void consumers_stop_waiting(struct txn *txn)
{
    for (struct consumer *consumer = txn->consumers; consumer != NULL; consumer = consumer->next) {
        consumer->blocked_until = 0;
        if (!consumer->is_listed || !txn_enter_to_release(txn))
            continue;
        link_poll_stir(&txn->link);
        bool had_failed = diag_failed(txn->diag);
        if (finish_looking(consumer, false) != STATUS_OK && !had_failed)
            diag_forget_error(txn->diag);
        txn_leave(txn);
    }
}
