/* Merging a committed tree with the write set. Where both have a key, the write set wins. */
#include "txn/writeset/latest.h"

#include "base/buffer.h"
#include "storage/tree.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    FEWEST_TO_REMEMBER = 4,
    MOST_STEPS = 4096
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
    TRY(tree_cursor_open(&stage->backend->store, tree, &cursor->tree));
    cursor->tree.stops_at_deleted = true;
    return STATUS_OK;
}

bool latest_resume(struct latest_cursor *cursor)
{
    if (!tree_cursor_is_current(&cursor->tree))
        return false;
    cursor->writes = write_set_tree(cursor->stage->writes, cursor->tree.tree);
    return true;
}

void latest_close(struct latest_cursor *cursor)
{
    tree_cursor_close(&cursor->tree);
}

void latest_free(struct latest_cursor *cursor)
{
    latest_close(cursor);
    buffer_free(&cursor->own_entry);
    buffer_free(&cursor->first_deleted);
    buffer_free(&cursor->last_deleted);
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
    cursor->own_step = own->step;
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
    cursor->own_step = 0;
    cursor->key = cursor->tree.entry.key;
    cursor->value = cursor->tree.entry.value;
    cursor->is_deleted = cursor->tree.is_deleted;
    return cursor->is_deleted || stored_split(&cursor->value, &cursor->commit)
               ? STATUS_OK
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
    TRY(note_tree_move(cursor, tree_cursor_seek(&cursor->tree, key)));
    return choose(cursor, find_own(cursor, FIND_AT_OR_AFTER, key, &own), &own, 1);
}

int latest_seek_after(struct latest_cursor *cursor, struct slice key)
{
    struct write_entry own = { 0 };
    int status = tree_cursor_seek(&cursor->tree, key);
    if (status == STATUS_OK && slice_equal(cursor->tree.entry.key, key))
        status = tree_cursor_step(&cursor->tree, false);
    TRY(note_tree_move(cursor, status));
    return choose(cursor, find_own(cursor, FIND_AFTER, key, &own), &own, 1);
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
        TRY(note_tree_move(cursor, tree_cursor_step(&cursor->tree, false)));
    return choose(cursor, own_status, &own, 1);
}

static bool is_on_own_delete(const struct latest_cursor *cursor, struct key_range within)
{
    return cursor->is_deleted && cursor->own_step != 0 && slice_compare(cursor->key, within.low) >= 0 &&
           (within.high.length == 0 || slice_compare(cursor->key, within.high) < 0);
}

/* Passes one deleted entry, or the range that it lies in. */
static int pass_deleted(struct latest_cursor *cursor, uint64_t commit, bool backward, int *passed)
{
    struct write_tree *tree = cursor->writes;
    const struct deleted_range *range = deleted_ranges_find(&tree->deleted, cursor->key, commit);
    if (*passed == 0)
        TRY(buffer_set(&cursor->first_deleted, range == NULL ? cursor->key
                                               : backward    ? range->high
                                                             : range->low));
    TRY(buffer_set(&cursor->last_deleted, range == NULL ? cursor->key : backward ? range->low : range->high));
    *passed += range == NULL ? 1 : FEWEST_TO_REMEMBER;
    if (cursor->own_step > tree->deleted_step)
        tree->deleted_step = cursor->own_step;
    if (backward)
        return latest_seek_before(cursor, buffer_slice(&cursor->last_deleted));
    return range == NULL ? latest_next(cursor)
                         : latest_seek_after(cursor, buffer_slice(&cursor->last_deleted));
}

int latest_skip_deleted(struct latest_cursor *cursor, struct key_range within, bool backward)
{
    struct table_state *table;
    if (!is_on_own_delete(cursor, within))
        return STATUS_OK;
    TRY(shared_table(&cursor->stage->backend->store, cursor->writes->table, &table));
    int passed = 0;
    int status = STATUS_OK;
    while (status == STATUS_OK && passed < MOST_STEPS && is_on_own_delete(cursor, within))
        status = pass_deleted(cursor, table->last_commit, backward, &passed);
    if (status < 0 || passed <= FEWEST_TO_REMEMBER)
        return status;
    struct deleted_range range = { buffer_slice(backward ? &cursor->last_deleted : &cursor->first_deleted),
                                   buffer_slice(backward ? &cursor->first_deleted : &cursor->last_deleted),
                                   table->last_commit };
    if (cursor->writes->is_only_syskey && get_u64(range.high.data) < (uint64_t)PROVISIONAL_SYSKEY)
        range.commit = AT_ANY_COMMIT;
    deleted_ranges_add(&cursor->writes->deleted, range);
    return status;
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
