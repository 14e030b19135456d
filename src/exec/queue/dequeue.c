/* The dequeue operator, for a DELETE or UPDATE in a FROM clause (an embedded statement). Each row is
 * found, locked and changed only when it is asked for. The consumer (txn/queue/consumer.h) finds and locks
 * it, and calls back here to test the WHERE. */
#include "base/hash.h"
#include "catalog/definition.h"
#include "exec/change/assign.h"
#include "exec/change/modify.h"
#include "exec/change/on_rollback.h"
#include "exec/expr/eval.h"
#include "exec/expr/key_ranges.h"
#include "exec/queue/due_time.h"
#include "exec/queue/row_test.h"
#include "exec/queue/stream.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/snapshot.h"
#include "txn/queue/consumer.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/write.h"

struct dequeue_op {
    struct op op;
    struct modifier modifier;
    struct consumer *consumer; /* between executions, a parked one or NULL */
    struct arena ranges;
    struct buffer params; /* that it was opened with */
    bool tests_values;    /* a row qualifies only if its SET ON ROLLBACK, or else its SET, can be computed */
    struct row_test test;
    bool set_reads_clock;
    bool test_reads_tables;
    uint64_t tested_epoch; /* of those tables, when the rows behind the consumer were tested */
    struct stall stall;
    uint64_t followed_version; /* of the catalog, that the modifier knows */
};

static int dequeue_create(struct op *op)
{
    struct dequeue_op *self = (struct dequeue_op *)op;
    const struct change *change = op->plan->change;
    self->test_reads_tables = change->where != NULL && expr_has_subquery(change->where);
    int count = change->rollback_count > 0 ? change->rollback_count : change->assignment_count;
    const struct assignment *tested = change->rollback_count > 0 ? change->rollback : change->assignments;
    self->tests_values = count > 0 && change->source->access == ACCESS_SKIP_CONFLICT;
    for (int i = 0; self->tests_values && i < count; i++)
        self->test_reads_tables |= expr_has_subquery(tested[i].value);
    for (int i = 0; i < change->assignment_count; i++)
        self->set_reads_clock |= expr_contains(change->assignments[i].value, EXPR_CLOCK);
    self->test = row_test_of(change, self->tests_values);
    self->modifier.op = op;
    self->followed_version = op->run->catalog_version;
    return STATUS_OK;
}

/* The latest catalog may have indexes that the plan's has not. */
static const struct table *latest_table(const struct op *op)
{
    return catalog_table_by_id(op->run->catalog, op->plan->path.source->table->layout.id);
}

static int test_where(struct op *op, const struct record *record, struct verdict *verdict)
{
    TRY(run_load_row(op->run, &op->plan->path, record));
    TRY(eval_condition(op->run, &op->scratch, op->plan->change->where, &verdict->holds));
    const struct due_plan *due = &op->plan->dequeue.due;
    for (int i = 0; !verdict->holds && i < due->test_count; i++)
        TRY(due_time_of_change(op, due->tests[i], &verdict->until));
    return STATUS_OK;
}

/* The image of a row that the transaction has written is not computed from this version. */
static int test_row(struct dequeue_op *self, const struct record *record, struct verdict *verdict)
{
    struct op *op = &self->op;
    verdict->holds = true;
    arena_reset(&op->scratch);
    if (op->plan->change->where != NULL)
        TRY(test_where(op, record, verdict));
    if (!verdict->holds || !self->tests_values)
        return STATUS_OK;
    TRY(modifier_load_row(&self->modifier, record));
    if (op->plan->change->rollback_count > 0)
        return record->commit == 0 ? STATUS_OK : on_rollback_compute(&self->modifier, latest_table(op));
    TRY(modifier_assign(&self->modifier, latest_table(op), op->plan->change->assignment_count,
                        op->plan->change->assignments));
    return assign_check_view_options(op);
}

/* A subquery can meet limits that have nothing to do with the row. */
static bool is_fault_of_row(const struct dequeue_op *self, int status)
{
    return error_is_of_data(status) || (status == -ERR_LIMIT && !self->test_reads_tables);
}

static int qualifies(void *context, const struct record *record, struct verdict *verdict)
{
    struct dequeue_op *self = context;
    struct run *run = self->op.run;
    const struct source *source = self->op.plan->path.source;
    int status = test_row(self, record, verdict);
    if (status >= 0 || modifier_load_row(&self->modifier, record) != STATUS_OK)
        return status;
    run_name_row(run, source);
    if (source->access != ACCESS_SKIP_CONFLICT || !is_fault_of_row(self, status))
        return status;
    diag_demote_error(run->diag, ERR_ROW_PASSED_OVER,
                      "A row was passed over, and stays until it is changed.");
    verdict->holds = false;
    verdict->is_uncomputable = true;
    return STATUS_OK;
}

