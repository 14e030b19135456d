/* Telling where, among the sorted rows of a window, a partition begins, and where a group of peers does: rows
 * that are equal by the window's order. */
#ifndef EXEC_WINDOW_BOUNDARY_H
#define EXEC_WINDOW_BOUNDARY_H

#include "base/buffer.h"

struct run;
struct window;

enum boundary {
    BOUNDARY_NONE,
    BOUNDARY_PEERS,
    BOUNDARY_PARTITION
};

/* Start from a zeroed one. */
struct boundary_finder {
    struct buffer key; /* of the last row: its partition's, then its order's */
    size_t partition_length;
    bool has_row;
};

/* For the row in the slots. With `ignores_peers`, it never gives BOUNDARY_PEERS. */
int boundary_find(struct boundary_finder *finder, struct run *run, const struct window *window,
                  bool ignores_peers, enum boundary *boundary);

#endif
