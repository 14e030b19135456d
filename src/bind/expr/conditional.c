/* Binding conditional expressions: CASE, COALESCE, NULLIF and DECODE. */
#include "bind/core/typing.h"
#include "bind/expr/expr.h"

static int unify_results(struct binder *binder, struct expr *expr, struct expr_list results, const char *what)
{
    struct alternatives alternatives = { results, ERR_CASE_TYPES, what };
    TRY(alternatives_unify(binder, &alternatives, &expr->type));
    expr->adapts = expr->type.kind == TYPE_UNKNOWN;
    return STATUS_OK;
}

static int finish_case(struct binder *binder, struct expr *expr)
{
    struct expr_list results = { 0 };
    for (int i = 1; i < expr->arg_count; i += 2)
        TRY(expr_list_add(binder, &results, expr->args[i]));
    TRY(expr_list_add(binder, &results, expr->args[expr->arg_count - 1]));
    return unify_results(binder, expr, results, "The possible results");
}

static int finish_coalesce(struct binder *binder, struct expr *expr)
{
    return unify_results(binder, expr, (struct expr_list){ expr->arg_count, expr->args }, "The values");
}

int bind_case(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY_ALLOC(*expr = expr_new(binder, EXPR_CASE, ast->span, ast->arg_count));
    for (int i = 0; i < ast->arg_count; i++) {
        bind_expr_fn *bind = i % 2 == 0 && i + 1 < ast->arg_count ? bind_condition : bind_expr;
        TRY(bind(binder, ast->args[i], &(*expr)->args[i]));
    }
    return finish_case(binder, *expr);
}

/* Makes the condition on which `operand`, a leaf, selects the branch of `value`. */
typedef int match_fn(struct binder *binder, const struct expr *operand, struct expr *value,
                     struct expr **test);

static int match_equal(struct binder *binder, const struct expr *operand, struct expr *value,
                       struct expr **test)
{
    return compare_values(binder, COMPARE_EQUAL, expr_again(binder, operand), value, test);
}

static int match_not_distinct(struct binder *binder, const struct expr *operand, struct expr *value,
                              struct expr **test)
{
    struct computed_list shared = { 0 };
    TRY(shared_add(binder, &shared, &value));
    TRY(compare_distinct(binder, operand, value, test));
    *test = expr_test(binder, EXPR_NOT, *test);
    return shared_close(binder, shared, test);
}

/* The arguments are the operand, pairs of a value and a result, and perhaps a result for no match. */
static int bind_switch(struct binder *binder, const struct ast_expr *ast, match_fn *match, struct expr **expr)
{
    struct computed_list shared = { 0 };
    struct expr *operand = NULL;
    TRY(bind_expr(binder, ast->args[0], &operand));
    TRY(shared_add(binder, &shared, &operand));

    int otherwise = (ast->arg_count - 1) / 2 * 2;
    TRY_ALLOC(*expr = expr_new(binder, EXPR_CASE, ast->span, otherwise + 1));
    struct expr **args = (*expr)->args;
    for (int i = 0; i + 1 < ast->arg_count; i++) {
        TRY(bind_expr(binder, ast->args[i + 1], &args[i]));
        if (i % 2 == 0 && i < otherwise)
            TRY(match(binder, operand, args[i], &args[i]));
    }
    if (args[otherwise] == NULL)
        TRY_ALLOC(args[otherwise] = expr_null(binder, ast->span));
    TRY(finish_case(binder, *expr));
    return shared_close(binder, shared, expr);
}

int bind_simple_case(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    return bind_switch(binder, ast, match_equal, expr);
}

int bind_decode(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    return bind_switch(binder, ast, match_not_distinct, expr);
}

static int null_if(struct binder *binder, struct span span, struct expr *value, struct expr *unwanted,
                   struct expr **expr)
{
    struct computed_list shared = { 0 };
    TRY(shared_add(binder, &shared, &value));

    TRY_ALLOC(*expr = expr_new(binder, EXPR_CASE, span, 3));
    struct expr **args = (*expr)->args;
    TRY(match_equal(binder, value, unwanted, &args[0]));
    TRY_ALLOC(args[1] = expr_null(binder, span));
    args[2] = value;
    TRY(finish_case(binder, *expr));
    return shared_close(binder, shared, expr);
}

int bind_nullif(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr *value = NULL;
    struct expr *unwanted = NULL;
    TRY(bind_expr(binder, ast->args[0], &value));
    TRY(bind_expr(binder, ast->args[1], &unwanted));
    return null_if(binder, ast->span, value, unwanted, expr);
}

/* The call's one argument, and a zero of its type. */
static int bind_with_zero(struct binder *binder, const struct ast_expr *ast, struct expr **value,
                          struct expr **zero)
{
    struct type number = type_of(TYPE_LARGEINT);
    TRY(bind_expr(binder, ast->args[0], value));
    TRY(expr_adapt(binder, *value, &number));
    struct type type = (*value)->type;
    if (!type_is_number(&type)) {
        return diag_error_at(binder->diag, ERR_NEEDS_NUMBER, ast->args[0]->span,
                             "%s needs a number, and is given %s.", ast->call.name, type_name(&type).text);
    }
    TRY_ALLOC(*zero = expr_constant(binder, ast->span, type,
                                    type_is_exact(&type) ? value_exact(0) : value_real(0)));
    return STATUS_OK;
}

int bind_nullifzero(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr *value = NULL;
    struct expr *zero = NULL;
    TRY(bind_with_zero(binder, ast, &value, &zero));
    return null_if(binder, ast->span, value, zero, expr);
}

int bind_zeroifnull(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr *value = NULL;
    struct expr *zero = NULL;
    TRY(bind_with_zero(binder, ast, &value, &zero));
    TRY_ALLOC(*expr = expr_pair(binder, EXPR_COALESCE, value, zero));
    return finish_coalesce(binder, *expr);
}

int bind_coalesce(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY(bind_with_args(binder, ast, EXPR_COALESCE, expr));
    return finish_coalesce(binder, *expr);
}

int coalesce_slots(struct binder *binder, struct span span, int first, int second, struct expr **expr)
{
    *expr = expr_pair(binder, EXPR_COALESCE, expr_slot(binder, span, first), expr_slot(binder, span, second));
    TRY_ALLOC(*expr);
    return finish_coalesce(binder, *expr);
}
