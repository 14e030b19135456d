/* Grouping. Expressions are bound over the ungrouped rows; an aggregate then stands as its slot, so does a
 * part that equals a key, and any column that is still read must be a key. */
#include "bind/expr/group.h"

#include <string.h>
#include <sys/param.h>

#include "ast/window.h"
#include "base/limits.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/grouping_sets.h"
#include "bind/expr/ordering.h"
#include "bind/expr/window.h"

/* The innermost block that the arguments read. */
static struct block *find_owner(const struct aggregate_scope *scope)
{
    for (struct block *block = scope->block; block != NULL; block = block->outer) {
        for (int i = 0; i < scope->read_count; i++) {
            if (scope->reads[i].block == block)
                return block;
        }
    }
    return scope->block;
}

static int bind_order(struct binder *binder, const struct ast_orders *ast, struct aggregation *aggregation)
{
    TRY_ALLOC(aggregation->order = ARENA_ARRAY(binder->arena, struct aggregate_order, ast->count));
    for (int i = 0; i < ast->count; i++) {
        struct aggregate_order *key = &aggregation->order[aggregation->order_count++];
        key->descending = ast->items[i].descending;
        key->nulls_first = order_has_nulls_first(&ast->items[i]);
        TRY(bind_expr(binder, ast->items[i].expr, &key->value));
        TRY(expr_settle(binder, key->value));
    }
    return STATUS_OK;
}

static int bind_arguments(struct binder *binder, const struct ast_expr *ast,
                          const struct aggregate *aggregate, struct aggregation *aggregation,
                          struct expr **call)
{
    if (ast->call.star && aggregate->min_args > 0) {
        return diag_error_at(binder->diag, ERR_NO_FUNCTION, ast->span, "%s takes an expression, not *.",
                             aggregate->name);
    }
    static const struct ast_call_clauses none;
    const struct ast_call_clauses *clauses = ast->call.clauses != NULL ? ast->call.clauses : &none;
    const struct ast_orders *order = &clauses->order_by;
    int from_order = aggregate->is_ordered_set;
    if (clauses->is_within_group != aggregate->is_ordered_set ||
        (from_order && (order->count != 1 || ast->call.distinct)))
        return diag_error_at(binder->diag, ERR_NO_FUNCTION, ast->span,
                             from_order ? "Write %s(fraction) WITHIN GROUP (ORDER BY value)."
                                        : "%s takes no WITHIN GROUP. Put ORDER BY after its arguments.",
                             aggregate->name);
    if (!ast->call.star)
        TRY(call_check_count(binder, ast, MAX(aggregate->min_args - from_order, 1),
                             aggregate->max_args - from_order));
    TRY_ALLOC(*call = expr_new(binder, EXPR_CALL, ast->span, ast->arg_count + from_order));
    for (int i = 0; i < (*call)->arg_count; i++)
        TRY(bind_expr(binder, i < from_order ? order->items[0].expr : ast->args[i - from_order],
                      &(*call)->args[i]));
    if (clauses->filter != NULL)
        TRY(bind_condition(binder, clauses->filter, &aggregation->filter));
    return bind_order(binder, order, aggregation);
}

static int check_owner(struct binder *binder, const struct ast_expr *ast, const struct block *owner)
{
    const struct aggregate_scope *outer = binder->environment.aggregate;
    if (outer != NULL && block_is_within(outer->block, owner)) {
        return diag_error_at(
            binder->diag, ERR_NESTED_AGGREGATE, ast->span,
            "%s is inside another aggregate. Compute it in a derived table, and aggregate that "
            "column.",
            ast->call.name);
    }
    if (owner == NULL || !owner->sees_groups) {
        return diag_error_at(
            binder->diag, ERR_AGGREGATE_MISPLACED, ast->span,
            "The aggregate %s cannot be used in %s. Put it in a select list or HAVING, if need "
            "be of a subquery.",
            ast->call.name, owner == NULL ? "this place" : owner->clause);
    }
    return STATUS_OK;
}

