/* Working out the sets that a GROUP BY stands for, and grouping by them. */
#include "bind/expr/grouping_sets.h"

#include <string.h>

#include "base/limits.h"
#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/expr/group.h"

enum {
    MOST_GROUPING_ARGUMENTS = 31
};

struct key_set {
    int count;
    int *slots;
};

struct set_list {
    int count;
    struct key_set *sets;
};

struct expansion {
    struct binder *binder;
    bind_key_fn *bind_key;
    const void *context;
};

static int add_set(struct binder *binder, struct span span, struct set_list *list, struct key_set set)
{
    if (list->count == LIMIT_GROUPING_SETS)
        return diag_error_at(binder->diag, ERR_LIMIT, span, "GROUP BY stands for more than %d grouping sets.",
                             LIMIT_GROUPING_SETS);
    TRY(LIST_GROW(binder, list->sets, list->count));
    list->sets[list->count++] = set;
    return STATUS_OK;
}

static bool set_has(struct key_set set, int slot)
{
    return numbers_include(set.slots, set.count, slot);
}

static int join_sets(struct binder *binder, struct key_set a, struct key_set b, struct key_set *both)
{
    int *slots = ARENA_ARRAY(binder->arena, int, a.count + b.count + 1);
    TRY_ALLOC(slots);
    for (int i = 0; i < a.count + b.count; i++)
        slots[i] = i < a.count ? a.slots[i] : b.slots[i - a.count];
    *both = (struct key_set){ a.count + b.count, slots };
    return STATUS_OK;
}

/* Replaces the list by each of its sets joined with each of the others. */
static int multiply(struct binder *binder, struct span span, struct set_list *list, struct set_list others)
{
    struct set_list product = { 0 };
    for (int i = 0; i < list->count * others.count; i++) {
        struct key_set both;
        TRY(join_sets(binder, list->sets[i / others.count], others.sets[i % others.count], &both));
        TRY(add_set(binder, span, &product, both));
    }
    *list = product;
    return STATUS_OK;
}

/* One key, or those in parentheses. */
static int bind_set(const struct expansion *expansion, const struct ast_expr *ast, struct key_set *set)
{
    bool is_list = ast->kind == AST_ROW;
    *set = (struct key_set){ .count = is_list ? ast->arg_count : 1 };
    TRY_ALLOC(set->slots = ARENA_ARRAY(expansion->binder->arena, int, set->count + 1));
    for (int i = 0; i < set->count; i++)
        TRY(expansion->bind_key(expansion->binder, expansion->context, is_list ? ast->args[i] : ast,
                                &set->slots[i]));
    return STATUS_OK;
}

static bool is_call_of(const struct ast_expr *ast, const char *name)
{
    return ast->kind == AST_CALL && strcmp(ast->call.name, name) == 0 && ast->call.clauses == NULL &&
           !ast->call.distinct && ast->arg_count > 0;
}

static int expand_cube(const struct expansion *expansion, const struct ast_expr *ast, struct set_list *list)
{
    struct set_list cube = { 1, &(struct key_set){ 0 } };
    for (int i = 0; i < ast->arg_count; i++) {
        struct key_set with_and_without[2] = { 0 };
        TRY(bind_set(expansion, ast->args[i], &with_and_without[0]));
        TRY(multiply(expansion->binder, ast->span, &cube, (struct set_list){ 2, with_and_without }));
    }
    for (int i = 0; i < cube.count; i++)
        TRY(add_set(expansion->binder, ast->span, list, cube.sets[i]));
    return STATUS_OK;
}

