/* The orders that a key gives without a sort, which are the only ones that a stream can have. */
#ifndef PLAN_ORDER_H
#define PLAN_ORDER_H

#include "plan/planner.h"

struct key_order {
    bool is_given;
    bool backward;
    int ordered_parts;
    int tie_breakers; /* columns of an index that decide between ties before the table key does */
};

/* Whether keys[key] gives the order among the rows that meet the predicates. Any key gives an empty order. */
struct key_order order_by_key(struct planner *planner, const struct source *source, int key,
                              const struct request *request);

/* The error for a REL_SORT over a stream or an embedded statement that no key spares. */
int order_refuse(struct planner *planner, const struct rel *sort);

/* Before the input of a REL_COMPUTE is planned: notes its values in planner->value_of, for an index to give
 * their order. */
int order_note_computed(struct planner *planner, const struct rel *rel);

#endif
