/* Binding window functions, and the windows that they run over. */
#include "bind/expr/window.h"

#include <string.h>

#include "ast/window.h"
#include "base/limits.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/frame.h"
#include "bind/expr/group.h"
#include "bind/expr/ordering.h"

static const struct form {
    const char *name;
    enum window_kind kind;
    int min_args;
    int max_args;
    enum type_kind type; /* TYPE_UNKNOWN for that of its first argument */
} FORMS[] = {
    { .name = "CUME_DIST", .kind = WINDOW_CUME_DIST, .type = TYPE_DOUBLE },
    { .name = "DENSE_RANK", .kind = WINDOW_DENSE_RANK, .type = TYPE_LARGEINT },
    { .name = "FIRST_VALUE", .kind = WINDOW_FIRST_VALUE, .min_args = 1, .max_args = 1 },
    { .name = "LAG", .kind = WINDOW_LAG, .min_args = 1, .max_args = 3 },
    { .name = "LAST_VALUE", .kind = WINDOW_LAST_VALUE, .min_args = 1, .max_args = 1 },
    { .name = "LEAD", .kind = WINDOW_LEAD, .min_args = 1, .max_args = 3 },
    { .name = "NTH_VALUE", .kind = WINDOW_NTH_VALUE, .min_args = 2, .max_args = 2 },
    { .name = "NTILE", .kind = WINDOW_NTILE, .min_args = 1, .max_args = 1, .type = TYPE_LARGEINT },
    { .name = "PERCENT_RANK", .kind = WINDOW_PERCENT_RANK, .type = TYPE_DOUBLE },
    { .name = "RANK", .kind = WINDOW_RANK, .type = TYPE_LARGEINT },
    { .name = "ROW_NUMBER", .kind = WINDOW_ROW_NUMBER, .type = TYPE_LARGEINT },
};

const char *window_function_name(int index)
{
    return index >= 0 && (size_t)index < COUNT_OF(FORMS) ? FORMS[index].name : NULL;
}

int windowing_count(const struct windowing *windowing)
{
    int count = 0;
    for (int i = 0; i < windowing->count; i++)
        count += windowing->windows[i].window->function_count;
    return count;
}

bool windowing_gives(const struct windowing *windowing, int slot)
{
    for (int i = 0; i < windowing->count; i++) {
        const struct window *window = windowing->windows[i].window;
        for (int n = 0; n < window->function_count; n++) {
            if (window->functions[n].slot == slot)
                return true;
        }
    }
    return false;
}

/* ---- Windows ---- */

static int note_value(struct binder *binder, struct windowing *windowing, struct expr *value)
{
    if (value == NULL)
        return STATUS_OK;
    if (binder->environment.block->sees_groups)
        group_reuse(binder->environment.block, value);
    return expr_list_add(binder, &windowing->values, value);
}

int windowing_input(struct binder *binder, struct windowing *windowing, struct expr *value, int *slot)
{
    TRY(expr_settle(binder, value));
    TRY(note_value(binder, windowing, value));
    return computed_share(binder, &windowing->inputs, value, NULL, slot);
}

static bool windows_equal(const struct sorted_window *a, const struct sorted_window *b)
{
    const struct window *left = a->window;
    const struct window *right = b->window;
    bool is_same = left->partition_count == right->partition_count &&
                   left->order_count == right->order_count && a->ordering.count == b->ordering.count;
    for (int i = 0; is_same && i < a->ordering.count; i++) {
        const struct sort_key *key = &a->ordering.keys[i];
        is_same = key->descending == b->ordering.keys[i].descending &&
                  (key->slot == b->ordering.keys[i].slot ||
                   (ordering_tests_null(&a->ordering, key->slot) &&
                    ordering_tests_null(&b->ordering, b->ordering.keys[i].slot)));
    }
    return is_same;
}

static int bind_window_key(struct binder *binder, struct windowing *windowing, const struct ast_order *key,
                           struct ordering *ordering, int *slot)
{
    struct expr *value = NULL;
    TRY(bind_expr(binder, key->expr, &value));
    TRY(windowing_input(binder, windowing, value, slot));
    return ordering_add(binder, ordering, key, *slot);
}

