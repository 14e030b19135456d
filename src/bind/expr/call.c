/* Binding calls of functions and operators, and CURRENT_TIMESTAMP and its like. An aggregate is passed on
 * to group.c, and COALESCE, NULLIF and DECODE to conditional.c. */
#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "ast/window.h"
#include "base/c_locale.h"
#include "base/suggest.h"
#include "bind/bind.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/group.h"
#include "bind/expr/grouping_sets.h"
#include "bind/expr/sequence_function.h"
#include "bind/expr/template.h"
#include "bind/expr/window.h"

int call_check_count(struct binder *binder, const struct ast_expr *ast, int min, int max)
{
    int count = ast->arg_count;
    if (count >= min && count <= max)
        return STATUS_OK;
    const char *bound = "";
    if (min != max)
        bound = count < min ? "at least " : "at most ";
    return diag_error_at(binder->diag, ERR_NO_FUNCTION, ast->span,
                         "%s takes %s%d argument(s), and is given %d.", ast->call.name, bound,
                         count < min ? min : max, count);
}

static int type_call(struct binder *binder, const struct expr *expr, struct call *call)
{
    struct argument *arguments = ARENA_ARRAY(binder->arena, struct argument, expr->arg_count + 1);
    TRY_ALLOC(arguments);
    for (int i = 0; i < expr->arg_count; i++) {
        const struct expr *arg = expr->args[i];
        call->arg_types[i] = arg->type;
        arguments[i].constant = arg->kind == EXPR_CONSTANT ? &arg->constant : NULL;
        arguments[i].adapts = arg->adapts;
    }
    call->run = call->function->call;
    call->client = binder->context->client;
    call->zone = binder->environment.zone;
    call->arena = binder->arena;
    int status = call->function->type(call, arguments, binder->diag);
    for (int i = 0; i < expr->arg_count; i++)
        call->arg_types[i] = binder_zoned(binder, call->arg_types[i]);
    call->result = binder_zoned(binder, call->result);
    return status == STATUS_OK ? status : diag_locate(binder->diag, status, expr->span);
}

/* An operator says what kind of operand it wants. One that adapts is given more digits than the other has. */
static int adapt_operands(struct binder *binder, const struct expr *expr, struct call *call)
{
    bool changed = false;
    for (int i = 0; i < expr->arg_count; i++) {
        changed |= expr->args[i]->adapts;
        TRY(expr_adapt(binder, expr->args[i], &call->arg_types[i]));
    }
    return changed ? type_call(binder, expr, call) : STATUS_OK;
}

/* A count or a position drops its fraction, so that LEFT(s, LENGTH(s) / 2) is the shorter half. */
static int convert_argument(struct binder *binder, struct expr *argument, const struct type *type)
{
    if (!type_is_integer(type))
        return expr_convert(binder, argument, type, CONVERT_ASSIGN);
    TRY(expr_adapt(binder, argument, type));
    return expr_convert(binder, argument, type, CONVERT_CAST);
}

int call_resolve(struct binder *binder, const struct function *function, struct expr *expr)
{
    struct call *call = ARENA_NEW(binder->arena, struct call);
    TRY_ALLOC(call);
    call->function = function;
    call->arg_count = expr->arg_count;
    TRY_ALLOC(call->arg_types = ARENA_ARRAY(binder->arena, struct type, expr->arg_count + 1));
    TRY(type_call(binder, expr, call));
    if (!isalpha_l((unsigned char)function->name[0], c_locale()))
        TRY(adapt_operands(binder, expr, call));
    for (int i = 0; i < expr->arg_count; i++)
        TRY(convert_argument(binder, expr->args[i], &call->arg_types[i]));
    expr->call = call;
    expr->type = call->result;
    binder->volatile_calls += function->is_volatile;
    return function->next != NULL ? STATUS_OK : expr_fold_call(binder, expr);
}

/* The type of a clock: `kind`, with the precision that the call gives. */
static int clock_type(struct binder *binder, const struct ast_expr *ast, enum type_kind kind,
                      struct type *type)
{
    *type = type_of(kind);
    if (ast->arg_count == 0)
        return STATUS_OK;
    const struct ast_expr *precision = ast->args[0];
    int most = type_of(TYPE_TIMESTAMP).scale;
    if (precision->kind != AST_LITERAL || !type_is_exact(&precision->literal.type) ||
        precision->literal.type.scale != 0 || precision->literal.value.exact < 0 ||
        precision->literal.value.exact > most) {
        return diag_error_at(binder->diag, ERR_BAD_TYPE, precision->span,
                             "The precision of %s must be a whole number from 0 to %d.", ast->call.name,
                             most);
    }
    type->scale = (int)precision->literal.value.exact;
    return STATUS_OK;
}

static int bind_extreme(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct type common;
    TRY(bind_with_args(binder, ast, EXPR_CALL, expr));
    struct alternatives values = { { (*expr)->arg_count, (*expr)->args }, ERR_CASE_TYPES, "The values" };
    TRY(alternatives_settle(binder, &values, &common));
    return call_resolve(binder, function_find(ast->call.name), *expr);
}

