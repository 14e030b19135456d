/* Running a query once for each of several sets of parameters, as one result. The runs share a snapshot, and
 * the query's ORDER BY orders all their rows together. */
#ifndef EXEC_PROGRAM_PARAM_SETS_H
#define EXEC_PROGRAM_PARAM_SETS_H

#include "exec/spill/slot_codec.h"
#include "exec/spill/sorter.h"

/* Puts the set with this index in the array that run->params points to. */
typedef int param_set_fn(void *context, int index);

/* Start from a zeroed one. */
struct param_sets {
    int count; /* 0 unless it has begun */
    int next;
    param_set_fn *load;
    void *context;

    bool is_sorted;
    struct slot_codec codec; /* of the result's columns */
    struct sorter sorter;
};

/* `run` has been opened with the first set. If it has an ORDER BY, it was planned to keep the keys of that,
 * and has no embedded statement. */
void param_sets_begin(struct param_sets *sets, int count, param_set_fn *load, void *context);

/* As op_next. */
int param_sets_next(struct param_sets *sets, struct run *run);

/* Whether the rows come from a sort, and so no scan is on them. */
bool param_sets_sort(const struct param_sets *sets, const struct run *run);

void param_sets_end(struct param_sets *sets);

#endif