int windowing_find(struct binder *binder, struct windowing *windowing, const struct ast_window *ast,
                   struct window **window)
{
    struct sorted_window made = { ARENA_NEW(binder->arena, struct window), { .span = ast->span } };
    TRY_ALLOC(*window = made.window);
    *made.window =
        (struct window){ .partition_count = ast->partition_by.count, .order_count = ast->order_by.count };
    TRY_ALLOC(made.window->partition = ARENA_ARRAY(binder->arena, int, ast->partition_by.count + 1));
    TRY_ALLOC(made.window->order = ARENA_ARRAY(binder->arena, struct sort_key, ast->order_by.count + 1));
    for (int i = 0; i < ast->partition_by.count; i++)
        TRY(bind_window_key(binder, windowing, &(struct ast_order){ .expr = ast->partition_by.items[i] },
                            &made.ordering, &made.window->partition[i]));
    for (int i = 0; i < ast->order_by.count; i++) {
        const struct ast_order *key = &ast->order_by.items[i];
        made.window->order[i].descending = key->descending;
        made.window->nulls_first = order_has_nulls_first(key);
        TRY(bind_window_key(binder, windowing, key, &made.ordering, &made.window->order[i].slot));
    }
    for (int i = 0; i < windowing->count; i++) {
        *window = windowing->windows[i].window;
        if (windows_equal(&windowing->windows[i], &made))
            return STATUS_OK;
    }
    *window = made.window;
    TRY(LIST_GROW(binder, windowing->windows, windowing->count));
    windowing->windows[windowing->count++] = made;
    return STATUS_OK;
}

/* Adds what the named window that it starts from has. That can be one of the first `count`. */
static int complete_window(struct binder *binder, int count, struct ast_window *window)
{
    const struct ast_windows *named = binder->environment.block->named_windows;
    if (window->base.text == NULL)
        return STATUS_OK;
    while (count > 0 && strcmp(named->items[count - 1]->name.text, window->base.text) != 0)
        count--;
    if (count == 0)
        return diag_error_at(
            binder->diag, ERR_BAD_WINDOW, window->base.span,
            "There is no window %s. Define it in a WINDOW clause, before any that adds to it.",
            window->base.text);
    struct ast_window base = *named->items[count - 1];
    bool adds = window->order_by.count > 0 || window->frame.unit != AST_FRAME_UNSAID;
    if (window->partition_by.count > 0 || (adds && base.frame.unit != AST_FRAME_UNSAID) ||
        (window->order_by.count > 0 && base.order_by.count > 0))
        return diag_error_at(binder->diag, ERR_BAD_WINDOW, window->span,
                             "A window can add to %s only an ORDER BY or a frame that it lacks, and nothing "
                             "if it has a frame.",
                             window->base.text);
    if (window->order_by.count > 0)
        base.order_by = window->order_by;
    if (adds)
        base.frame = window->frame;
    *window = base;
    return complete_window(binder, count - 1, window);
}

/* ---- Functions ---- */

static bool functions_equal(const struct window_function *a, const struct window_function *b)
{
    return a->kind == b->kind && a->call.aggregate == b->call.aggregate && a->arg_count == b->arg_count &&
           a->args[0] == b->args[0] && a->args[1] == b->args[1] && a->filter_slot == b->filter_slot &&
           frames_equal(&a->frame, &b->frame) && expr_equal(a->count, b->count) &&
           expr_equal(a->otherwise, b->otherwise) && expr_equal(a->condition, b->condition);
}

int window_add(struct binder *binder, struct window *window, struct window_function *function,
               struct slot description)
{
    for (int i = 0; i < window->function_count; i++) {
        function->slot = window->functions[i].slot;
        if (functions_equal(&window->functions[i], function))
            return STATUS_OK;
    }
    if (window->function_count == LIMIT_COLUMNS)
        return diag_error(binder->diag, ERR_LIMIT, "A window can have at most %d functions.", LIMIT_COLUMNS);
    description.name = function->name;
    TRY(slot_add(binder, description, &function->slot));
    TRY(LIST_GROW(binder, window->functions, window->function_count));
    window->functions[window->function_count++] = *function;
    return STATUS_OK;
}

static int bind_aggregate_over(struct binder *binder, const struct ast_expr *ast, struct windowing *windowing,
                               struct window_function *function, struct slot *description)
{
    struct aggregation aggregation = { .call = function->call };
    const struct ast_call_clauses *clauses = ast->call.clauses;
    if (ast->call.distinct || function->call.aggregate->is_ordered_set ||
        (clauses != NULL && clauses->order_by.count > 0))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "Over a window, DISTINCT, an aggregate's own ORDER BY and percentiles are not "
                             "supported. Group in a derived table, and join that.");
    TRY(bind_aggregate_call(binder, ast, &aggregation));
    function->call = aggregation.call;
    *description = describe_aggregation(binder, &aggregation);
    for (; function->arg_count < aggregation.call.arg_count; function->arg_count++)
        TRY(windowing_input(binder, windowing, aggregation.args[function->arg_count],
                            &function->args[function->arg_count]));
    return aggregation.filter == NULL
               ? STATUS_OK
               : windowing_input(binder, windowing, aggregation.filter, &function->filter_slot);
}

