/* A queue made of two stacks, so that no aggregate has to be able to take a row out again. Rows that enter a
 * span are added to the state `back`, which covers them from `middle` on. For each row before `middle` there
 * is a suffix: the state of the rows from it up to `middle`. The span's aggregate is its first row's suffix
 * and `back`, combined. When the start passes `middle`, all the rows become the front.
 *
 *     start                       middle          end
 *       |  block  |  block  | block |    back      |
 *
 * Suffixes are worked out for one block at a time, from a suffix that is kept for each block. A block has
 * about the square root of the front's rows, and so memory grows only with that.
 *
 * An aggregate that depends on the order of its rows cannot be combined, and reads each frame whole. */
#include "exec/window/moving.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>
#include <sys/param.h>

#include "base/status.h"
#include "bind/tree.h"
#include "func/func.h"

enum {
    SMALLEST_BLOCK = 64
};

void moving_init(struct moving_aggregate *moving, const struct window_function *function,
                 struct partition *partition)
{
    *moving = (struct moving_aggregate){ .call = &function->call,
                                         .partition = partition,
                                         .filter_field = partition_field(partition, function->filter_slot),
                                         .stride = roundup(function->call.state_size, alignof(max_align_t)) };
    for (int i = 0; i < function->arg_count; i++)
        moving->fields[i] = partition_field(partition, function->args[i]);
}

void moving_free(struct moving_aggregate *moving)
{
    for (struct moving_span *span = moving->spans; span < moving->spans + FRAME_SPANS; span++) {
        row_cursor_free(moving->partition, &span->back_cursor);
        row_cursor_free(moving->partition, &span->front_cursor);
        arena_free(&span->back_arena);
        arena_free(&span->blocks_arena);
        arena_free(&span->block_arena);
    }
    arena_free(&moving->arena);
}

static int add_rows(const struct moving_aggregate *moving, struct row_cursor *cursor, struct row_span rows,
                    struct arena *arena, void *state)
{
    const struct aggregate_call *call = moving->call;
    for (int64_t number = rows.start; number < rows.end; number++) {
        struct value args[COUNT_OF(moving->fields)];
        struct value passes = value_exact(1);
        TRY(partition_seek(moving->partition, cursor, number));
        if (moving->filter_field >= 0)
            TRY(partition_read(moving->partition, cursor, moving->filter_field, &passes));
        for (int i = 0; i < call->arg_count; i++)
            TRY(partition_read(moving->partition, cursor, moving->fields[i], &args[i]));
        if (!passes.is_null && passes.exact != 0 &&
            (call->aggregate->takes_nulls || !values_have_null(args, call->arg_count)))
            TRY(call->step(call, moving->partition->run->diag, arena, state, args));
    }
    return STATUS_OK;
}

/* Cuts the rows into pieces of `width`, and makes a state for each with all that follows it. One more comes
 * last, a copy of `rest` if there is that. */
static int make_suffixes(const struct moving_aggregate *moving, struct row_cursor *cursor,
                         struct row_span rows, int64_t width, const void *rest, struct arena *arena,
                         char **suffixes)
{
    size_t count = (size_t)howmany(rows.end - rows.start, width);
    arena_reset(arena);
    char *states = arena_zalloc(arena, count + 1, moving->stride);
    TRY_ALLOC(*suffixes = states);
    char *state = states;
    for (int64_t start = rows.start; start < rows.end; start += width, state += moving->stride)
        TRY(add_rows(moving, cursor, (struct row_span){ start, MIN(start + width, rows.end) }, arena, state));
    if (rest != NULL)
        memcpy(state, rest, moving->stride);
    for (; state > states; state -= moving->stride)
        moving->call->combine(moving->call, state - moving->stride, state);
    return STATUS_OK;
}

/* With `has_front`, the rows become the front; otherwise they are yet to be added to the back. */
static int begin_span(const struct moving_aggregate *moving, struct moving_span *span, struct row_span rows,
                      bool has_front)
{
    span->generation = moving->partition->generation;
    span->middle = span->rows.end = has_front ? rows.end : rows.start;
    arena_reset(&span->back_arena);
    TRY_ALLOC(span->back = arena_zalloc(&span->back_arena, 1, moving->stride));
    if (!has_front)
        return STATUS_OK;
    span->block_rows = MAX(SMALLEST_BLOCK, (int64_t)sqrt((double)(rows.end - rows.start)));
    span->first_block_start = span->block.end = rows.start;
    struct row_span later = { MIN(rows.start + span->block_rows, rows.end), rows.end };
    return make_suffixes(moving, &span->front_cursor, later, span->block_rows, NULL, &span->blocks_arena,
                         &span->blocks);
}

static int enter_block(const struct moving_aggregate *moving, struct moving_span *span, int64_t start)
{
    int64_t block = (start - span->first_block_start) / span->block_rows;
    span->block = (struct row_span){ start, MIN(span->first_block_start + (block + 1) * span->block_rows,
                                                span->middle) };
    return make_suffixes(moving, &span->front_cursor, span->block, 1,
                         span->blocks + (size_t)block * moving->stride, &span->block_arena, &span->suffixes);
}

static int move_span(const struct moving_aggregate *moving, struct moving_span *span, struct row_span rows)
{
    if (span->generation != moving->partition->generation || rows.start < span->rows.start ||
        rows.end < span->rows.end)
        TRY(begin_span(moving, span, rows, false));
    else if (rows.start > span->middle)
        TRY(begin_span(moving, span, rows, rows.start < span->rows.end));
    TRY(add_rows(moving, &span->back_cursor, (struct row_span){ span->rows.end, rows.end }, &span->back_arena,
                 span->back));
    span->rows = rows;
    return rows.start < span->middle && rows.start >= span->block.end ? enter_block(moving, span, rows.start)
                                                                      : STATUS_OK;
}

/* Adds one span of the frame to `state`. */
static int gather(struct moving_aggregate *moving, struct moving_span *span, struct row_span rows,
                  void *state)
{
    const struct aggregate_call *call = moving->call;
    if (rows.start == rows.end)
        return STATUS_OK;
    if (call->combine == NULL)
        return add_rows(moving, &span->front_cursor, rows, &moving->arena, state);
    TRY(move_span(moving, span, rows));
    if (rows.start < span->middle)
        call->combine(call, state,
                      span->suffixes + (size_t)(rows.start - span->block.start) * moving->stride);
    call->combine(call, state, span->back);
    return STATUS_OK;
}

int moving_compute(struct moving_aggregate *moving, const struct row_span frame[FRAME_SPANS],
                   struct value *result)
{
    if (moving->generation != moving->partition->generation ||
        memcmp(frame, moving->frame, sizeof moving->frame) != 0) {
        arena_reset(&moving->arena);
        void *state = arena_zalloc(&moving->arena, 1, moving->stride);
        TRY_ALLOC(state);
        for (int i = 0; i < FRAME_SPANS; i++)
            TRY(gather(moving, &moving->spans[i], frame[i], state));
        moving->result.is_null = false;
        TRY(moving->call->finish(moving->call, moving->partition->run->diag, &moving->arena, state,
                                 &moving->result));
        moving->generation = moving->partition->generation;
        memcpy(moving->frame, frame, sizeof moving->frame);
    }
    value_copy(result, &moving->result);
    return STATUS_OK;
}