/* With two arguments it is SQL/MX's, which is ||. With any other number it is PostgreSQL's. */
static int bind_concat(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY(bind_with_args(binder, ast, EXPR_CALL, expr));
    return call_resolve(binder, function_find(ast->arg_count == 2 ? "||" : "CONCAT"), *expr);
}

/* A call that is bound here rather than through the table of functions. */
struct form {
    const char *name;
    int min_args;
    int max_args;
    bind_expr_fn *bind;   /* NULL for a clock */
    enum type_kind clock; /* its type */
    bool is_local;
};

static const struct form FORMS[] = {
    { .name = "COALESCE", .min_args = 1, .max_args = INT_MAX, .bind = bind_coalesce },
    { .name = "CONCAT", .min_args = 1, .max_args = LIMIT_COLUMNS, .bind = bind_concat },
    { .name = "CURDATE", .clock = TYPE_DATE },
    { .name = "CURRENT_DATE", .clock = TYPE_DATE },
    { .name = "CURRENT_TIME", .max_args = 1, .clock = TYPE_TIME },
    { .name = "CURRENT_TIMESTAMP", .max_args = 1, .clock = TYPE_TIMESTAMP },
    { .name = "CURTIME", .clock = TYPE_TIME },
    { .name = "DECODE", .min_args = 3, .max_args = INT_MAX, .bind = bind_decode },
    { .name = "GREATEST", .min_args = 1, .max_args = LIMIT_COLUMNS, .bind = bind_extreme },
    { .name = "GROUPING", .max_args = INT_MAX, .bind = bind_grouping },
    { .name = "IFNULL", .min_args = 2, .max_args = 2, .bind = bind_coalesce },
    { .name = "ISNULL", .min_args = 2, .max_args = 2, .bind = bind_coalesce },
    { .name = "LEAST", .min_args = 1, .max_args = LIMIT_COLUMNS, .bind = bind_extreme },
    { .name = "LOCALTIME", .max_args = 1, .clock = TYPE_TIME, .is_local = true },
    { .name = "LOCALTIMESTAMP", .max_args = 1, .clock = TYPE_TIMESTAMP, .is_local = true },
    { .name = "NOW", .clock = TYPE_TIMESTAMPTZ },
    { .name = "NULLIF", .min_args = 2, .max_args = 2, .bind = bind_nullif },
    { .name = "NULLIFZERO", .min_args = 1, .max_args = 1, .bind = bind_nullifzero },
    { .name = "NVL", .min_args = 2, .max_args = 2, .bind = bind_coalesce },
    { .name = "ZEROIFNULL", .min_args = 1, .max_args = 1, .bind = bind_zeroifnull },
};

const char *bind_form_name(int index)
{
    if (index < (int)COUNT_OF(FORMS))
        return index < 0 ? NULL : FORMS[index].name;
    index -= (int)COUNT_OF(FORMS);
    for (int i = 0; window_function_name(i) != NULL; i++, index--) {
        if (index == 0)
            return window_function_name(i);
    }
    return sequence_function_name(index);
}

static int bind_clock(struct binder *binder, const struct ast_expr *ast, const struct form *form,
                      struct expr **expr)
{
    struct type type;
    TRY(clock_type(binder, ast, form->clock, &type));
    TRY_ALLOC(*expr = expr_new(binder, EXPR_CLOCK, ast->span, 0));
    (*expr)->type =
        binder_zoned(binder, type_of(form->clock == TYPE_TIMESTAMPTZ ? TYPE_TIMESTAMPTZ : TYPE_TIMESTAMP));
    binder->statement->reads_clock = true;
    if (form->is_local) {
        TRY_ALLOC(*expr = expr_test(binder, EXPR_CALL, *expr));
        TRY(call_resolve(binder, function_find("LOCALTIMESTAMP"), *expr));
    }
    return expr_convert(binder, *expr, &type, CONVERT_CLOCK);
}

static int no_such_function(struct binder *binder, const struct ast_expr *ast)
{
    const char *name = ast->call.name;
    struct suggestion suggestion = { .wanted = name };
    for (int i = 0; bind_form_name(i) != NULL; i++)
        suggest_consider(&suggestion, bind_form_name(i));
    for (int i = 0; aggregate_at(i) != NULL; i++)
        suggest_consider(&suggestion, aggregate_at(i)->name);
    for (int i = 0; function_at(i) != NULL; i++)
        suggest_consider(&suggestion, function_at(i)->name);
    int status = diag_error_at(binder->diag, ERR_NO_FUNCTION, ast->span, "There is no function %s.", name);
    suggest_append(&suggestion, binder->diag);
    return status;
}

static const struct form *find_form(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (strcmp(name, FORMS[i].name) == 0)
            return &FORMS[i];
    }
    return NULL;
}