static int bind_form(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                     struct windowing *windowing, struct window_function *function, struct slot *description)
{
    const struct ast_call_clauses *clauses = ast->call.clauses;
    if (ast->call.star || ast->call.distinct ||
        (clauses != NULL && (clauses->filter != NULL || clauses->order_by.count > 0)))
        return diag_error_at(
            binder->diag, ERR_BAD_WINDOW, ast->span,
            "%s is not an aggregate, so it takes no *, DISTINCT, ORDER BY or FILTER of its own.", form->name);
    TRY(call_check_count(binder, ast, form->min_args, form->max_args));
    function->kind = form->kind;
    function->arg_count = form->type == TYPE_UNKNOWN;
    *description = (struct slot){ .type = type_of(form->type), .nullable = ast->arg_count > 0 };
    if (ast->arg_count > function->arg_count)
        TRY(bind_row_offset(binder, ast->args[function->arg_count], &function->count));
    if (function->arg_count == 0)
        return STATUS_OK;
    struct expr *values[2] = { NULL };
    TRY(bind_expr(binder, ast->args[0], &values[0]));
    if (ast->arg_count == 3)
        TRY(bind_expr(binder, ast->args[2], &values[1]));
    struct alternatives results = { { 1 + (ast->arg_count == 3), values },
                                    ERR_CASE_TYPES,
                                    "The value and its default" };
    TRY(alternatives_settle(binder, &results, &description->type));
    description->origin = expr_origin(binder->statement, values[0]);
    function->otherwise = values[1];
    return windowing_input(binder, windowing, values[0], &function->args[0]);
}

int windowing_bind(struct binder *binder, const struct ast_expr *call, const struct ast_window *over,
                   struct windowing *windowing, struct expr **expr)
{
    struct window_function function = { .kind = WINDOW_AGGREGATE,
                                        .name = call->call.name,
                                        .filter_slot = -1,
                                        .call.aggregate = aggregate_find(call->call.name) };
    const struct form *form = FORMS;
    while (form < FORMS + COUNT_OF(FORMS) && strcmp(form->name, call->call.name) != 0)
        form++;
    struct slot description;
    if (function.call.aggregate != NULL)
        TRY(bind_aggregate_over(binder, call, windowing, &function, &description));
    else if (form < FORMS + COUNT_OF(FORMS))
        TRY(bind_form(binder, call, form, windowing, &function, &description));
    else
        return diag_error_at(binder->diag, ERR_BAD_WINDOW, call->span,
                             "%s is neither an aggregate nor a window function, so it takes no OVER.",
                             call->call.name);
    struct window *window;
    TRY(windowing_find(binder, windowing, over, &window));
    TRY(bind_frame(binder, over, window, &function.frame));
    function.frame.may_be_negative = windowing != &binder->environment.block->windowing;
    TRY(note_value(binder, windowing, function.frame.start.value));
    TRY(note_value(binder, windowing, function.frame.end.value));
    TRY(note_value(binder, windowing, function.count));
    TRY(note_value(binder, windowing, function.otherwise));
    TRY(window_add(binder, window, &function, description));
    TRY_ALLOC(*expr = expr_slot(binder, call->span, function.slot));
    return STATUS_OK;
}

int bind_window_call(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct block *block = binder->environment.block;
    const struct aggregate_scope *aggregate = binder->environment.aggregate;
    if (ast->call.clauses == NULL || ast->call.clauses->over == NULL)
        return diag_error_at(binder->diag, ERR_BAD_WINDOW, ast->span,
                             "%s needs a window. Write OVER (ORDER BY ...) after it.", ast->call.name);
    if (block == NULL || !block->sees_windows || (aggregate != NULL && aggregate->block == block))
        return diag_error_at(
            binder->diag, ERR_BAD_WINDOW, ast->span,
            "A window function can stand only in a select list or ORDER BY, and not inside an aggregate or "
            "another one. Compute it in a derived table, and use that column.");
    struct ast_window over = *ast->call.clauses->over;
    TRY(complete_window(binder, block->named_windows->count, &over));
    block->sees_windows = false;
    int status = windowing_bind(binder, ast, &over, &block->windowing, expr);
    block->sees_windows = true;
    return status;
}

int windowing_apply(struct binder *binder, const struct windowing *windowing, bool is_sorted,
                    struct rel **rel)
{
    TRY(rel_compute(binder, rel, windowing->inputs));
    for (int i = 0; i < windowing->count; i++) {
        const struct sorted_window *next = &windowing->windows[i];
        if (!is_sorted)
            TRY(ordering_sort(binder, &next->ordering, rel));
        TRY_ALLOC(*rel = rel_new(binder, REL_WINDOW, next->ordering.span, *rel));
        (*rel)->window = next->window;
    }
    return STATUS_OK;
}
