/* DDL's share of a transaction: the catalog's version, dropping trees, and filling a new index. */
#include "txn/schema.h"

#include "base/buffer.h"
#include "base/diag.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/scan.h"
#include "txn/mvcc/snapshot.h"
#include "txn/parts.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/index_key.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

_Static_assert((int)CATALOG_TABLE == (int)TREE_CATALOG, "the catalog's tree must be one that always exists");

/* A tree that DDL has dropped. */
struct tree_drop {
    uint64_t tree;
    uint64_t table;
    uint64_t step;
};

uint64_t txn_schema_version(struct txn *txn)
{
    return mvcc_schema_version(&txn->mvcc);
}

static struct tree_drop *tree_drops(const struct txn *txn, size_t *count)
{
    *count = txn->tree_drops.length / sizeof(struct tree_drop);
    return (struct tree_drop *)txn->tree_drops.data;
}

void schema_undo(struct txn *txn, uint64_t step)
{
    size_t count;
    const struct tree_drop *drops = tree_drops(txn, &count);
    while (count > 0 && drops[count - 1].step >= step)
        count--;
    txn->tree_drops.length = count * sizeof *drops;

    const struct held_table *catalog = held_table_find(&txn->locker, CATALOG_TABLE);
    if (catalog == NULL || catalog->mode_step[TABLE_EXCLUSIVE] == 0) {
        txn->mvcc.schema_step = 0;
        txn->mvcc.earlier_schema_step = 0;
        txn->stage.first_new_id = 0;
    } else if (txn->mvcc.schema_step >= step) {
        txn->mvcc.schema_step = ++txn->backend.step;
    }
}

/* The merge removes the tree, once no snapshot from before the commit is left. */
static int commit_drop(struct txn *txn, const struct tree_drop *drop)
{
    TRY(commit_note_drop(&txn->backend, txn->batch.commit, drop->table, drop->tree));
    struct system_key key;
    char owner[sizeof drop->table];
    put_u64(owner, drop->table);
    TRY(batch_add(&txn->batch,
                  &(struct batch_entry){ TREE_SYSTEM, 0, system_key(&key, RECORD_DROPPED_TREE, drop->tree),
                                         slice_of(owner, sizeof owner), .flags = ENTRY_IS_STAMPED }));
    return batch_delete(&txn->batch, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, drop->tree));
}

int schema_commit_drops(struct txn *txn)
{
    size_t count;
    const struct tree_drop *drops = tree_drops(txn, &count);
    for (size_t i = 0; i < count; i++)
        TRY(commit_drop(txn, &drops[i]));
    return STATUS_OK;
}

int schema_drop_tree(struct txn *txn, uint64_t table, uint64_t tree)
{
    struct tree_drop drop = { tree, table, txn->backend.step };
    return buffer_append(&txn->tree_drops, &drop, sizeof drop);
}

int schema_begin_change(struct txn *txn)
{
    static const struct layout catalog = { .id = CATALOG_TABLE, .name = "the catalog" };
    return lock_table(&txn->locker, &catalog, TABLE_EXCLUSIVE);
}

int schema_new_id(struct txn *txn, uint64_t *id)
{
    TRY(backend_latch(&txn->backend));
    int status = counter_take(&txn->backend.store, COUNTER_OBJECT, 1, id);
    backend_unlatch(&txn->backend);
    if (status == STATUS_OK && txn->stage.first_new_id == 0)
        txn->stage.first_new_id = *id;
    return status;
}

static int lock_to_redefine(struct txn *txn, const struct layout *layout, enum table_mode mode)
{
    TRY(lock_table(&txn->locker, layout, mode));
    struct held_table *held = held_table_find(&txn->locker, layout->id);
    if (held->redefined_step == 0)
        held->redefined_step = txn->backend.step;
    return STATUS_OK;
}

int schema_share_table(struct txn *txn, const struct layout *layout)
{
    return lock_to_redefine(txn, layout, TABLE_SHARE);
}

int schema_lock_table(struct txn *txn, const struct layout *layout)
{
    return lock_to_redefine(txn, layout, TABLE_EXCLUSIVE);
}

