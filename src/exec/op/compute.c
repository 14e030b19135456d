/* The compute operator: adds the values of expressions to each row of its input. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"

static int compute_next(struct op *op)
{
    TRY(op_next(op->input));
    arena_reset(&op->scratch);
    for (int i = 0; i < op->plan->computed.count; i++) {
        const struct computed *item = &op->plan->computed.items[i];
        TRY(eval(op->run, &op->scratch, item->value, &op->run->slots[item->slot]));
    }
    return STATUS_OK;
}

const struct op_class compute_class = {
    .size = sizeof(struct op),
    .open = op_open_input,
    .next = compute_next,
};
