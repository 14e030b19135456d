/* The prelock operator, at the top of a query that locks rows for those of a stream or an embedded statement.
 * It goes through the results of each such row twice: first only for their locks, then to return them. So the
 * waits come while the row can still go back, and a fetch that runs out of time never leaves one half
 * returned, to be committed. Nothing is kept between the two: a transaction may end among the results, and
 * the rest must then be read and locked anew. */
#include "base/clock.h"
#include "exec/operator.h"
#include "exec/queue/queue.h"
#include "txn/lock/lock.h"
#include "txn/txn.h"

enum {
    MOST_TURNS = 4096
};

struct prelock_op {
    struct op op;
    int turns;
    bool is_returning;
    bool was_late;
};

/* In so many, every arm of the unions below has had one. */
static int count_turns(const struct plan *plan)
{
    while (plan->input != NULL)
        plan = plan->input;
    if (plan->kind != PLAN_UNION_ALL || !plan->is_driven)
        return 1;
    int most = 1;
    for (int i = 0; i < plan->arm_count; i++) {
        int turns = count_turns(plan->arms[i]);
        most = turns > most ? turns : most;
    }
    return most < MOST_TURNS / plan->arm_count ? most * plan->arm_count : MOST_TURNS;
}

static int prelock_create(struct op *op)
{
    ((struct prelock_op *)op)->turns = count_turns(op->plan);
    return STATUS_OK;
}

static int prelock_open(struct op *op)
{
    struct prelock_op *self = (struct prelock_op *)op;
    self->is_returning = false;
    self->was_late = false;
    return op_open(op->input);
}

/* STATUS_WAIT or STATUS_END when the stream's present row has no more. */
static int next_of_same_row(struct op *op)
{
    op->run->queue->streams_pause = true;
    int status = op_next(op->input);
    op->run->queue->streams_pause = false;
    return status;
}

static int lock_for_next_row(struct prelock_op *self)
{
    struct op *op = &self->op;

    /* The snapshot was let go for the wait, and a union's plain arm may have yet to read it. */
    if (self->was_late)
        TRY(stream_move_on(op->run));
    self->was_late = false;
    TRY(op_next(op->input));
    int status = STATUS_OK;
    while (status == STATUS_OK)
        status = next_of_same_row(op);
    return status == STATUS_WAIT || status == STATUS_END ? op_redo(op->input, REDO_NOW) : status;
}

/* One arm's lock does not hide the rows of the others. */
static int lock_in_time(struct prelock_op *self)
{
    for (int turn = 0; turn < self->turns; turn++) {
        int status = lock_for_next_row(self);
        if (status != STATUS_LATE)
            return status;
        self->was_late = true;
        TRY(op_redo(self->op.input, REDO_LATER));
    }
    return STATUS_WAIT;
}

static int prelock_next(struct op *op)
{
    struct prelock_op *self = (struct prelock_op *)op;
    for (;;) {
        int status = self->is_returning ? next_of_same_row(op) : STATUS_WAIT;
        if (status != STATUS_WAIT)
            return status;
        self->is_returning = false;
        TRY(lock_in_time(self));
        lock_bound_waits(txn_locker(op->run->txn), FOREVER);
        self->is_returning = true;
    }
}

const struct op_class prelock_class = {
    .size = sizeof(struct prelock_op),
    .create = prelock_create,
    .open = prelock_open,
    .next = prelock_next,
};
