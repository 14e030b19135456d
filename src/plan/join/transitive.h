/* What follows from the equalities of a join: with A = B, whatever restricts A restricts B. */
#ifndef PLAN_TRANSITIVE_H
#define PLAN_TRANSITIVE_H

#include "plan/join/join_graph.h"

/* Adds clauses to a graph that is being built, while planner->member_of is labelled. */
int transitive_add_clauses(struct join_graph *graph);

#endif
