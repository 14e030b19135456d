/* The index-OR operator: the rows of one table that meet an OR, by a scan for each of its operands. A row
 * is given by the scan of the first operand that it meets, so none comes twice and none has to be
 * remembered. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"

struct any_of {
    struct op op;
    struct op **scans;
    int turn;
    bool is_scan_open;
};

static int any_of_create(struct op *op)
{
    return op_build_arms(op, &((struct any_of *)op)->scans);
}

static int any_of_open(struct op *op)
{
    struct any_of *self = (struct any_of *)op;
    self->turn = 0;
    self->is_scan_open = false;
    return STATUS_OK;
}

static int next_of_scan(struct any_of *self)
{
    struct op *op = &self->op;
    if (!self->is_scan_open)
        TRY(op_open(self->scans[self->turn]));
    self->is_scan_open = true;
    for (bool holds = false; !holds;) {
        TRY(op_next(self->scans[self->turn]));
        bool was_given = false;
        arena_reset(&op->scratch);
        for (int i = 0; i < self->turn && !was_given; i++)
            TRY(eval_condition(op->run, &op->scratch, op->plan->alternatives->args[i], &was_given));
        if (!was_given)
            TRY(op_test(op, &holds));
    }
    return STATUS_OK;
}

static int any_of_next(struct op *op)
{
    struct any_of *self = (struct any_of *)op;
    for (; self->turn < op->plan->arm_count; self->turn++) {
        int status = next_of_scan(self);
        if (status != STATUS_END)
            return status;
        self->is_scan_open = false;
    }
    return STATUS_END;
}

const struct op_class any_of_class = {
    .size = sizeof(struct any_of),
    .create = any_of_create,
    .open = any_of_open,
    .next = any_of_next,
};
