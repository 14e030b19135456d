/* UNION ALL. Arms that are streams take turns, and the union waits only when every arm that is not finished
 * has just said that it would. A stream moves the statement's snapshot on, so a turn lasts until the arm has
 * no scan open: for all of a plain arm, and for all the matches of one stream row. */
#include "exec/operator.h"
#include "exec/queue/queue.h"

struct union_all {
    struct op op;
    struct op **arms;
    bool *is_finished;
    int turn;
    bool is_in_turn; /* that arm gave the last row */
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
    self->is_in_turn = false;
    for (int i = 0; i < op->plan->set.rel->set.arm_count; i++) {
        self->is_finished[i] = false;
        TRY(op_open(self->arms[i]));
    }
    return STATUS_OK;
}

static int ask_arm(struct union_all *self)
{
    int arm = self->turn;
    int status = self->is_finished[arm] ? STATUS_END : op_next_of_arm(&self->op, self->arms, arm);
    self->is_finished[arm] = status == STATUS_END;
    self->is_in_turn = status == STATUS_OK;
    if (!self->is_in_turn)
        self->turn = (arm + 1) % self->op.plan->set.rel->set.arm_count;
    return status;
}

static int finish_turn(struct union_all *self)
{
    struct queue_run *queue = self->op.run->queue;
    bool streams_paused = queue->streams_pause;
    queue->streams_pause = true;
    int status = ask_arm(self);
    queue->streams_pause = streams_paused;
    return status == STATUS_END ? STATUS_WAIT : status;
}

static int union_all_next(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    if (op->plan->is_driven) {
        int status = self->is_in_turn ? finish_turn(self) : STATUS_WAIT;
        if (status != STATUS_WAIT || op->run->queue->streams_pause)
            return status;
    }
    int outcome = STATUS_END;
    for (int tried = 0; tried < op->plan->set.rel->set.arm_count; tried++) {
        int status = ask_arm(self);
        if (status == STATUS_WAIT)
            outcome = STATUS_WAIT;
        else if (status != STATUS_END)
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
