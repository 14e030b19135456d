/* Scanning a table or an index at a snapshot: merging the committed entries with the write set, and
 * following index entries to their rows. */
#include "txn/mvcc/scan.h"

#include <assert.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "storage/store.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    MANY_DELETES = 64 /* of the transaction's own, from which on a scan tries to jump over them */
};

enum lookahead {
    AHEAD_UNKNOWN, /* the next entry has yet to be read */
    AHEAD_READY,
    AHEAD_NONE,
};

enum scan_mode {
    SCAN_FINISHED,
    SCAN_ONE_ROW,
    SCAN_COMMITTED,
    SCAN_MERGING
};

struct scan {
    struct mvcc *mvcc;
    const struct layout *layout;
    int key;
    struct snapshot *snapshot;
    enum scan_mode mode;
    struct version_reader reader;
    struct buffer row;
    struct buffer settled_key;

    /* For merging. `position` is the last key passed, or the key of the one row. */
    struct buffer position;
    bool has_passed;
    struct buffer limit;
    enum lookahead committed_state;
    struct version_entry committed;
    enum lookahead own_state;
    struct write_entry own; /* lies in `own_copy`, because writing can move the write set */
    struct buffer own_copy;
    uint64_t undo_count;
    struct latest_cursor skipper;
};

int scan_create(struct mvcc *mvcc, const struct layout *layout, int key, struct scan **scan)
{
    TRY_ALLOC(*scan = malloc(sizeof **scan));
    **scan = (struct scan){ .mvcc = mvcc,
                            .layout = layout,
                            .key = key,
                            .reader = { .backend = mvcc->backend, .tree = layout->keys[key].tree } };
    return STATUS_OK;
}

void scan_free(struct scan *scan)
{
    if (scan == NULL)
        return;
    version_free(&scan->reader);
    buffer_free(&scan->row);
    buffer_free(&scan->settled_key);
    buffer_free(&scan->position);
    buffer_free(&scan->limit);
    buffer_free(&scan->own_copy);
    latest_free(&scan->skipper);
    free(scan);
}

static void use_snapshot(struct scan *scan, struct snapshot *snapshot)
{
    scan->snapshot = snapshot;
    scan->reader.pin = snapshot_find_pin(snapshot, scan->layout->id);
    assert(scan->reader.pin != NULL);
}

/* Makes `position` the last of the transaction's own deletes that the range begins with. */
static int find_end_of_deletes(struct scan *scan, struct key_range range, bool backward)
{
    struct latest_cursor *cursor = &scan->skipper;
    cursor->last_deleted.length = 0;
    TRY(backward ? latest_seek_before(cursor, range.high) : latest_seek(cursor, range.low));
    TRY(end_is_ok(latest_skip_deleted(cursor, range, backward)));
    scan->has_passed = cursor->last_deleted.length > 0;
    return scan->has_passed ? buffer_set(&scan->position, buffer_slice(&cursor->last_deleted)) : STATUS_OK;
}

/* That can be done in the latest state, if the snapshot sees just that. */
static int skip_own_deletes(struct scan *scan, const struct write_tree *tree, struct key_range range,
                            bool backward)
{
    struct backend *backend = scan->mvcc->backend;
    const struct pin *pin = scan->reader.pin;
    if (tree->deletes < MANY_DELETES || scan->snapshot->writes != scan->mvcc->stage->writes ||
        tree->last_step >= scan->snapshot->step)
        return STATUS_OK;
    TRY(backend_latch(backend));
    int status = pin->commit == use_table(backend->shared, pin->use)->last_commit
                     ? latest_open(scan->mvcc->stage, tree->tree, &scan->skipper)
                     : STATUS_END;
    if (status == STATUS_OK)
        status = find_end_of_deletes(scan, range, backward);
    latest_close(&scan->skipper);
    backend_unlatch(backend);
    return end_is_ok(status);
}

int scan_seek(struct scan *scan, struct snapshot *snapshot, struct key_range range, bool backward)
{
    use_snapshot(scan, snapshot);
    scan->mode = SCAN_COMMITTED;
    const struct write_tree *tree = write_set_tree(snapshot->writes, scan->reader.tree);
    if (tree == NULL)
        return version_seek(&scan->reader, range, backward);
    scan->mode = SCAN_MERGING;
    scan->has_passed = false;
    scan->committed_state = AHEAD_UNKNOWN;
    scan->own_state = AHEAD_UNKNOWN;
    TRY(buffer_set(&scan->position, backward ? range.high : range.low));
    TRY(buffer_set(&scan->limit, backward ? range.low : range.high));
    TRY(skip_own_deletes(scan, tree, range, backward));
    if (!scan->has_passed)
        return version_seek(&scan->reader, range, backward);
    TRY(buffer_set(&scan->own_copy, buffer_slice(&scan->position)));
    if (!backward)
        TRY(buffer_append_byte(&scan->own_copy, 0));
    *(backward ? &range.high : &range.low) = buffer_slice(&scan->own_copy);
    return version_seek(&scan->reader, range, backward);
}

int scan_seek_row(struct scan *scan, struct snapshot *snapshot, struct slice key)
{
    use_snapshot(scan, snapshot);
    scan->mode = SCAN_ONE_ROW;
    return buffer_set(&scan->position, key);
}