static bool needs_window(const struct ast_expr *ast)
{
    bool needs = ast->call.clauses != NULL && ast->call.clauses->over != NULL;
    for (int i = 0; !needs && window_function_name(i) != NULL; i++)
        needs = strcmp(window_function_name(i), ast->call.name) == 0;
    return needs;
}

/* A table function in a select list gives each row once for each of its own. */
static int expand_rows(struct binder *binder, struct expr **expr)
{
    struct block *block = binder->environment.block;
    const struct function *function = (*expr)->call->function;
    bool is_placed = block != NULL && block->sees_windows && binder->environment.aggregate == NULL;
    if (is_placed)
        group_reuse(block, *expr);
    if (!is_placed || function->has_key ||
        (block->expansion != NULL && !expr_equal(block->expansion->function.call, *expr)))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, (*expr)->span,
                             "%s gives rows, which is supported only in FROM, or for one function of one "
                             "column in a select list.",
                             function->name);
    if (block->expansion == NULL)
        TRY(rel_function(binder, *expr, false, &block->expansion));
    TRY_ALLOC(*expr = expr_slot(binder, (*expr)->span, block->expansion->function.first_slot));
    return STATUS_OK;
}

/* Only the run time of embedded SQL can declare a parameter to be a BLOB, and it does so only for the rows of
 * a ROWSET. */
static int find_table_function(struct binder *binder, const struct ast_expr *ast,
                               const struct function **function)
{
    const struct type *declared = binder->context->param_types;
    bool is_rowset = strcmp(ast->call.name, function_rowset.name) == 0;
    *function = is_rowset ? &function_rowset : function_find(ast->call.name);
    if (!is_rowset || (declared != NULL && ast->arg_count > 0 && ast->args[0]->kind == AST_PARAMETER &&
                       declared[ast->args[0]->parameter].kind == TYPE_BLOB))
        return STATUS_OK;
    return diag_error_at(
        binder->diag, ERR_UNSUPPORTED, ast->span,
        "ROWSET(...) is supported only in static embedded SQL, over host arrays. Write VALUES.");
}

int bind_table_call(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    const struct function *function = NULL;
    TRY(find_table_function(binder, ast, &function));
    if (function == NULL && find_form(ast->call.name) == NULL)
        return no_such_function(binder, ast);
    if (function == NULL || function->next == NULL)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "%s gives one value, which is not supported in FROM. Write (SELECT %s(...)).",
                             ast->call.name, ast->call.name);
    TRY(call_check_count(binder, ast, function->min_args, function->max_args));
    TRY(bind_with_args(binder, ast, EXPR_CALL, expr));
    return call_resolve(binder, function, *expr);
}

int bind_call(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    int status = bind_sequence_function(binder, ast, expr);
    if (status != STATUS_END)
        return status;
    if (needs_window(ast))
        return bind_window_call(binder, ast, expr);
    const struct aggregate *aggregate = aggregate_find(ast->call.name);
    if (aggregate != NULL)
        return bind_aggregate(binder, ast, aggregate, expr);

    const struct form *form = find_form(ast->call.name);
    const struct function *function = function_find(ast->call.name);
    if (form == NULL && function == NULL) {
        status = bind_postgres_call(binder, ast, expr);
        return status == STATUS_END ? no_such_function(binder, ast) : status;
    }
    if (ast->call.star || ast->call.distinct || ast->call.clauses != NULL) {
        return diag_error_at(binder->diag, ERR_NO_FUNCTION, ast->span,
                             "%s is not an aggregate, so it takes no %s.", ast->call.name,
                             ast->call.star       ? "*"
                             : ast->call.distinct ? "DISTINCT"
                                                  : "ORDER BY or FILTER");
    }
    if (form != NULL) {
        TRY(call_check_count(binder, ast, form->min_args, form->max_args));
        return form->bind != NULL ? form->bind(binder, ast, expr) : bind_clock(binder, ast, form, expr);
    }
    TRY(call_check_count(binder, ast, function->min_args, function->max_args));
    TRY(bind_with_args(binder, ast, EXPR_CALL, expr));
    binder->reads_user |= function->reads_user;
    TRY(call_resolve(binder, function, *expr));
    return function->next == NULL ? STATUS_OK : expand_rows(binder, expr);
}

int bind_overlaps(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY_ALLOC(*expr = expr_new(binder, EXPR_CALL, ast->span, 4));
    struct expr **next = (*expr)->args;
    for (int i = 0; i < 2; i++) {
        struct expr_list period;
        TRY(bind_row(binder, ast->args[i], &period));
        if (period.count != 2) {
            return diag_error_at(
                binder->diag, ERR_COMPARE_DEGREE, ast->args[i]->span,
                "Each side of OVERLAPS is a period: write (start, end) or (start, interval).");
        }
        *next++ = period.items[0];
        *next++ = period.items[1];
    }
    return call_resolve(binder, function_find("OVERLAPS"), *expr);
}
