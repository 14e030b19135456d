/* Comparing values, and rows of values, which become conditions on their members. */
#include "bind/core/recursion.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"

enum comparison comparison_of(enum ast_comparison comparison)
{
    static const enum comparison COMPARISONS[] = {
        [AST_EQUAL] = COMPARE_EQUAL,     [AST_NOT_EQUAL] = COMPARE_NOT_EQUAL,
        [AST_LESS] = COMPARE_LESS,       [AST_LESS_EQUAL] = COMPARE_LESS_EQUAL,
        [AST_GREATER] = COMPARE_GREATER, [AST_GREATER_EQUAL] = COMPARE_GREATER_EQUAL,
    };
    return COMPARISONS[comparison];
}

int bind_row(struct binder *binder, const struct ast_expr *ast, struct expr_list *row)
{
    *row = (struct expr_list){ 0 };
    if (ast->kind == AST_SUBQUERY)
        return bind_row_subquery(binder, ast, row);
    bool is_row = ast->kind == AST_ROW;
    int count = is_row ? ast->arg_count : 1;
    int nesting = binder->nesting;
    TRY(binder_descend(binder, ast->span, (count - 1) * LEVELS_PER_MEMBER));
    TRY_ALLOC(row->items = ARENA_ARRAY(binder->arena, struct expr *, count));
    for (; row->count < count; row->count++)
        TRY(bind_expr(binder, is_row ? ast->args[row->count] : ast, &row->items[row->count]));
    binder->nesting = nesting;
    return STATUS_OK;
}

int row_check_degree(struct binder *binder, struct span span, int left, int right)
{
    if (left == right)
        return STATUS_OK;
    return diag_error_at(binder->diag, ERR_COMPARE_DEGREE, span,
                         "%d value(s) cannot be compared with %d. Give both sides the same number.", left,
                         right);
}

int make_comparable(struct binder *binder, struct expr *left, struct expr *right)
{
    /* Of two that adapt, a string literal gives the other its type. */
    bool left_follows = left->adapts && (!right->adapts || left->type.kind == TYPE_UNKNOWN);
    struct expr *follower = left_follows ? left : right;
    struct expr *leader = left_follows ? right : left;
    TRY(expr_settle(binder, leader));
    TRY(expr_adapt(binder, follower, &leader->type));
    if (type_compatible(&left->type, &right->type))
        return STATUS_OK;
    struct span span = left->span;
    if (span.offset >= 0 && right->span.offset > span.offset)
        span.length = right->span.offset + right->span.length - span.offset;
    return diag_error_at(binder->diag, ERR_COMPARE_TYPES, span,
                         "%s cannot be compared with %s. CAST one of them.", type_name(&left->type).text,
                         type_name(&right->type).text);
}

int compare_values(struct binder *binder, enum comparison comparison, struct expr *left, struct expr *right,
                   struct expr **expr)
{
    struct expr *compare = expr_pair(binder, EXPR_COMPARE, left, right);
    TRY_ALLOC(compare);
    TRY(make_comparable(binder, left, right));
    compare->comparison = comparison;
    compare->compare = value_comparator(&left->type, &right->type);
    *expr = compare;
    return STATUS_OK;
}

/* (a, b) < (x, y) is a <= x AND (a < x OR b < y), which gives a key on `a` a range to read. */
static int order_rows(struct binder *binder, enum comparison comparison, struct expr_list left,
                      struct expr_list right, struct expr **expr)
{
    bool is_less = comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
    int last = left.count - 1;
    TRY(compare_values(binder, comparison, left.items[last], right.items[last], expr));
    for (int i = last - 1; i >= 0; i--) {
        struct computed_list shared = { 0 };
        struct expr *within = NULL;
        struct expr *decided = NULL;
        TRY(shared_add(binder, &shared, &left.items[i]));
        TRY(shared_add(binder, &shared, &right.items[i]));
        TRY(compare_values(binder, is_less ? COMPARE_LESS_EQUAL : COMPARE_GREATER_EQUAL,
                           expr_again(binder, left.items[i]), expr_again(binder, right.items[i]), &within));
        TRY(compare_values(binder, is_less ? COMPARE_LESS : COMPARE_GREATER, left.items[i], right.items[i],
                           &decided));
        *expr = expr_pair(binder, EXPR_AND, within, expr_pair(binder, EXPR_OR, decided, *expr));
        TRY(shared_close(binder, shared, expr));
    }
    return STATUS_OK;
}

int compare_rows(struct binder *binder, struct span span, enum comparison comparison, struct expr_list left,
                 struct expr_list right, struct expr **expr)
{
    TRY(row_check_degree(binder, span, left.count, right.count));
    if (left.count == 1 || (comparison != COMPARE_EQUAL && comparison != COMPARE_NOT_EQUAL))
        return order_rows(binder, comparison, left, right, expr);

    TRY_ALLOC(*expr = expr_new(binder, comparison == COMPARE_EQUAL ? EXPR_AND : EXPR_OR, span, left.count));
    (*expr)->type = type_of(TYPE_BOOLEAN);
    for (int i = 0; i < left.count; i++)
        TRY(compare_values(binder, comparison, left.items[i], right.items[i], &(*expr)->args[i]));
    return STATUS_OK;
}

static int test_null_again(struct binder *binder, const struct expr *leaf, struct expr **test)
{
    TRY_ALLOC(*test = expr_test(binder, EXPR_IS_NULL, expr_again(binder, leaf)));
    return expr_accept_any_type(binder, (*test)->args[0]);
}

int compare_distinct(struct binder *binder, const struct expr *left, const struct expr *right,
                     struct expr **expr)
{
    struct expr *differ = NULL;
    struct expr *left_null = NULL;
    struct expr *right_null = NULL;
    TRY(compare_values(binder, COMPARE_NOT_EQUAL, expr_again(binder, left), expr_again(binder, right),
                       &differ));
    TRY(test_null_again(binder, left, &left_null));
    TRY(test_null_again(binder, right, &right_null));
    struct expr *both_null = expr_pair(binder, EXPR_AND, left_null, right_null);
    TRY_ALLOC(*expr = expr_pair(binder, EXPR_COALESCE, differ, expr_test(binder, EXPR_NOT, both_null)));
    return STATUS_OK;
}
