/* Binding each sequence function as the window function that it stands for. */
#include "bind/expr/sequence_function.h"

#include <string.h>
#include <sys/param.h>

#include "ast/window.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/frame.h"
#include "bind/expr/template.h"
#include "bind/expr/window.h"

struct form;
typedef int bind_form_fn(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                         struct windowing *level, struct expr **expr);

struct form {
    const char *name;
    int min_args;
    int max_args;
    bind_form_fn *bind;
    const char
        *stands_for[2]; /* an aggregate's name; or, with no `bind`, a template for each number of arguments */
    enum window_kind kind;
};

static struct ast_window sequence_window(const struct binder *binder, struct span span)
{
    return (struct ast_window){ .span = span, .order_by = *binder->environment.block->sequencing.order };
}

/* A width that is negative, NULL or above the greatest stands for that, or for all rows if none is given. */
static int bind_moving(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                       struct windowing *level, struct expr **expr)
{
    static const char *const rows_before[] = { "CASE WHEN $1 >= 0 THEN $1 ELSE 9223372036854775807 END - 1",
                                               "CASE WHEN $1 BETWEEN 0 AND $2 THEN $1 ELSE $2 END - 1" };
    struct ast_window over = sequence_window(binder, ast->span);
    struct ast_expr call = *ast;
    over.frame = (struct ast_frame){ .unit = AST_FRAME_ROWS, .end.kind = AST_CURRENT_ROW };
    call.call.name = form->stands_for[0];
    call.arg_count = MIN(ast->arg_count, 1);
    if (ast->arg_count > 1) {
        over.frame.start.kind = AST_PRECEDING;
        TRY(template_fill(binder, ast->span, rows_before[ast->arg_count - 2], ast->args + 1,
                          &over.frame.start.offset));
    }
    return windowing_bind(binder, &call, &over, level, expr);
}

static int bind_offset(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                       struct windowing *level, struct expr **expr)
{
    (void)form;
    struct ast_window over = sequence_window(binder, ast->span);
    struct ast_expr *call;
    const char *sql = ast->arg_count == 2 ? "LAG($1, CASE WHEN $2 >= 0 THEN $2 END)"
                                          : "LAG($1, CASE WHEN $2 BETWEEN 0 AND $3 THEN $2 END)";
    TRY(template_fill(binder, ast->span, sql, ast->args, &call));
    return windowing_bind(binder, call, &over, level, expr);
}

/* LASTNOTNULL and ROWS SINCE, which no window function stands for. */
static int bind_search(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                       struct windowing *level, struct expr **expr)
{
    struct window_function function = { .kind = form->kind, .name = form->name, .filter_slot = -1 };
    struct slot description = { .type = type_of(TYPE_LARGEINT), .nullable = true };
    if (form->kind == WINDOW_LAST_NOT_NULL) {
        TRY(bind_expr(binder, ast->args[0], expr));
        TRY(windowing_input(binder, level, *expr, &function.args[function.arg_count++]));
        description.type = (*expr)->type;
        description.origin = expr_origin(binder->statement, *expr);
    } else {
        binder->environment.block->sequencing.rows_since = &function;
        int status = bind_condition(binder, ast->args[0], &function.condition);
        binder->environment.block->sequencing.rows_since = NULL;
        TRY(status);
        if (ast->arg_count == 2)
            TRY(bind_row_offset(binder, ast->args[1], &function.count));
    }
    struct ast_window over = sequence_window(binder, ast->span);
    struct window *window;
    TRY(windowing_find(binder, level, &over, &window));
    TRY(window_add(binder, window, &function, description));
    TRY_ALLOC(*expr = expr_slot(binder, ast->span, function.slot));
    return STATUS_OK;
}

static const struct form FORMS[] = {
    { .name = "DIFF1", 1, 2, .stands_for = { "$1 - OFFSET($1, 1)", "DIFF1($1) / DIFF1($2)" } },
    { .name = "DIFF2", 1, 2, .stands_for = { "DIFF1(DIFF1($1))", "DIFF2($1) / DIFF1($2)" } },
    { .name = "LASTNOTNULL", 1, 1, bind_search, .kind = WINDOW_LAST_NOT_NULL },
    { .name = "MOVINGAVG", 2, 3, bind_moving, .stands_for = { "AVG" } },
    { .name = "MOVINGCOUNT", 2, 3, bind_moving, .stands_for = { "COUNT" } },
    { .name = "MOVINGMAX", 2, 3, bind_moving, .stands_for = { "MAX" } },
    { .name = "MOVINGMIN", 2, 3, bind_moving, .stands_for = { "MIN" } },
    { .name = "MOVINGSTDDEV", 2, 3, bind_moving, .stands_for = { "STDDEV" } },
    { .name = "MOVINGSUM", 2, 3, bind_moving, .stands_for = { "SUM" } },
    { .name = "MOVINGVARIANCE", 2, 3, bind_moving, .stands_for = { "VARIANCE" } },
    { .name = "OFFSET", 2, 3, .bind = bind_offset },
    { .name = "ROWS SINCE", 1, 2, bind_search, .kind = WINDOW_ROWS_SINCE },
    { .name = "ROWS SINCE INCLUSIVE", 1, 2, bind_search, .kind = WINDOW_ROWS_SINCE_INCLUSIVE },
    { .name = "RUNNINGAVG", 1, 1, bind_moving, .stands_for = { "AVG" } },
    { .name = "RUNNINGCOUNT", 0, 1, bind_moving, .stands_for = { "COUNT" } },
    { .name = "RUNNINGMAX", 1, 1, bind_moving, .stands_for = { "MAX" } },
    { .name = "RUNNINGMIN", 1, 1, bind_moving, .stands_for = { "MIN" } },
    { .name = "RUNNINGSTDDEV", 1, 1, bind_moving, .stands_for = { "STDDEV" } },
    { .name = "RUNNINGSUM", 1, 1, bind_moving, .stands_for = { "SUM" } },
    { .name = "RUNNINGVARIANCE", 1, 1, bind_moving, .stands_for = { "VARIANCE" } },
    { .name = "THIS", .min_args = 1, .max_args = 1 },
};