static int comes_due(void *context, const struct record *record, int64_t *time)
{
    struct op *op = context;
    TRY(run_load_row(op->run, &op->plan->path, record));
    return due_time_of_truth(op, op->plan->dequeue.due.condition, time);
}

static int order_of(struct dequeue_op *self, const struct access_path *path, struct scan_order *order)
{
    struct range_list ranges;
    TRY(ranges_build(self->op.run, &self->ranges, path, &ranges));
    *order = (struct scan_order){
        &path->source->table->layout, path->key,    path->backward && path->ordered_parts > 0,
        path->ordered_parts,          ranges.count, ranges.items
    };
    return STATUS_OK;
}

static int open_consumer(struct dequeue_op *self)
{
    struct op *op = &self->op;
    struct run *run = op->run;
    const struct access_path *path = &op->plan->path;
    const struct source *source = path->source;
    const struct change *outer = run->plan->bound->change;
    const struct definition *const *triggers;
    struct consumer_options options = {
        .mode = change_row_mode(op->plan->change),
        .is_stream = source->is_stream,
        .after_last_row = source->after_last_row,
        .skip_held = source->access == ACCESS_SKIP_CONFLICT,
        .marks_writes =
            op->plan->change->kind == CHANGE_UPDATE ||
            (outer != NULL && outer->source->table == source->table) ||
            (!source->is_stream && catalog_triggers(run->catalog, source->table->layout.id, &triggers) > 0),
        .grouping = op->plan->dequeue.grouping,
        .now = &run->now,
        .qualifies = qualifies,
        .context = self,
        .test_is_costly = self->test.is_costly,
        .test_hash =
            source->access != ACCESS_SKIP_CONFLICT || source->after_last_row || self->test_reads_tables
                ? 0
                : hash_bytes(self->test.hash, buffer_slice(&self->params)),
        .test_snapshot = self->test_reads_tables && run->snapshot_table_count > 0 ? run->snapshot : NULL,
        .watched_count = self->test_reads_tables ? run->snapshot_table_count : 0,
        .watched = run->snapshot_tables,
    };
    TRY(order_of(self, path, &options.order));
    if (op->plan->dequeue.due.condition != NULL) {
        options.comes_due = comes_due;
        TRY(order_of(self, &op->plan->dequeue.due.path, &options.due_order));
    }
    return consumer_open(txn_streams(run->txn), &options, &self->consumer);
}

static void close_consumer(struct dequeue_op *self)
{
    consumer_close(self->consumer);
    self->consumer = NULL;
    arena_reset(&self->ranges);
}

static int dequeue_open(struct op *op)
{
    struct dequeue_op *self = (struct dequeue_op *)op;
    struct run *run = op->run;
    run->key.length = 0;
    for (int i = 0; i < run->plan->bound->param_count; i++)
        TRY(row_encode(&run->key, &run->plan->bound->params[i].type, &run->params[i], 1));
    if (self->consumer != NULL && slice_equal(buffer_slice(&run->key), buffer_slice(&self->params))) {
        consumer_resume(self->consumer);
        return STATUS_OK;
    }
    close_consumer(self);
    TRY(buffer_set(&self->params, buffer_slice(&run->key)));
    return open_consumer(self);
}

static int prepare_to_test(struct dequeue_op *self)
{
    struct run *run = self->op.run;
    if (!self->test_reads_tables && !run->plan->bound->reads_clock)
        return STATUS_OK;
    TRY(stream_refresh(run));
    if (self->test_reads_tables && self->tested_epoch != snapshot_epoch(run->snapshot))
        consumer_rewind(self->consumer);
    self->tested_epoch = snapshot_epoch(run->snapshot);
    return STATUS_OK;
}

/* A row that could not be computed may be sound in the table's new shape. */
static int follow_table(struct dequeue_op *self)
{
    if (self->followed_version == self->op.run->catalog_version)
        return STATUS_OK;
    bool was_altered = self->modifier.altered.op != NULL;
    TRY(altered_follow(&self->modifier.altered, &self->op, latest_table(&self->op)));
    if (was_altered || self->modifier.altered.op != NULL)
        consumer_note_alter(self->consumer);
    self->followed_version = self->op.run->catalog_version;
    return STATUS_OK;
}

static int take_row(struct dequeue_op *self, struct record *record)
{
    struct run *run = self->op.run;
    int status = STATUS_AGAIN;
    while (status == STATUS_AGAIN) {
        TRY(stream_check_catalog(run));
        TRY(prepare_to_test(self));
        status = follow_table(self);
        if (status == STATUS_OK)
            status = consumer_take(self->consumer, run->catalog_version, run_may_sleep(run), record);
    }
    return status;
}

