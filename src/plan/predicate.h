/* Conditions taken apart at their ANDs, so that each part can be tested where it does most good. */
#ifndef PLAN_PREDICATE_H
#define PLAN_PREDICATE_H

#include "plan/planner.h"

/* A condition as one predicate, even if it is an AND. */
int predicate_make(struct planner *planner, struct expr *condition, const struct predicate **predicate);

/* These three add to a list that only they have built. The condition may be NULL. */
int predicates_split(struct planner *planner, struct expr *condition, struct predicate_list *list);
int predicates_add(struct planner *planner, const struct predicate *predicate, struct predicate_list *list);
int predicates_add_all(struct planner *planner, struct predicate_list more, struct predicate_list *list);

/* The AND of them all, or NULL for none. */
int predicates_combine(struct planner *planner, struct predicate_list list, const struct expr **condition);

double predicates_selectivity(struct predicate_list list);

static inline bool expr_is_equality(const struct expr *expr)
{
    return expr->kind == EXPR_COMPARE && expr->comparison == COMPARE_EQUAL;
}

#endif