/* Adds the sets of one element to the list. */
static int expand(const struct expansion *expansion, const struct ast_expr *ast, struct set_list *list)
{
    struct key_set set = { 0 };
    if (is_call_of(ast, "CUBE"))
        return expand_cube(expansion, ast, list);
    if (is_call_of(ast, "GROUPING SETS")) {
        for (int i = 0; i < ast->arg_count; i++)
            TRY(expand(expansion, ast->args[i], list));
        return STATUS_OK;
    }
    if (!is_call_of(ast, "ROLLUP"))
        TRY(bind_set(expansion, ast, &set));
    for (int i = 0; is_call_of(ast, "ROLLUP") && i < ast->arg_count; i++) {
        struct key_set next;
        TRY(add_set(expansion->binder, ast->span, list, set));
        TRY(bind_set(expansion, ast->args[i], &next));
        TRY(join_sets(expansion->binder, set, next, &set));
    }
    return add_set(expansion->binder, ast->span, list, set);
}

/* The keys that some set lacks get slots of their own. */
static int mask_keys(struct binder *binder, struct grouping *grouping, struct set_list list)
{
    for (int *key = grouping->key_slots; key < grouping->key_slots + grouping->key_count; key++) {
        int having = 0;
        while (having < list.count && set_has(list.sets[having], *key))
            having++;
        if (having == list.count)
            continue;
        struct masked_key masked = { .source_slot = *key };
        struct slot description = binder->statement->slots[*key];
        description.nullable = true;
        TRY(slot_add(binder, description, key));
        masked.slot = *key;
        TRY(LIST_GROW(binder, grouping->masked, grouping->masked_count));
        grouping->masked[grouping->masked_count++] = masked;
    }
    return STATUS_OK;
}

/* The columns are the set's number, whether it is empty, and whether it has each masked key. */
static int list_sets(struct binder *binder, struct span span, struct grouping *grouping, struct set_list list)
{
    int width = 2 + grouping->masked_count;
    struct rel *rel = grouping->sets = rel_one_row(binder, span);
    TRY_ALLOC(rel);
    rel->values.row_count = list.count;
    rel->values.column_count = width;
    struct expr **cell = rel->values.cells = ARENA_ARRAY(binder->arena, struct expr *, list.count * width);
    TRY_ALLOC(cell);
    for (int i = 0; i < list.count; i++) {
        grouping->has_empty_set |= list.sets[i].count == 0;
        TRY_ALLOC(*cell++ = expr_constant(binder, span, type_of(TYPE_INTEGER), value_exact(i)));
        TRY_ALLOC(*cell++ = expr_boolean(binder, span, list.sets[i].count == 0));
        for (int key = 0; key < grouping->masked_count; key++)
            TRY_ALLOC(*cell++ = expr_boolean(binder, span,
                                             set_has(list.sets[i], grouping->masked[key].source_slot)));
    }
    for (int column = 0; column < width; column++) {
        int slot = 0;
        const char *name = column == 0 ? "grouping set" : column == 1 ? "set is empty" : "set has key";
        TRY(slot_add(binder, (struct slot){ .type = rel->values.cells[column]->type, .name = name }, &slot));
        if (column != 1)
            TRY(grouping_add_slot(binder, grouping, slot));
        if (column > 1)
            grouping->masked[column - 2].presence_slot = slot;
    }
    return STATUS_OK;
}

int bind_group_by(struct binder *binder, struct ast_exprs ast, bind_key_fn *bind_key, const void *context)
{
    struct grouping *grouping = &binder->environment.block->grouping;
    struct set_list list = { 1, &(struct key_set){ 0 } };
    for (int i = 0; i < ast.count; i++) {
        struct set_list more = { 0 };
        TRY(expand(&(struct expansion){ binder, bind_key, context }, ast.items[i], &more));
        TRY(multiply(binder, ast.items[i]->span, &list, more));
        grouping->is_grouped = true;
    }
    if (list.count == 1)
        return STATUS_OK;
    TRY(mask_keys(binder, grouping, list));
    return list_sets(binder, ast.items[0]->span, grouping, list);
}

/* `value` if the slot is TRUE, and else `otherwise`. */
static struct expr *choose(struct binder *binder, int slot, struct expr *value, struct value otherwise)
{
    struct expr *choice = value == NULL ? NULL : expr_new(binder, EXPR_CASE, value->span, 3);
    if (choice == NULL)
        return NULL;
    choice->type = value->type;
    choice->args[0] = expr_slot(binder, value->span, slot);
    choice->args[1] = value;
    choice->args[2] = expr_constant(binder, value->span, value->type, otherwise);
    return choice->args[0] == NULL || choice->args[2] == NULL ? NULL : choice;
}

