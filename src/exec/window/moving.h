/* Computing an aggregate over a frame that moves, at a cost for each row that does not depend on its width.
 */
#ifndef EXEC_WINDOW_MOVING_H
#define EXEC_WINDOW_MOVING_H

#include "base/arena.h"
#include "exec/window/frame.h"
#include "exec/window/partition.h"
#include "value/value.h"

struct aggregate_call;
struct window_function;

/* The aggregate of one span of rows; see moving.c. */
struct moving_span {
    uint64_t generation;
    struct row_span rows;
    int64_t middle;
    struct row_cursor back_cursor;
    struct arena back_arena;
    void *back;

    struct row_cursor front_cursor;
    int64_t block_rows;
    int64_t first_block_start;
    struct arena blocks_arena;
    char *blocks;
    struct row_span block;
    struct arena block_arena;
    char *suffixes;
};

struct moving_aggregate {
    const struct aggregate_call *call;
    struct partition *partition;
    int fields[2];
    int filter_field; /* or -1 */
    size_t stride;    /* between states */
    struct moving_span spans[FRAME_SPANS];

    uint64_t generation; /* these are of the last result */
    struct row_span frame[FRAME_SPANS];
    struct arena arena;
    struct value result;
};

/* A freed one is ready again. */
void moving_init(struct moving_aggregate *moving, const struct window_function *function,
                 struct partition *partition);
void moving_free(struct moving_aggregate *moving);

/* The result's bytes last until the next call. */
int moving_compute(struct moving_aggregate *moving, const struct row_span frame[FRAME_SPANS],
                   struct value *result);

#endif
