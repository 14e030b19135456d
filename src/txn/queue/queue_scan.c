/* Moving a queue scan on, and revisiting rows behind it. Going backward, the entries that agree in the
 * ordered parts form a group. Groups come in descending order and each is read forward, so that ties keep
 * their ascending order. */
#include "txn/queue/queue_scan.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/heap.h"
#include "txn/queue/consumer.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/index_key.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    MOST_REVISITS = 8192,      /* beyond this it is cheaper to go back and scan again */
    MOST_FOLLOWED = 128 * 1024 /* likewise once it follows groups, which have one each */
};

struct revisit {
    size_t key_length;
    size_t table_key_length; /* the table key is the end of the key */
    size_t followed_length;  /* of the entry that comes after the key; see queue_scan_follow */
    char key[];
};

static struct slice group_of(const struct scan_order *order, struct slice key)
{
    return slice_of(key.data, layout_prefix_size(order->layout, order->key, order->ordered_parts, key));
}

static int compare(const struct scan_order *order, struct slice a, struct slice b)
{
    int by_group = order->backward ? slice_compare(group_of(order, b), group_of(order, a)) : 0;
    return by_group != 0 ? by_group : slice_compare(a, b);
}

/* The first range that ends above the key, or range_count. */
static int range_reaching(const struct scan_order *order, struct slice key)
{
    int low = 0;
    int high = order->range_count;
    while (low < high) {
        int middle = (low + high) / 2;
        struct slice end = order->ranges[middle].high;
        if (end.length > 0 && slice_compare(end, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_in(const struct scan_order *order, int range, struct slice key)
{
    return range < order->range_count && slice_compare(key, order->ranges[range].low) >= 0;
}

static int set_place(struct queue_scan *scan, struct slice key, bool is_passed)
{
    scan->has_place = false;
    scan->cursor_is_at_place = false;
    TRY(buffer_set(&scan->place, key));
    scan->has_place = true;
    scan->place_is_passed = is_passed;
    return STATUS_OK;
}

/* ---- Entries to look at again ---- */

static struct slice revisit_key(const struct revisit *revisit)
{
    return slice_of(revisit->key, revisit->key_length);
}

static bool comes_first(const void *order, const void *a, const void *b)
{
    return compare(order, revisit_key(a), revisit_key(b)) < 0;
}

static bool is_behind(const struct queue_scan *scan, struct slice key)
{
    return scan->skip_state == SKIP_FINISHED ||
           compare(scan->order, key, buffer_slice(&scan->place)) < scan->place_is_passed;
}

static int push_revisit(struct queue_scan *scan, struct slice key, size_t table_key_length,
                        struct slice followed)
{
    struct revisit *revisit = malloc(sizeof *revisit + key.length + followed.length);
    TRY_ALLOC(revisit);
    *revisit = (struct revisit){ key.length, table_key_length, followed.length };
    slice_copy(slice_copy(revisit->key, key), followed);
    scan->follows_groups |= followed.length > 0;
    return heap_push(&scan->revisits, revisit);
}

/* With too many to keep, the scan goes back to the first of them. One whose skip scan has finished has passed
 * over rows that only the skip scan knows of. */
static int drop_revisits(struct queue_scan *scan)
{
    if (scan->skip_state == SKIP_FINISHED) {
        queue_scan_rewind(scan);
        return STATUS_OK;
    }
    struct slice first = revisit_key(scan->revisits.items[0]);
    int status = is_behind(scan, first) ? set_place(scan, first, false) : STATUS_OK;
    heap_cut(&scan->revisits, 0);
    scan->cursor_is_at_place = false;
    if (scan->skip_state == SKIP_RUNNING)
        scan->skip_state = SKIP_ABANDONED;
    return status;
}

/* Puts the key that a row has in the scan's index in scan->key, which is empty if it has no entry. */
static int make_index_key(struct queue_scan *scan, const struct record *record)
{
    const struct layout *layout = scan->order->layout;
    if (scan->values == NULL)
        TRY_ALLOC(scan->values = calloc((size_t)layout->column_count + 1, sizeof *scan->values));
    TRY(layout_read_key(layout, scan->stage->backend->diag, record, scan->order->key, scan->values));
    TRY(index_key_make(scan->stage->backend, &scan->key, layout, scan->order->key, scan->values));
    return scan->key.length == 0 ? STATUS_OK : buffer_append_slice(&scan->key, record->key);
}

/* A group is followed through rows that lie outside the ranges, since later ones may not. */
int queue_scan_follow(struct queue_scan *scan, struct slice table_key, struct slice entry)
{
    const struct scan_order *order = scan->order;
    if (!scan->has_place)
        return STATUS_OK;
    struct slice key = table_key;
    if (order->key != 0) {
        struct latest_row row;
        int status = latest_get(scan->stage, order->layout->id, table_key, &row);
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(make_index_key(scan, &row.record));
        key = buffer_slice(&scan->key);
        if (key.length == 0)
            return STATUS_OK;
    }
    if ((scan->skip_state != SKIP_RUNNING && !is_behind(scan, key)) ||
        (entry.length == 0 && !is_in(order, range_reaching(order, key), key)))
        return STATUS_OK;
    TRY(push_revisit(scan, key, table_key.length, entry));
    return scan->revisits.count <= (scan->follows_groups ? MOST_FOLLOWED : MOST_REVISITS)
               ? STATUS_OK
               : drop_revisits(scan);
}

int queue_scan_notice(struct queue_scan *scan, struct slice table_key)
{
    return queue_scan_follow(scan, table_key, slice_of("", 0));
}

static struct revisit *next_revisit(const struct queue_scan *scan)
{
    return scan->revisits.count > 0 && is_behind(scan, revisit_key(scan->revisits.items[0]))
               ? scan->revisits.items[0]
               : NULL;
}

struct slice queue_scan_followed(const struct queue_scan *scan)
{
    const struct revisit *next = next_revisit(scan);
    return next == NULL ? slice_of(NULL, 0) : slice_of(next->key + next->key_length, next->followed_length);
}

void queue_scan_drop_followed(struct queue_scan *scan)
{
    heap_pop(&scan->revisits);
}

void queue_scan_end_followed(struct queue_scan *scan, struct slice entry)
{
    if (!slice_equal(queue_scan_followed(scan), entry))
        return;
    struct revisit *next = next_revisit(scan);
    next->followed_length = 0;
    if (!is_in(scan->order, range_reaching(scan->order, revisit_key(next)), revisit_key(next)))
        heap_pop(&scan->revisits);
}

int queue_scan_return_to(struct queue_scan *scan, struct slice key)
{
    return scan->has_place && is_behind(scan, key) ? set_place(scan, key, false) : STATUS_OK;
}

int queue_scan_compare(const struct queue_scan *scan, struct slice a, struct slice b)
{
    return compare(scan->order, a, b);
}

struct slice queue_scan_key(const struct queue_scan *scan)
{
    return scan->is_revisiting ? revisit_key(scan->revisits.items[0]) : scan->cursor.key;
}

/* A row that has moved in the index since was noticed again in its new place. */
static int peek_revisit(struct queue_scan *scan, struct record *record, bool *has_row)
{
    const struct revisit *revisit = scan->revisits.items[0];
    struct slice key = revisit_key(revisit);
    struct latest_row row;
    int status = latest_get(scan->stage, scan->order->layout->id,
                            slice_from(key, key.length - revisit->table_key_length), &row);
    *has_row = status == STATUS_OK;
    if (!*has_row)
        return end_is_ok(status);
    *record = row.record;
    if (scan->order->key != 0) {
        TRY(make_index_key(scan, record));
        *has_row = slice_equal(buffer_slice(&scan->key), key);
    }
    return STATUS_OK;
}

/* ---- Scanning on ---- */

/* Moves the cursor to the next entry in ascending order that lies in a range. */
static int step_forward(struct queue_scan *scan)
{
    const struct scan_order *order = scan->order;
    struct latest_cursor *cursor = &scan->cursor;
    struct slice place = scan->has_place ? buffer_slice(&scan->place) : order->ranges[0].low;
    bool is_at_place = scan->cursor_is_at_place;
    scan->cursor_is_at_place = false;
    TRY(is_at_place                                ? latest_next(cursor)
        : scan->has_place && scan->place_is_passed ? latest_seek_after(cursor, place)
                                                   : latest_seek(cursor, place));
    for (bool has_skipped = order->backward;; has_skipped = true) {
        int range = range_reaching(order, cursor->key);
        if (range == order->range_count)
            return STATUS_END;
        if (!is_in(order, range, cursor->key))
            TRY(latest_seek(cursor, order->ranges[range].low));
        else if (cursor->is_deleted && !has_skipped)
            TRY(latest_skip_deleted(cursor, order->ranges[range], false));
        else
            return STATUS_OK;
    }
}

static int enter_previous_group(struct queue_scan *scan)
{
    const struct scan_order *order = scan->order;
    struct latest_cursor *cursor = &scan->cursor;
    TRY(latest_seek_before(cursor, scan->has_place ? group_of(order, buffer_slice(&scan->place))
                                                   : order->ranges[order->range_count - 1].high));
    int first = range_reaching(order, cursor->key);
    if (is_in(order, first, cursor->key))
        TRY(latest_skip_deleted(cursor, order->ranges[first], true));
    for (int range; !is_in(order, range = range_reaching(order, cursor->key), cursor->key);) {
        if (range == 0)
            return STATUS_END;
        TRY(latest_seek_before(cursor, order->ranges[range - 1].high));
    }
    struct slice group = group_of(order, cursor->key);
    return group.length == 0 ? backend_damaged(scan->stage->backend) : set_place(scan, group, false);
}

static int step_backward(struct queue_scan *scan)
{
    if (scan->has_place) {
        int status = step_forward(scan);
        TRY(end_is_ok(status));
        if (status == STATUS_OK &&
            slice_starts_with(scan->cursor.key, group_of(scan->order, buffer_slice(&scan->place))))
            return STATUS_OK;
    }
    TRY(enter_previous_group(scan));
    return step_forward(scan);
}

int queue_scan_peek(struct queue_scan *scan, struct record *record, bool *has_row)
{
    const struct scan_order *order = scan->order;
    scan->is_revisiting = next_revisit(scan) != NULL;
    if (scan->is_revisiting)
        return peek_revisit(scan, record, has_row);
    if (order->range_count == 0 || scan->skip_state == SKIP_FINISHED)
        return STATUS_END;
    TRY(order->backward ? step_backward(scan) : step_forward(scan));
    *has_row = !scan->cursor.is_deleted;
    return *has_row ? latest_row_at(&scan->cursor, order->layout, order->key, record) : STATUS_OK;
}

int queue_scan_pass(struct queue_scan *scan)
{
    if (scan->is_revisiting) {
        heap_pop(&scan->revisits);
        return STATUS_OK;
    }
    TRY(set_place(scan, scan->cursor.key, true));
    scan->cursor_is_at_place = true;
    return STATUS_OK;
}

/* The transaction's own rows are still to come, and an update may have left their index entries alone. */
int queue_scan_skip_all(struct queue_scan *scan)
{
    bool has_own_rows = write_set_tree(scan->stage->writes, scan->order->layout->id) != NULL;
    int status = scan->order->backward || has_own_rows ? STATUS_END
                                                       : latest_seek_before(&scan->cursor, slice_of(NULL, 0));
    return status == STATUS_OK ? set_place(scan, scan->cursor.key, true) : end_is_ok(status);
}

int queue_scan_resume(struct queue_scan *scan)
{
    if (latest_resume(&scan->cursor))
        return STATUS_OK;
    scan->cursor_is_at_place = false;
    latest_close(&scan->cursor);
    return latest_open(scan->stage, scan->order->layout->keys[scan->order->key].tree, &scan->cursor);
}

void queue_scan_rewind(struct queue_scan *scan)
{
    scan->has_place = false;
    scan->furthest.length = 0;
    scan->follows_groups = false;
    scan->cursor_is_at_place = false;
    scan->skip_state = SKIP_NOT_BEGUN;
    heap_cut(&scan->revisits, 0);
}

int queue_scan_go_back(struct queue_scan *scan)
{
    if (scan->has_place && (scan->furthest.length == 0 || compare(scan->order, buffer_slice(&scan->place),
                                                                  buffer_slice(&scan->furthest)) > 0))
        TRY(buffer_set(&scan->furthest, buffer_slice(&scan->place)));
    size_t length = scan->furthest.length;
    queue_scan_rewind(scan);
    scan->furthest.length = length;
    return STATUS_OK;
}

bool queue_scan_is_repeating(const struct queue_scan *scan)
{
    struct slice key = queue_scan_key(scan);
    return scan->furthest.length > 0 && compare(scan->order, key, buffer_slice(&scan->furthest)) <= 0;
}

void queue_scan_init(struct queue_scan *scan, struct stage *stage, const struct scan_order *order)
{
    *scan = (struct queue_scan){ .stage = stage,
                                 .order = order,
                                 .revisits = { .comes_first = comes_first, .context = order } };
}

void queue_scan_free(struct queue_scan *scan)
{
    heap_free(&scan->revisits);
    free(scan->values);
    buffer_free(&scan->place);
    buffer_free(&scan->furthest);
    buffer_free(&scan->key);
    latest_free(&scan->cursor);
}
