/* Merging a committed tree with the write set. Where both have a key, the write set wins. */
#include "txn/writeset/latest.h"

#include "base/buffer.h"
#include "storage/tree.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    AHEAD_BYTES = 8192
};

int latest_get_committed(struct stage *stage, uint64_t table, struct slice key, struct record *record)
{
    struct slice value;
    uint64_t commit;
    TRY(tree_get(&stage->backend->store, table, key, &value));
    return stored_split(&value, &commit) && record_of(key, value, commit, record)
               ? STATUS_OK
               : backend_damaged(stage->backend);
}

int latest_get(struct stage *stage, uint64_t table, struct slice key, struct latest_row *row)
{
    struct write_set *writes = stage->writes;
    struct write_entry entry;
    int status = write_set_find(writes, write_set_tree(writes, table), FIND_EQUAL, key, ALL_STEPS, &entry);
    row->step = 0;
    if (status == STATUS_END)
        return latest_get_committed(stage, table, key, &row->record);
    TRY(status);
    if (entry.flags & WRITE_DELETES)
        return STATUS_END;
    row->step = entry.step;
    return record_of(key, entry.value, 0, &row->record) ? STATUS_OK : backend_damaged(stage->backend);
}

int latest_open(struct stage *stage, uint64_t tree, struct latest_cursor *cursor)
{
    cursor->stage = stage;
    cursor->writes = write_set_tree(stage->writes, tree);
    cursor->reads_ahead = false;
    cursor->ahead.count = 0;
    return tree_cursor_open(&stage->backend->store, tree, &cursor->tree);
}

void latest_open_ahead(struct stage *stage, uint64_t tree, struct latest_cursor *cursor)
{
    cursor->stage = stage;
    cursor->writes = write_set_tree(stage->writes, tree);
    cursor->reads_ahead = true;
    cursor->tree = (struct tree_cursor){ .tree = tree };
}

int latest_close(struct latest_cursor *cursor)
{
    return tree_cursor_close(&cursor->tree);
}

void latest_free(struct latest_cursor *cursor)
{
    buffer_free(&cursor->own_entry);
    buffer_free(&cursor->ahead_low);
    tree_batch_free(&cursor->ahead);
}

static int arrive_ahead(struct latest_cursor *cursor, int at)
{
    if (at == cursor->ahead.count)
        return STATUS_END;
    cursor->ahead_at = at;
    cursor->tree.entry = cursor->ahead.entries[at];
    return STATUS_OK;
}

/* From the key, or from just after it. */
static int read_ahead(struct latest_cursor *cursor, struct slice key, bool is_passed)
{
    cursor->ahead.count = 0;
    TRY(buffer_set(&cursor->ahead_low, key));
    if (is_passed)
        TRY(buffer_append_byte(&cursor->ahead_low, 0));
    struct tree_request request = { .tree = cursor->tree.tree,
                                    .low = buffer_slice(&cursor->ahead_low),
                                    .bytes = AHEAD_BYTES };
    int status = tree_read(&cursor->stage->backend->store, &request, &cursor->ahead);
    if (status != STATUS_OK)
        cursor->ahead.count = 0;
    return status == STATUS_OK ? arrive_ahead(cursor, 0) : status;
}

/* A scan asks for the entry that it was last on. */
static int seek_in_tree(struct latest_cursor *cursor, struct slice key)
{
    const struct tree_batch *ahead = &cursor->ahead;
    if (!cursor->reads_ahead)
        return tree_cursor_seek(&cursor->tree, key);
    if (ahead->count > 0 && slice_equal(ahead->entries[cursor->ahead_at].key, key))
        return arrive_ahead(cursor, cursor->ahead_at);
    if (ahead->count > 0 && slice_compare(key, buffer_slice(&cursor->ahead_low)) >= 0) {
        for (int at = 0; at < ahead->count; at++) {
            if (slice_compare(ahead->entries[at].key, key) >= 0)
                return arrive_ahead(cursor, at);
        }
    }
    return read_ahead(cursor, key, false);
}

