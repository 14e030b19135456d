/* The limit operator. It never asks for a row that it will not return, because asking may take one from a
 * queue, or wait for ever. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"

struct counts {
    int64_t to_skip;
    int64_t to_return;
};

struct limit_op {
    struct op op;
    struct counts left;
    uint64_t stream_row;  /* the last that it counted a result of */
    struct counts before; /* that row */
};

static int limit_open(struct op *op)
{
    struct limit_op *self = (struct limit_op *)op;
    arena_reset(&op->scratch);
    TRY(eval_row_limit(op->run, &op->scratch, &op->plan->limit, &self->left.to_return, &self->left.to_skip));
    return op_open(op->input);
}

static int next_of_input(struct limit_op *self)
{
    struct op *op = &self->op;
    TRY(op_next(op->input));
    if (op->plan->is_driven && self->stream_row != op->run->stream_row.number) {
        self->stream_row = op->run->stream_row.number;
        self->before = self->left;
    }
    return STATUS_OK;
}

static int limit_next(struct op *op)
{
    struct limit_op *self = (struct limit_op *)op;
    if (self->left.to_return == 0)
        return STATUS_END;
    for (; self->left.to_skip > 0; self->left.to_skip--)
        TRY(next_of_input(self));
    TRY(next_of_input(self));
    self->left.to_return--;
    return STATUS_OK;
}

int64_t limit_rows_left(const struct op *limit)
{
    return ((const struct limit_op *)limit)->left.to_return;
}

static int limit_redo(struct op *op, enum redo when)
{
    (void)when;
    struct limit_op *self = (struct limit_op *)op;
    if (self->stream_row == op->run->stream_row.number)
        self->left = self->before;
    return STATUS_OK;
}

const struct op_class limit_class = {
    .size = sizeof(struct limit_op),
    .open = limit_open,
    .next = limit_next,
    .redo = limit_redo,
};