/* The index is new, so all its entries are in the write set. */
static int refuse_duplicate(struct txn *txn, const struct layout *layout, int key, const struct value *values)
{
    struct write_set *writes = txn->stage.writes;
    const struct write_tree *tree = write_set_tree(writes, layout->keys[key].tree);
    TRY(index_key_make_unique(&txn->backend, &txn->backend.key, layout, key, values));
    if (tree == NULL || txn->backend.key.length == 0)
        return STATUS_OK;
    struct write_entry entry;
    int status =
        write_set_find(writes, tree, FIND_AT_OR_AFTER, buffer_slice(&txn->backend.key), ALL_STEPS, &entry);
    if (status != STATUS_OK || !slice_starts_with(entry.key, buffer_slice(&txn->backend.key)))
        return end_is_ok(status);
    status = diag_error(txn->backend.diag, ERR_INDEX_NOT_UNIQUE,
                        "%s cannot be unique: %s has several rows with %s.", layout->keys[key].name,
                        layout->name, layout_describe_key(layout, txn->backend.diag, key, values).text);
    return diag_about(txn->backend.diag, status, &layout->stored_name, NULL, layout->keys[key].stored_name);
}

static int visit_scanned(struct snapshot *snapshot, struct scan *scan, row_visitor *visit, void *context)
{
    TRY(snapshot_take(snapshot));
    TRY(scan_seek(scan, snapshot, (struct key_range){ 0 }, false));
    for (struct record record;;) {
        TRY(scan_next(scan, &record));
        TRY(visit(context, &record));
    }
}

int schema_visit_rows(struct txn *txn, const struct layout *layout, row_visitor *visit, void *context)
{
    struct snapshot *snapshot;
    struct scan *scan = NULL;
    TRY(snapshot_create(&txn->mvcc, &layout->id, 1, &snapshot));
    int status = scan_create(&txn->mvcc, layout, 0, &scan);
    if (status == STATUS_OK)
        status = end_is_ok(visit_scanned(snapshot, scan, visit, context));
    scan_free(scan);
    snapshot_free(snapshot);
    return status;
}

struct replaced_visit {
    struct txn *txn;
    const struct layout *layout;
    row_visitor *visit;
    void *context;
};

static int visit_replaced(void *context, const struct write_entry *entry)
{
    const struct replaced_visit *work = context;
    struct backend *backend = &work->txn->backend;
    struct record old;
    if ((entry->flags & (WRITE_REPLACES | WRITE_IS_QUIET)) != WRITE_REPLACES)
        return STATUS_OK;
    TRY(backend_latch(backend));
    int status = latest_get_committed(&work->txn->stage, work->layout->id, entry->key, &old);
    if (status == STATUS_OK)
        status = record_keep(&backend->value, &old);
    backend_unlatch(backend);
    return status == STATUS_OK ? work->visit(work->context, &old) : end_is_ok(status);
}

int schema_visit_replaced_rows(struct txn *txn, const struct layout *layout, row_visitor *visit,
                               void *context)
{
    struct write_set *writes = txn->stage.writes;
    return write_set_each(writes, write_set_tree(writes, layout->id), visit_replaced,
                          &(struct replaced_visit){ txn, layout, visit, context });
}

struct index_fill {
    struct txn *txn;
    const struct layout *layout;
    int key;
};

static int index_row(void *context, const struct record *record)
{
    const struct index_fill *fill = context;
    struct stage *stage = &fill->txn->stage;
    TRY(stage_read_old(stage, fill->layout, record));
    TRY(refuse_duplicate(fill->txn, fill->layout, fill->key, stage->old_values));
    return stage_index_entry(stage, fill->txn->backend.step, fill->layout, fill->key, stage->old_values,
                             record->key);
}

int schema_fill_index(struct txn *txn, const struct layout *layout, int key)
{
    return schema_visit_rows(txn, layout, index_row, &(struct index_fill){ txn, layout, key });
}

int schema_rewrite_row(struct txn *txn, const struct layout *layout, struct slice key,
                       const struct value *values)
{
    return stage_rewrite(&txn->stage, txn->backend.step, layout, key, values);
}