/* A stream's UPDATE would spin on a version of its own that qualifies at once. Any other may be taken when it
 * comes to qualify. So may one that came due later than the old, such as a periodic job that is catching up:
 * it is tested at the moment when the old one came due. */
static int mark_new_version(struct dequeue_op *self)
{
    struct op *op = &self->op;
    const struct change *change = op->plan->change;
    if (change->kind != CHANGE_UPDATE || !change->source->is_stream || change->where == NULL)
        return STATUS_OK;
    int64_t time = op->run->now;
    if (op->plan->dequeue.due.test_count > 0 && !self->set_reads_clock && !self->test_reads_tables)
        TRY(due_time_in_past(op, change->where, &time));
    bool holds;
    modifier_swap_rows(&self->modifier);
    int status = due_holds_at(op, change->where, time, &holds);
    modifier_swap_rows(&self->modifier);
    if (status == STATUS_OK && !holds)
        consumer_unmark_write(self->consumer);
    return status;
}

static int change_row(struct dequeue_op *self, const struct record *record)
{
    struct run *run = self->op.run;
    const struct source *source = self->op.plan->path.source;
    TRY(modifier_load_row(&self->modifier, record));
    run->dequeued.source = source;
    TRY(stream_refresh(run));
    const struct table *table = latest_table(&self->op);
    TRY(modifier_begin(&self->modifier, table));
    TRY(modifier_prepare_change(&self->modifier, table, record));
    TRY(mark_new_version(self));
    TRY(modifier_write_change(&self->modifier, table, record));
    if (run->plan->bound->change != NULL)
        return write_finish(run->txn, &table->layout);
    TRY(modifier_finish(&self->modifier, table));
    run->tally.changed++;
    return STATUS_OK;
}

static int put_back(struct dequeue_op *self)
{
    struct op *op = &self->op;
    struct run *run = op->run;
    modifier_forget(&self->modifier);
    row_counts_note_put_back(run->locker, op->plan->path.source->table->layout.id);
    TRY(consumer_untake(self->consumer));
    TRY(stream_row_put_back(run, &self->stall));
    run->dequeued.source = NULL;
    return STATUS_OK;
}

/* Each row of a cursor's has a step of its own, so that it can be put back alone. That is done here if its
 * change has no time to wait for a unique or foreign key. */
static int dequeue_next(struct op *op)
{
    struct dequeue_op *self = (struct dequeue_op *)op;
    struct run *run = op->run;
    if (stream_row_repeats(&run->stream_row))
        return STATUS_OK;
    if (run->stream_row.is_pinned)
        return STATUS_WAIT;
    run->dequeued.source = NULL;
    if (run->dequeued.is_unused)
        TRY(row_counts_note_discard(run->locker, op->plan->path.source->table->layout.id));
    run->dequeued.is_unused = false;
    if (run_is_at_take_limit(run))
        return STATUS_WAIT;
    TRY(stream_check_limits(run, &self->stall));
    if (run->stream_row.read_in_fetch > 0 && run->plan->bound->change == NULL)
        txn_begin_step(run->txn);
    stream_row_begin(run);
    struct record record;
    TRY(take_row(self, &record));
    stream_row_found(run, true);
    int status = change_row(self, &record);
    run->dequeued.is_unused = status == STATUS_OK;
    return status == STATUS_LATE ? first_error(STATUS_WAIT, put_back(self)) : status;
}

/* It has no row if the lock was one that its WHERE needed. */
static int dequeue_redo(struct op *op, enum redo when)
{
    struct dequeue_op *self = (struct dequeue_op *)op;
    struct run *run = op->run;
    if (when == REDO_NOW) {
        stream_row_repeat(&run->stream_row);
        return STATUS_OK;
    }
    if (!run->dequeued.is_unused)
        return stream_row_put_back(op->run, &self->stall);
    run->dequeued.is_unused = false;
    run->tally.changed--;
    return put_back(self);
}

static void dequeue_close(struct op *op)
{
    struct dequeue_op *self = (struct dequeue_op *)op;
    self->stall.until = 0;
    op->run->dequeued = (struct dequeued_row){ 0 };
    modifier_forget(&self->modifier);
    if (self->consumer != NULL && (self->test_reads_tables || !consumer_park(self->consumer)))
        close_consumer(self);
}

static void dequeue_destroy(struct op *op)
{
    struct dequeue_op *self = (struct dequeue_op *)op;
    close_consumer(self);
    arena_free(&self->ranges);
    buffer_free(&self->params);
    modifier_destroy(&self->modifier);
}

const struct op_class dequeue_class = {
    .size = sizeof(struct dequeue_op),
    .create = dequeue_create,
    .open = dequeue_open,
    .next = dequeue_next,
    .redo = dequeue_redo,
    .close = dequeue_close,
    .destroy = dequeue_destroy,
};
