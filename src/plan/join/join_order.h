/* Choosing the order in which the members of a join are joined, and the method for each. */
#ifndef PLAN_JOIN_ORDER_H
#define PLAN_JOIN_ORDER_H

#include "plan/join/join_graph.h"

enum join_method {
    METHOD_LOOP,   /* the member is run for each outer row, and the join tests what it gives */
    METHOD_LOOKUP, /* the same, but the join's predicates go into the member, where a key may serve them */
    METHOD_HASH,
};

struct join_step {
    int member;
    enum join_method method; /* of no meaning in the first step */
    double rows;             /* after this step */
};

/* Gives a step for each member. Those without a source must have their plans. */
int join_order_choose(const struct join_graph *graph, const struct request *request,
                      const struct join_step **steps);

#endif
