/* The change operator: a top-level INSERT, UPDATE or DELETE. It gives a row for each that it changes. */
#include "exec/change/modify.h"
#include "exec/change/upsert.h"
#include "txn/lock_row.h"
#include "txn/txn.h"

struct change_op {
    struct op op;
    struct modifier modifier;
    struct buffer copy;
    bool has_begun;
    bool has_changed_current_row;
};

struct modifier *change_modifier(struct op *change)
{
    return &((struct change_op *)(change->class == &meter_class ? change->input : change))->modifier;
}

static int change_create(struct op *op)
{
    ((struct change_op *)op)->modifier.op = op;
    return STATUS_OK;
}

static int change_open(struct op *op)
{
    struct change_op *self = (struct change_op *)op;
    self->has_begun = self->has_changed_current_row = false;
    return op->plan->change->cursor_name != NULL ? STATUS_OK : op_open(op->input);
}

static int find_current_row(struct change_op *self, struct record *record)
{
    struct run *run = self->op.run;
    const struct change *change = self->op.plan->change;
    if (self->has_changed_current_row)
        return STATUS_END;
    self->has_changed_current_row = true;
    struct row_request request = { .layout = &change->source->table->layout,
                                   .key = run->position.key,
                                   .mode = change_row_mode(change),
                                   .seen = &run->position.seen };
    return lock_row(run->txn, &request, &self->copy, record);
}

static int change_one_row(struct change_op *self, bool *is_changed)
{
    struct op *op = &self->op;
    const struct change *change = op->plan->change;
    const struct table *table = change->source->table;
    struct record *record = &op->run->records[change->source->index];
    TRY(change->cursor_name != NULL ? find_current_row(self, record) : op_next(op->input));
    TRY(txn_check_cancel(op->run->txn));
    op->run->dequeued.is_unused = false;
    *is_changed = true;
    if (change->conflict != NULL)
        return upsert_row(&self->modifier, table, &self->copy, is_changed);
    if (change->kind == CHANGE_INSERT)
        return modifier_insert_row(&self->modifier, table);
    TRY(modifier_load_row(&self->modifier, record));
    TRY(modifier_prepare_change(&self->modifier, table, record));
    return modifier_write_change(&self->modifier, table, record);
}

static int change_next(struct op *op)
{
    struct change_op *self = (struct change_op *)op;
    if (!self->has_begun)
        TRY(modifier_begin(&self->modifier, op->plan->change->source->table));
    self->has_begun = true;
    for (bool is_changed = false; !is_changed;) {
        int status = change_one_row(self, &is_changed);
        if (status == STATUS_END)
            TRY(modifier_finish(&self->modifier, op->plan->change->source->table));
        TRY(status);
    }
    op->run->tally.changed++;
    return STATUS_OK;
}

static void change_close(struct op *op)
{
    modifier_forget(&((struct change_op *)op)->modifier);
}

static void change_destroy(struct op *op)
{
    modifier_destroy(&((struct change_op *)op)->modifier);
    buffer_free(&((struct change_op *)op)->copy);
}

const struct op_class change_class = {
    .size = sizeof(struct change_op),
    .create = change_create,
    .open = change_open,
    .next = change_next,
    .close = change_close,
    .destroy = change_destroy,
};