int bind_grouping(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    const struct block *block = binder->environment.block;
    struct type type = type_of(TYPE_INTEGER);
    TRY(call_check_count(binder, ast, 1, MOST_GROUPING_ARGUMENTS));
    TRY_ALLOC(*expr = expr_constant(binder, ast->span, type, value_exact(0)));
    for (int i = 0; i < ast->arg_count; i++) {
        struct expr *key = NULL;
        TRY(bind_expr(binder, ast->args[i], &key));
        if (block != NULL)
            group_reuse(block, key);
        if (block == NULL || !block->sees_groups || binder->environment.aggregate != NULL ||
            key->kind != EXPR_SLOT || !grouping_has_key(&block->grouping, key->slot))
            return diag_error_at(binder->diag, ERR_NOT_GROUPED, key->span,
                                 "GROUPING takes what GROUP BY names, in the select list, HAVING or ORDER BY "
                                 "of the same query.");
        for (const struct masked_key *masked = block->grouping.masked;
             masked < block->grouping.masked + block->grouping.masked_count; masked++) {
            if (masked->slot != key->slot)
                continue;
            struct expr *bit =
                choose(binder, masked->presence_slot, expr_constant(binder, ast->span, type, value_exact(0)),
                       value_exact(1 << (ast->arg_count - 1 - i)));
            TRY_ALLOC(*expr = expr_pair(binder, EXPR_CALL, *expr, bit));
            TRY(call_resolve(binder, function_find("+"), *expr));
        }
    }
    return expr_convert(binder, *expr, &type, CONVERT_ASSIGN);
}

/* The empty set is a group even if there are no rows. A full join gives it one then, which no aggregate may
 * see. */
static int keep_empty_set(struct binder *binder, const struct grouping *grouping, struct rel **rel)
{
    struct rel *join = *rel;
    struct computed_list marks = { 0 };
    int is_row = 0;
    TRY(computed_add(binder, &marks, expr_boolean(binder, join->span, true), "is a row", &is_row));
    binder->statement->slots[is_row].nullable = true;
    TRY(rel_compute(binder, &join->input, marks));
    join->join.kind = JOIN_FULL;
    for (int i = 0; i < grouping->aggregate_count; i++) {
        struct aggregation *next = &grouping->aggregates[i];
        TRY_ALLOC(next->filter = next->filter == NULL ? expr_slot(binder, join->span, is_row)
                                                      : choose(binder, is_row, next->filter, value_null()));
    }
    struct expr *is_kept = expr_pair(binder, EXPR_OR, expr_slot(binder, join->span, is_row),
                                     expr_slot(binder, join->span, grouping->sets->values.first_slot + 1));
    TRY_ALLOC(is_kept);
    return rel_filter(binder, rel, is_kept);
}

int grouping_sets_expand(struct binder *binder, const struct grouping *grouping, struct rel **rel)
{
    struct span span = grouping->sets->span;
    TRY_ALLOC(*rel = rel_new(binder, REL_JOIN, span, *rel));
    (*rel)->join.right = grouping->sets;
    if (grouping->has_empty_set)
        TRY(keep_empty_set(binder, grouping, rel));
    struct computed_list keys = { .count = grouping->masked_count };
    TRY_ALLOC(keys.items = ARENA_ARRAY(binder->arena, struct computed, keys.count + 1));
    for (int i = 0; i < keys.count; i++) {
        const struct masked_key *masked = &grouping->masked[i];
        keys.items[i].slot = masked->slot;
        TRY_ALLOC(keys.items[i].value = choose(binder, masked->presence_slot,
                                               expr_slot(binder, span, masked->source_slot), value_null()));
    }
    return rel_compute(binder, rel, keys);
}
