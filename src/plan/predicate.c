/* Splitting conditions into predicates, and putting them together again. */
#include "plan/predicate.h"

#include "plan/estimate.h"

int predicates_add(struct planner *planner, const struct predicate *predicate, struct predicate_list *list)
{
    TRY_ALLOC(list->items = arena_grow(planner->arena, list->items, (size_t)list->count,
                                       sizeof(const struct predicate *)));
    list->items[list->count++] = predicate;
    return STATUS_OK;
}

int predicates_add_all(struct planner *planner, struct predicate_list more, struct predicate_list *list)
{
    for (int i = 0; i < more.count; i++)
        TRY(predicates_add(planner, more.items[i], list));
    return STATUS_OK;
}

int predicates_split(struct planner *planner, struct expr *condition, struct predicate_list *list)
{
    if (condition == NULL)
        return STATUS_OK;
    if (condition->kind == EXPR_AND) {
        for (int i = 0; i < condition->arg_count; i++)
            TRY(predicates_split(planner, condition->args[i], list));
        return STATUS_OK;
    }
    struct usage *usage = &planner->usage;
    usage_begin(usage);
    usage_add_expr(usage, condition);

    struct predicate *predicate = ARENA_NEW(planner->arena, struct predicate);
    TRY_ALLOC(predicate);
    predicate->expr = condition;
    predicate->can_move = usage->reads_clock || usage->has_subquery;
    predicate->selectivity = estimate_selectivity(planner, condition);
    predicate->reads.count = usage->reads.count;
    TRY_ALLOC(predicate->reads.items =
                  arena_copy(planner->arena, usage->reads.items, (size_t)usage->reads.count * sizeof(int)));
    return predicates_add(planner, predicate, list);
}

int predicates_combine(struct planner *planner, struct predicate_list list, const struct expr **condition)
{
    if (list.count <= 1) {
        *condition = list.count == 0 ? NULL : list.items[0]->expr;
        return STATUS_OK;
    }
    struct expr *all = ARENA_NEW(planner->arena, struct expr);
    TRY_ALLOC(all);
    *all = (struct expr){ .kind = EXPR_AND, .type = type_of(TYPE_BOOLEAN), .span = NO_SPAN };
    TRY_ALLOC(all->args = ARENA_ARRAY(planner->arena, struct expr *, list.count));
    for (int i = 0; i < list.count; i++)
        all->args[all->arg_count++] = list.items[i]->expr;
    *condition = all;
    return STATUS_OK;
}

double predicates_selectivity(struct predicate_list list)
{
    double selectivity = 1;
    for (int i = 0; i < list.count; i++)
        selectivity *= list.items[i]->selectivity;
    return selectivity;
}
