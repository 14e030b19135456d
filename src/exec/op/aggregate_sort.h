/* The arguments of aggregates that depend on the order of their rows, such as STRING_AGG. They are sorted by
 * the result that they are for, so that only one such state, which may be large, is in memory at a time. */
#ifndef EXEC_OP_AGGREGATE_SORT_H
#define EXEC_OP_AGGREGATE_SORT_H

#include "base/buffer.h"
#include "base/bytes.h"
#include "exec/spill/sorter.h"

struct aggregate_call;
struct aggregation;

/* Start with sorter_init on its sorter. */
struct aggregate_sort {
    struct sorter sorter;
    struct buffer key;
    struct buffer row;
    bool has_row_ahead;
    struct slice row_ahead;
};

/* Leaves it empty and ready. */
void aggregate_sort_free(struct aggregate_sort *sort);

/* `result` numbers the results in the order in which they will be asked for. The row is in the slots. */
int aggregate_sort_add(struct aggregate_sort *sort, struct arena *arena, uint64_t result,
                       const struct aggregation *aggregation, const struct value *args);

/* After sorter_finish: gives `state` the rows of the next result. */
int aggregate_sort_step(struct aggregate_sort *sort, struct arena *arena, uint64_t result,
                        const struct aggregate_call *call, void *state);

#endif