static int type_aggregation(struct binder *binder, const struct expr *call, struct aggregation *aggregation)
{
    struct aggregate_call *typed = &aggregation->call;
    typed->arg_count = call->arg_count;
    for (int i = 0; i < call->arg_count; i++)
        typed->arg_types[i] = call->args[i]->type;
    int status = typed->aggregate->type(typed, binder->diag);
    if (status != STATUS_OK)
        return diag_locate(binder->diag, status, call->span);
    for (int i = 0; i < call->arg_count; i++) {
        TRY(expr_convert(binder, call->args[i], &typed->arg_types[i], CONVERT_ASSIGN));
        aggregation->args[i] = call->args[i];
    }
    typed->result = binder_zoned(binder, typed->result);
    if (typed->combine != NULL)
        aggregation->order_count = 0;
    return STATUS_OK;
}

int bind_aggregate_call(struct binder *binder, const struct ast_expr *ast, struct aggregation *aggregation)
{
    struct expr *call = NULL;
    TRY(bind_arguments(binder, ast, aggregation->call.aggregate, aggregation, &call));
    return type_aggregation(binder, call, aggregation);
}

static bool aggregations_equal(const struct aggregation *a, const struct aggregation *b)
{
    if (a->call.aggregate != b->call.aggregate || a->distinct != b->distinct ||
        a->call.arg_count != b->call.arg_count || a->order_count != b->order_count ||
        !expr_equal(a->filter, b->filter))
        return false;
    for (int i = 0; i < a->order_count; i++) {
        if (a->order[i].descending != b->order[i].descending ||
            a->order[i].nulls_first != b->order[i].nulls_first ||
            !expr_equal(a->order[i].value, b->order[i].value))
            return false;
    }
    for (int i = 0; i < a->call.arg_count; i++) {
        if (!expr_equal(a->args[i], b->args[i]))
            return false;
    }
    return true;
}

struct slot describe_aggregation(const struct binder *binder, const struct aggregation *aggregation)
{
    const char *name = aggregation->call.aggregate->name;
    struct slot slot = { .type = aggregation->call.result };
    if (strcmp(name, "COUNT") == 0)
        return slot;
    slot.nullable = true;
    slot.origin = expr_origin(binder->statement, aggregation->args[0]);
    if (slot.origin != ORIGIN_NONE && strcmp(name, "MIN") != 0 && strcmp(name, "MAX") != 0)
        slot.origin = ORIGIN_DERIVED;
    return slot;
}

/* Sets aggregation->slot, to that of an equal one if the block has it already. */
static int add_aggregation(struct binder *binder, struct span span, struct grouping *grouping,
                           struct aggregation *aggregation)
{
    for (int i = 0; i < grouping->aggregate_count; i++) {
        if (aggregations_equal(&grouping->aggregates[i], aggregation)) {
            aggregation->slot = grouping->aggregates[i].slot;
            return STATUS_OK;
        }
    }
    if (grouping->aggregate_count == LIMIT_COLUMNS)
        return diag_error_at(binder->diag, ERR_LIMIT, span, "A query can have at most %d aggregates.",
                             LIMIT_COLUMNS);
    TRY(slot_add(binder, describe_aggregation(binder, aggregation), &aggregation->slot));
    TRY(LIST_GROW(binder, grouping->aggregates, grouping->aggregate_count));
    grouping->aggregates[grouping->aggregate_count++] = *aggregation;
    grouping->is_grouped = true;
    return STATUS_OK;
}

