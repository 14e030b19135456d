/* The lock operator: locks each row that its scan found, and tests it again if it has changed since the
 * snapshot. Under SKIP CONFLICT it leaves out the rows that others hold. */
#include "txn/lock.h"

#include "exec/change/modify.h"
#include "exec/queue/queue.h"
#include "txn/snapshot.h"

struct lock_op {
    struct op op;
    struct buffer copy;
    struct row_request request;
    struct read_point seen;
    bool takes_locks;
};

static int lock_create(struct op *op)
{
    struct lock_op *self = (struct lock_op *)op;
    const struct change *change = op->plan->change;
    const struct source *source = op->plan->path.source;
    enum row_mode read_mode = source->locking == LOCKING_SHARE ? ROW_SHARE : ROW_EXCLUSIVE;
    self->takes_locks = change != NULL || source->locking != LOCKING_NONE;
    self->request = (struct row_request){
        .layout = &source->table->layout,
        .mode = change != NULL ? change_row_mode(change) : read_mode,
        .skip_held = source->access == ACCESS_SKIP_CONFLICT,
        .scope = change != NULL ? SCOPE_BULK : SCOPE_STEP,
        .seen = &self->seen,
    };
    return STATUS_OK;
}

static int lock_found_row(struct lock_op *self, struct record found, bool *holds)
{
    struct op *op = &self->op;
    struct txn *txn = op->run->txn;
    if (op->plan->change == NULL)
        TRY(lock_table(txn, self->request.layout, TABLE_HOLD));
    if (op->run->plan->bound->change == NULL && !op->run->queue->is_nested) {
        self->request.scope = SCOPE_CURSOR;
        op->run->queue->holds_locks = true;
    }
    struct record latest;
    self->request.key = found.key;
    self->seen = snapshot_read_point(op->run->snapshot);
    int status = lock_row(txn, &self->request, &self->copy, &latest);
    if (op->plan->path.source == op->run->plan->bound->cursor.source)
        op->run->queue->row_seen = self->seen;
    *holds = status == STATUS_OK;
    if (status != STATUS_OK || (latest.commit == found.commit && found.commit != 0))
        return end_is_ok(status);
    TRY(run_load_row(op->run, &op->plan->path, &latest));
    TRY(op_test(op, holds));
    return *holds ? STATUS_OK : unlock_last_row(txn, self->request.layout, latest.key);
}

static int lock_next(struct op *op)
{
    struct lock_op *self = (struct lock_op *)op;
    const struct record *found = &op->run->records[op->plan->path.source->index];
    for (bool holds = false; !holds;) {
        TRY(op_next(op->input));
        if (self->takes_locks) {
            TRY(lock_found_row(self, *found, &holds));
        } else {
            bool is_held;
            TRY(lock_row_is_held(op->run->txn, self->request.layout, found, &is_held));
            holds = !is_held;
        }
    }
    return STATUS_OK;
}

static void lock_destroy(struct op *op)
{
    buffer_free(&((struct lock_op *)op)->copy);
}

const struct op_class lock_class = {
    .size = sizeof(struct lock_op),
    .create = lock_create,
    .open = op_open_input,
    .next = lock_next,
    .destroy = lock_destroy,
};
