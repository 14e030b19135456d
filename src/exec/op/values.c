/* The values operator: rows of expressions, each evaluated when it is asked for. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"

struct values_op {
    struct op op;
    int next_row;
};

static int values_open(struct op *op)
{
    ((struct values_op *)op)->next_row = 0;
    return STATUS_OK;
}

static int values_next(struct op *op)
{
    struct values_op *self = (struct values_op *)op;
    const struct rel *rel = op->plan->values;
    if (self->next_row == rel->values.row_count)
        return STATUS_END;
    TRY(run_tick(op->run));
    arena_reset(&op->scratch);
    int first_cell = self->next_row++ * rel->values.column_count;
    for (int i = 0; i < rel->values.column_count; i++)
        TRY(eval(op->run, &op->scratch, rel->values.cells[first_cell + i],
                 &op->run->slots[rel->values.first_slot + i]));
    return STATUS_OK;
}

const struct op_class values_class = {
    .size = sizeof(struct values_op),
    .open = values_open,
    .next = values_next,
};
