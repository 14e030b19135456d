/* A scout finds, by another key, every row that a walk could take: the heads of groups, or the rows that are
 * due. It takes a step for each row that the walk passes over, so a fetch costs about twice the cheaper of
 * the two ways, without a guess at which that is. If it finishes first,
 * the walk skips the rest of the table. */
#ifndef TXN_SCOUT_H
#define TXN_SCOUT_H

#include "txn/groups.h"

struct scout {
    const struct consumer_options *options;
    struct walk *walk;
    struct groups *groups;
    struct buffer next_group;
    struct walk by_due_time;
    int64_t next_due; /* of the row that it stopped at, in UTC */
};

void scout_init(struct scout *scout, const struct consumer_options *options, struct walk *walk,
                struct groups *groups);
void scout_free(struct scout *scout);

/* When a scout that has finished will have more to find, or FOREVER. */
static inline int64_t scout_next_time(const struct scout *scout)
{
    return scout->walk->company == WALK_OVERTAKEN ? scout->next_due : FOREVER;
}

/* Inside a visit: after the walk has passed over a row, and for as long as that time has come. */
int scout_step(struct scout *scout);

#endif
