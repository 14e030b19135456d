/* Recording and following the moves of rows. The records of one key are in the order in which they happened.
 * Within a step, rows move all at once: every departure comes before every arrival.
 *
 *     write set, WRITE_TREE_OF_MOVES:    key, step (8), event (1)             -> the other key
 *     TREE_MOVES:    table (8), key, commit (8), step (8), event (1) -> session (8), the other key
 */
#include "txn/mvcc/key_moves.h"

#include "base/buffer.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/snapshot.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    SUFFIX_SIZE = sizeof(uint64_t) + 1, /* step and event */
};

enum move_event {
    MOVE_DEPARTURE,
    MOVE_ARRIVAL
};

static uint64_t step_of(struct slice record_key)
{
    return get_u64(record_key.data + record_key.length - SUFFIX_SIZE);
}

static enum move_event event_of(struct slice record_key)
{
    return (enum move_event)record_key.data[record_key.length - 1];
}

static int append_suffix(struct buffer *key, uint64_t step, enum move_event event)
{
    TRY(buffer_append_u64(key, step));
    return buffer_append_byte(key, (char)event);
}

static int record_event(struct stage *stage, const struct layout *layout, struct slice key,
                        enum move_event event, struct slice other)
{
    TRY(buffer_set(&stage->backend->key, key));
    TRY(append_suffix(&stage->backend->key, stage->backend->step, event));
    struct write_entry entry = { .key = buffer_slice(&stage->backend->key),
                                 .value = other,
                                 .step = stage->backend->step };
    return stage_move_entry(stage, layout, &entry);
}

/* A provisional SYSKEY is in no other transaction's snapshot, where it would name another row. */
int moves_record(struct stage *stage, const struct layout *layout, struct slice from, struct slice to)
{
    if (layout->has_syskey && get_u64(from.data + from.length - SYSKEY_SIZE) >= (uint64_t)PROVISIONAL_SYSKEY)
        return STATUS_OK;
    TRY(record_event(stage, layout, from, MOVE_DEPARTURE, to));
    return record_event(stage, layout, to, MOVE_ARRIVAL, from);
}

/* Makes the backend's key the start of a committed record's. */
static int start_stored_key(struct stage *stage, uint64_t table, struct slice key)
{
    stage->backend->key.length = 0;
    TRY(buffer_append_u64(&stage->backend->key, table));
    return buffer_append_slice(&stage->backend->key, key);
}

int moves_add_to_batch(struct stage *stage, struct write_batch *batch, uint64_t table,
                       const struct write_entry *entry)
{
    struct buffer *key = &stage->backend->key;
    struct buffer *value = &stage->backend->value;
    TRY(start_stored_key(stage, table, slice_of(entry->key.data, entry->key.length - SUFFIX_SIZE)));
    size_t commit_at = key->length;
    TRY(buffer_append_u64(key, 0));
    TRY(append_suffix(key, step_of(entry->key), event_of(entry->key)));
    value->length = 0;
    TRY(buffer_append_u64(value, stage->backend->store.session));
    TRY(buffer_append_slice(value, entry->value));
    return batch_add(batch, &(struct batch_entry){ TREE_MOVES, table, buffer_slice(key), buffer_slice(value),
                                                   ENTRY_HAS_COMMIT, .commit_at = commit_at });
}

struct pursuit {
    struct stage *stage;
    uint64_t table;
    const struct read_point *point;
    struct buffer *key;
    uint64_t commit; /* where to look from */
    uint64_t step;
    bool is_displaced;
};