static int check_ordered(struct binder *binder, const struct ast_expr *ast,
                         const struct aggregation *aggregation)
{
    if (aggregation->call.aggregate->is_ordered_set && expr_is_volatile(aggregation->args[1]))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->args[0]->span,
                             "A fraction that changes with each row is not supported.");
    for (int i = 0; aggregation->distinct && i < aggregation->order_count; i++) {
        const struct expr *key = aggregation->order[i].value;
        if (!expr_equal(key, aggregation->args[0]) && !expr_equal(key, aggregation->args[1]))
            return diag_error_at(binder->diag, ERR_ORDER_NOT_SELECTED, key->span,
                                 "With DISTINCT, an aggregate can be ordered only by its arguments.");
    }
    return STATUS_OK;
}

int bind_aggregate(struct binder *binder, const struct ast_expr *ast, const struct aggregate *aggregate,
                   struct expr **expr)
{
    struct expr *call = NULL;
    struct aggregate_scope scope = { .block = binder->environment.block };
    struct aggregation aggregation = { .call.aggregate = aggregate, .distinct = ast->call.distinct };
    struct aggregate_scope *outer = binder->environment.aggregate;
    binder->environment.aggregate = &scope;
    int status = bind_arguments(binder, ast, aggregate, &aggregation, &call);
    binder->environment.aggregate = outer;
    TRY(status);
    struct block *owner = find_owner(&scope);
    TRY(check_owner(binder, ast, owner));
    bool has_no_type =
        call->arg_count > 0 && call->args[0]->type.kind == TYPE_UNKNOWN && !expr_contains(call, EXPR_PARAM);
    TRY(type_aggregation(binder, call, &aggregation));
    TRY(check_ordered(binder, ast, &aggregation));
    for (int i = 0; i < scope.read_count; i++) {
        if (scope.reads[i].block != owner)
            TRY(scope_note_read(binder, scope.reads[i]));
    }
    TRY(add_aggregation(binder, ast->span, &owner->grouping, &aggregation));

    /* MAX(NULL) is a bare NULL, and takes its type from its place as that does. */
    bool is_null = has_no_type && type_is_text(&aggregation.call.result) && !aggregate->takes_nulls;
    TRY_ALLOC(*expr =
                  is_null ? expr_null(binder, ast->span) : expr_slot(binder, ast->span, aggregation.slot));
    return STATUS_OK;
}

bool block_carries(const struct block *block, int slot)
{
    if (slot < block->first_slot)
        return false;
    for (const struct block *outer = block->outer; outer != NULL; outer = outer->outer) {
        for (int i = 0; i < outer->grouping.aggregate_count; i++) {
            if (outer->grouping.aggregates[i].slot == slot)
                return false;
        }
    }
    return true;
}

bool grouping_has_key(const struct grouping *grouping, int slot)
{
    return numbers_include(grouping->key_slots, grouping->key_count, slot);
}

int grouping_add_slot(struct binder *binder, struct grouping *grouping, int slot)
{
    grouping->is_grouped = true;
    if (grouping_has_key(grouping, slot))
        return STATUS_OK;
    TRY(LIST_GROW(binder, grouping->key_slots, grouping->key_count));
    grouping->key_slots[grouping->key_count++] = slot;
    return STATUS_OK;
}

int computed_share(struct binder *binder, struct computed_list *list, struct expr *value, const char *name,
                   int *slot)
{
    if (value->kind == EXPR_SLOT && block_carries(binder->environment.block, value->slot)) {
        *slot = value->slot;
        return STATUS_OK;
    }
    for (int i = 0; i < list->count; i++) {
        *slot = list->items[i].slot;
        if (expr_equal(list->items[i].value, value))
            return STATUS_OK;
    }
    return computed_add(binder, list, value, name, slot);
}

int group_add_key(struct binder *binder, struct expr *value, const char *name, int *slot)
{
    struct block *block = binder->environment.block;
    TRY(expr_settle(binder, value));
    TRY(computed_share(binder, &block->grouping.computed_keys, value, name, slot));
    return grouping_add_slot(binder, &block->grouping, *slot);
}

