/* The UNION ALL operator. Its arms are its inputs, and a plain arm is one that reads no stream.
 *
 * Arms that are streams take turns, and the union waits only when every unfinished arm has just said that
 * it would. A stream takes new snapshots, so a turn lasts until the arm has no scan open: for all of a
 * plain arm, and for all the results of one stream row. To the operators above, a plain arm's turn is thus
 * like one stream row, and it is redone as one. However late that is, it reads the state at which the
 * streams began, or it could repeat a row of theirs. */
#include "exec/run/operator.h"

enum arm_state {
    ARM_OPEN,
    ARM_TO_OPEN, /* a plain one among streams */
    ARM_FINISHED,
};

struct union_all {
    struct op op;
    struct op **arms;
    enum arm_state *states;
    int turn;
    int last_asked;
    bool is_in_turn; /* that arm has begun a row, and may give more for it */
};

static int union_all_create(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    TRY_ALLOC(self->states = ARENA_ARRAY(&op->run->lifetime, enum arm_state, op->plan->arm_count));
    return op_build_arms(op, &self->arms);
}

static bool is_plain_among_streams(const struct union_all *self, int arm)
{
    return self->op.plan->is_driven && !self->op.plan->arms[arm]->is_driven;
}

static int union_all_open(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    self->turn = 0;
    self->is_in_turn = false;
    for (int i = 0; i < op->plan->arm_count; i++) {
        self->states[i] = is_plain_among_streams(self, i) ? ARM_TO_OPEN : ARM_OPEN;
        if (self->states[i] == ARM_OPEN)
            TRY(op_open(self->arms[i]));
    }
    return STATUS_OK;
}

static void end_turn(struct union_all *self)
{
    self->is_in_turn = false;
    self->turn = (self->turn + 1) % self->op.plan->arm_count;
}

static int next_of_plain_arm(struct union_all *self, int arm)
{
    struct run *run = self->op.run;
    struct snapshot *present = run->snapshot;
    run->snapshot = run->plain_arms.snapshot;
    int status = self->states[arm] == ARM_TO_OPEN ? op_open(self->arms[arm]) : STATUS_OK;
    if (status == STATUS_OK)
        status = op_next_of_arm(&self->op, self->arms, arm);
    run->snapshot = present;
    run->plain_arms.unfinished -= status == STATUS_END;
    return status;
}

static int next_of_arm(struct union_all *self, int arm)
{
    if (self->states[arm] == ARM_FINISHED)
        return STATUS_END;
    if (!is_plain_among_streams(self, arm))
        return op_next_of_arm(&self->op, self->arms, arm);
    if (!self->is_in_turn)
        stream_row_begin(self->op.run);
    return next_of_plain_arm(self, arm);
}

static int ask_arm(struct union_all *self)
{
    self->last_asked = self->turn;
    int status = next_of_arm(self, self->turn);
    self->states[self->turn] = status == STATUS_END ? ARM_FINISHED : ARM_OPEN;
    self->is_in_turn = true;
    if (status == STATUS_END || status == STATUS_WAIT)
        end_turn(self);
    return status;
}

static int finish_turn(struct union_all *self)
{
    struct stream_row *row = &self->op.run->stream_row;
    bool was_pinned = stream_row_pin(row, true);
    int status = ask_arm(self);
    stream_row_pin(row, was_pinned);
    return status == STATUS_END ? STATUS_WAIT : status;
}

static int union_all_next(struct op *op)
{
    struct union_all *self = (struct union_all *)op;
    if (op->plan->is_driven) {
        int status = self->is_in_turn ? finish_turn(self) : STATUS_WAIT;
        if (status != STATUS_WAIT || op->run->stream_row.is_pinned)
            return status;
    }
    int outcome = STATUS_END;
    for (int tried = 0; tried < op->plan->arm_count; tried++) {
        int status = ask_arm(self);
        if (status == STATUS_WAIT)
            outcome = STATUS_WAIT;
        else if (status != STATUS_END)
            return status;
    }
    return outcome;
}

static int union_all_redo(struct op *op, enum redo when)
{
    struct union_all *self = (struct union_all *)op;
    int arm = self->last_asked;
    bool is_plain = is_plain_among_streams(self, arm);
    op->run->plain_arms.unfinished += is_plain && self->states[arm] == ARM_FINISHED;
    self->states[arm] = is_plain ? ARM_TO_OPEN : ARM_OPEN;
    self->turn = arm;
    self->is_in_turn = true;
    if (when == REDO_LATER)
        end_turn(self);
    return is_plain ? STATUS_OK : op_redo(self->arms[arm], when);
}

const struct op_class union_all_class = {
    .size = sizeof(struct union_all),
    .create = union_all_create,
    .open = union_all_open,
    .next = union_all_next,
    .redo = union_all_redo,
};