/* Follows the key's next committed record. STATUS_END if there is none, or it is an arrival. */
static int follow_one_committed(struct pursuit *pursuit, struct tree_cursor *cursor)
{
    struct stage *stage = pursuit->stage;
    TRY(start_stored_key(stage, pursuit->table, buffer_slice(pursuit->key)));
    size_t prefix = stage->backend->key.length;
    TRY(buffer_append_u64(&stage->backend->key, pursuit->commit));
    TRY(buffer_append_u64(&stage->backend->key, pursuit->step));
    TRY(tree_cursor_seek(cursor, buffer_slice(&stage->backend->key)));
    struct tree_entry record = cursor->entry;
    if (!slice_starts_with(record.key, slice_of(stage->backend->key.data, prefix)))
        return STATUS_END;
    if (record.key.length != prefix + sizeof(uint64_t) + SUFFIX_SIZE ||
        record.value.length < sizeof(uint64_t))
        return backend_damaged(stage->backend);
    pursuit->commit = get_u64(record.key.data + prefix);
    pursuit->step = step_of(record.key) + 1;
    /* A held cursor has seen its own transaction's earlier steps, though they committed after it opened. */
    if (get_u64(record.value.data) == stage->backend->store.session &&
        step_of(record.key) < pursuit->point->step)
        return STATUS_OK;
    pursuit->is_displaced = event_of(record.key) == MOVE_ARRIVAL;
    return pursuit->is_displaced ? STATUS_END
                                 : buffer_set(pursuit->key, slice_from(record.value, sizeof(uint64_t)));
}

static int follow_committed(struct pursuit *pursuit)
{
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&pursuit->stage->backend->store, TREE_MOVES, &cursor));
    int status = STATUS_OK;
    while (status == STATUS_OK)
        status = follow_one_committed(pursuit, &cursor);
    tree_cursor_close(&cursor);
    TRY(end_is_ok(status));
    return pursuit->is_displaced ? STATUS_END : STATUS_OK;
}

/* Finds the key's first record from `step` on, or its last before. The present step's are left out: it may
 * have put a row aside to take the place of one that it has yet to move. */
static int find_own(struct stage *stage, uint64_t table, enum write_search search, struct slice key,
                    uint64_t step, struct write_entry *record)
{
    struct write_set *writes = stage->writes;
    const struct write_tree *tree = write_set_tree(writes, table | WRITE_TREE_OF_MOVES);
    if (tree == NULL)
        return STATUS_END;
    TRY(buffer_set(&stage->backend->key, key));
    TRY(append_suffix(&stage->backend->key, step, MOVE_DEPARTURE));
    TRY(write_set_find(writes, tree, search, buffer_slice(&stage->backend->key), stage->backend->step,
                       record));
    return slice_starts_with(record->key, key) ? STATUS_OK : STATUS_END;
}

/* Others cannot move a row after this transaction has, so their moves come first. */
int moves_follow(struct stage *stage, const struct table_state *table, struct read_point *point,
                 struct buffer *key)
{
    const struct pin *pin = snapshot_find_pin(point->snapshot, table->id);
    uint64_t seen = pin != NULL && pin->commit > point->commit ? pin->commit : point->commit;
    if (pin != NULL && table->last_move_commit > seen)
        TRY(follow_committed(&(struct pursuit){ stage, table->id, point, key, .commit = seen + 1 }));
    point->commit = table->last_commit;
    struct write_entry record;
    int status;
    while ((status = find_own(stage, table->id, FIND_AT_OR_AFTER, buffer_slice(key), point->step, &record)) ==
           STATUS_OK) {
        if (event_of(record.key) == MOVE_ARRIVAL)
            return STATUS_END;
        point->step = record.step + 1;
        TRY(buffer_set(key, record.value));
    }
    point->step = stage->backend->step;
    return end_is_ok(status);
}

int moves_trace_back(struct stage *stage, uint64_t table, struct buffer *key)
{
    struct write_entry record = { .step = stage->backend->step };
    int status;
    while ((status = find_own(stage, table, FIND_BEFORE, buffer_slice(key), record.step, &record)) ==
           STATUS_OK) {
        if (event_of(record.key) == MOVE_DEPARTURE)
            return STATUS_END;
        TRY(buffer_set(key, record.value));
    }
    return end_is_ok(status);
}
