/* The operator for a system view. Its rows are all produced when the first is asked for. */
#include "bind/bind.h"
#include "catalog/definition.h"
#include "catalog/system/view.h"
#include "exec/run/operator.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/spool.h"

struct system_op {
    struct op op;
    struct slot_codec codec;
    struct spool rows;
    bool is_produced;
};

static int system_create(struct op *op)
{
    struct system_op *self = (struct system_op *)op;
    self->rows = (struct spool){ .diag = op->run->diag, .budget = op->run->budget };
    return slot_codec_create(&self->codec, op->run, op->plan->system.slots);
}

static void system_close(struct op *op)
{
    struct system_op *self = (struct system_op *)op;
    spool_clear(&self->rows);
    self->is_produced = false;
}

static int system_open(struct op *op)
{
    system_close(op);
    return STATUS_OK;
}

static int add_row(void *receiver, const struct value *values)
{
    struct system_op *self = receiver;
    struct slot_list slots = self->op.plan->system.slots;
    for (int i = 0; i < slots.count; i++)
        self->op.run->slots[slots.items[i]] = values[i];
    struct slice row;
    TRY(slot_codec_encode(&self->codec, &row));
    return spool_append(&self->rows, row);
}

/* A view that does not bind is still listed, as it was stored. Reading it gives the error. */
static int bind_view_again(const struct system_rows *rows, const struct definition *view,
                           const struct column **columns)
{
    const struct system_op *self = rows->receiver;
    struct diag trial = { 0 };
    struct bind_context context = { .arena = rows->arena,
                                    .diag = &trial,
                                    .catalog = rows->catalog,
                                    .client = self->op.run->client,
                                    .default_catalog = view->name.catalog,
                                    .default_schema = view->name.schema };
    struct bound_view bound;
    int status = bind_stored_view(&context, view, &bound);
    *columns =
        status == STATUS_OK && bound.column_count == view->column_count ? bound.columns : view->columns;
    return status == STATUS_NO_MEMORY ? status : STATUS_OK;
}

static int system_next(struct op *op)
{
    struct system_op *self = (struct system_op *)op;
    struct run *run = op->run;
    if (!self->is_produced) {
        arena_reset(&op->scratch);
        struct system_rows rows = { .catalog = run->plan->bound->catalog,
                                    .txn = run->txn,
                                    .diag = run->diag,
                                    .arena = &op->scratch,
                                    .user = run->client->user_id,
                                    .bind_view = bind_view_again,
                                    .add = add_row,
                                    .receiver = self };
        TRY(system_view_produce(op->plan->system.view, &rows));
        self->is_produced = true;
    }
    struct slice row;
    TRY(run_tick(run));
    TRY(spool_next(&self->rows, &row));
    return slot_codec_decode(&self->codec, row);
}

static void system_destroy(struct op *op)
{
    struct system_op *self = (struct system_op *)op;
    spool_free(&self->rows);
    slot_codec_free(&self->codec);
}

const struct op_class system_class = {
    .size = sizeof(struct system_op),
    .create = system_create,
    .open = system_open,
    .next = system_next,
    .close = system_close,
    .destroy = system_destroy,
};
