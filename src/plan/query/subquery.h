/* Planning subqueries so that none reads a whole table again for each outer row. */
#ifndef PLAN_SUBQUERY_H
#define PLAN_SUBQUERY_H

#include "plan/planner.h"

/* For an expression with a subquery that will be evaluated about so many times. */
int plan_subquery(struct planner *planner, const struct expr *expr, double evaluations, struct plan **root,
                  struct subquery_plan *result);

/* For plan_rel while planner->is_repeated. Leaves *plan NULL if the node should be planned as any other. */
int plan_correlated(struct planner *planner, const struct rel *rel, const struct request *request,
                    struct plan **plan);

#endif
