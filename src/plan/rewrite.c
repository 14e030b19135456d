/* Expressions of the planner's own. A copy shares with its original every part that did not change. */
#include "plan/rewrite.h"

struct expr *rewrite_slot(struct planner *planner, int slot)
{
    struct expr read = {
        .kind = EXPR_SLOT, .type = planner->bound->slots[slot].type, .span = NO_SPAN, .slot = slot
    };
    return arena_copy(planner->arena, &read, sizeof read);
}

static struct expr *new_condition(struct planner *planner, enum expr_kind kind, struct expr **args, int count)
{
    struct expr made = { .kind = kind, .type = type_of(TYPE_BOOLEAN), .span = NO_SPAN, .arg_count = count };
    made.args = arena_copy(planner->arena, args, (size_t)count * sizeof(struct expr *));
    return made.args == NULL ? NULL : arena_copy(planner->arena, &made, sizeof made);
}

struct expr *rewrite_test(struct planner *planner, enum expr_kind kind, struct expr *operand)
{
    return operand == NULL ? NULL : new_condition(planner, kind, &operand, 1);
}

struct expr *rewrite_equality(struct planner *planner, struct expr *left, struct expr *right)
{
    if (left == NULL || right == NULL)
        return NULL;
    struct expr *equality = new_condition(planner, EXPR_COMPARE, (struct expr *[]){ left, right }, 2);
    if (equality != NULL) {
        equality->comparison = COMPARE_EQUAL;
        equality->compare = value_comparator(&left->type, &right->type);
    }
    return equality;
}

bool expr_is_fixed(const struct expr *expr)
{
    if (expr->kind == EXPR_SLOT || expr_node_is_volatile(expr) || expr_has_own_subquery(expr))
        return false;
    for (int i = 0; i < expr->arg_count; i++) {
        if (!expr_is_fixed(expr->args[i]))
            return false;
    }
    return true;
}

bool expr_is_bare_test(const struct expr *expr)
{
    bool is_logic = expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_NOT;
    if (!is_logic && expr->kind != EXPR_COMPARE && expr->kind != EXPR_IN_LIST && expr->kind != EXPR_IS_NULL)
        return false;
    for (int i = 0; i < expr->arg_count; i++) {
        const struct expr *arg = expr->args[i];
        bool is_bare = arg->kind == EXPR_SLOT && (i == 0 || expr->kind == EXPR_COMPARE);
        if (is_logic ? !expr_is_bare_test(arg) : !is_bare && !expr_is_fixed(arg))
            return false;
    }
    return true;
}

static int copy_node(struct planner *planner, struct expr **expr)
{
    struct expr *copy = arena_copy(planner->arena, *expr, sizeof **expr);
    TRY_ALLOC(copy);
    TRY_ALLOC(copy->args =
                  arena_copy(planner->arena, copy->args, (size_t)copy->arg_count * sizeof(struct expr *)));
    *expr = copy;
    return STATUS_OK;
}

int rewrite_slots(struct planner *planner, struct expr *condition, struct renaming renaming,
                  struct expr **renamed)
{
    *renamed = condition;
    if (condition->kind == EXPR_SLOT && condition->slot >= renaming.first &&
        condition->slot < renaming.first + renaming.count) {
        TRY_ALLOC(*renamed = rewrite_slot(planner, renaming.to[condition->slot - renaming.first]));
        return STATUS_OK;
    }
    for (int i = 0; i < condition->arg_count; i++) {
        struct expr *arg;
        TRY(rewrite_slots(planner, condition->args[i], renaming, &arg));
        if (arg == condition->args[i])
            continue;
        if (*renamed == condition)
            TRY(copy_node(planner, renamed));
        (*renamed)->args[i] = arg;
    }
    if (*renamed != condition && (condition->kind == EXPR_COMPARE || condition->kind == EXPR_IN_LIST))
        (*renamed)->compare = value_comparator(&(*renamed)->args[0]->type, &(*renamed)->args[1]->type);
    return STATUS_OK;
}
