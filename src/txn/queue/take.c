/* Taking a row from a queue. Under one hold of the latch, as a rule, the consumer catches up with the
 * change ring, scans to the first row that qualifies and is free, and locks it. If there is none it is
 * listed as waiting before the latch goes, so no commit can slip between looking and sleeping. */
#include "base/buffer.h"
#include "base/clock.h"
#include "base/diag.h"
#include "base/hash.h"
#include "storage/store.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/snapshot.h"
#include "txn/queue/consumer.h"
#include "txn/queue/consumer_state.h"
#include "txn/queue/due_timers.h"
#include "txn/queue/groups.h"
#include "txn/queue/queue_scan.h"
#include "txn/queue/skip_scan.h"
#include "txn/queue/streams.h"
#include "txn/queue/wakeup_handoff.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    ROWS_PER_LATCH = 256,
    BYTES_PER_ROW = 4096 /* a longer one counts as several */
};

/* How a look at one row, or at many, turns out. */
enum finding {
    FOUND_NOTHING,
    FOUND_PASSED,     /* not this row; there may be others */
    FOUND_FULL_GROUP, /* likewise, because of AT MOST */
    FOUND_UNTESTED,   /* it is in `record`, to be tested outside the latch */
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

static int evaluate(struct consumer *consumer, const struct record *record)
{
    consumer->verdict = (struct verdict){ .until = consumer->timers.horizon };
    return consumer->options.qualifies(consumer->options.context, record, &consumer->verdict);
}

/* Sets *finding to FOUND_TAKEN if the row qualifies. */
static int test(struct consumer *consumer, struct table_state *table, const struct record *record,
                enum finding *finding)
{
    const struct snapshot *snapshot = consumer->options.test_snapshot;
    if (snapshot == NULL && !consumer->options.test_is_costly) {
        TRY(evaluate(consumer, record));
    } else if (snapshot != NULL && record->commit > snapshot_last_commit(snapshot)) {
        return STATUS_AGAIN;
    } else if (!consumer->has_verdict || consumer->record.commit != record->commit ||
               !slice_equal(consumer->record.key, record->key)) {
        *finding = FOUND_UNTESTED;
        return keep_record(consumer, record);
    }
    table->counts.uncomputable += consumer->verdict.is_uncomputable;
    *finding = consumer->verdict.holds ? FOUND_TAKEN : FOUND_PASSED;
    return consumer->verdict.holds ? STATUS_OK
                                   : timers_add(&consumer->timers, consumer->verdict.until, record->key);
}

/* The table is locked only once the row is known to be free, so that a waiting consumer holds nothing. */
static int take(struct consumer *consumer, const struct record *record, enum finding *finding)
{
    struct streams *streams = consumer->streams;
    struct held_table *held;
    int status =
        table_lock_try(streams->locker, consumer->options.order.layout->id, TABLE_WRITE, true, &held);
    if (status == STATUS_WAIT) {
        *finding = FOUND_TABLE_HELD;
        return STATUS_OK;
    }
    TRY(status);
    if (consumer->options.grouping.parts > 0) {
        TRY(groups_lock(&consumer->groups, held, record, consumer->options.mode));
        TRY(buffer_set(&consumer->taken_group, buffer_slice(&consumer->groups.prefix)));
        TRY(buffer_set(&consumer->taken_key, record->key));
    } else {
        TRY(row_lock_try(streams->locker, held, record, consumer->options.mode, SCOPE_STEP));
    }
    TRY(row_counts_add(streams->locker, held, 0, 1));
    remote_abort_note_take(streams->backend);
    consumer->sync_commit = latest_sync_commit(use_table(streams->backend->shared, held->use), record);
    return keep_record(consumer, record);
}

static bool has_had_its_turn(const struct consumer *consumer, const struct record *record)
{
    if (record->commit != 0 && record->commit <= consumer->opened_at)
        return true;
    return consumer->options.marks_writes &&
           (record->writer == consumer->writer ||
            (record->commit <= consumer->went_back_for && queue_scan_is_repeating(&consumer->scan)));
}

static int examine(struct consumer *consumer, struct table_state *table, struct record *record,
                   enum finding *finding)
{
    if (has_had_its_turn(consumer, record)) {
        consumer->options.test_hash = 0;
        return STATUS_OK;
    }
    int lock_status = row_lock_test(consumer->streams->locker, table, record, consumer->options.mode);
    if (lock_status < 0 || (lock_status == STATUS_WAIT && consumer->options.skip_held))
        return lock_status < 0 ? lock_status : STATUS_OK;
    bool is_admitted = true;
    if (takes_heads(consumer))
        TRY(groups_admit(&consumer->groups, table, record, &is_admitted));
    if (has_limit(consumer))
        TRY(group_limit_admit(&consumer->limit, table, record, &is_admitted));
    if (has_limit(consumer) && !is_admitted)
        *finding = FOUND_FULL_GROUP;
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
    for (int looked = 0; looked < ROWS_PER_LATCH && *finding == FOUND_PASSED; looked++) {
        if (skip_scan_next_time(&consumer->skip) <= *consumer->options.now) {
            TRY(skip_scan_step(&consumer->skip));
            continue;
        }
        int status = has_limit(consumer) ? group_limit_follow(&consumer->limit, table) : STATUS_OK;
        if (status == STATUS_END)
            continue;
        TRY(status);
        struct record record;
        bool has_row;
        status = queue_scan_peek(&consumer->scan, &record, &has_row);
        if (status != STATUS_OK) {
            *finding = FOUND_NOTHING;
            return end_is_ok(status);
        }
        if (has_row) {
            looked += (int)(record.row.length / BYTES_PER_ROW);
            TRY(examine(consumer, table, &record, finding));
        }
        bool could_skip = *finding == (has_limit(consumer) ? FOUND_FULL_GROUP : FOUND_PASSED);
        if (*finding == FOUND_FULL_GROUP)
            *finding = FOUND_PASSED;
        consumer->has_passed_rows |= *finding == FOUND_PASSED;
        if (*finding == FOUND_PASSED || *finding == FOUND_TAKEN)
            TRY(queue_scan_pass(&consumer->scan));
        if (could_skip)
            TRY(skip_scan_step(&consumer->skip));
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
    queue_scan_rewind(&consumer->scan);
    *finding = FOUND_PASSED;
}

static bool is_blocked(enum finding finding)
{
    return finding == FOUND_ROW_HELD || finding == FOUND_TABLE_HELD;
}

/* When a row that the consumer has passed may come to qualify, in UTC; or FOREVER. */
static int64_t next_due(const struct consumer *consumer)
{
    return clock_earlier(timers_next(&consumer->timers), skip_scan_next_time(&consumer->skip));
}

static int finish_looking(struct consumer *consumer, bool will_wait, bool has_seen_all)
{
    struct streams *streams = consumer->streams;
    struct table_use *use = consumer->use;
    consumer->is_listed = will_wait;
    use->consumer.is_waiting = will_wait;
    use->consumer.seen = consumer->ring_position;
    if (has_seen_all)
        consumer->seen_all_at = consumer->ring_position;
    bool has_own_rows =
        will_wait && write_set_tree(streams->stage->writes, consumer->options.order.layout->id) != NULL;
    uint64_t test_hash = has_own_rows || (will_wait && !has_seen_all) ? 0 : consumer->options.test_hash;
    bool may_be_more = consumer->scan.revisits.count > 0 ||
                       (use->consumer.watches_for != 0 && consumer->seen_all_at != consumer->ring_position);
    consumer->due = may_be_more && !will_wait ? 0 : next_due(consumer);
    handoff_share_watch(streams, use, test_hash, &consumer->due);
    return handoff_finish(streams, use);
}

static int look(struct consumer *consumer, uint64_t schema_version, bool may_sleep, enum finding *finding)
{
    struct streams *streams = consumer->streams;
    const struct layout *layout = consumer->options.order.layout;
    struct table_state *table;
    if (streams->locker->is_blocked)
        table_lock_stop_wanting(streams->locker);
    wait_note_unblocked(streams->locker);
    TRY(shared_table(&streams->backend->store, layout->id, &table));
    TRY(reap_table_holders(streams->backend, table));

    if (mvcc_schema_version(streams->mvcc) != schema_version)
        return STATUS_AGAIN;
    TRY(consumer_catch_up(consumer, table));

    TRY(queue_scan_resume(&consumer->scan));
    int status = search(consumer, table, finding);
    TRY(status);
    if (!consumer->options.is_stream && !consumer->options.marks_writes)
        repeat_pass_if_rows_moved(consumer, table, finding);
    if (consumer->use != NULL && *finding != FOUND_PASSED && *finding != FOUND_UNTESTED)
        TRY(finish_looking(consumer, *finding != FOUND_TAKEN, *finding == FOUND_NOTHING));
    if (is_blocked(*finding) && !may_sleep)
        wait_note_awaited(streams->locker);
    status = is_blocked(*finding) && may_sleep ? wait_note_blocked(streams->locker, layout) : STATUS_OK;
    return status == STATUS_WAIT ? STATUS_OK : status;
}

/* A stream that skips conflicts sits out a lock on the whole table, such as CREATE INDEX takes. */
static int wait_for_holder(struct consumer *consumer)
{
    struct streams *streams = consumer->streams;
    const struct layout *layout = consumer->options.order.layout;
    if (consumer->options.is_stream && consumer->options.skip_held)
        return STATUS_WAIT;
    if (consumer->blocked_until == 0)
        consumer->blocked_until = clock_deadline(wait_lock_timeout(streams->locker, layout->id));
    if (clock_steady() >= consumer->blocked_until)
        return wait_timed_out(streams->locker, layout);
    streams->backend->wake_at = clock_earlier(streams->backend->wake_at, consumer->blocked_until);
    return STATUS_WAIT;
}

/* If the clock is set meanwhile, the next tick puts that right. */
static void wake_when_due(struct consumer *consumer)
{
    struct backend *backend = consumer->streams->backend;
    if (consumer->due != FOREVER)
        backend->wake_at = clock_earlier(backend->wake_at, clock_deadline(consumer->due - clock_utc()));
}

int consumer_take(struct consumer *consumer, uint64_t schema_version, bool may_sleep, struct record *record)
{
    struct streams *streams = consumer->streams;
    enum finding finding = FOUND_PASSED;
    consumer->has_verdict = false;
    while (finding == FOUND_PASSED || finding == FOUND_UNTESTED) {
        if (finding == FOUND_UNTESTED) {
            TRY(evaluate(consumer, &consumer->record));
            consumer->has_verdict = true;
        }
        TRY(store_check_cancel(&streams->backend->store));
        TRY(backend_latch(streams->backend));
        int status = look(consumer, schema_version, may_sleep, &finding);
        backend_unlatch(streams->backend);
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
    consumer->last_take_step = streams->backend->step;
    streams->stage->writer = consumer->writer;
    streams->stage->keeps_writer = !consumer->options.is_stream;
    return backend_await_durable(streams->backend, consumer->sync_commit);
}

void consumer_unmark_write(struct consumer *consumer)
{
    consumer->streams->stage->writer = 0;
}

void consumers_stop_waiting(struct streams *streams)
{
    for (struct consumer *consumer = streams->consumers; consumer != NULL; consumer = consumer->next) {
        consumer->blocked_until = 0;
        if (!consumer->is_listed || !backend_latch_to_release(streams->backend))
            continue;
        store_poll_wake_self(&streams->backend->store);
        bool had_failed = diag_failed(streams->backend->diag);
        if (finish_looking(consumer, false, false) != STATUS_OK && !had_failed)
            diag_forget_error(streams->backend->diag);
        backend_unlatch(streams->backend);
    }
}
