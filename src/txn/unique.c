/* Checking and locking a new row's unique keys, all under one hold of the latch. */
#include "txn/unique.h"

#include <sys/param.h>

#include "base/buffer.h"
#include "storage/tree.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/parts.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/index_key.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    FEWEST_FOR_CEILING = 16 /* new keys in a transaction, from which on it pays to know where a tree ends */
};

static int find_in_index(struct latest_cursor *cursor, const struct layout *layout, int key,
                         struct slice prefix, struct record *record)
{
    TRY(latest_seek(cursor, prefix));
    while (slice_starts_with(cursor->key, prefix)) {
        if (!cursor->is_deleted)
            return latest_row_at(cursor, layout, key, record);
        TRY(latest_next(cursor));
    }
    return STATUS_END;
}

static int find(struct txn *txn, const struct layout *layout, int key, struct slice prefix,
                struct buffer *copy, struct record *record)
{
    if (key == 0) {
        struct latest_row row;
        TRY(latest_get(&txn->stage, layout->id, prefix, &row));
        *record = row.record;
        return record_keep(copy, record);
    }
    struct latest_cursor cursor = { 0 };
    TRY(latest_open(&txn->stage, layout->keys[key].tree, &cursor));
    int status = find_in_index(&cursor, layout, key, prefix, record);
    if (status == STATUS_OK)
        status = record_keep(copy, record);
    latest_close(&cursor);
    latest_free(&cursor);
    return status;
}

/* That a key is taken is as good as showing its row. */
int unique_find(struct txn *txn, const struct layout *layout, int key, struct slice prefix,
                struct buffer *copy, struct record *record)
{
    struct backend *backend = &txn->backend;
    TRY(find(txn, layout, key, prefix, copy, record));
    backend->owed_commit = MAX(backend->owed_commit, MIN(record->commit, backend->shared->last_sync_commit));
    return STATUS_OK;
}

static int measure_ceiling(struct txn *txn, struct write_tree *tree)
{
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&txn->backend.store, tree->tree, &cursor));
    cursor.stops_at_deleted = true;
    int status = tree_cursor_seek_before(&cursor, slice_of(NULL, 0));
    key_ceiling_set(&tree->stored, status == STATUS_OK ? cursor.entry.key : slice_of(NULL, 0));
    tree_cursor_close(&cursor);
    return end_is_ok(status);
}

/* STATUS_END if the backend's key is above all that the tree has, committed or not, as in a load in key
 * order: no entry then begins with it. Only a commit to the table can add to the committed tree. */
static int may_be_taken(struct txn *txn, const struct held_table *held, uint64_t tree_id)
{
    struct slice key = buffer_slice(&txn->backend.key);
    struct write_tree *tree = write_set_tree(txn->stage.writes, tree_id);
    if (held->key_locks < FEWEST_FOR_CEILING || tree == NULL ||
        !write_set_ends_before(txn->stage.writes, tree, key))
        return STATUS_OK;
    uint64_t last_commit = use_table(txn->backend.shared, held->use)->last_commit;
    if (!tree->knows_stored || tree->stored_commit != last_commit) {
        tree->knows_stored = false;
        TRY(measure_ceiling(txn, tree));
        tree->knows_stored = true;
        tree->stored_commit = last_commit;
    }
    return key_is_above(&tree->stored, key) ? STATUS_END : STATUS_OK;
}

/* Nobody else may then add a key, nor has added one, so no key needs a lock of its own. */
static bool has_all_keys_alone(struct txn *txn, const struct held_table *held)
{
    return held->all_keys_step != 0 &&
           use_first(txn->backend.shared, use_table(txn->backend.shared, held->use), USE_LOCK) == held->use &&
           use_next(txn->backend.shared, held->use) == NULL;
}

struct key_attempt {
    struct txn *txn;
    const struct layout *layout;
    const struct value *values;
    struct key_check check;
    int taken;
};

static int attempt_keys(void *context)
{
    struct key_attempt *attempt = context;
    struct txn *txn = attempt->txn;
    const struct layout *layout = attempt->layout;
    struct held_table *held = held_table_find(&txn->locker, layout->id);
    for (int i = 0; i < layout->key_count; i++) {
        int key = (attempt->check.first + i) % layout->key_count;
        TRY(index_key_make_unique(&txn->backend, &txn->backend.key, layout, key, attempt->values));
        if (txn->backend.key.length == 0)
            continue;
        struct record other;
        int status = may_be_taken(txn, held, layout->keys[key].tree);
        if (status == STATUS_OK)
            status =
                unique_find(txn, layout, key, buffer_slice(&txn->backend.key), &txn->backend.value, &other);
        TRY(end_is_ok(status));
        if (status == STATUS_OK) {
            status = txn->locker.is_serializable
                         ? row_lock_try(&txn->locker, held, &other, ROW_KEY_SHARE, SCOPE_TRANSACTION)
                         : row_lock_test(&txn->locker, use_table(txn->backend.shared, held->use), &other,
                                         ROW_KEY_SHARE);
            TRY(status == STATUS_WAIT && attempt->check.skips_held ? STATUS_OK : status);
            attempt->taken = key;
            return STATUS_OK;
        }
        if (!has_all_keys_alone(txn, held))
            TRY(row_lock_try_key(&txn->locker, held, layout->keys[key].tree,
                                 buffer_slice(&txn->backend.key)));
    }
    return STATUS_OK;
}

int unique_lock_keys(struct txn *txn, const struct layout *layout, const struct value *values,
                     struct key_check check, int *taken)
{
    struct key_attempt attempt = { txn, layout, values, check, -1 };
    bool has_unique_key = false;
    for (int key = 0; key < layout->key_count; key++)
        has_unique_key |= unique_applies(layout, key, values);
    int status = has_unique_key ? wait_for_lock(&txn->locker, layout, attempt_keys, &attempt) : STATUS_OK;
    *taken = attempt.taken;
    return status;
}
