/* Choosing the key by which a dequeue with ORDERED PER finds the rows of one group. */
#ifndef PLAN_GROUPING_H
#define PLAN_GROUPING_H

#include "plan/planner.h"

/* For an embedded statement, with or without the clause. An error if no key starts with its columns. */
int plan_grouping(struct planner *planner, const struct change *change, const struct access_path *path,
                  struct grouping *grouping);

#endif
