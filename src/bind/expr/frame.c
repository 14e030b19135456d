/* Binding the bounds of a frame. Under RANGE a bound becomes the value that the order key has there. */
#include "bind/expr/frame.h"

#include "ast/window.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"

_Static_assert((int)BOUND_LAST == (int)AST_UNBOUNDED_FOLLOWING && (int)EXCLUDE_TIES == (int)AST_EXCLUDE_TIES,
               "the bound tree numbers them as the syntax tree does");

int bind_row_offset(struct binder *binder, const struct ast_expr *ast, struct expr **count)
{
    struct type type = type_of(TYPE_LARGEINT);
    TRY(bind_expr(binder, ast, count));
    if (!(*count)->adapts && !type_is_number(&(*count)->type))
        return diag_error_at(binder->diag, ERR_NEEDS_NUMBER, ast->span,
                             "A number of rows is needed here, and this is %s.",
                             type_name(&(*count)->type).text);
    return expr_fit(binder, *count, &type);
}

static int bind_range_bound(struct binder *binder, const struct ast_window *ast, const struct window *window,
                            const struct ast_bound *written, struct expr **value)
{
    struct span span = written->offset->span;
    if (ast->order_by.count != 1)
        return diag_error_at(
            binder->diag, ERR_BAD_WINDOW, span,
            "RANGE with a distance needs an ORDER BY of one value. To count rows, write ROWS.");
    const struct sort_key *key = &window->order[0];
    const struct type *type = &binder->statement->slots[key->slot].type;
    if (type->kind == TYPE_TIME ||
        !(type_is_number(type) || type_is_datetime(type) || type->kind == TYPE_INTERVAL))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, span,
                             "RANGE with a distance is not supported over %s.", type_name(type).text);
    struct expr *distance = NULL;
    TRY(bind_expr(binder, written->offset, &distance));
    TRY_ALLOC(*value = expr_pair(binder, EXPR_CALL, expr_slot(binder, span, key->slot), distance));
    TRY(call_resolve(binder, function_find((written->kind == AST_FOLLOWING) != key->descending ? "+" : "-"),
                     *value));
    if (type_compatible(&(*value)->type, &(*value)->args[0]->type))
        return STATUS_OK;
    return diag_error_at(binder->diag, ERR_BAD_WINDOW, span,
                         "The distance between two datetimes must be an interval.");
}

static int bind_bound(struct binder *binder, const struct ast_window *ast, const struct window *window,
                      const struct ast_bound *written, struct frame_bound *bound)
{
    bound->kind = (enum bound_kind)written->kind;
    if (written->offset == NULL)
        return STATUS_OK;
    if (ast->frame.unit == AST_FRAME_RANGE)
        return bind_range_bound(binder, ast, window, written, &bound->value);
    return bind_row_offset(binder, written->offset, &bound->value);
}

int bind_frame(struct binder *binder, const struct ast_window *ast, const struct window *window,
               struct frame *frame)
{
    const struct ast_frame *written = &ast->frame;
    *frame = (struct frame){ .unit = FRAME_RANGE,
                             .end.kind = BOUND_CURRENT,
                             .exclusion = (enum exclusion)written->exclusion };
    if (written->unit == AST_FRAME_UNSAID)
        return STATUS_OK;
    if (written->unit == AST_FRAME_GROUPS && ast->order_by.count == 0)
        return diag_error_at(binder->diag, ERR_BAD_WINDOW, ast->span,
                             "GROUPS needs an ORDER BY, whose ties are the groups.");
    if (written->unit != AST_FRAME_RANGE)
        frame->unit = written->unit == AST_FRAME_ROWS ? FRAME_ROWS : FRAME_GROUPS;
    TRY(bind_bound(binder, ast, window, &written->start, &frame->start));
    return bind_bound(binder, ast, window, &written->end, &frame->end);
}

bool frames_equal(const struct frame *a, const struct frame *b)
{
    return a->unit == b->unit && a->exclusion == b->exclusion && a->start.kind == b->start.kind &&
           a->end.kind == b->end.kind && expr_equal(a->start.value, b->start.value) &&
           expr_equal(a->end.value, b->end.value);
}
