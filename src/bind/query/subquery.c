/* Binding subqueries in expressions: as a value, as a row, under EXISTS, and under IN, ANY and ALL. */
#include "bind/core/recursion.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

/* Its columns may still adapt. */
static int bind_inner_query(struct binder *binder, const struct ast_expr *ast, struct relation *relation)
{
    /* Locking and skipping apply to the rows that a query returns, not to those that it only consults. */
    struct environment before = binder->environment;
    binder->environment.locking = LOCKING_NONE;
    if (before.access == ACCESS_SKIP_CONFLICT)
        binder->environment.access = ACCESS_DEFAULT;
    TRY(bind_adapting_query(binder, ast->query, relation));
    binder->environment = before;
    return placement_check(binder, USE_IN_SUBQUERY, relation->flow, ast->span);
}

/* Makes `expr` read the relation's columns from `first` on, `count` of them. */
static int attach_subquery(struct binder *binder, struct expr *expr, struct relation *relation, int first,
                           int count)
{
    struct bound_statement *statement = binder->statement;
    struct subquery *subquery = ARENA_NEW(binder->arena, struct subquery);
    TRY_ALLOC(subquery);
    TRY(relation_settle(binder, relation));
    TRY_ALLOC(subquery->slots = ARENA_ARRAY(binder->arena, int, count + 1));
    for (int i = 0; i < count; i++)
        subquery->slots[i] = relation->columns.items[first + i].slot;
    subquery->column_count = count;
    subquery->rel = relation->rel;
    subquery->index = statement->subquery_count++;
    expr->subquery = subquery;
    return STATUS_OK;
}

static int bind_subquery_column(struct binder *binder, const struct ast_expr *ast, int column,
                                int *column_count, struct expr **expr)
{
    struct relation relation;
    TRY(bind_inner_query(binder, ast, &relation));
    TRY_ALLOC(*expr = expr_new(binder, EXPR_SUBQUERY, ast->span, 0));
    TRY(attach_subquery(binder, *expr, &relation, column, 1));
    (*expr)->type = binder->statement->slots[(*expr)->subquery->slots[0]].type;
    *column_count = relation.columns.count;
    return STATUS_OK;
}

int bind_scalar_subquery(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    int column_count = 0;
    TRY(bind_subquery_column(binder, ast, 0, &column_count, expr));
    if (column_count != 1) {
        return diag_error_at(
            binder->diag, ERR_SUBQUERY_COLUMNS, ast->span,
            "A subquery that stands for a value must select one column, and this one selects %d.",
            column_count);
    }
    return STATUS_OK;
}

/* A row is one scalar subquery for each column, so that it is a row of NULLs when there is none. */
int bind_row_subquery(struct binder *binder, const struct ast_expr *ast, struct expr_list *row)
{
    int column_count = 0;
    struct expr *member = NULL;
    TRY(bind_subquery_column(binder, ast, 0, &column_count, &member));
    TRY(expr_list_add(binder, row, member));
    int nesting = binder->nesting;
    TRY(binder_descend(binder, ast->span, (column_count - 1) * LEVELS_PER_MEMBER));
    for (int column = 1; column < column_count; column++) {
        struct environment before;
        TRY(binder_begin_repeat(binder, ast->span, &before));
        TRY(bind_subquery_column(binder, ast, column, &column_count, &member));
        binder_end_repeat(binder, &before);
        TRY(expr_list_add(binder, row, member));
    }
    binder->nesting = nesting;
    return STATUS_OK;
}

/* Under EXISTS, SELECT * asks for no column, so it is valid over groups too. */
static int select_nothing(struct binder *binder, const struct ast_expr **exists)
{
    const struct ast_query *written = (*exists)->query;
    const struct ast_select *select = &written->select;
    if (written->kind != AST_QUERY_SELECT || (select->group_by.count == 0 && select->having == NULL) ||
        select->distinct || select->items.count != 1 || select->items.items[0].expr != NULL ||
        select->items.items[0].star.object != NULL)
        return STATUS_OK;
    struct ast_expr *copy = arena_copy(binder->arena, *exists, sizeof *copy);
    TRY_ALLOC(copy);
    TRY_ALLOC(copy->query = arena_copy(binder->arena, written, sizeof *written));
    copy->query->select.items.count = 0;
    *exists = copy;
    return STATUS_OK;
}

