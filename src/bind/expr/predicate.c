/* Binding comparisons, BETWEEN, IN with a list, and the IS predicates. */
#include <float.h>

#include "bind/core/typing.h"
#include "bind/expr/expr.h"

int bind_comparison(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr_list left;
    struct expr_list right;
    TRY(bind_row(binder, ast->args[0], &left));
    TRY(bind_row(binder, ast->args[1], &right));
    return compare_rows(binder, ast->span, comparison_of(ast->comparison), left, right, expr);
}

static int shared_add_row(struct binder *binder, struct computed_list *shared, struct expr_list row)
{
    for (int i = 0; i < row.count; i++)
        TRY(shared_add(binder, shared, &row.items[i]));
    return STATUS_OK;
}

/* Compares a copy of a row of leaves with what `ast` gives. */
static int compare_again(struct binder *binder, struct expr_list leaves, enum comparison comparison,
                         const struct ast_expr *ast, struct expr **expr)
{
    struct expr_list left = { 0 };
    struct expr_list right;
    for (int i = 0; i < leaves.count; i++)
        TRY(expr_list_add(binder, &left, expr_again(binder, leaves.items[i])));
    TRY(bind_row(binder, ast, &right));
    return compare_rows(binder, ast->span, comparison, left, right, expr);
}

int bind_between(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct computed_list shared = { 0 };
    struct expr_list row;
    struct expr *above = NULL;
    struct expr *below = NULL;
    TRY(bind_row(binder, ast->args[0], &row));
    TRY(shared_add_row(binder, &shared, row));
    TRY(compare_again(binder, row, COMPARE_GREATER_EQUAL, ast->args[1], &above));
    TRY(compare_again(binder, row, COMPARE_LESS_EQUAL, ast->args[2], &below));
    *expr = expr_pair(binder, EXPR_AND, above, below);
    return shared_close(binder, shared, expr);
}

/* Whether the items can be given one type. With a float among them, that would round a long exact number. */
static bool is_list_of_values(const struct ast_expr *ast)
{
    bool has_float = false;
    bool may_be_long = false;
    for (int i = 1; i < ast->arg_count; i++) {
        const struct ast_expr *item = ast->args[i];
        if (item->kind != AST_LITERAL && item->kind != AST_PARAMETER)
            return false;
        const struct type *type = item->kind == AST_LITERAL ? &item->literal.type : NULL;
        has_float |= type != NULL && type->kind == TYPE_DOUBLE;
        may_be_long |= type == NULL || type->precision > DBL_DIG || type->length > DBL_DIG;
    }
    return ast->arg_count > 2 && !(has_float && may_be_long);
}

static int bind_in_values(struct binder *binder, const struct ast_expr *ast, struct expr *sought,
                          struct expr **expr)
{
    TRY_ALLOC(*expr = expr_new(binder, EXPR_IN_LIST, ast->span, ast->arg_count));
    struct expr **args = (*expr)->args;
    args[0] = sought;
    for (int i = 1; i < ast->arg_count; i++) {
        TRY(bind_expr(binder, ast->args[i], &args[i]));
        TRY(make_comparable(binder, sought, args[i]));
    }

    /* As CHAR, every string would be padded to the length of the longest. */
    struct type type = type_of(TYPE_VARCHAR);
    if (type_is_text(&sought->type)) {
        for (int i = 1; i < ast->arg_count; i++)
            TRY(expr_convert(binder, args[i], &type, CONVERT_ASSIGN));
    } else {
        struct alternatives list = { { ast->arg_count - 1, args + 1 },
                                     ERR_COMPARE_TYPES,
                                     "The values of IN" };
        TRY(alternatives_unify(binder, &list, &type));
    }
    (*expr)->type = type_of(TYPE_BOOLEAN);
    (*expr)->comparison = COMPARE_EQUAL;
    (*expr)->compare = value_comparator(&sought->type, &type);
    return STATUS_OK;
}

int bind_in_list(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr_list row;
    TRY(bind_row(binder, ast->args[0], &row));
    if (row.count == 1 && !row.items[0]->adapts && is_list_of_values(ast))
        return bind_in_values(binder, ast, row.items[0], expr);

    struct computed_list shared = { 0 };
    struct expr_list tests = { 0 };
    TRY(shared_add_row(binder, &shared, row));
    for (int i = 1; i < ast->arg_count; i++) {
        struct expr *test = NULL;
        TRY(compare_again(binder, row, COMPARE_EQUAL, ast->args[i], &test));
        TRY(expr_list_add(binder, &tests, test));
    }
    *expr = expr_junction(binder, EXPR_OR, ast->span, tests);
    return shared_close(binder, shared, expr);
}

int bind_is_null(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr_list row;
    TRY(bind_row(binder, ast->args[0], &row));
    for (int i = 0; i < row.count; i++) {
        TRY(expr_accept_any_type(binder, row.items[i]));
        TRY_ALLOC(row.items[i] = expr_test(binder, EXPR_IS_NULL, row.items[i]));
    }
    TRY_ALLOC(*expr = expr_junction(binder, EXPR_AND, ast->span, row));
    return STATUS_OK;
}

int bind_truth_test(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct expr *condition = NULL;
    TRY(bind_condition(binder, ast->args[0], &condition));
    if (ast->kind == AST_IS_FALSE)
        condition = expr_test(binder, EXPR_NOT, condition);
    if (ast->kind == AST_IS_UNKNOWN)
        *expr = expr_test(binder, EXPR_IS_NULL, condition);
    else
        *expr = expr_pair(binder, EXPR_COALESCE, condition, expr_boolean(binder, ast->span, false));
    TRY_ALLOC(*expr);
    return STATUS_OK;
}

int bind_is_distinct(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct computed_list shared = { 0 };
    struct expr_list left;
    struct expr_list right;
    TRY(bind_row(binder, ast->args[0], &left));
    TRY(bind_row(binder, ast->args[1], &right));
    TRY(row_check_degree(binder, ast->span, left.count, right.count));
    TRY(shared_add_row(binder, &shared, left));
    TRY(shared_add_row(binder, &shared, right));
    for (int i = 0; i < left.count; i++)
        TRY(compare_distinct(binder, left.items[i], right.items[i], &left.items[i]));
    *expr = expr_junction(binder, EXPR_OR, ast->span, left);
    return shared_close(binder, shared, expr);
}
