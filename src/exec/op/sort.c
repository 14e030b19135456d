/* The sort operator. Under a limit it keeps only the rows that can be returned. */
#include "exec/expr/eval.h"
#include "exec/run/operator.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/sorter.h"
#include "value/key.h"

struct sort_op {
    struct op op;
    struct slot_codec codec;
    struct sorter sorter;
    bool is_sorted;
};

static int sort_create(struct op *op)
{
    struct sort_op *self = (struct sort_op *)op;
    sorter_init(&self->sorter, op->run);
    return slot_codec_create(&self->codec, op->run, op->plan->sort.carried);
}

static int sort_open(struct op *op)
{
    ((struct sort_op *)op)->is_sorted = false;
    return op_open(op->input);
}

static int add_row(struct sort_op *self)
{
    struct run *run = self->op.run;
    run->key.length = 0;
    for (int i = 0; i < self->op.plan->sort.count; i++) {
        const struct sort_key *key = &self->op.plan->sort.keys[i];
        TRY(key_append(&run->key, run_slot_type(run, key->slot), &run->slots[key->slot], key->descending));
        if (sorter_wants(&self->sorter, buffer_slice(&run->key)))
            continue;
        if (i == 0 && self->op.input->class->cut_off != NULL)
            self->op.input->class->cut_off(self->op.input, key);
        return STATUS_OK;
    }
    struct slice row;
    TRY(slot_codec_encode(&self->codec, &row));
    return sorter_add(&self->sorter, buffer_slice(&run->key), row);
}

static int sort_input(struct sort_op *self)
{
    struct op *op = &self->op;
    int64_t count;
    int64_t offset;
    size_t limit;
    arena_reset(&op->scratch);
    TRY(eval_row_limit(op->run, &op->scratch, &op->plan->sort.limit, &count, &offset));
    if (count == 0 || __builtin_add_overflow(count, offset, &limit))
        limit = SIZE_MAX;
    sorter_begin(&self->sorter, limit);
    int status;
    while ((status = op_next(op->input)) == STATUS_OK)
        TRY(add_row(self));
    TRY(end_is_ok(status));
    return sorter_finish(&self->sorter);
}

static int sort_next(struct op *op)
{
    struct sort_op *self = (struct sort_op *)op;
    if (!self->is_sorted)
        TRY(sort_input(self));
    self->is_sorted = true;
    struct slice key;
    struct slice row;
    TRY(sorter_next(&self->sorter, &key, &row));
    return slot_codec_decode(&self->codec, row);
}

static void sort_close(struct op *op)
{
    sorter_free(&((struct sort_op *)op)->sorter);
}

static void sort_destroy(struct op *op)
{
    slot_codec_free(&((struct sort_op *)op)->codec);
}

const struct op_class sort_class = {
    .size = sizeof(struct sort_op),
    .create = sort_create,
    .open = sort_open,
    .next = sort_next,
    .close = sort_close,
    .destroy = sort_destroy,
};
