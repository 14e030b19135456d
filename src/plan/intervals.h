/* Reading predicates as intervals of one column, which a key can then be searched for. */
#ifndef PLAN_INTERVALS_H
#define PLAN_INTERVALS_H

#include "plan/planner.h"

/* The one or two predicates that confine a column best. They hold exactly where the intervals do,
 * unless `is_loose`. */
struct confinement {
    const struct predicate *predicate; /* NULL if there is none */
    const struct predicate *opposite;  /* gives the bound that `predicate` lacks, or is NULL */
    int count;                         /* of intervals */
    bool has_span;
    bool is_loose;  /* the intervals hold more than the predicate lets through */
    bool is_listed; /* its one point stands for each value of a subquery */
    struct key_interval first;
};

/* With `only_steady`, predicates that can move are passed over. Allocates nothing. */
struct confinement confinement_find(struct planner *planner, const struct source *source, int column,
                                    struct predicate_list predicates, bool only_steady);

/* Writes all confinement->count intervals. */
void confinement_intervals(struct planner *planner, const struct source *source, int column,
                           const struct confinement *confinement, struct key_interval *intervals);

static inline bool confinement_is_single(const struct confinement *confinement)
{
    return confinement->count == 1 && !confinement->has_span && !confinement->is_listed;
}

#endif
