/* The lock-first operator, at the top of a query that joins a stream or an embedded statement to rows that
 * it locks.
 *
 * It goes through the results of each stream row twice: first only for their locks, then to return them.
 * So the waits come while the row can still go back, and a fetch that runs out of time never leaves one
 * half returned, to be committed. Nothing is kept between the two passes: a transaction may end among the
 * results, and the rest must then be read and locked anew. */
#include "base/clock.h"
#include "exec/queue/stream.h"
#include "exec/run/operator.h"
#include "txn/lock/lock.h"

enum {
    MOST_TURNS = 4096
};

struct lock_first_op {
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

static int lock_first_create(struct op *op)
{
    ((struct lock_first_op *)op)->turns = count_turns(op->plan);
    return STATUS_OK;
}

static int lock_first_open(struct op *op)
{
    struct lock_first_op *self = (struct lock_first_op *)op;
    self->is_returning = false;
    self->was_late = false;
    return op_open(op->input);
}

/* STATUS_WAIT or STATUS_END when the stream's present row has no more. */
static int next_of_same_row(struct op *op)
{
    stream_row_pin(&op->run->stream_row, true);
    int status = op_next(op->input);
    stream_row_pin(&op->run->stream_row, false);
    return status;
}

static int lock_for_next_row(struct lock_first_op *self)
{
    struct op *op = &self->op;

    /* The snapshot was let go for the wait, and a union's plain arm may have yet to read it. */
    if (self->was_late)
        TRY(stream_refresh(op->run));
    self->was_late = false;
    TRY(op_next(op->input));
    int status = STATUS_OK;
    while (status == STATUS_OK)
        status = next_of_same_row(op);
    return status == STATUS_WAIT || status == STATUS_END ? op_redo(op->input, REDO_NOW) : status;
}

/* One arm's lock does not hide the rows of the others. */
static int lock_in_time(struct lock_first_op *self)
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

static int lock_first_next(struct op *op)
{
    struct lock_first_op *self = (struct lock_first_op *)op;
    for (;;) {
        int status = self->is_returning ? next_of_same_row(op) : STATUS_WAIT;
        if (status != STATUS_WAIT)
            return status;
        self->is_returning = false;
        TRY(lock_in_time(self));
        lock_bound_waits(op->run->locker, FOREVER);
        self->is_returning = true;
    }
}

const struct op_class lock_first_class = {
    .size = sizeof(struct lock_first_op),
    .create = lock_first_create,
    .open = lock_first_open,
    .next = lock_first_next,
};
