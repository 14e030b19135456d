/* The channel operator, for a SELECT from STREAM(t) or STREAM(CHANGES OF t): the rows that the table had when
 * the cursor opened, then those of its change log. Under a subscription there is only the log, and each row
 * that is read must be acknowledged. */
#include "exec/expr/eval.h"
#include "exec/expr/key_ranges.h"
#include "exec/queue/log_row.h"
#include "exec/queue/stream.h"
#include "exec/run/operator.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/scan.h"
#include "txn/mvcc/snapshot.h"
#include "txn/queue/subscriber.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

struct channel_op {
    struct op op;
    struct snapshot *snapshot;
    struct scan *scan;
    struct range_list ranges;
    int ranges_begun;
    bool is_in_range;
    bool is_in_snapshot;
    struct subscriber *subscriber;
    struct log_entry entry; /* the last that was read */
    struct arena upgraded;  /* its rows, if they were of former types */
    bool rereads_record;    /* it was put back, and no subscription's position went back with it */
    struct stall stall;
};

static int channel_create(struct op *op)
{
    struct channel_op *self = (struct channel_op *)op;
    const struct layout *layout = &op->plan->path.source->table->layout;
    TRY(snapshot_create(txn_mvcc(op->run->txn), &layout->id, 1, &self->snapshot));
    return scan_create(txn_mvcc(op->run->txn), layout, op->plan->path.key, &self->scan);
}

static int channel_open(struct op *op)
{
    struct channel_op *self = (struct channel_op *)op;
    const struct access_path *path = &op->plan->path;
    self->ranges_begun = 0;
    self->is_in_range = false;
    self->rereads_record = false;
    self->stall.until = 0;
    self->is_in_snapshot = !path->source->after_last_row && path->source->subscription == NULL;
    if (path->source->subscription != NULL)
        return subscriber_open_subscription(txn_streams(op->run->txn), path->source->subscription,
                                            &self->subscriber);
    TRY(ranges_build(op->run, &op->run->execution, path, &self->ranges));
    return subscriber_open(txn_streams(op->run->txn), &path->source->table->layout,
                           path->source->is_feed ? LOG_CHANGES : LOG_ROWS,
                           self->is_in_snapshot ? self->snapshot : NULL, &self->subscriber);
}

static int next_in_snapshot(struct channel_op *self, struct record *record)
{
    bool backward = self->op.plan->path.backward;
    for (;;) {
        int status = self->is_in_range ? scan_next(self->scan, record) : STATUS_END;
        if (status != STATUS_END || self->ranges_begun == self->ranges.count)
            return status;
        int range = backward ? self->ranges.count - 1 - self->ranges_begun : self->ranges_begun;
        TRY(scan_seek(self->scan, self->snapshot, self->ranges.items[range], backward));
        self->ranges_begun++;
        self->is_in_range = true;
    }
}

/* AFTER LAST ROW counts from the state that a union's plain arms read. */
static int next_in_log(struct channel_op *self, struct log_entry *entry)
{
    const struct snapshot *start = self->op.run->plain_arms.snapshot;
    uint64_t after =
        start != NULL && self->op.plan->path.source->after_last_row ? snapshot_last_commit(start) : 0;
    do
        TRY(subscriber_next(self->subscriber, entry));
    while (entry->position.commit <= after);
    return STATUS_OK;
}

/* The rows that were there at the start are as of the last commit before it. */
static int next_entry(struct channel_op *self, struct log_entry *entry)
{
    if (self->op.plan->path.source->subscription != NULL)
        return run_is_at_take_limit(self->op.run) ? STATUS_WAIT : subscriber_next(self->subscriber, entry);
    if (self->rereads_record) {
        self->rereads_record = false;
        return STATUS_OK;
    }
    if (self->is_in_snapshot) {
        *entry = (struct log_entry){ .position.commit = snapshot_last_commit(self->snapshot),
                                     .action = LOG_SNAPSHOT,
                                     .time = subscriber_mark(self->subscriber).time };
        int status = next_in_snapshot(self, &entry->record);
        if (status != STATUS_END)
            return status;
        self->is_in_snapshot = false;
        snapshot_release(self->snapshot);
    }
    return next_in_log(self, entry);
}

/* A row that may have to be put back gets a step of its own. */
static int channel_next(struct op *op)
{
    struct channel_op *self = (struct channel_op *)op;
    struct run *run = op->run;
    if (stream_row_repeats(&run->stream_row))
        return STATUS_OK;
    if (run->stream_row.is_pinned)
        return STATUS_WAIT;
    for (bool holds = false; !holds;) {

        TRY(stream_check_catalog(run));
        TRY(stream_check_limits(run, &self->stall));
        if (run->plan->locks_rows)
            txn_begin_step(run->txn);
        stream_row_begin(run);
        TRY(next_entry(self, &self->entry));
        stream_row_found(run, op->plan->path.source->subscription != NULL);
        TRY(stream_refresh(run));
        TRY(stream_check_catalog(run));
        TRY(log_row_load(op, &self->upgraded, &self->entry));
        TRY(op_test(op, &holds));
    }
    return STATUS_OK;
}

static int channel_redo(struct op *op, enum redo when)
{
    struct channel_op *self = (struct channel_op *)op;
    if (when == REDO_NOW) {
        stream_row_repeat(&op->run->stream_row);
        return STATUS_OK;
    }
    self->rereads_record = op->plan->path.source->subscription == NULL;
    return stream_row_put_back(op->run, &self->stall);
}

static void channel_close(struct op *op)
{
    struct channel_op *self = (struct channel_op *)op;
    subscriber_close(self->subscriber);
    self->subscriber = NULL;
    snapshot_release(self->snapshot);
}

static void channel_destroy(struct op *op)
{
    struct channel_op *self = (struct channel_op *)op;
    scan_free(self->scan);
    snapshot_free(self->snapshot);
    arena_free(&self->upgraded);
}

const struct op_class channel_class = {
    .size = sizeof(struct channel_op),
    .create = channel_create,
    .open = channel_open,
    .next = channel_next,
    .redo = channel_redo,
    .close = channel_close,
    .destroy = channel_destroy,
};
