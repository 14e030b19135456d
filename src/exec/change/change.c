/* The change operator: a top-level INSERT, UPDATE or DELETE. It gives a row for each that it changes. */
#include "exec/change/modify.h"
#include "exec/queue/queue.h"
#include "txn/txn.h"
#include "txn/write.h"

struct change_op {
    struct op op;
    struct modifier modifier;
};

static int change_create(struct op *op)
{
    return modifier_create(&((struct change_op *)op)->modifier, op);
}

static int change_next(struct op *op)
{
    struct change_op *self = (struct change_op *)op;
    struct run *run = op->run;
    const struct change *change = op->plan->change;
    const struct table *table = change->source->table;
    int status = op_next(op->input);
    if (status == STATUS_END)
        TRY(write_finish(run->txn, &table->layout));
    TRY(status);
    TRY(txn_check_cancel(run->txn));

    if (change->kind == CHANGE_INSERT) {
        TRY(modifier_insert_row(&self->modifier, table));
    } else {
        const struct record *record = &run->records[change->source->index];
        TRY(modifier_load_row(&self->modifier, record));
        TRY(modifier_change_row(&self->modifier, table, record));
    }
    run->queue->changed_rows++;
    return STATUS_OK;
}

static void change_destroy(struct op *op)
{
    modifier_destroy(&((struct change_op *)op)->modifier);
}

const struct op_class change_class = {
    .size = sizeof(struct change_op),
    .create = change_create,
    .open = op_open_input,
    .next = change_next,
    .destroy = change_destroy,
};
