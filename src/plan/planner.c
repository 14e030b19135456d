/* Making the nodes of a plan. */
#include "plan/planner.h"

#include "plan/estimate.h"
#include "plan/predicate.h"

struct plan *plan_new(struct planner *planner, enum plan_kind kind, struct plan *input)
{
    struct plan *plan = ARENA_NEW(planner->arena, struct plan);
    if (plan == NULL)
        return NULL;
    plan->kind = kind;
    plan->input = input;
    if (input != NULL) {
        plan->rows = input->rows;
        plan->is_driven = input->is_driven;
        plan->is_ordered = input->is_ordered;
    }
    return plan;
}

int plan_add_node(struct planner *planner, enum plan_kind kind, struct plan **plan)
{
    TRY_ALLOC(*plan = plan_new(planner, kind, *plan));
    return STATUS_OK;
}

int plan_add_filter(struct planner *planner, struct predicate_list predicates, struct plan **plan)
{
    if (predicates.count == 0)
        return STATUS_OK;
    TRY(plan_add_node(planner, PLAN_FILTER, plan));
    (*plan)->rows = estimate_clamp((*plan)->rows * predicates_selectivity(predicates));
    return predicates_combine(planner, predicates, &(*plan)->condition);
}

void planner_label_slots(struct planner *planner, const struct rel *rel, int label)
{
    usage_begin(&planner->usage);
    usage_add_rel(&planner->usage, rel);
    for (int i = 0; i < planner->usage.writes.count; i++)
        planner->member_of[planner->usage.writes.items[i]] = label;
}

int planner_list_slots(struct planner *planner, int first_slot, int count, struct slot_list *list)
{
    TRY_ALLOC(list->items = ARENA_ARRAY(planner->arena, int, count));
    for (list->count = 0; list->count < count; list->count++)
        list->items[list->count] = first_slot + list->count;
    return STATUS_OK;
}
