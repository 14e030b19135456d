/* The operator for a table function, such as GENERATE_SERIES. A NULL argument gives no rows. */
#include "base/arena.h"
#include "base/diag.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/expr/eval.h"
#include "exec/run/operator.h"
#include "exec/run/run.h"
#include "func/func.h"
#include "value/value.h"

struct function_op {
    struct op op;
    struct arena arena; /* the bytes of the arguments */
    struct value *args;
    struct table_cursor cursor;
};

static int function_open(struct op *op)
{
    struct function_op *self = (struct function_op *)op;
    const struct expr *call = op->plan->function->function.call;
    arena_reset(&self->arena);
    self->cursor = (struct table_cursor){ 0 };
    TRY_ALLOC(self->args = ARENA_ARRAY(&self->arena, struct value, call->arg_count));
    for (int i = 0; i < call->arg_count; i++)
        TRY(eval(op->run, &self->arena, call->args[i], &self->args[i]));
    return STATUS_OK;
}

static int function_next(struct op *op)
{
    struct function_op *self = (struct function_op *)op;
    const struct rel *rel = op->plan->function;
    const struct expr *call = rel->function.call;
    struct value *row = &op->run->slots[rel->function.first_slot];
    if (!call->call->function->takes_nulls && values_have_null(self->args, call->arg_count))
        return STATUS_END;
    TRY(run_tick(op->run));
    arena_reset(&op->scratch);
    int status =
        call->call->function->next(call->call, op->run->diag, &op->scratch, self->args, &self->cursor, row);
    if (status != STATUS_OK)
        return status < 0 ? diag_locate(op->run->diag, status, call->span) : status;
    self->cursor.count++;
    if (rel->function.with_ordinality)
        row[rel->function.column_count - 1] = value_exact(self->cursor.count);
    return STATUS_OK;
}

static void function_close(struct op *op)
{
    arena_free(&((struct function_op *)op)->arena);
}

const struct op_class function_class = {
    .size = sizeof(struct function_op),
    .open = function_open,
    .next = function_next,
    .close = function_close,
};
