/* Telling whether a partial index has all the rows that a query can want. */
#ifndef PLAN_ACCESS_PARTIAL_H
#define PLAN_ACCESS_PARTIAL_H

#include "plan/planner.h"

/* True for a key that is not partial. It proves only what is plain: see partial.c. */
bool key_holds_all(const struct source *source, int key, struct predicate_list predicates);

#endif
