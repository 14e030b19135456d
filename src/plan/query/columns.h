/* Column pruning, the last pass over a plan: what each node must decode, compute and carry. */
#ifndef PLAN_COLUMNS_H
#define PLAN_COLUMNS_H

#include "plan/planner.h"

/* Also plans each subquery, when it finds that the subquery is needed. */
int plan_columns(struct planner *planner, struct plan *root);

#endif
