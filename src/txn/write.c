/* Inserting, updating and deleting rows. An update that changes a unique key or the table key is a delete and
 * an insert. If that insert collides, the new row is put aside until the statement has moved all its rows:
 *
 *     deferred write set:  order (8) -> SYSKEY (8), row */
#include "txn/write.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "txn/mvcc/key_moves.h"
#include "txn/mvcc/mvcc.h"
#include "txn/parts.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/unique.h"
#include "txn/writeset/index_key.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"
#include "value/value.h"

static void note_write(struct txn *txn, const struct layout *layout, struct slice key, enum own_write write)
{
    if (layout->id == CATALOG_TABLE)
        mvcc_note_schema_write(&txn->mvcc);
    else
        consumers_note_write(&txn->streams, layout->id, key, write);
}

static int stage_new_row(struct txn *txn, const struct layout *layout, const struct value *values)
{
    TRY(stage_insert(&txn->stage, txn->backend.step, layout, values));
    note_write(txn, layout, buffer_slice(&txn->stage.table_key), OWN_INSERT);
    return STATUS_OK;
}

int write_report_duplicate(struct txn *txn, const struct layout *layout, const struct value *values, int key)
{
    int status =
        diag_error(txn->backend.diag, ERR_DUPLICATE_KEY, "%s already has a row with %s, which violates %s.",
                   layout->name, layout_describe_key(layout, txn->backend.diag, key, values).text,
                   layout->keys[key].name);
    return diag_about(txn->backend.diag, status, &layout->stored_name, NULL, layout->keys[key].stored_name);
}

static int insert_or_fail(struct txn *txn, const struct layout *layout, const struct value *values)
{
    int taken;
    TRY(unique_lock_keys(txn, layout, values, (struct key_check){ 0 }, &taken));
    return taken < 0 ? stage_new_row(txn, layout, values)
                     : write_report_duplicate(txn, layout, values, taken);
}

int write_try_insert(struct txn *txn, const struct layout *layout, struct value *values,
                     struct key_check check, int *taken)
{
    TRY(unique_lock_keys(txn, layout, values, check, taken));
    if (*taken >= 0)
        return STATUS_OK;
    if (layout->has_syskey && values[layout->column_count].is_null)
        values[layout->column_count] = value_exact(PROVISIONAL_SYSKEY + (int64_t)txn->stage.syskeys_used++);
    return stage_new_row(txn, layout, values);
}

int write_insert(struct txn *txn, const struct layout *layout, struct value *values)
{
    int taken;
    TRY(write_try_insert(txn, layout, values, (struct key_check){ 0 }, &taken));
    return taken < 0 ? STATUS_OK : write_report_duplicate(txn, layout, values, taken);
}

int write_delete(struct txn *txn, const struct layout *layout, const struct record *old)
{
    TRY(stage_delete(&txn->stage, txn->backend.step, layout, old));
    note_write(txn, layout, old->key, OWN_DELETE);
    return STATUS_OK;
}

static int defer(struct txn *txn, const struct layout *layout, const struct value *values)
{
    if (txn->deferred == NULL)
        TRY_ALLOC(txn->deferred = write_set_create(txn->backend.diag, txn->backend.budget));
    struct write_tree *tree = write_set_tree(txn->deferred, layout->id);
    if (tree == NULL)
        TRY_ALLOC(tree = write_set_add_tree(txn->deferred, layout->id));
    txn->backend.value.length = 0;
    TRY(buffer_append_u64(&txn->backend.value,
                          layout->has_syskey ? (uint64_t)values[layout->column_count].exact : 0));
    TRY(layout_append_row(&txn->backend.value, layout, values));
    char order[sizeof(uint64_t)];
    put_u64(order, ++txn->deferred->last_order);
    struct write_entry entry = { slice_of(order, sizeof order), buffer_slice(&txn->backend.value),
                                 txn->backend.step, 0, 0 };
    tree->added_rows++;
    return write_set_put(txn->deferred, tree, &entry);
}

/* Leaves the new table key in txn->stage.table_key. */
static int changes_a_key(struct txn *txn, const struct layout *layout, const struct record *old,
                         const struct value *values, bool *changes)
{
    txn->stage.table_key.length = 0;
    TRY(layout_append_key(&txn->stage.table_key, layout, 0, values));
    *changes = !slice_equal(buffer_slice(&txn->stage.table_key), old->key);
    for (int key = 1; key < layout->key_count && !*changes; key++) {
        if (!layout->keys[key].unique)
            continue;
        TRY(stage_read_old(&txn->stage, layout, old));
        TRY(index_key_make(&txn->backend, &txn->backend.key, layout, key, values));
        TRY(index_key_make(&txn->backend, &txn->backend.value, layout, key, txn->stage.old_values));
        *changes = !slice_equal(buffer_slice(&txn->backend.key), buffer_slice(&txn->backend.value));
    }
    return STATUS_OK;
}

int write_update(struct txn *txn, const struct layout *layout, const struct record *old, struct value *values)
{
    if (layout->has_syskey)
        values[layout->column_count] =
            value_exact((int64_t)get_u64(old->key.data + old->key.length - SYSKEY_SIZE));
    bool changes_key;
    TRY(changes_a_key(txn, layout, old, values, &changes_key));
    if (!changes_key) {
        TRY(stage_update(&txn->stage, txn->backend.step, layout, old, values));
        note_write(txn, layout, old->key, OWN_UPDATE);
        return STATUS_OK;
    }
    int taken;
    if (!slice_equal(buffer_slice(&txn->stage.table_key), old->key))
        TRY(moves_record(&txn->stage, layout, old->key, buffer_slice(&txn->stage.table_key)));
    TRY(write_delete(txn, layout, old));
    TRY(unique_lock_keys(txn, layout, values, (struct key_check){ 0 }, &taken));
    return taken < 0 ? stage_new_row(txn, layout, values) : defer(txn, layout, values);
}

/* The rows that are still waiting are the tree's last `added_rows`. */
static int insert_deferred(struct txn *txn, const struct layout *layout, struct write_tree *tree,
                           struct arena *arena)
{
    struct value *values = ARENA_ARRAY(arena, struct value, layout->column_count + 1);
    TRY_ALLOC(values);
    struct write_entry entry = { 0 };
    for (int64_t i = 0; i < tree->added_rows; i++)
        TRY(write_set_find(txn->deferred, tree, FIND_BEFORE, entry.key, ALL_STEPS, &entry));
    while (tree->added_rows > 0) {
        struct record record = { .key = slice_of(entry.value.data, SYSKEY_SIZE),
                                 .row = slice_from(entry.value, SYSKEY_SIZE) };
        TRY(txn_check_cancel(txn));
        TRY(layout_read_all(layout, txn->backend.diag, &record, values));
        TRY(insert_or_fail(txn, layout, values));
        if (--tree->added_rows > 0)
            TRY(write_set_find(txn->deferred, tree, FIND_AFTER, entry.key, ALL_STEPS, &entry));
    }
    return STATUS_OK;
}

int write_finish(struct txn *txn, const struct layout *layout)
{
    struct write_tree *tree = write_set_tree(txn->deferred, layout->id);
    if (tree == NULL)
        return STATUS_OK;
    struct arena arena = { 0 };
    int status = insert_deferred(txn, layout, tree, &arena);
    arena_free(&arena);
    for (tree = txn->deferred->trees; tree != NULL && tree->added_rows == 0;)
        tree = tree->next;
    if (tree == NULL)
        write_forget_deferred(txn);
    return status;
}

void write_forget_deferred(struct txn *txn)
{
    write_set_release(txn->deferred);
    txn->deferred = NULL;
}
