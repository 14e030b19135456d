/* The ranking, offset and value functions, and the two sequence functions that search. */
#include "exec/window/functions.h"

#include <sys/param.h>

#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/expr/eval.h"
#include "exec/run/run.h"
#include "exec/spill/slot_codec.h"
#include "value/value.h"

void window_call_init(struct window_call *call, const struct window_function *function,
                      struct partition *partition)
{
    *call =
        (struct window_call){ .function = function, .field = partition_field(partition, function->args[0]) };
    moving_init(&call->moving, function, partition);
}

void window_call_free(struct window_call *call, struct partition *partition)
{
    row_cursor_free(partition, &call->cursor);
    frame_search_free(&call->search, partition);
    moving_free(&call->moving);
}

bool window_function_needs_peers(const struct window_function *function)
{
    if (function->kind < WINDOW_FIRST_VALUE)
        return function->kind >= WINDOW_RANK && function->kind <= WINDOW_CUME_DIST;
    return function->frame.unit != FRAME_ROWS || function->frame.exclusion > EXCLUDE_CURRENT_ROW;
}

/* The first argument's value in another row; NULL if there is no such row. */
static int fetch(struct window_call *call, const struct window_row *row, int128 number, struct value *result)
{
    *result = value_null();
    if (number < 0 || number >= row->partition->count)
        return STATUS_OK;
    TRY(partition_seek(row->partition, &call->cursor, (int64_t)number));
    return partition_read(row->partition, &call->cursor, call->field, result);
}

static int fetch_offset(struct window_call *call, const struct window_row *row, int128 count,
                        struct value *result)
{
    const struct window_function *function = call->function;
    int128 number = function->kind == WINDOW_LAG ? row->number - count : row->number + count;
    if (function->otherwise != NULL && (number < 0 || number >= row->partition->count))
        return eval(row->op->run, &row->op->scratch, function->otherwise, result);
    return fetch(call, row, number, result);
}

/* The earlier tiles have one row more, if they cannot all be alike. */
static int64_t find_tile(const struct window_row *row, int64_t tiles)
{
    int64_t size = row->partition->count / tiles;
    int64_t larger = row->partition->count % tiles;
    return 1 + (row->number < larger * (size + 1) ? row->number / (size + 1) : (row->number - larger) / size);
}

static int compute_over_frame(struct window_call *call, const struct window_row *row, int64_t nth,
                              struct value *result)
{
    struct row_span spans[FRAME_SPANS];
    TRY(frame_find(&call->search, &call->function->frame, row, spans));
    if (call->function->kind == WINDOW_AGGREGATE)
        return moving_compute(&call->moving, spans, result);
    int64_t number = -1;
    for (int i = 0; i < FRAME_SPANS; i++) {
        int64_t size = spans[i].end - spans[i].start;
        if (size > 0 && call->function->kind == WINDOW_LAST_VALUE)
            number = spans[i].end - 1;
        else if (nth > 0 && nth <= size)
            number = spans[i].start + nth - 1;
        nth -= size;
    }
    return fetch(call, row, number, result);
}

static int holds_of(struct window_call *call, const struct window_row *row, int64_t number, bool *holds)
{
    TRY(partition_seek(row->partition, &call->cursor, number));
    TRY(slot_codec_decode(&row->partition->codec, call->cursor.row));
    struct arena arena = { 0 };
    int status = eval_condition(row->op->run, &arena, call->function->condition, holds);
    arena_free(&arena);
    return status;
}

/* Leaves another row in the slots. Without THIS, what was found for the row before still stands. */
static int count_rows_since(struct window_call *call, const struct window_row *row, const struct value *most,
                            struct value *result)
{
    const struct window_function *function = call->function;
    struct run *run = row->op->run;
    int64_t latest = row->number - (function->kind == WINDOW_ROWS_SINCE);
    int64_t earliest = function->count == NULL || most->is_null || most->exact < 0
                           ? 0
                           : (int64_t)MAX(0, row->number - most->exact);
    for (int i = 0; i < function->fixed_count; i++)
        TRY(eval(run, &row->op->scratch, function->fixed[i].value, &run->slots[function->fixed[i].slot]));
    if (function->fixed_count > 0)
        call->found = -1;
    bool holds = false;
    for (int64_t number = latest; !holds && number >= (function->fixed_count > 0 ? earliest : MAX(latest, 0));
         number--) {
        TRY(holds_of(call, row, number, &holds));
        call->found = holds ? number : call->found;
    }
    *result = call->found < earliest ? value_null() : value_exact(row->number - call->found);
    return STATUS_OK;
}

int window_call_compute(struct window_call *call, const struct window_row *row,
                        const struct row_cursor *current)
{
    const struct window_function *function = call->function;
    struct run *run = row->op->run;
    struct value *result = &run->slots[function->slot];
    struct value count = value_exact(1);
    int64_t rows = row->partition->count;
    if (row->number == 0)
        call->found = -1;
    if (function->count != NULL)
        TRY(eval(run, &row->op->scratch, function->count, &count));
    if (count.is_null && function->condition == NULL) {
        *result = count;
        return STATUS_OK;
    }
    if (function->count != NULL && count.exact <= 0 &&
        (function->kind == WINDOW_NTILE || function->kind == WINDOW_NTH_VALUE))
        return diag_error_at(run->diag, ERR_BAD_ARGUMENT, function->count->span,
                             "%s needs a number above 0, not %s.", function->name,
                             value_quote(&function->count->type, &count).text);

    switch (function->kind) {
    case WINDOW_ROW_NUMBER:
        *result = value_exact(row->number + 1);
        break;
    case WINDOW_RANK:
        *result = value_exact(row->peers.start + 1);
        break;
    case WINDOW_DENSE_RANK:
        *result = value_exact(row->group + 1);
        break;
    case WINDOW_PERCENT_RANK:
        *result = value_real(rows == 1 ? 0 : (double)row->peers.start / (double)(rows - 1));
        break;
    case WINDOW_CUME_DIST:
        *result = value_real((double)row->peers.end / (double)rows);
        break;
    case WINDOW_NTILE:
        *result = value_exact(find_tile(row, (int64_t)count.exact));
        break;
    case WINDOW_LAG:
    case WINDOW_LEAD:
        return fetch_offset(call, row, count.exact, result);
    case WINDOW_LAST_NOT_NULL:
        call->found = run->slots[function->args[0]].is_null ? call->found : row->number;
        return fetch(call, row, call->found, result);
    case WINDOW_ROWS_SINCE:
    case WINDOW_ROWS_SINCE_INCLUSIVE:
        TRY(count_rows_since(call, row, &count, result));
        return slot_codec_decode(&row->partition->codec, current->row);
    case WINDOW_FIRST_VALUE:
    case WINDOW_LAST_VALUE:
    case WINDOW_NTH_VALUE:
    case WINDOW_AGGREGATE:
        return compute_over_frame(call, row, (int64_t)count.exact, result);
    }
    return STATUS_OK;
}
