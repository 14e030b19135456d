/* Making a query of what EXPLAIN has to say. */
#include "plan/explain/statement.h"

#include <sys/param.h>

#include "base/utf8.h"
#include "plan/explain/explain.h"
#include "plan/plan.h"

struct lines {
    struct arena *arena;
    int count;
    struct expr **items;
    int width;
};

static int keep_line(void *context, struct slice text)
{
    struct lines *lines = context;
    struct expr *line = ARENA_NEW(lines->arena, struct expr);
    TRY_ALLOC(line);
    *line = (struct expr){ .kind = EXPR_CONSTANT,
                           .type = type_of(TYPE_VARCHAR),
                           .span = NO_SPAN,
                           .constant = value_bytes(text.data, text.length) };
    TRY(value_keep(lines->arena, &line->type, &line->constant));
    TRY_ALLOC(lines->items =
                  arena_grow(lines->arena, lines->items, (size_t)lines->count, sizeof(struct expr *)));
    lines->items[lines->count++] = line;
    lines->width = MAX(lines->width, (int)utf8_count(text.data, text.length));
    return STATUS_OK;
}

/* Gives the statement one more slot, and that as its only column. */
static int add_column(struct arena *arena, struct bound_statement *bound, int width)
{
    struct slot *slots = ARENA_ARRAY(arena, struct slot, bound->slot_count + 1);
    TRY_ALLOC(slots);
    for (int i = 0; i < bound->slot_count; i++)
        slots[i] = bound->slots[i];
    slots[bound->slot_count] = (struct slot){ .type = type_of(TYPE_VARCHAR), .name = "PLAN" };
    slots[bound->slot_count].type.length = width;
    bound->slots = slots;
    TRY_ALLOC(bound->columns = ARENA_NEW(arena, struct output_column));
    *bound->columns =
        (struct output_column){ .slot = bound->slot_count++, .name = "PLAN", .heading = "PLAN" };
    bound->column_count = 1;
    return STATUS_OK;
}

int plan_explain(const struct plan_context *context, const struct statement_plan *explained,
                 struct statement_plan **plan)
{
    struct lines lines = { .arena = context->arena };
    TRY(plan_list(explained, (struct plan_listing){ .take = keep_line, .context = &lines }));
    struct bound_statement *bound = ARENA_NEW(context->arena, struct bound_statement);
    TRY_ALLOC(bound);
    TRY_ALLOC(bound->root = ARENA_NEW(context->arena, struct rel));
    *bound->root =
        (struct rel){ .kind = REL_VALUES,
                      .span = NO_SPAN,
                      .values = { .row_count = lines.count, .column_count = 1, .cells = lines.items } };
    TRY(add_column(context->arena, bound, lines.width));
    return plan_statement(context, bound, plan);
}

int plan_explain_analyze(const struct plan_context *context, struct bound_statement *bound,
                         struct statement_plan *plan)
{
    if (plan->root->is_driven && bound->change == NULL)
        return diag_error(
            context->diag, ERR_UNSUPPORTED, "EXPLAIN ANALYZE is not supported for %s. Leave out ANALYZE.",
            bound->has_stream ? "a stream, which never ends" : "a dequeue, whose rows would be lost");
    struct plan *root = ARENA_NEW(context->arena, struct plan);
    TRY_ALLOC(root);
    *root = (struct plan){ .kind = PLAN_ANALYZE, .input = plan->root };
    plan->root = root;
    bound->order = NULL;
    bound->cursor.source = NULL;
    return add_column(context->arena, bound, 0);
}