const char *sequence_function_name(int index)
{
    return index >= 0 && (size_t)index < COUNT_OF(FORMS) ? FORMS[index].name : NULL;
}

/* How many sequence functions stand inside one another at most. Its level is one less. */
static int depth_of(const struct ast_expr *ast)
{
    int depth = 0;
    for (int i = 0; i < ast->arg_count; i++) {
        int inner = depth_of(ast->args[i]);
        depth = MAX(depth, inner);
    }
    for (size_t i = 0; ast->kind == AST_CALL && i < COUNT_OF(FORMS); i++) {
        if (strcmp(FORMS[i].name, ast->call.name) == 0)
            return depth + (FORMS[i].bind != NULL) + (strcmp(FORMS[i].name, "DIFF1") == 0) +
                   2 * (strcmp(FORMS[i].name, "DIFF2") == 0);
    }
    return depth;
}

static int bind_this(struct binder *binder, const struct ast_expr *ast, struct window_function *rows_since,
                     struct expr **expr)
{
    if (rows_since == NULL)
        return diag_error_at(binder->diag, ERR_BAD_WINDOW, ast->span,
                             "THIS can stand only directly in the condition of ROWS SINCE.");
    struct computed_list fixed = { rows_since->fixed_count, rows_since->fixed };
    int slot = 0;
    TRY(bind_expr(binder, ast->args[0], expr));
    TRY(expr_settle(binder, *expr));
    TRY(computed_add(binder, &fixed, *expr, "THIS", &slot));
    rows_since->fixed_count = fixed.count;
    rows_since->fixed = fixed.items;
    TRY_ALLOC(*expr = expr_slot(binder, ast->span, slot));
    return STATUS_OK;
}

/* The levels are all made first, so that none moves while a function of it is being bound. */
static int bind_at_level(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                         struct expr **expr)
{
    struct sequencing *sequencing = &binder->environment.block->sequencing;
    int depth = depth_of(ast);
    for (; sequencing->level_count < depth; sequencing->level_count++)
        TRY(LIST_GROW(binder, sequencing->levels, sequencing->level_count));
    return form->bind(binder, ast, form, &sequencing->levels[depth - 1], expr);
}

int bind_sequence_function(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    const struct form *form = FORMS;
    while (form < FORMS + COUNT_OF(FORMS) && strcmp(form->name, ast->call.name) != 0)
        form++;
    if (form == FORMS + COUNT_OF(FORMS))
        return STATUS_END;
    struct block *block = binder->environment.block;
    if (block == NULL || block->sequencing.order == NULL)
        return diag_error_at(
            binder->diag, ERR_NO_SEQUENCE_BY, ast->span,
            "%s needs the order of the rows. Use it after the WHERE of a query that has SEQUENCE BY.",
            form->name);
    if (ast->call.distinct || ast->call.clauses != NULL || (ast->call.star && form->min_args > 0))
        return diag_error_at(binder->diag, ERR_BAD_WINDOW, ast->span,
                             "%s takes no *, DISTINCT, FILTER or OVER.", form->name);
    TRY(call_check_count(binder, ast, form->min_args, form->max_args));
    if (form->bind == NULL && form->stands_for[0] != NULL)
        return bind_template(binder, ast->span, form->stands_for[ast->arg_count - 1], ast->args, expr);

    /* Its arguments are of single rows, and an alias among them could hide a deeper function. */
    struct block before = *block;
    block->sees_groups = block->sees_windows = false;
    block->aliases = NULL;
    block->clause = "a sequence function";
    block->sequencing.rows_since = NULL;
    int status = form->bind == NULL ? bind_this(binder, ast, before.sequencing.rows_since, expr)
                                    : bind_at_level(binder, ast, form, expr);
    block->sees_groups = before.sees_groups;
    block->sees_windows = before.sees_windows;
    block->aliases = before.aliases;
    block->clause = before.clause;
    block->sequencing.rows_since = before.sequencing.rows_since;
    return status;
}

int sequencing_apply(struct binder *binder, struct rel **rel)
{
    const struct sequencing *sequencing = &binder->environment.block->sequencing;
    if (sequencing->order != NULL && sequencing->level_count == 0)
        return diag_error_at(binder->diag, ERR_NO_SEQUENCE_FUNCTION, sequencing->order->items[0].expr->span,
                             "SEQUENCE BY is for sequence functions, and the query has none. To sort its "
                             "rows, write ORDER BY.");
    for (int i = 0; i < sequencing->level_count; i++)
        TRY(windowing_apply(binder, &sequencing->levels[i], i > 0, rel));
    return STATUS_OK;
}
