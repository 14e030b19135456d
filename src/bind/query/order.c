/* Binding ORDER BY, and the clauses that limit the number of rows. */
#include <string.h>

#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/group.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

int find_position(struct binder *binder, const struct ast_expr *ast, int column_count, int *position)
{
    *position = -1;
    if (ast->kind != AST_LITERAL || !type_is_exact(&ast->literal.type) || ast->literal.type.scale != 0)
        return STATUS_OK;
    int128 number = ast->literal.value.exact;
    if (number < 1 || number > column_count) {
        return diag_error_at(binder->diag, ERR_BAD_POSITION, ast->span,
                             "The select list has no position %s. Its columns count from 1 to %d.",
                             value_quote(&ast->literal.type, &ast->literal.value).text, column_count);
    }
    *position = (int)number - 1;
    return STATUS_OK;
}

/* A position; a bare name of a selected column, which wins over the tables' columns; or, after a set
 * operation, the qualified name of one that its first query selects. *slot is -1 for any other key. */
static int find_selected(struct binder *binder, const struct ast_expr *key, const struct column_list *columns,
                         int *slot)
{
    int position = -1;
    TRY(find_position(binder, key, columns->count, &position));
    *slot = position < 0 ? -1 : columns->items[position].slot;
    if (key->kind != AST_COLUMN)
        return STATUS_OK;
    if (key->column.table.object != NULL) {
        for (int i = 0; *slot < 0 && i < columns->count; i++) {
            if (column_is_taken_from(&columns->items[i], &key->column))
                *slot = columns->items[i].slot;
        }
        return STATUS_OK;
    }
    for (int i = 0; i < columns->count; i++) {
        const struct named_column *column = &columns->items[i];
        if (column->name == NULL || strcmp(column->name, key->column.name) != 0)
            continue;
        if (*slot >= 0 && *slot != column->slot) {
            return diag_error_at(binder->diag, ERR_AMBIGUOUS_COLUMN, key->span,
                                 "Several selected columns are named %s. Order by a position, or give them "
                                 "different names with AS.",
                                 column->name);
        }
        *slot = column->slot;
    }
    return STATUS_OK;
}

static bool is_selected(const struct column_list *columns, int slot)
{
    for (int i = 0; i < columns->count; i++) {
        if (columns->items[i].slot == slot)
            return true;
    }
    return false;
}

/* Whether the value can be computed from the rows that DISTINCT leaves. Slots from `own_slots` on were made
 * while it was bound. */
static bool survives_distinct(const struct block *block, const struct column_list *columns,
                              const struct expr *value, int own_slots)
{
    if (value->kind == EXPR_SLOT && value->slot < own_slots && block_carries(block, value->slot))
        return is_selected(columns, value->slot);
    for (int i = 0; i < value->arg_count; i++) {
        if (!survives_distinct(block, columns, value->args[i], own_slots))
            return false;
    }
    return true;
}

static int bind_key_expression(struct binder *binder, const struct ast_expr *key,
                               const struct selection *selection, struct ordering *ordering, int *slot)
{
    const struct block *block = binder->environment.block;
    int own_slots = binder->statement->slot_count;
    int aggregate_count = block->grouping.aggregate_count;
    struct expr *value = NULL;
    TRY(bind_expr(binder, key, &value));
    TRY(expr_settle(binder, value));
    expr_reuse(value, block->grouping.computed_keys);
    expr_reuse(value, selection->computed);
    if (selection->is_distinct &&
        (block->grouping.aggregate_count != aggregate_count || expr_has_subquery(value) ||
         !survives_distinct(block, &selection->columns, value, own_slots))) {
        return diag_error_at(
            binder->diag, ERR_ORDER_NOT_SELECTED, key->span,
            "With DISTINCT, ORDER BY can use only what is selected. Add this to the select list "
            "and order by its name or position.");
    }
    TRY(expr_list_add(binder, &ordering->values, value));
    if (value->kind != EXPR_SLOT || !block_carries(block, value->slot))
        return computed_add(binder, &ordering->computed, value, NULL, slot);
    *slot = value->slot;
    return STATUS_OK;
}

static int add_sort_key(struct binder *binder, struct ordering *ordering, int slot, bool descending)
{
    TRY(LIST_GROW(binder, ordering->keys, ordering->count));
    ordering->keys[ordering->count++] = (struct sort_key){ slot, descending };
    return STATUS_OK;
}

/* NULL sorts high. To put it at the other end, the rows are first sorted by whether the key is NULL. */
static int add_null_key(struct binder *binder, const struct ast_order *key, int slot,
                        struct ordering *ordering)
{
    enum ast_nulls unnatural = key->descending ? AST_NULLS_LAST : AST_NULLS_FIRST;
    if (key->nulls != unnatural || !binder->statement->slots[slot].nullable)
        return STATUS_OK;
    int test_slot = 0;
    struct expr *test = expr_test(binder, EXPR_IS_NULL, expr_slot(binder, key->expr->span, slot));
    TRY(computed_add(binder, &ordering->null_tests, test, NULL, &test_slot));
    return add_sort_key(binder, ordering, test_slot, !key->descending);
}

