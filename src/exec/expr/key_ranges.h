/* The key ranges that an access path stands for, given the run's parameters and outer slots. */
#ifndef EXEC_EXPR_KEY_RANGES_H
#define EXEC_EXPR_KEY_RANGES_H

#include "exec/run/run.h"

struct range_list {
    int count;                     /* 0 if no row can qualify */
    const struct key_range *items; /* ascending and disjoint, whatever the path's direction */
};

/* The list and its bytes go in `arena`. */
int ranges_build(struct run *run, struct arena *arena, const struct access_path *path,
                 struct range_list *list);

#endif
