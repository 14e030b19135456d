/* The limit operator. It never asks for a row that it will not return, because asking may take one from a
 * queue, or wait for ever. */
#include "exec/operator.h"

struct limit_op {
    struct op op;
    int64_t to_skip;
    int64_t to_return;
};

static int limit_open(struct op *op)
{
    struct limit_op *self = (struct limit_op *)op;
    arena_reset(&op->scratch);
    TRY(eval_row_limit(op->run, &op->scratch, &op->plan->limit, &self->to_return, &self->to_skip));
    return op_open(op->input);
}

static int limit_next(struct op *op)
{
    struct limit_op *self = (struct limit_op *)op;
    if (self->to_return == 0)
        return STATUS_END;
    for (; self->to_skip > 0; self->to_skip--)
        TRY(op_next(op->input));
    TRY(op_next(op->input));
    self->to_return--;
    return STATUS_OK;
}

const struct op_class limit_class = {
    .size = sizeof(struct limit_op),
    .open = limit_open,
    .next = limit_next,
};
