/* Planning a REL_JOIN, and with it all the joins and filters that lie directly below it. */
#ifndef PLAN_JOIN_H
#define PLAN_JOIN_H

#include "plan/planner.h"

int plan_join(struct planner *planner, const struct rel *join, const struct request *request,
              struct plan **plan);

#endif
