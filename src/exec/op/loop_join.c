/* The nested-loop join, inner or left. The inner side is opened again for each outer row; where its ranges
 * read that row, this is a lookup join. Nothing is kept, so each outer row meets the tables as they stand. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"

struct loop_join {
    struct op op;
    struct op *inner;
    bool has_outer_row;
    bool has_matched;
};

static int loop_join_create(struct op *op)
{
    return op_build(op->run, op->plan->join.inner, &((struct loop_join *)op)->inner);
}

static int loop_join_open(struct op *op)
{
    ((struct loop_join *)op)->has_outer_row = false;
    return op_open(op->input);
}

static int next_match(struct loop_join *self)
{
    for (bool holds = false; !holds;) {
        TRY(op_next(self->inner));
        TRY(op_test(&self->op, &holds));
    }
    self->has_matched = true;
    return STATUS_OK;
}

static int loop_join_next(struct op *op)
{
    struct loop_join *self = (struct loop_join *)op;
    for (;;) {
        if (!self->has_outer_row) {
            TRY(op_next(op->input));
            TRY(op_open(self->inner));
            self->has_outer_row = true;
            self->has_matched = false;
        }
        int status = next_match(self);
        if (status != STATUS_END)
            return status;
        self->has_outer_row = false;
        if (!self->has_matched && op->plan->join.kind == JOIN_LEFT) {
            run_set_null(op->run, op->plan->join.inner_slots);
            return STATUS_OK;
        }
    }
}

static int loop_join_redo(struct op *op, enum redo when)
{
    (void)when;
    ((struct loop_join *)op)->has_outer_row = false;
    return STATUS_OK;
}

const struct op_class loop_join_class = {
    .size = sizeof(struct loop_join),
    .create = loop_join_create,
    .open = loop_join_open,
    .next = loop_join_next,
    .redo = loop_join_redo,
};
