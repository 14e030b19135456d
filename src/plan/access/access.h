/* Choosing how to read one table: the key, its ranges and the direction. */
#ifndef PLAN_ACCESS_H
#define PLAN_ACCESS_H

#include "plan/access/order.h"

struct access_choice {
    int key;
    int condition_count;
    const struct predicate *any_of; /* an OR for whose operands keys are searched instead, or NULL */
    double rows_in_ranges;
    struct key_order order; /* not given if none was asked for */
    double rows;            /* that meet all the predicates */
    double cost;            /* of reading them all */
};

/* The best way to meet a request. Allocates nothing, so that joins can ask often. */
int access_choose(struct planner *planner, const struct source *source, const struct request *request,
                  struct access_choice *choice);

/* For a REL_TABLE. */
int plan_table(struct planner *planner, const struct source *source, const struct request *request,
               struct plan **plan);

/* For an UPDATE or a DELETE: a PLAN_DEQUEUE if it is embedded, else a PLAN_LOCK. */
int plan_changed_rows(struct planner *planner, const struct change *change, struct order order,
                      struct plan **plan);

#endif
