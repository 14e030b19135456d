/* Reading predicates as intervals of one column, which a key can then be searched for. */
#ifndef PLAN_INTERVALS_H
#define PLAN_INTERVALS_H

#include "plan/planner.h"

/* The one or two predicates that restrict a column best. They hold exactly where the intervals do,
 * unless `is_loose`. */
struct restriction {
    const struct predicate *predicate; /* NULL if there is none */
    const struct predicate *opposite;  /* gives the bound that `predicate` lacks, or is NULL */
    int count;                         /* of intervals */
    bool has_span;
    bool is_loose;  /* the intervals hold more than the predicate lets through */
    bool is_listed; /* its one point stands for each value of a subquery */
    struct key_interval first;
};

/* With `skips_unstable`, unstable predicates are passed over. Allocates nothing. */
struct restriction restriction_find(struct planner *planner, const struct source *source, int column,
                                    struct predicate_list predicates, bool skips_unstable);

/* Writes all restriction->count intervals. */
void restriction_intervals(struct planner *planner, const struct source *source, int column,
                           const struct restriction *restriction, struct key_interval *intervals);

static inline bool restriction_is_single(const struct restriction *restriction)
{
    return restriction->count == 1 && !restriction->has_span && !restriction->is_listed;
}

#endif