static int find_own(const struct scan *scan, uint64_t tree, enum write_search search, struct slice key,
                    struct write_entry *entry)
{
    struct write_set *writes = scan->snapshot->writes;
    return writes == NULL ? STATUS_END
                          : write_set_find(writes, write_set_tree(writes, tree), search, key,
                                           scan->snapshot->step, entry);
}

static int read_row(struct scan *scan, struct slice key, struct record *record)
{
    struct write_entry own;
    int status = find_own(scan, scan->layout->id, FIND_EQUAL, key, &own);
    if (status == STATUS_END)
        return version_get(scan->mvcc->backend, scan->reader.pin, key, &scan->row, record);
    TRY(status);
    if (own.flags & WRITE_DELETES)
        return STATUS_END;
    TRY(buffer_set(&scan->row, own.value));
    return record_of(key, buffer_slice(&scan->row), 0, record) ? STATUS_OK
                                                               : backend_damaged(scan->mvcc->backend);
}

static bool is_past_limit(const struct scan *scan, struct slice key)
{
    int order = slice_compare(key, buffer_slice(&scan->limit));
    return scan->reader.backward ? order < 0 : scan->limit.length > 0 && order >= 0;
}

static int look_ahead_in_own(struct scan *scan)
{
    enum write_search forward = scan->has_passed ? FIND_AFTER : FIND_AT_OR_AFTER;
    int status = find_own(scan, scan->reader.tree, scan->reader.backward ? FIND_BEFORE : forward,
                          buffer_slice(&scan->position), &scan->own);
    TRY(end_is_ok(status));
    scan->undo_count = scan->mvcc->backend->undo_count;
    scan->own_state = AHEAD_NONE;
    if (status == STATUS_END || is_past_limit(scan, scan->own.key))
        return STATUS_OK;
    TRY(buffer_set(&scan->own_copy, scan->own.key));
    TRY(buffer_append_slice(&scan->own_copy, scan->own.value));
    scan->own.key.data = scan->own_copy.data;
    scan->own.value.data = scan->own_copy.data + scan->own.key.length;
    scan->own_state = AHEAD_READY;
    return store_check_cancel(&scan->mvcc->backend->store);
}

static int look_ahead(struct scan *scan)
{
    if (scan->own_state == AHEAD_UNKNOWN || scan->undo_count != scan->mvcc->backend->undo_count)
        TRY(look_ahead_in_own(scan));
    if (scan->committed_state == AHEAD_UNKNOWN) {
        int status = version_next(&scan->reader, &scan->committed);
        TRY(end_is_ok(status));
        scan->committed_state = status == STATUS_OK ? AHEAD_READY : AHEAD_NONE;
    }
    return scan->own_state == AHEAD_NONE && scan->committed_state == AHEAD_NONE ? STATUS_END : STATUS_OK;
}

static int next_merged(struct scan *scan, struct version_entry *entry)
{
    for (bool is_deleted = true; is_deleted;) {
        TRY(look_ahead(scan));
        int order = scan->own_state == AHEAD_NONE ? -1 : 1;
        if (scan->own_state == scan->committed_state)
            order = slice_compare(scan->committed.key, scan->own.key) * (scan->reader.backward ? -1 : 1);
        if (order <= 0)
            scan->committed_state = AHEAD_UNKNOWN;
        if (order >= 0)
            scan->own_state = AHEAD_UNKNOWN;
        *entry = order < 0 ? scan->committed : (struct version_entry){ scan->own.key, scan->own.value, 0 };
        is_deleted = order >= 0 && (scan->own.flags & WRITE_DELETES) != 0;
        scan->has_passed = true;
        TRY(buffer_set(&scan->position, entry->key));
    }
    return STATUS_OK;
}

static int next_record(struct scan *scan, struct record *record)
{
    struct version_entry entry;
    switch (scan->mode) {
    case SCAN_COMMITTED:
        TRY(version_next(&scan->reader, &entry));
        break;
    case SCAN_MERGING:
        TRY(next_merged(scan, &entry));
        break;
    case SCAN_ONE_ROW:
        scan->mode = SCAN_FINISHED;
        return read_row(scan, buffer_slice(&scan->position), record);
    default:
        return STATUS_END;
    }
    if (scan->key == 0)
        return record_of(entry.key, entry.value, entry.commit, record) ? STATUS_OK
                                                                       : backend_damaged(scan->mvcc->backend);
    struct slice table_key;
    int status =
        table_key_of(entry.key, entry.value, &table_key) ? read_row(scan, table_key, record) : STATUS_END;
    return status == STATUS_END ? backend_damaged(scan->mvcc->backend) : status;
}

/* A held cursor goes on reading its transaction's rows after they are committed, and must name them as they
 * are. */
int scan_next(struct scan *scan, struct record *record)
{
    TRY(next_record(scan, record));
    if (record->commit != 0 || !scan->layout->has_syskey || scan->snapshot->writes == NULL ||
        scan->snapshot->writes->syskey_shift == 0)
        return STATUS_OK;
    TRY(buffer_set(&scan->settled_key, record->key));
    syskey_settle(&scan->settled_key, scan->snapshot->writes->syskey_shift);
    record->key = buffer_slice(&scan->settled_key);
    return STATUS_OK;
}

int scan_next_rows(struct scan *scan, struct record *records, int capacity, int *count)
{
    *count = 0;
    TRY(scan_next(scan, records));
    *count = 1;
    if (scan->mode == SCAN_COMMITTED && scan->key == 0)
        *count += version_take_ready(&scan->reader, records + 1, capacity - 1);
    return STATUS_OK;
}
