/* Going backward, the entries that agree in the ordered parts form a group. Groups come in descending order
 * and each is read forward, so that ties keep their ascending order. */
#include "txn/walk.h"

#include <stdlib.h>

enum {
    MOST_REVISITS = 8192 /* beyond this it is cheaper to go back and walk again */
};

struct revisit {
    size_t key_length;
    size_t table_key_length; /* the table key is the end of the key */
    char key[];
};

static struct slice group_of(const struct walk_order *order, struct slice key)
{
    return slice_of(key.data, layout_prefix_size(order->layout, order->key, order->ordered_parts, key));
}

static int compare(const struct walk_order *order, struct slice a, struct slice b)
{
    int by_group = order->backward ? slice_compare(group_of(order, b), group_of(order, a)) : 0;
    return by_group != 0 ? by_group : slice_compare(a, b);
}

/* The first range that ends above the key, or range_count. */
static int range_reaching(const struct walk_order *order, struct slice key)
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

static bool is_in(const struct walk_order *order, int range, struct slice key)
{
    return range < order->range_count && slice_compare(key, order->ranges[range].low) >= 0;
}

static int set_place(struct walk *walk, struct slice key, bool is_passed)
{
    walk->has_place = false;
    TRY(buffer_set(&walk->place, key));
    walk->has_place = true;
    walk->place_is_passed = is_passed;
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

static bool is_behind(const struct walk *walk, struct slice key)
{
    return walk->company == WALK_OVERTAKEN ||
           compare(walk->order, key, buffer_slice(&walk->place)) < walk->place_is_passed;
}

static int push_revisit(struct walk *walk, struct slice key, size_t table_key_length)
{
    struct revisit *revisit = malloc(sizeof *revisit + key.length);
    TRY_ALLOC(revisit);
    *revisit = (struct revisit){ key.length, table_key_length };
    memcpy(revisit->key, key.data, key.length);
    return heap_push(&walk->revisits, revisit);
}

/* With too many to keep, the walk goes back to the first of them. One that was overtaken has passed over rows
 * that only the scout knows of. */
static int drop_revisits(struct walk *walk)
{
    if (walk->company == WALK_OVERTAKEN) {
        walk_rewind(walk);
        return STATUS_OK;
    }
    struct slice first = revisit_key(walk->revisits.items[0]);
    int status = is_behind(walk, first) ? set_place(walk, first, false) : STATUS_OK;
    heap_cut(&walk->revisits, 0);
    walk->cursor_is_at_place = false;
    if (walk->company == WALK_RACING)
        walk->company = WALK_ALONE;
    return status;
}

/* Puts the key that a row has in the walk's index in walk->key. */
static int make_index_key(struct walk *walk, const struct record *record)
{
    const struct layout *layout = walk->order->layout;
    if (walk->values == NULL)
        TRY_ALLOC(walk->values = calloc((size_t)layout->column_count + 1, sizeof *walk->values));
    TRY(layout_read_all(layout, walk->txn->diag, record, walk->values));
    walk->key.length = 0;
    TRY(layout_append_key(&walk->key, layout, walk->order->key, walk->values));
    return buffer_append_slice(&walk->key, record->key);
}

int walk_notice(struct walk *walk, struct slice table_key)
{
    const struct walk_order *order = walk->order;
    if (!walk->has_place)
        return STATUS_OK;
    struct slice key = table_key;
    if (order->key != 0) {
        struct latest_row row;
        int status = latest_get(walk->txn, order->layout->id, table_key, &row);
        if (status != STATUS_OK)
            return end_is_ok(status);
        TRY(make_index_key(walk, &row.record));
        key = buffer_slice(&walk->key);
    }
    if ((walk->company != WALK_RACING && !is_behind(walk, key)) ||
        !is_in(order, range_reaching(order, key), key))
        return STATUS_OK;
    TRY(push_revisit(walk, key, table_key.length));
    return walk->revisits.count <= MOST_REVISITS ? STATUS_OK : drop_revisits(walk);
}

/* A row that has moved in the index since was noticed again in its new place. */
static int peek_revisit(struct walk *walk, struct record *record, bool *has_row)
{
    const struct revisit *revisit = walk->revisits.items[0];
    struct slice key = revisit_key(revisit);
    struct latest_row row;
    int status = latest_get(walk->txn, walk->order->layout->id,
                            slice_from(key, key.length - revisit->table_key_length), &row);
    *has_row = status == STATUS_OK;
    if (!*has_row)
        return end_is_ok(status);
    *record = row.record;
    if (walk->order->key != 0) {
        TRY(make_index_key(walk, record));
        *has_row = slice_equal(buffer_slice(&walk->key), key);
    }
    return STATUS_OK;
}

/* ---- Walking on ---- */

/* Moves the cursor to the next entry in ascending order that lies in a range. */
static int step_forward(struct walk *walk)
{
    const struct walk_order *order = walk->order;
    struct latest_cursor *cursor = &walk->cursor;
    if (!walk->cursor_is_at_place)
        TRY(latest_seek(cursor, walk->has_place ? buffer_slice(&walk->place) : order->ranges[0].low));
    walk->cursor_is_at_place = false;
    if (walk->has_place && walk->place_is_passed && slice_equal(cursor->key, buffer_slice(&walk->place)))
        TRY(latest_next(cursor));
    for (;;) {
        int range = range_reaching(order, cursor->key);
        if (range == order->range_count)
            return STATUS_END;
        if (is_in(order, range, cursor->key))
            return STATUS_OK;
        TRY(latest_seek(cursor, order->ranges[range].low));
    }
}

static int enter_previous_group(struct walk *walk)
{
    const struct walk_order *order = walk->order;
    struct latest_cursor *cursor = &walk->cursor;
    TRY(latest_seek_before(cursor, walk->has_place ? group_of(order, buffer_slice(&walk->place))
                                                   : order->ranges[order->range_count - 1].high));
    for (int range; !is_in(order, range = range_reaching(order, cursor->key), cursor->key);) {
        if (range == 0)
            return STATUS_END;
        TRY(latest_seek_before(cursor, order->ranges[range - 1].high));
    }
    struct slice group = group_of(order, cursor->key);
    return group.length == 0 ? txn_damaged(walk->txn) : set_place(walk, group, false);
}

static int step_backward(struct walk *walk)
{
    if (walk->has_place) {
        int status = step_forward(walk);
        TRY(end_is_ok(status));
        if (status == STATUS_OK &&
            slice_starts_with(walk->cursor.key, group_of(walk->order, buffer_slice(&walk->place))))
            return STATUS_OK;
    }
    TRY(enter_previous_group(walk));
    return step_forward(walk);
}

/* A statement that takes one row may be run many times in a transaction, and would walk over all the earlier
 * deletes each time. In SYSKEY order nothing can appear among those,
 * so the write set notes where they end. */
static int start_after_own_deletes(struct walk *walk)
{
    const struct walk_order *order = walk->order;
    const struct write_tree *writes = walk->cursor.writes;
    walk->has_met_only_deletes = writes != NULL && order->key == 0 && order->layout->has_syskey &&
                                 order->layout->keys[0].part_count == 1 && !order->backward &&
                                 order->range_count == 1 && order->ranges[0].low.length == 0;
    if (!walk->has_met_only_deletes || writes->deleted_through == 0)
        return STATUS_OK;
    char key[SYSKEY_SIZE];
    put_u64(key, writes->deleted_through);
    return set_place(walk, slice_of(key, sizeof key), true);
}

static void note_own_delete(struct walk *walk)
{
    const struct latest_cursor *cursor = &walk->cursor;
    walk->has_met_only_deletes =
        cursor->is_deleted && get_u64(cursor->key.data) < (uint64_t)PROVISIONAL_SYSKEY;
    if (walk->has_met_only_deletes)
        cursor->writes->deleted_through = get_u64(cursor->key.data);
}

int walk_peek(struct walk *walk, struct record *record, bool *has_row)
{
    const struct walk_order *order = walk->order;
    walk->is_revisiting = walk->revisits.count > 0 && is_behind(walk, revisit_key(walk->revisits.items[0]));
    if (walk->is_revisiting)
        return peek_revisit(walk, record, has_row);
    if (order->range_count == 0 || walk->company == WALK_OVERTAKEN)
        return STATUS_END;
    if (!walk->has_place)
        TRY(start_after_own_deletes(walk));
    TRY(order->backward ? step_backward(walk) : step_forward(walk));
    if (walk->has_met_only_deletes)
        note_own_delete(walk);
    *has_row = !walk->cursor.is_deleted;
    return *has_row ? latest_row_at(&walk->cursor, order->layout, order->key, record) : STATUS_OK;
}

int walk_pass(struct walk *walk)
{
    if (walk->is_revisiting) {
        heap_pop(&walk->revisits);
        return STATUS_OK;
    }
    walk->cursor_is_at_place = true;
    return set_place(walk, walk->cursor.key, true);
}

int walk_skip_all(struct walk *walk)
{
    int status = walk->order->backward || walk->cursor.writes != NULL
                     ? STATUS_END
                     : latest_seek_before(&walk->cursor, slice_of(NULL, 0));
    return status == STATUS_OK ? set_place(walk, walk->cursor.key, true) : end_is_ok(status);
}

/* Reading ahead pays only where rows are taken faster than commits come, as for a rowset. */
int walk_resume(struct walk *walk, uint64_t last_commit)
{
    walk->cursor_is_at_place = false;
    walk->has_met_only_deletes = false;
    uint64_t tree = walk->order->layout->keys[walk->order->key].tree;
    bool is_unchanged = last_commit != 0 && last_commit == walk->last_commit;
    walk->last_commit = last_commit;
    if (!is_unchanged || walk->order->backward)
        return latest_open(walk->txn, tree, &walk->cursor);
    latest_open_ahead(walk->txn, tree, &walk->cursor);
    return STATUS_OK;
}

int walk_pause(struct walk *walk)
{
    return latest_close(&walk->cursor);
}

void walk_rewind(struct walk *walk)
{
    walk->has_place = false;
    walk->furthest.length = 0;
    walk->cursor_is_at_place = false;
    walk->last_commit = 0;
    walk->company = WALK_UNSCOUTED;
    heap_cut(&walk->revisits, 0);
}

int walk_go_back(struct walk *walk)
{
    if (walk->has_place && (walk->furthest.length == 0 || compare(walk->order, buffer_slice(&walk->place),
                                                                  buffer_slice(&walk->furthest)) > 0))
        TRY(buffer_set(&walk->furthest, buffer_slice(&walk->place)));
    size_t length = walk->furthest.length;
    walk_rewind(walk);
    walk->furthest.length = length;
    return STATUS_OK;
}

bool walk_is_repeating(const struct walk *walk)
{
    struct slice key = walk->is_revisiting ? revisit_key(walk->revisits.items[0]) : walk->cursor.key;
    return walk->furthest.length > 0 && compare(walk->order, key, buffer_slice(&walk->furthest)) <= 0;
}

void walk_init(struct walk *walk, struct txn *txn, const struct walk_order *order)
{
    *walk = (struct walk){ .txn = txn,
                           .order = order,
                           .revisits = { .comes_first = comes_first, .context = order } };
}

void walk_free(struct walk *walk)
{
    heap_free(&walk->revisits);
    free(walk->values);
    buffer_free(&walk->place);
    buffer_free(&walk->furthest);
    buffer_free(&walk->key);
    latest_free(&walk->cursor);
}
