/* Pushing predicates down. Where a node treats equal values as one, only bare tests pass: any other could
 * keep 'a' and drop 'a ', and so split a group. */
#include "plan/query/pushdown.h"

#include "plan/predicate.h"
#include "plan/rewrite.h"

static bool reads_slot(const struct predicate *predicate, int slot)
{
    return numbers_include(predicate->reads.items, predicate->reads.count, slot);
}

/* Whether every value is equal to what it is converted to. */
static bool is_widening(const struct type *from, const struct type *to)
{
    if (type_is_text(from) && type_is_text(to))
        return !to->upshift && from->length > 0 && to->length >= from->length;
    if (!type_is_fixed(from) || !type_is_fixed(to) || from->scale != to->scale)
        return false;
    struct value_range narrow = value_range(from);
    struct value_range wide = value_range(to);
    return wide.least <= narrow.least && wide.greatest >= narrow.greatest;
}

/* The slot that an expression always equals, or NULL. */
static const int *equal_slot(const struct expr *value)
{
    if (value->kind == EXPR_CONVERT && is_widening(&value->args[0]->type, &value->type))
        value = value->args[0];
    return value->kind == EXPR_SLOT ? &value->slot : NULL;
}

/* Leaves *predicate NULL if it needs a computed value. An item may read those before it. */
static int pass_compute(struct planner *planner, const struct rel *rel, const struct predicate **predicate)
{
    for (int i = rel->computed.count - 1; i >= 0; i--) {
        const struct computed *item = &rel->computed.items[i];
        if (!reads_slot(*predicate, item->slot))
            continue;
        const int *equal = equal_slot(item->value);
        if (equal == NULL || !expr_is_bare_test((*predicate)->expr) || rel_driver(rel) != NULL) {
            *predicate = NULL;
            return STATUS_OK;
        }
        struct expr *renamed;
        TRY(rewrite_slots(planner, (*predicate)->expr, (struct renaming){ item->slot, 1, equal }, &renamed));
        TRY(predicate_make(planner, renamed, predicate));
    }
    return STATUS_OK;
}

static bool passes_group(const struct rel *rel, const struct predicate *predicate)
{
    for (int i = 0; i < rel->group.aggregate_count; i++) {
        if (reads_slot(predicate, rel->group.aggregates[i].slot))
            return false;
    }
    return rel->group.key_count > 0 && expr_is_bare_test(predicate->expr);
}

/* It may only leave out whole partitions. */
static bool passes_window(const struct window *window, const struct predicate *predicate)
{
    for (int i = 0; i < predicate->reads.count; i++) {
        if (!numbers_include(window->partition, window->partition_count, predicate->reads.items[i]))
            return false;
    }
    return expr_is_bare_test(predicate->expr);
}

static bool passes_set(const struct planner *planner, const struct rel *rel,
                       const struct predicate *predicate)
{
    if (!planner_may(planner, OPTIMIZE_PUSHDOWN) || predicate->is_unstable)
        return false;
    return (rel->set.kind == SET_UNION && rel->set.all) || expr_is_bare_test(predicate->expr);
}

int pushdown_divide(struct planner *planner, const struct rel *rel, struct predicate_list all,
                    struct predicate_list *below, struct predicate_list *above)
{
    *below = (struct predicate_list){ 0 };
    *above = (struct predicate_list){ 0 };
    for (int i = 0; i < all.count; i++) {
        const struct predicate *passed = all.items[i];
        if (rel->kind == REL_COMPUTE)
            TRY(pass_compute(planner, rel, &passed));
        else if (rel->kind == REL_WINDOW)
            passed = passes_window(rel->window, passed) ? passed : NULL;
        else if (rel->kind == REL_GROUP ? !passes_group(rel, passed) : !passes_set(planner, rel, passed))
            passed = NULL;
        TRY(passed != NULL ? predicates_add(planner, passed, below)
                           : predicates_add(planner, all.items[i], above));
    }
    return STATUS_OK;
}

int pushdown_into_arm(struct planner *planner, const struct rel *set, int arm, struct predicate_list below,
                      struct predicate_list *in_arm)
{
    struct renaming renaming = { set->set.first_slot, set->set.column_count, set->set.arms[arm].slots };
    for (int i = 0; i < below.count; i++) {
        struct expr *renamed;
        const struct predicate *predicate;
        TRY(rewrite_slots(planner, below.items[i]->expr, renaming, &renamed));
        TRY(predicate_make(planner, renamed, &predicate));
        TRY(predicates_add(planner, predicate, in_arm));
    }
    return STATUS_OK;
}
