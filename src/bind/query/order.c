/* Binding ORDER BY, and the clauses that limit the number of rows. */
#include <string.h>

#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/group.h"
#include "bind/expr/ordering.h"
#include "bind/expr/window.h"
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

/* Those whose values are made below the select list. */
static int count_functions(const struct block *block)
{
    int count =
        block->grouping.aggregate_count + windowing_count(&block->windowing) + (block->expansion != NULL);
    for (int i = 0; i < block->sequencing.level_count; i++)
        count += windowing_count(&block->sequencing.levels[i]);
    return count;
}

static bool has_computed_key(const struct bound_statement *statement)
{
    for (int i = 0; i < statement->source_count; i++) {
        if (statement->sources[i]->key_expressions != NULL)
            return true;
    }
    return false;
}

static int bind_key_expression(struct binder *binder, const struct ast_expr *key,
                               const struct selection *selection, struct ordering *ordering, int *slot)
{
    const struct block *block = binder->environment.block;
    int own_slots = binder->statement->slot_count;
    int function_count = count_functions(block);
    int volatile_calls = binder->volatile_calls;
    struct expr *value = NULL;
    TRY(bind_expr(binder, key, &value));
    TRY(expr_settle(binder, value));
    group_reuse(block, value);
    /* The planner knows an index's expression only in one piece. */
    if (selection->is_distinct || binder->volatile_calls != volatile_calls ||
        !has_computed_key(binder->statement)) {
        expr_reuse(value, selection->computed);
        expr_reuse(value, ordering->computed);
    }
    if (selection->is_distinct && (count_functions(block) != function_count || expr_has_subquery(value) ||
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

static int bind_key(struct binder *binder, const struct ast_expr *key, const struct selection *selection,
                    struct ordering *ordering, int *slot)
{
    TRY(find_selected(binder, key, &selection->columns, slot));
    return *slot < 0 ? bind_key_expression(binder, key, selection, ordering, slot) : STATUS_OK;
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
        TRY(bind_key(binder, key->expr, selection, ordering, &slot));
        TRY(ordering_add(binder, ordering, key, slot));
    }
    return STATUS_OK;
}

int bind_distinct_on(struct binder *binder, struct ast_exprs ast, const struct selection *selection,
                     struct ordering *ordering, struct window *window)
{
    TRY(relation_settle(binder, &(struct relation){ .columns = selection->columns }));
    TRY_ALLOC(window->partition = ARENA_ARRAY(binder->arena, int, ast.count));
    for (; window->partition_count < ast.count; window->partition_count++)
        TRY(bind_key(binder, ast.items[window->partition_count], selection, ordering,
                     &window->partition[window->partition_count]));
    int *leading = ARENA_ARRAY(binder->arena, int, ordering->count + 1);
    int count = 0;
    TRY_ALLOC(leading);
    for (; count < ordering->count; count++) {
        leading[count] = ordering->keys[count].slot;
        if (!ordering_tests_null(ordering, leading[count]) &&
            !numbers_include(window->partition, ast.count, leading[count]))
            break;
    }
    bool has_other_keys = count < ordering->count;
    for (int i = 0; i < ast.count; i++) {
        if (numbers_include(leading, count, window->partition[i]))
            continue;
        if (has_other_keys)
            return diag_error_at(binder->diag, ERR_ORDER_NOT_SELECTED, ast.items[i]->span,
                                 "What DISTINCT ON names must come first in ORDER BY. The rest of that picks "
                                 "the row to keep.");
        TRY(ordering_add(binder, ordering, &(struct ast_order){ .expr = ast.items[i] },
                         window->partition[i]));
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
    return ordering_sort(binder, ordering, &relation->rel);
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
