/* Copying a stretch of a tree out, to be read without the latch. The leaves of a long stretch are read
 * straight into the batch, so their entries need no copying. */
#include <assert.h>
#include <stdlib.h>

#include "storage/tree.h"

enum {
    SMALLEST_WINDOW = 32 * 1024,
    ENTRY_OVERHEAD = 64, /* so that tiny entries do not make the latch be held for long */
};

struct reading {
    const struct tree_request *request;
    struct tree_batch *batch;
    struct tree_cursor cursor;
    struct leaf_window window;
    size_t copied;
};

static int make_room(struct tree_batch *batch, int more)
{
    if (batch->capacity - batch->count >= more)
        return STATUS_OK;
    int capacity = batch->capacity * 2 + more + 16;
    struct tree_entry *entries = realloc(batch->entries, (size_t)capacity * sizeof *entries);
    TRY_ALLOC(entries);
    batch->entries = entries;
    batch->capacity = capacity;
    return STATUS_OK;
}

static bool is_beyond(const struct tree_request *request, struct slice key)
{
    if (request->backward)
        return slice_compare(key, request->low) < 0;
    return request->high.length > 0 && slice_compare(key, request->high) >= 0;
}

static bool is_in_window(const struct reading *reading, const char *bytes)
{
    return (uintptr_t)bytes - (uintptr_t)reading->window.pages <
           (size_t)reading->window.capacity * PAGE_BYTES;
}

static int keep(struct reading *reading, struct tree_entry entry)
{
    struct tree_batch *batch = reading->batch;
    if (!is_in_window(reading, entry.key.data) || !is_in_window(reading, entry.value.data)) {
        char *copy = arena_alloc(&batch->copies, entry.key.length + entry.value.length);
        TRY_ALLOC(copy);
        entry.key.data = memcpy(copy, entry.key.data, entry.key.length);
        if (entry.value.data != NULL)
            entry.value.data = memcpy(copy + entry.key.length, entry.value.data, entry.value.length);
        reading->copied += entry.key.length + entry.value.length + ENTRY_OVERHEAD;
    }
    TRY(make_room(batch, 1));
    batch->entries[batch->count++] = entry;
    return STATUS_OK;
}

/* STATUS_END if the leaf reaches past the range. */
static int take_rest_of_leaf(struct reading *reading)
{
    struct tree_batch *batch = reading->batch;
    TRY(make_room(batch, MOST_LEAF_ENTRIES));
    batch->count += btree_take_leaf(&reading->cursor.merging.file, batch->entries + batch->count);
    int count = batch->count;
    while (is_beyond(reading->request, batch->entries[batch->count - 1].key))
        batch->count--;
    return batch->count < count ? STATUS_END : STATUS_OK;
}

static int read_entries(struct reading *reading)
{
    const struct tree_request *request = reading->request;
    struct tree_cursor *cursor = &reading->cursor;
    TRY(request->backward ? tree_cursor_seek_before(cursor, request->high)
                          : tree_cursor_seek(cursor, request->low));
    while (!is_beyond(request, cursor->entry.key)) {
        if (reading->copied > request->bytes)
            return STATUS_OK;
        TRY(keep(reading, cursor->entry));
        if (cursor->is_deleted)
            return STATUS_OK;
        if (is_in_window(reading, cursor->merging.file.leaf) && merging_is_only_file(&cursor->merging)) {
            TRY(take_rest_of_leaf(reading));
            if (reading->window.used == reading->window.capacity)
                return STATUS_OK;
        }
        TRY(tree_cursor_step(cursor, request->backward));
    }
    return STATUS_END;
}

static int open_window(struct reading *reading)
{
    struct tree_batch *batch = reading->batch;
    size_t size = reading->request->bytes;
    if (size < SMALLEST_WINDOW || reading->request->backward || reading->cursor.merging.file.file == NULL)
        return STATUS_OK;
    if (size > batch->pages_size) {
        free(batch->pages);
        batch->pages_size = 0;
        TRY_ALLOC(batch->pages = malloc(size));
        batch->pages_size = size;
    }
    reading->window =
        (struct leaf_window){ .pages = batch->pages, .capacity = (uint32_t)(size / PAGE_BYTES) };
    reading->cursor.merging.file.window = &reading->window;
    return STATUS_OK;
}

int tree_read(struct store *store, const struct tree_request *request, struct tree_batch *batch)
{
    assert(store_is_latched(store));
    struct reading reading;
    reading.request = request;
    reading.batch = batch;
    reading.window = (struct leaf_window){ 0 };
    reading.copied = 0;
    batch->count = 0;
    arena_reset(&batch->copies);
    TRY(tree_cursor_open(store, request->tree, &reading.cursor));
    if (request->as_of != 0) {
        reading.cursor.as_of = request->as_of;
        reading.cursor.stops_at_deleted = true;
    }
    int status = open_window(&reading);
    if (status == STATUS_OK)
        status = read_entries(&reading);
    batch->is_last = status == STATUS_END;
    tree_cursor_close(&reading.cursor);
    return end_is_ok(status);
}

void tree_batch_free(struct tree_batch *batch)
{
    free(batch->entries);
    free(batch->pages);
    arena_free(&batch->copies);
    *batch = (struct tree_batch){ 0 };
}