void expr_reuse(struct expr *expr, struct computed_list known)
{
    if (expr->arg_count == 0 || known.count == 0)
        return;
    for (int i = 0; i < known.count; i++) {
        if (expr_equal(expr, known.items[i].value)) {
            int slot = known.items[i].slot;
            *expr = (struct expr){ .kind = EXPR_SLOT, .type = expr->type, .span = expr->span, .slot = slot };
            return;
        }
    }
    for (int i = 0; i < expr->arg_count; i++)
        expr_reuse(expr->args[i], known);
}

static void mask_keys(const struct grouping *grouping, struct expr *expr)
{
    for (int i = 0; expr->kind == EXPR_SLOT && i < grouping->masked_count; i++) {
        if (expr->slot == grouping->masked[i].source_slot)
            expr->slot = grouping->masked[i].slot;
    }
    for (int i = 0; i < expr->arg_count; i++)
        mask_keys(grouping, expr->args[i]);
}

void group_reuse(const struct block *block, struct expr *expr)
{
    expr_reuse(expr, block->grouping.computed_keys);
    if (block->grouping.masked_count > 0)
        mask_keys(&block->grouping, expr);
}

static bool is_of_one_row(const struct block *block, int slot)
{
    bool is_sequenced = false;
    for (int i = 0; i < block->sequencing.level_count; i++)
        is_sequenced |= windowing_gives(&block->sequencing.levels[i], slot);
    return is_sequenced || (slot >= block->first_slot && slot < block->end_slot);
}

int group_check(struct binder *binder, const struct expr *expr, enum error_number number)
{
    const struct block *block = binder->environment.block;
    if (!block->grouping.is_grouped)
        return STATUS_OK;
    if (expr->kind == EXPR_SLOT && is_of_one_row(block, expr->slot) &&
        !grouping_has_key(&block->grouping, expr->slot)) {
        const char *name = binder->statement->slots[expr->slot].name;
        return diag_error_at(
            binder->diag, number, expr->span,
            "%s has no single value in a group. List it in GROUP BY, or put it in an aggregate "
            "such as MAX.",
            name == NULL ? "A column" : name);
    }
    for (int i = 0; i < expr->arg_count; i++)
        TRY(group_check(binder, expr->args[i], number));
    return STATUS_OK;
}

static int rel_group(struct binder *binder, struct span span, const struct grouping *grouping,
                     struct rel **rel)
{
    TRY(rel_compute(binder, rel, grouping->computed_keys));
    if (grouping->sets != NULL)
        TRY(grouping_sets_expand(binder, grouping, rel));
    TRY_ALLOC(*rel = rel_new(binder, REL_GROUP, span, *rel));
    (*rel)->group.key_count = grouping->key_count;
    (*rel)->group.key_slots = grouping->key_slots;
    (*rel)->group.aggregate_count = grouping->aggregate_count;
    (*rel)->group.aggregates = grouping->aggregates;
    return STATUS_OK;
}

int group_finish(struct binder *binder, struct span span, struct rel **rel)
{
    const struct grouping *grouping = &binder->environment.block->grouping;
    if (!grouping->is_grouped)
        return STATUS_OK;
    for (int i = 0; i < grouping->aggregate_count; i++) {
        if (grouping->aggregates[i].call.aggregate->is_ordered_set)
            TRY(group_check(binder, grouping->aggregates[i].args[1], ERR_NOT_GROUPED));
    }
    for (int i = 0; i < grouping->correlations.count; i++)
        TRY(group_check(binder, grouping->correlations.items[i], ERR_NOT_GROUPED));
    return rel_group(binder, span, grouping, rel);
}

int group_distinct(struct binder *binder, struct span span, struct relation *relation)
{
    struct grouping grouping = { 0 };
    for (int i = 0; i < relation->columns.count; i++)
        TRY(grouping_add_slot(binder, &grouping, relation->columns.items[i].slot));
    return rel_group(binder, span, &grouping, &relation->rel);
}