int bind_ordering(struct binder *binder, const struct ast_orders *ast, const struct selection *selection,
                  struct ordering *ordering)
{
    *ordering = (struct ordering){ 0 };
    if (ast->count == 0)
        return STATUS_OK;
    ordering->span = ast->items[0].expr->span;
    binder->environment.block->clause = "this ORDER BY";
    TRY(check_column_count(binder, ordering->span, "ORDER BY", ast->count));
    TRY(relation_settle(binder, &(struct relation){ .columns = selection->columns }));
    for (int i = 0; i < ast->count; i++) {
        const struct ast_order *key = &ast->items[i];
        int slot = -1;
        TRY(find_selected(binder, key->expr, &selection->columns, &slot));
        if (slot < 0)
            TRY(bind_key_expression(binder, key->expr, selection, ordering, &slot));
        TRY(add_null_key(binder, key, slot, ordering));
        TRY(add_sort_key(binder, ordering, slot, key->descending));
    }
    return STATUS_OK;
}

int ordering_apply(struct binder *binder, const struct ordering *ordering, struct relation *relation)
{
    if (ordering->count == 0)
        return STATUS_OK;
    for (int i = 0; i < ordering->values.count; i++)
        TRY(group_check(binder, ordering->values.items[i], ERR_ORDER_NOT_SELECTED));
    TRY(placement_check_order(binder, relation->flow, ordering->span));
    TRY(rel_compute(binder, &relation->rel, ordering->computed));
    TRY(rel_compute(binder, &relation->rel, ordering->null_tests));
    TRY_ALLOC(relation->rel = rel_new(binder, REL_SORT, ordering->span, relation->rel));
    relation->rel->sort.count = ordering->count;
    relation->rel->sort.keys = ordering->keys;
    return STATUS_OK;
}

int bind_result_order(struct binder *binder, const struct ast_orders *ast, int first_slot,
                      struct relation *relation)
{
    struct block block;
    struct ordering ordering;
    block_enter(binder, &block, relation, first_slot);
    int status = bind_ordering(binder, ast, &(struct selection){ .columns = relation->columns }, &ordering);
    if (status == -ERR_NO_QUALIFIER)
        diag_append(binder->diag, "This ORDER BY can use only the columns that the first query selects.");
    if (status == STATUS_OK)
        status = ordering_apply(binder, &ordering, relation);
    block_leave(binder, &block);
    return status;
}

static int bind_row_count(struct binder *binder, const struct ast_expr *ast, struct expr **count)
{
    if (ast == NULL)
        return STATUS_OK;
    struct environment before = binder->environment;
    binder->environment.block = NULL;
    TRY(bind_expr(binder, ast, count));
    binder->environment = before;

    struct expr *value = *count;
    if (!value->adapts && (!type_is_exact(&value->type) || value->type.scale != 0)) {
        return diag_error_at(binder->diag, ERR_NEEDS_NUMBER, ast->span,
                             "A number of rows must be a whole number, and this is %s.",
                             type_name(&value->type).text);
    }
    struct type type = type_of(TYPE_LARGEINT);
    TRY(expr_fit(binder, value, &type));
    if (value->kind == EXPR_CONSTANT && (value->constant.is_null || value->constant.exact < 0)) {
        return diag_error_at(binder->diag, ERR_BAD_ARGUMENT, ast->span,
                             "A number of rows must be 0 or more, and this is %s.",
                             value_quote(&type, &value->constant).text);
    }
    return STATUS_OK;
}

int bind_limit(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    const struct ast_expr *first = ast->kind == AST_QUERY_SELECT ? ast->select.first : NULL;
    if (first != NULL && ast != binder->outermost) {
        return diag_error_at(
            binder->diag, ERR_FIRST_MISPLACED, first->span,
            "[FIRST n] and [ANY n] belong to the outermost SELECT alone. Write LIMIT n at the end "
            "of the query to be cut short.");
    }
    if (first != NULL && ast->limit != NULL) {
        return diag_error_at(binder->diag, ERR_FIRST_MISPLACED, ast->limit->span,
                             "The query has both LIMIT and [FIRST n] or [ANY n]. Keep one of them.");
    }
    const struct ast_expr *count = first != NULL ? first : ast->limit;
    if (count == NULL && ast->offset == NULL)
        return STATUS_OK;
    if (ast->offset != NULL)
        TRY(placement_check(binder, USE_WITH_OFFSET, relation->flow, ast->offset->span));
    TRY_ALLOC(relation->rel =
                  rel_new(binder, REL_LIMIT, (count != NULL ? count : ast->offset)->span, relation->rel));
    TRY(bind_row_count(binder, count, &relation->rel->limit.count));
    return bind_row_count(binder, ast->offset, &relation->rel->limit.offset);
}