static int step_in_tree(struct latest_cursor *cursor)
{
    if (!cursor->reads_ahead)
        return tree_cursor_step(&cursor->tree, false);
    if (cursor->ahead_at + 1 < cursor->ahead.count || cursor->ahead.is_last)
        return arrive_ahead(cursor, cursor->ahead_at + 1);
    return read_ahead(cursor, cursor->tree.entry.key, true);
}

static int note_tree_move(struct latest_cursor *cursor, int status)
{
    cursor->tree_has_entry = status == STATUS_OK;
    return end_is_ok(status);
}

static int stop_at_own(struct latest_cursor *cursor, const struct write_entry *own)
{
    TRY(buffer_set(&cursor->own_entry, own->key));
    TRY(buffer_append_slice(&cursor->own_entry, own->value));
    cursor->key = slice_of(cursor->own_entry.data, own->key.length);
    cursor->value = slice_from(buffer_slice(&cursor->own_entry), own->key.length);
    cursor->commit = 0;
    cursor->is_deleted = (own->flags & WRITE_DELETES) != 0;
    return STATUS_OK;
}

/* Stops at the nearer of the tree's entry and the write set's. `direction` is 1 or -1. */
static int choose(struct latest_cursor *cursor, int own_status, const struct write_entry *own, int direction)
{
    TRY(end_is_ok(own_status));
    if (own_status == STATUS_END && !cursor->tree_has_entry)
        return STATUS_END;
    int order = own_status == STATUS_END ? -1 : 1;
    if (own_status == STATUS_OK && cursor->tree_has_entry)
        order = direction * slice_compare(cursor->tree.entry.key, own->key);
    cursor->is_on_tree_key = order <= 0;
    if (order >= 0)
        return stop_at_own(cursor, own);
    cursor->key = cursor->tree.entry.key;
    cursor->value = cursor->tree.entry.value;
    cursor->is_deleted = false;
    return stored_split(&cursor->value, &cursor->commit) ? STATUS_OK
                                                         : backend_damaged(cursor->stage->backend);
}

static int find_own(struct latest_cursor *cursor, enum write_search search, struct slice key,
                    struct write_entry *own)
{
    return write_set_find(cursor->stage->writes, cursor->writes, search, key, ALL_STEPS, own);
}

int latest_seek(struct latest_cursor *cursor, struct slice key)
{
    struct write_entry own = { 0 };
    TRY(note_tree_move(cursor, seek_in_tree(cursor, key)));
    return choose(cursor, find_own(cursor, FIND_AT_OR_AFTER, key, &own), &own, 1);
}

int latest_seek_before(struct latest_cursor *cursor, struct slice key)
{
    struct write_entry own = { 0 };
    TRY(note_tree_move(cursor, tree_cursor_seek_before(&cursor->tree, key)));
    return choose(cursor, find_own(cursor, FIND_BEFORE, key, &own), &own, -1);
}

int latest_next(struct latest_cursor *cursor)
{
    struct write_entry own = { 0 };
    int own_status = find_own(cursor, FIND_AFTER, cursor->key, &own);
    if (cursor->is_on_tree_key)
        TRY(note_tree_move(cursor, step_in_tree(cursor)));
    return choose(cursor, own_status, &own, 1);
}

int latest_row_at(struct latest_cursor *cursor, const struct layout *layout, int key, struct record *record)
{
    if (key == 0)
        return record_of(cursor->key, cursor->value, cursor->commit, record)
                   ? STATUS_OK
                   : backend_damaged(cursor->stage->backend);
    struct slice table_key;
    struct latest_row row;
    if (!table_key_of(cursor->key, cursor->value, &table_key))
        return backend_damaged(cursor->stage->backend);
    int status = latest_get(cursor->stage, layout->id, table_key, &row);
    if (status == STATUS_OK)
        *record = row.record;
    return status == STATUS_END ? backend_damaged(cursor->stage->backend) : status;
}
