/* A take is one visit, as a rule: catch up with the ring, walk to the first row that qualifies and is free,
 * and lock it. If there is none, the consumer is listed as waiting in that same visit, so no commit can slip
 * between looking and sleeping. */
#include "txn/baton.h"
#include "txn/consumer_state.h"
#include "txn/schema.h"
#include "txn/snapshot.h"

enum {
    ROWS_PER_VISIT = 256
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

static int keep_record(struct consumer *consumer, const struct record *record)
{
    consumer->has_verdict = false;
    consumer->record = *record;
    return record_keep(&consumer->copy, &consumer->record);
}

static int judge(struct consumer *consumer, const struct record *record)
{
    consumer->verdict = (struct verdict){ .until = consumer->alarms.horizon };
    return consumer->options.qualifies(consumer->options.context, record, &consumer->verdict);
}

/* Sets *finding to FOUND_TAKEN if the row qualifies. */
static int test(struct consumer *consumer, struct table_state *table, const struct record *record,
                enum finding *finding)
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
    table->counts.uncomputable += consumer->verdict.is_uncomputable;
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
        TRY(row_lock_try(txn, held, record, consumer->options.mode, SCOPE_STEP));
    }
    TRY(tally_add(txn, held, 0, 1));
    consumer->sync_commit = latest_sync_commit(claim_table(txn->board, held->claim), record);
    return keep_record(consumer, record);
}

static bool has_had_its_turn(const struct consumer *consumer, const struct record *record)
{
    if (record->commit != 0 && record->commit <= consumer->opened_at)
        return true;
    return consumer->options.marks_writes &&
           (record->writer == consumer->writer ||
            (record->commit <= consumer->went_back_for && walk_is_repeating(&consumer->walk)));
}

static int examine(struct consumer *consumer, struct table_state *table, struct record *record,
                   enum finding *finding)
{
    if (has_had_its_turn(consumer, record))
        return STATUS_OK;
    int lock_status = row_lock_test(consumer->txn, table, record, consumer->options.mode);
    if (lock_status < 0 || (lock_status == STATUS_WAIT && consumer->options.skip_held))
        return lock_status < 0 ? lock_status : STATUS_OK;
    bool is_admitted = true;
    if (has_groups(consumer))
        TRY(groups_admit(&consumer->groups, table, record, &is_admitted));
    if (is_admitted)
        TRY(test(consumer, table, record, finding));
    if (*finding != FOUND_TAKEN)
        return STATUS_OK;
    if (lock_status == STATUS_OK)
        return take(consumer, record, finding);

    uint64_t row = hash_bytes(0, record->key);
    if (row != consumer->blocked_on)
        consumer->blocked_until = 0;
    consumer->blocked_on = row;
    *finding = FOUND_ROW_HELD;
    if (consumer->options.is_stream)
        return STATUS_OK;
    consumer->untaken_at = table->last_commit;
    return buffer_set(&consumer->untaken_key, record->key);
}

static int search(struct consumer *consumer, struct table_state *table, enum finding *finding)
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

/* Others may have moved rows behind a single pass. One that deletes can take no row twice, so it looks again.
 */
static void repeat_pass_if_rows_moved(struct consumer *consumer, const struct table_state *table,
                                      enum finding *finding)
{
    if (consumer->pass_began_at == 0)
        consumer->pass_began_at = table->last_commit;
    uint64_t last_move = consumer->options.order.key == 0 ? table->last_move_commit : table->last_commit;
    if (*finding != FOUND_NOTHING || last_move <= consumer->pass_began_at)
        return;
    consumer->pass_began_at = UINT64_MAX;
    walk_rewind(&consumer->walk);
    *finding = FOUND_PASSED;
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
    TRY(consumer_catch_up(consumer, table));

    TRY(walk_resume(&consumer->walk, table->last_commit));
    int status = search(consumer, table, finding);
    TRY(first_error(status, walk_pause(&consumer->walk)));
    if (!consumer->options.is_stream && !consumer->options.marks_writes)
        repeat_pass_if_rows_moved(consumer, table, finding);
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
    consumer->earlier_take_step = consumer->last_take_step;
    consumer->last_take_step = txn->step;
    txn->stage.writer = consumer->writer;
    return txn_await_durable(txn, consumer->sync_commit);
}

void consumer_unmark_write(struct consumer *consumer)
{
    consumer->txn->stage.writer = 0;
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