int bind_exists(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct relation relation;
    TRY(select_nothing(binder, &ast));
    TRY(bind_inner_query(binder, ast, &relation));
    TRY_ALLOC(*expr = expr_new(binder, EXPR_EXISTS, ast->span, 0));
    (*expr)->type = type_of(TYPE_BOOLEAN);
    return attach_subquery(binder, *expr, &relation, 0, 0);
}

static int quantify(struct binder *binder, struct span span, struct expr_list left,
                    enum comparison comparison, struct relation *relation, struct expr **expr)
{
    struct expr_list right;
    TRY(relation_values(binder, relation, &right));
    for (int i = 0; i < left.count; i++)
        TRY(make_comparable(binder, left.items[i], right.items[i]));

    TRY_ALLOC(*expr = expr_new(binder, EXPR_QUANTIFIED, span, 0));
    (*expr)->type = type_of(TYPE_BOOLEAN);
    (*expr)->arg_count = left.count;
    (*expr)->args = left.items;
    (*expr)->comparison = comparison;
    (*expr)->compare = value_comparator(&left.items[0]->type, &right.items[0]->type);
    return attach_subquery(binder, *expr, relation, 0, left.count);
}

/* Any comparison of rows but = is made inside the subquery: TRUE = ANY (SELECT left < right ...). The left
 * row is evaluated outside, where grouping sees it. */
static int quantify_rows(struct binder *binder, struct span span, struct expr_list left,
                         enum comparison comparison, struct relation *relation, struct expr **expr)
{
    struct computed_list shared = { 0 };
    for (int i = 0; i < left.count; i++) {
        int slot = 0;
        if (left.items[i]->adapts)
            continue;
        TRY(computed_add(binder, &shared, left.items[i], NULL, &slot));
        TRY_ALLOC(left.items[i] = expr_slot(binder, span, slot));
    }

    struct expr_list right;
    struct expr_list outcome = { 0 };
    struct expr *test = NULL;
    TRY(relation_settle(binder, relation));
    TRY(relation_values(binder, relation, &right));
    TRY(compare_rows(binder, span, comparison, left, right, &test));
    TRY(expr_list_add(binder, &outcome, test));
    relation->columns.count = 1;
    TRY(relation_replace_values(binder, relation, outcome));

    struct expr_list truth = { 0 };
    TRY(expr_list_add(binder, &truth, expr_boolean(binder, span, true)));
    TRY(quantify(binder, span, truth, COMPARE_EQUAL, relation, expr));
    return shared_close(binder, shared, expr);
}

int bind_quantified(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    static const enum comparison OPPOSITES[] = {
        [COMPARE_EQUAL] = COMPARE_NOT_EQUAL,    [COMPARE_NOT_EQUAL] = COMPARE_EQUAL,
        [COMPARE_LESS] = COMPARE_GREATER_EQUAL, [COMPARE_LESS_EQUAL] = COMPARE_GREATER,
        [COMPARE_GREATER] = COMPARE_LESS_EQUAL, [COMPARE_GREATER_EQUAL] = COMPARE_LESS,
    };
    struct expr_list left;
    struct relation relation;
    TRY(bind_row(binder, ast->args[0], &left));
    TRY(bind_inner_query(binder, ast, &relation));
    TRY(row_check_degree(binder, ast->span, left.count, relation.columns.count));

    enum comparison comparison = comparison_of(ast->comparison);
    if (ast->kind == AST_ALL)
        comparison = OPPOSITES[comparison];
    if (left.count == 1 || comparison == COMPARE_EQUAL)
        TRY(quantify(binder, ast->span, left, comparison, &relation, expr));
    else
        TRY(quantify_rows(binder, ast->span, left, comparison, &relation, expr));
    if (ast->kind == AST_ALL)
        TRY_ALLOC(*expr = expr_test(binder, EXPR_NOT, *expr));
    return STATUS_OK;
}
