/* UNION ALL. Plain arms are read one after the other. If any is a stream, they take turns, a row each, and
 * the union waits only when every arm that is not finished has just said that it would. */
#include "exec/operator.h"

struct union_all {
    struct op op;
    struct op **arms;
    bool *is_finished;
    int turn;
};

static int union_all_create(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    TRY_ALLOC(self->is_finished = ARENA_ARRAY(&op->run->lifetime, bool, op->plan->set.rel->set.arm_count));
    return op_build_arms(op, &self->arms);
}

static int union_all_open(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    self->turn = 0;
    for (int i = 0; i < op->plan->set.rel->set.arm_count; i++) {
        self->is_finished[i] = false;
        TRY(op_open(self->arms[i]));
    }
    return STATUS_OK;
}

static int union_all_next(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    const struct rel *rel = op->plan->set.rel;
    int outcome = STATUS_END;
    for (int tried = 0; tried < rel->set.arm_count; tried++) {
        int arm = self->turn;
        int status = self->is_finished[arm] ? STATUS_END : op_next_of_arm(op, self->arms, arm);
        if (status != STATUS_OK || op->plan->is_driven)
            self->turn = (arm + 1) % rel->set.arm_count;
        if (status == STATUS_END)
            self->is_finished[arm] = true;
        else if (status == STATUS_WAIT)
            outcome = STATUS_WAIT;
        else
            return status;
    }
    return outcome;
}

const struct op_class union_all_class = {
    .size = sizeof(struct union_all),
    .create = union_all_create,
    .open = union_all_open,
    .next = union_all_next,
};
