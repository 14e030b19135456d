/* The operators of WITH RECURSIVE. The first arm gives the first round's rows. The second, the step, is run
 * again and again, with a work table in it that reads the rows of the round before, until a round gives none.
 * Rows are given as they are found, so a limit above ends a recursion that has no end of its own. */
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/run/operator.h"
#include "exec/run/run.h"
#include "exec/spill/key_set.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/spool.h"
#include "value/value.h"

struct recursion_op {
    struct op op;
    struct op **arms;
    int arm;
    struct slot_codec codec;
    struct spool rounds[2];
    uint64_t round;      /* never repeats, so that nothing that depends on it is taken for cached */
    struct key_set seen; /* without ALL */
    uint64_t rows_made;
    uint64_t bytes_made;
};

static struct spool *this_round(struct recursion_op *self)
{
    return &self->rounds[self->round % 2];
}

static struct spool *last_round(struct recursion_op *self)
{
    return &self->rounds[(self->round + 1) % 2];
}

static int recursion_create(struct op *op)
{
    struct recursion_op *self = (struct recursion_op *)op;
    self->rounds[0] = self->rounds[1] = (struct spool){ .diag = op->run->diag, .budget = op->run->budget };
    key_set_init(&self->seen, op->run);
    TRY(slot_codec_create(&self->codec, op->run, op->plan->recursion.slots));
    return op_build_arms(op, &self->arms);
}

static void recursion_close(struct op *op)
{
    struct recursion_op *self = (struct recursion_op *)op;
    spool_free(&self->rounds[0]);
    spool_free(&self->rounds[1]);
    key_set_free(&self->seen);
    self->rows_made = self->bytes_made = 0;
}

static int begin_round(struct recursion_op *self, int arm)
{
    self->arm = arm;
    self->op.run->slots[self->op.plan->recursion.definition->round_slot] = value_exact(++self->round);
    spool_clear(this_round(self));
    return op_open(self->arms[arm]);
}

static int recursion_open(struct op *op)
{
    recursion_close(op);
    return begin_round((struct recursion_op *)op, 0);
}

static int count_row(struct recursion_op *self, size_t size)
{
    self->bytes_made += size;
    int most = self->op.plan->recursion.definition->all ? LIMIT_RECURSION_ROWS : LIMIT_RECURSION_DISTINCT;
    if (++self->rows_made <= (uint64_t)most && self->bytes_made >> 20 < LIMIT_RECURSION_MIB)
        return STATUS_OK;
    return diag_error(
        self->op.run->diag, ERR_LIMIT,
        "The recursive query %s has made more than %d rows, or %d MiB. Give it a condition "
        "that ends it%s.",
        self->op.plan->recursion.definition->name, most, LIMIT_RECURSION_MIB,
        self->op.plan->recursion.definition->all ? "; if the data has cycles, write UNION without ALL" : "");
}

static int keep_row(struct recursion_op *self, bool *is_new)
{
    const struct recursion *recursion = self->op.plan->recursion.definition;
    struct value *slots = self->op.run->slots;
    struct slice bytes;
    for (int i = 0; i < recursion->column_count; i++)
        value_copy(&slots[recursion->first_slot + i], &slots[recursion->arm_slots[self->arm][i]]);
    *is_new = true;
    if (!recursion->all) {
        TRY(slot_codec_key(&self->codec, &bytes));
        TRY(key_set_add(&self->seen, bytes, is_new));
    }
    if (!*is_new)
        return STATUS_OK;
    TRY(slot_codec_encode(&self->codec, &bytes));
    if (self->arm > 0)
        TRY(count_row(self, bytes.length));
    return spool_append(this_round(self), bytes);
}

static int recursion_next(struct op *op)
{
    struct recursion_op *self = (struct recursion_op *)op;
    for (bool is_new = false; !is_new;) {
        int status = op_next(self->arms[self->arm]);
        if (status == STATUS_OK)
            TRY(keep_row(self, &is_new));
        else
            TRY(status == STATUS_END && this_round(self)->count > 0 ? begin_round(self, 1) : status);
    }
    return STATUS_OK;
}

static void recursion_destroy(struct op *op)
{
    slot_codec_free(&((struct recursion_op *)op)->codec);
}

const struct op_class recursion_class = {
    .size = sizeof(struct recursion_op),
    .create = recursion_create,
    .open = recursion_open,
    .next = recursion_next,
    .close = recursion_close,
    .destroy = recursion_destroy,
};

struct work_table_op {
    struct op op;
    struct recursion_op *recursion;
    struct slot_codec codec; /* only decodes, and so holds no memory */
};

static int work_table_create(struct op *op)
{
    return slot_codec_create(&((struct work_table_op *)op)->codec, op->run, op->plan->recursion.slots);
}

static int work_table_open(struct op *op)
{
    struct work_table_op *self = (struct work_table_op *)op;
    for (struct op *other = op->run->operators; self->recursion == NULL; other = other->next_in_run) {
        if (other->class == &recursion_class &&
            other->plan->recursion.definition == op->plan->recursion.definition)
            self->recursion = (struct recursion_op *)other;
    }
    spool_rewind(last_round(self->recursion));
    return STATUS_OK;
}

static int work_table_next(struct op *op)
{
    struct work_table_op *self = (struct work_table_op *)op;
    struct slice row;
    TRY(run_tick(op->run));
    TRY(spool_next(last_round(self->recursion), &row));
    return slot_codec_decode(&self->codec, row);
}

const struct op_class work_table_class = {
    .size = sizeof(struct work_table_op),
    .create = work_table_create,
    .open = work_table_open,
    .next = work_table_next,
};
