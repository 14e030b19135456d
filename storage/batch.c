/* Copying a run of entries out of a tree. Berkeley DB's bulk read copies whole pages and is ten times faster
 * than stepping a cursor, but it only goes forward, and is wasted on a short range. */
#include <stdlib.h>

#include "storage/database.h"
#include "storage/tree.h"

enum {
    BULK_UNIT = 8192,    /* the least that is worth a bulk read, and a valid size for one */
    ENTRY_OVERHEAD = 64, /* so that tiny entries do not make a long visit */
};

static int enlarge(struct tree_batch *batch)
{
    int capacity = batch->capacity * 2 + 16;
    struct tree_entry *entries = realloc(batch->entries, (size_t)capacity * sizeof *entries);
    TRY_ALLOC(entries);
    batch->entries = entries;
    batch->capacity = capacity;
    return STATUS_OK;
}

static inline int add_entry(struct tree_batch *batch, struct slice key, struct slice value)
{
    if (batch->count == batch->capacity)
        TRY(enlarge(batch));
    struct tree_entry *entry = &batch->entries[batch->count++];
    entry->key = key;
    entry->value = value;
    return STATUS_OK;
}

static bool is_beyond(const struct tree_request *request, struct slice key)
{
    if (request->backward)
        return slice_compare(key, request->low) < 0;
    return request->high.length > 0 && slice_compare(key, request->high) >= 0;
}

static int read_by_steps(struct tree_cursor *cursor, const struct tree_request *request,
                         struct tree_batch *batch)
{
    TRY(request->backward ? tree_cursor_seek_before(cursor, request->high)
                          : tree_cursor_seek(cursor, request->low));
    for (size_t copied = 0; !is_beyond(request, cursor->entry.key);) {
        if (copied > request->bytes)
            return STATUS_OK;
        struct tree_entry entry = cursor->entry;
        TRY_ALLOC(entry.key.data = arena_copy(&batch->copies, entry.key.data, entry.key.length));
        TRY_ALLOC(entry.value.data = arena_copy(&batch->copies, entry.value.data, entry.value.length));
        TRY(add_entry(batch, entry.key, entry.value));
        copied += entry.key.length + entry.value.length + ENTRY_OVERHEAD;
        TRY(tree_cursor_step(cursor, request->backward));
    }
    return STATUS_END;
}

static int size_pages(struct tree_batch *batch, size_t size)
{
    if (size <= batch->pages_size)
        return STATUS_OK;
    free(batch->pages);
    batch->pages = malloc(size);
    batch->pages_size = batch->pages == NULL ? 0 : size;
    return batch->pages == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}

static int list_entries(DBT *pages, struct tree_batch *batch)
{
    void *position;
    DB_MULTIPLE_INIT(position, pages);
    for (;;) {
        void *key;
        void *value;
        u_int32_t key_size = 0;
        u_int32_t value_size = 0;
        DB_MULTIPLE_KEY_NEXT(position, pages, key, key_size, value, value_size);
        if (position == NULL)
            return STATUS_OK;
        TRY(add_entry(batch, slice_of(key, key_size), slice_of(value, value_size)));
    }
}

static int read_in_bulk(struct tree_cursor *cursor, const struct tree_request *request,
                        struct tree_batch *batch)
{
    DBC *handle = cursor->handle;
    size_t size = request->bytes / BULK_UNIT * BULK_UNIT;
    TRY(size_pages(batch, size));
    DBT key = dbt_of(request->low);
    DBT pages = { .data = batch->pages, .ulen = (u_int32_t)size, .flags = DB_DBT_USERMEM };
    int error =
        handle->get(handle, &key, &pages, DB_MULTIPLE_KEY | (key.size == 0 ? DB_FIRST : DB_SET_RANGE));
    if (error == DB_BUFFER_SMALL)
        return read_by_steps(cursor, request, batch);
    if (error != 0)
        return error == DB_NOTFOUND ? STATUS_END : tree_error(cursor->store, error, "read", cursor->tree);

    TRY(list_entries(&pages, batch));
    int count = batch->count;
    while (batch->count > 0 && is_beyond(request, batch->entries[batch->count - 1].key))
        batch->count--;
    return batch->count < count ? STATUS_END : STATUS_OK;
}

int tree_read(struct store *store, const struct tree_request *request, struct tree_batch *batch)
{
    batch->count = 0;
    arena_reset(&batch->copies);
    struct tree_cursor cursor;
    TRY(tree_cursor_open(store, request->tree, &cursor));
    bool in_bulk = !request->backward && request->bytes >= BULK_UNIT;
    int status = in_bulk ? read_in_bulk(&cursor, request, batch) : read_by_steps(&cursor, request, batch);
    batch->is_last = status == STATUS_END;
    return first_error(end_is_ok(status), tree_cursor_close(&cursor));
}

void tree_batch_free(struct tree_batch *batch)
{
    free(batch->entries);
    free(batch->pages);
    arena_free(&batch->copies);
    *batch = (struct tree_batch){ 0 };
}
