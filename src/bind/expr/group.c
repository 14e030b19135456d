/* Grouping. Expressions are bound over the ungrouped rows; an aggregate then stands as its slot, so does a
 * part that equals a key, and any column that is still read must be a key. */
#include "bind/expr/group.h"

#include <string.h>

#include "base/limits.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"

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

static int bind_arguments(struct binder *binder, const struct ast_expr *ast,
                          const struct aggregate *aggregate, struct aggregate_scope *scope,
                          struct expr **call)
{
    if (ast->call.star && aggregate->min_args > 0) {
        return diag_error_at(binder->diag, ERR_NO_FUNCTION, ast->span, "%s takes an expression, not *.",
                             aggregate->name);
    }
    if (!ast->call.star)
        TRY(call_check_count(binder, ast, 1, aggregate->max_args));
    struct aggregate_scope *outer = binder->environment.aggregate;
    binder->environment.aggregate = scope;
    int status = bind_with_args(binder, ast, EXPR_CALL, call);
    binder->environment.aggregate = outer;
    return status;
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
    return STATUS_OK;
}

static bool aggregations_equal(const struct aggregation *a, const struct aggregation *b)
{
    if (a->call.aggregate != b->call.aggregate || a->distinct != b->distinct ||
        a->call.arg_count != b->call.arg_count)
        return false;
    for (int i = 0; i < a->call.arg_count; i++) {
        if (!expr_equal(a->args[i], b->args[i]))
            return false;
    }
    return true;
}

static struct slot describe_aggregation(const struct binder *binder, const struct aggregation *aggregation)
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

int bind_aggregate(struct binder *binder, const struct ast_expr *ast, const struct aggregate *aggregate,
                   struct expr **expr)
{
    struct expr *call = NULL;
    struct aggregate_scope scope = { .block = binder->environment.block };
    TRY(bind_arguments(binder, ast, aggregate, &scope, &call));
    struct block *owner = find_owner(&scope);
    TRY(check_owner(binder, ast, owner));
    struct aggregation aggregation = { .call.aggregate = aggregate, .distinct = ast->call.distinct };
    bool has_no_type =
        call->arg_count > 0 && call->args[0]->type.kind == TYPE_UNKNOWN && !expr_contains(call, EXPR_PARAM);
    TRY(type_aggregation(binder, call, &aggregation));
    for (int i = 0; i < scope.read_count; i++) {
        if (scope.reads[i].block != owner)
            TRY(scope_note_read(binder, scope.reads[i]));
    }
    TRY(add_aggregation(binder, ast->span, &owner->grouping, &aggregation));

    /* MAX(NULL) is a bare NULL, and takes its type from its place as that does. */
    bool is_null = has_no_type && type_is_text(&aggregation.call.result);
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

static bool has_key(const struct grouping *grouping, int slot)
{
    for (int i = 0; i < grouping->key_count; i++) {
        if (grouping->key_slots[i] == slot)
            return true;
    }
    return false;
}

static int add_key_slot(struct binder *binder, struct grouping *grouping, int slot)
{
    grouping->is_grouped = true;
    if (has_key(grouping, slot))
        return STATUS_OK;
    TRY(LIST_GROW(binder, grouping->key_slots, grouping->key_count));
    grouping->key_slots[grouping->key_count++] = slot;
    return STATUS_OK;
}

int group_add_key(struct binder *binder, struct expr *value, const char *name, int *slot)
{
    struct block *block = binder->environment.block;
    TRY(expr_settle(binder, value));
    if (value->kind == EXPR_SLOT && block_carries(block, value->slot))
        *slot = value->slot;
    else
        TRY(computed_add(binder, &block->grouping.computed_keys, value, name, slot));
    return add_key_slot(binder, &block->grouping, *slot);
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

int group_check(struct binder *binder, const struct expr *expr, enum error_number number)
{
    const struct block *block = binder->environment.block;
    if (!block->grouping.is_grouped)
        return STATUS_OK;
    if (expr->kind == EXPR_SLOT && block_reads(block, expr->slot) && !has_key(&block->grouping, expr->slot)) {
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
    for (int i = 0; i < grouping->correlations.count; i++)
        TRY(group_check(binder, grouping->correlations.items[i], ERR_NOT_GROUPED));
    return rel_group(binder, span, grouping, rel);
}

int group_distinct(struct binder *binder, struct span span, struct relation *relation)
{
    struct grouping grouping = { 0 };
    for (int i = 0; i < relation->columns.count; i++)
        TRY(add_key_slot(binder, &grouping, relation->columns.items[i].slot));
    return rel_group(binder, span, &grouping, &relation->rel);
}
