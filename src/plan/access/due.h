/* Planning a dequeue whose WHERE reads the clock, such as run_at <= CURRENT_TIMESTAMP: when a row comes
 * due, and which index finds the next one, so that a consumer can sleep until then. */
#ifndef PLAN_DUE_H
#define PLAN_DUE_H

#include "plan/planner.h"

/* `predicates` are the parts of the WHERE. For a stream, an error unless it can be worked out when each row
 * will qualify. */
int plan_due_times(struct planner *planner, const struct change *change, struct predicate_list predicates,
                   struct due_plan *due);

#endif
