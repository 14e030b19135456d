/* Computing one window function for each row of a partition, in order. */
#ifndef EXEC_WINDOW_FUNCTIONS_H
#define EXEC_WINDOW_FUNCTIONS_H

#include "exec/window/frame.h"
#include "exec/window/moving.h"
#include "exec/window/partition.h"

struct window_call {
    const struct window_function *function;
    int field; /* of its first argument */
    struct row_cursor cursor;
    int64_t found; /* the last row that had what it looks for, or -1 */
    struct frame_search search;
    struct moving_aggregate moving;
};

/* A freed one is ready again. */
void window_call_init(struct window_call *call, const struct window_function *function,
                      struct partition *partition);
void window_call_free(struct window_call *call, struct partition *partition);

/* Writes the function's slot. `current` is the row's own cursor. */
int window_call_compute(struct window_call *call, const struct window_row *row,
                        const struct row_cursor *current);

bool window_function_needs_peers(const struct window_function *function);

#endif
