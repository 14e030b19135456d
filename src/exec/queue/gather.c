/* The gather operator, at the top of a query that locks rows for those of a stream or an embedded statement.
 * It collects all that one such row gives before it returns any. So every wait for a lock comes while the row
 * can still go back, and a fetch that runs out of time never leaves one half returned, to be committed. */
#include "exec/operator.h"
#include "exec/packer.h"
#include "exec/queue/queue.h"
#include "exec/spool.h"

struct gather_op {
    struct op op;
    struct packer packer;
    struct spool rows;
    int turns; /* of the union that it reads, or 1 */
    bool was_late;
};

static int gather_create(struct op *op)
{
    struct gather_op *self = (struct gather_op *)op;
    const struct plan *outermost = op->plan;
    while (outermost->input != NULL)
        outermost = outermost->input;
    self->turns = outermost->kind == PLAN_UNION_ALL ? outermost->arm_count : 1;
    self->rows = (struct spool){ .diag = op->run->diag, .budget = op->run->budget };
    return packer_create(&self->packer, op->run, op->plan->gathered);
}

/* Ends with STATUS_WAIT or STATUS_END. */
static int collect_rest(struct gather_op *self)
{
    for (;;) {
        struct slice row;
        TRY(packer_pack(&self->packer, &row));
        TRY(spool_append(&self->rows, row));
        TRY(op_next(self->op.input));
    }
}

static int collect(struct gather_op *self)
{
    struct run *run = self->op.run;

    /* The snapshot was let go for the wait, and a union's plain arm may have yet to read it. */
    if (self->was_late)
        TRY(stream_move_on(run));
    self->was_late = false;
    TRY(op_next(self->op.input));
    run->queue->streams_pause = true;
    int status = collect_rest(self);
    run->queue->streams_pause = false;
    return status == STATUS_WAIT ? STATUS_OK : end_is_ok(status);
}

/* One arm's lock does not hide the rows of the others. */
static int collect_in_time(struct gather_op *self)
{
    for (int turn = 0; turn < self->turns; turn++) {
        spool_clear(&self->rows);
        int status = collect(self);
        if (status != STATUS_LATE)
            return status;
        self->was_late = true;
        TRY(op_give_back(self->op.input));
    }
    spool_clear(&self->rows);
    return STATUS_WAIT;
}

static int gather_next(struct op *op)
{
    struct gather_op *self = (struct gather_op *)op;
    struct slice row;
    int status;
    while ((status = spool_next(&self->rows, &row)) == STATUS_END)
        TRY(collect_in_time(self));
    TRY(status);
    return packer_unpack(&self->packer, row);
}

static void gather_close(struct op *op)
{
    struct gather_op *self = (struct gather_op *)op;
    spool_clear(&self->rows);
    self->was_late = false;
}

static void gather_destroy(struct op *op)
{
    struct gather_op *self = (struct gather_op *)op;
    spool_free(&self->rows);
    packer_free(&self->packer);
}

const struct op_class gather_class = {
    .size = sizeof(struct gather_op),
    .create = gather_create,
    .open = op_open_input,
    .next = gather_next,
    .close = gather_close,
    .destroy = gather_destroy,
};
