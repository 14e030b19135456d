/* What follows from the equalities of a join: with A = B, whatever confines A confines B. */
#ifndef PLAN_TRANSITIVE_H
#define PLAN_TRANSITIVE_H

#include "plan/join_graph.h"

/* Adds links to a graph that is being built, while planner->member_of is labelled. */
int transitive_add_links(struct join_graph *graph);

#endif
