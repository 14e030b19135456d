/* The filter operator: the rows of its input that meet a condition. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"

static int filter_next(struct op *op)
{
    for (bool holds = false; !holds;) {
        TRY(op_next(op->input));
        TRY(op_test(op, &holds));
    }
    return STATUS_OK;
}

const struct op_class filter_class = {
    .size = sizeof(struct op),
    .open = op_open_input,
    .next = filter_next,
};
