/* Finding the frame of each row of a window: which rows of its partition a function is computed over. */
#ifndef EXEC_WINDOW_FRAME_H
#define EXEC_WINDOW_FRAME_H

#include "exec/window/partition.h"
#include "value/value.h"

struct frame;
struct op;

/* The rows from `start` up to, and without, `end`. */
struct row_span {
    int64_t start;
    int64_t end;
};

/* What EXCLUDE leaves, in order: the rows before those excluded, the current row, and the rows after. */
enum {
    FRAME_SPANS = 3
};

/* The row that the functions are being computed for. Its values are in the slots. */
struct window_row {
    struct op *op;
    struct partition *partition;
    int64_t number;
    int64_t group;
    struct row_span peers;
};

/* Where one bound lay for the row before, and what it was. */
struct bound_search {
    struct row_cursor cursor;
    uint64_t generation;
    int64_t place;
    struct value sought;
};

/* Start from a zeroed one. */
struct frame_search {
    struct bound_search start;
    struct bound_search end;
};

int frame_find(struct frame_search *search, const struct frame *frame, const struct window_row *row,
               struct row_span spans[FRAME_SPANS]);
void frame_search_free(struct frame_search *search, struct partition *partition);

#endif
