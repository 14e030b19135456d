/* The bounds of frames. Under ROWS they are counted. Under GROUPS and RANGE they are searched for, from where
 * they lay for the row before, so that a partition is passed over once. */
#include "exec/window/frame.h"

#include <sys/param.h>

#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/expr/eval.h"
#include "exec/run/run.h"
#include "value/type.h"

/* A place between rows: before those whose group or order key equals a value, or after them. */
struct target {
    const struct window_row *row;
    const struct type *type; /* NULL for a group's number */
    struct value value;
    bool is_after;
};

/* In the window's order, of a value that is not NULL with the target's. */
static int compare_with(const struct target *target, const struct type *type, const struct value *value)
{
    int order = value_comparator(type, target->type)(type, value, target->type, &target->value);
    return target->row->op->plan->window.definition->order[0].descending ? -order : order;
}

static int lies_before(const struct target *target, struct row_cursor *cursor, int64_t number,
                       bool *is_before)
{
    struct partition *partition = target->row->partition;
    TRY(partition_seek(partition, cursor, number));
    int order = (cursor->group > target->value.exact) - (cursor->group < target->value.exact);
    if (target->type != NULL) {
        const struct window *window = target->row->op->plan->window.definition;
        int field = partition_field(partition, window->order[0].slot);
        struct value key;
        TRY(partition_read(partition, cursor, field, &key));
        if (key.is_null)
            order = window->nulls_first ? -1 : 1;
        else
            order = compare_with(target, &partition->codec.types[field], &key);
    }
    *is_before = order < target->is_after;
    return STATUS_OK;
}

static int search_back(struct bound_search *search, const struct target *target)
{
    for (int64_t low = 0; low < search->place;) {
        int64_t middle = low + (search->place - low) / 2;
        bool is_before;
        TRY(lies_before(target, &search->cursor, middle, &is_before));
        if (is_before)
            low = middle + 1;
        else
            search->place = middle;
    }
    return STATUS_OK;
}

static int search_for(struct bound_search *search, const struct target *target, int64_t *place)
{
    const struct partition *partition = target->row->partition;
    if (search->generation != partition->generation)
        search->place = 0;
    else if (target->type == NULL ? search->sought.exact > target->value.exact
                                  : compare_with(target, target->type, &search->sought) > 0)
        TRY(search_back(search, target));
    search->generation = partition->generation;
    search->sought = target->value;
    for (bool is_before = true; is_before && search->place < partition->count; search->place += is_before)
        TRY(lies_before(target, &search->cursor, search->place, &is_before));
    *place = search->place;
    return STATUS_OK;
}

static int refuse_distance(const struct window_row *row, const struct frame_bound *bound, const char *what)
{
    return diag_error_at(row->op->run->diag, ERR_BAD_ARGUMENT, bound->value->span,
                         "The distance to a bound of a frame cannot be %s.", what);
}

/* The frame of a row whose key is NULL reaches no further than its peers. */
static int find_range_bound(struct bound_search *search, const struct frame_bound *bound,
                            struct target *target, int64_t *place)
{
    const struct window_row *row = target->row;
    struct run *run = row->op->run;
    int slot = row->op->plan->window.definition->order[0].slot;
    if (run->slots[slot].is_null)
        return STATUS_OK;
    if (target->value.is_null)
        return refuse_distance(row, bound, "NULL");
    target->type = &bound->value->type;
    int order = compare_with(target, run_slot_type(run, slot), &run->slots[slot]);
    if (bound->kind == BOUND_PRECEDING ? order < 0 : order > 0)
        return refuse_distance(row, bound, "negative");
    return search_for(search, target, place);
}

static int find_bound(struct bound_search *search, const struct frame *frame, const struct window_row *row,
                      bool is_end, int64_t *place)
{
    const struct frame_bound *bound = is_end ? &frame->end : &frame->start;
    int64_t count = row->partition->count;
    if (bound->kind == BOUND_FIRST || bound->kind == BOUND_LAST)
        *place = bound->kind == BOUND_FIRST ? 0 : count;
    else if (frame->unit == FRAME_ROWS)
        *place = row->number + is_end;
    else
        *place = is_end ? row->peers.end : row->peers.start;
    if (bound->value == NULL)
        return STATUS_OK;

    struct target target = { .row = row, .is_after = is_end };
    TRY(eval(row->op->run, &row->op->scratch, bound->value, &target.value));
    if (frame->unit == FRAME_RANGE)
        return find_range_bound(search, bound, &target, place);
    if (target.value.is_null || (target.value.exact < 0 && !frame->may_be_negative))
        return refuse_distance(row, bound, target.value.is_null ? "NULL" : "negative");
    int128 distance = bound->kind == BOUND_PRECEDING ? -target.value.exact : target.value.exact;
    if (frame->unit == FRAME_ROWS) {
        *place = (int64_t)MAX(0, MIN(*place + distance, count));
        return STATUS_OK;
    }
    target.value.exact = row->group + distance;
    return search_for(search, &target, place);
}

static struct row_span span_within(struct row_span whole, int64_t start, int64_t end)
{
    start = MAX(start, whole.start);
    end = MIN(end, whole.end);
    return start < end ? (struct row_span){ start, end } : (struct row_span){ 0 };
}

int frame_find(struct frame_search *search, const struct frame *frame, const struct window_row *row,
               struct row_span spans[FRAME_SPANS])
{
    struct row_span whole;
    TRY(find_bound(&search->start, frame, row, false, &whole.start));
    TRY(find_bound(&search->end, frame, row, true, &whole.end));
    struct row_span excluded = row->peers;
    if (frame->exclusion == EXCLUDE_NONE)
        excluded = (struct row_span){ whole.end, whole.end };
    else if (frame->exclusion == EXCLUDE_CURRENT_ROW)
        excluded = (struct row_span){ row->number, row->number + 1 };
    spans[0] = span_within(whole, 0, excluded.start);
    spans[1] = span_within(whole, row->number, row->number + (frame->exclusion == EXCLUDE_TIES));
    spans[2] = span_within(whole, excluded.end, whole.end);
    return STATUS_OK;
}

void frame_search_free(struct frame_search *search, struct partition *partition)
{
    row_cursor_free(partition, &search->start.cursor);
    row_cursor_free(partition, &search->end.cursor);
}
