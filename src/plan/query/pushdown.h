/* Predicate pushdown: which predicates can be tested below a node that makes new rows or columns,
 * rewritten for its input. */
#ifndef PLAN_PUSHDOWN_H
#define PLAN_PUSHDOWN_H

#include "plan/planner.h"

/* For a REL_COMPUTE, a REL_GROUP, a REL_WINDOW or a REL_SET. What `below` gets for a set is still about the
 * set's slots. */
int pushdown_divide(struct planner *planner, const struct rel *rel, struct predicate_list all,
                    struct predicate_list *below, struct predicate_list *above);

/* Says those predicates about one arm. */
int pushdown_into_arm(struct planner *planner, const struct rel *set, int arm, struct predicate_list below,
                      struct predicate_list *in_arm);

#endif
