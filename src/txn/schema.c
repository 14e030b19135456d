/* DDL's share of a transaction: the catalog's version, trees that come and go,
 * and tables taken from others. */
#include "txn/schema.h"

#include "storage/counter.h"
#include "txn/scan.h"
#include "txn/snapshot.h"
#include "txn/unique.h"

/* Set in a version that is the transaction's own work, so that it equals no commit number. */
#define OWN_VERSION (UINT64_C(1) << 63)

_Static_assert((int)CATALOG_TABLE == (int)TREE_CATALOG, "the catalog's tree must be one that always exists");

uint64_t txn_schema_version(const struct txn *txn)
{
    if (txn->frozen != NULL)
        return snapshot_schema_version(txn->frozen);
    uint64_t visible = txn->schema_step < txn->step ? txn->schema_step : txn->earlier_schema_step;
    return visible != 0 ? OWN_VERSION | visible : txn->board->schema_commit;
}

void schema_note_write(struct txn *txn)
{
    if (txn->schema_step == txn->step)
        return;
    txn->earlier_schema_step = txn->schema_step;
    txn->schema_step = txn->step;
}

static struct tree_change *tree_changes(const struct txn *txn, size_t *count)
{
    *count = txn->tree_changes.length / sizeof(struct tree_change);
    return (struct tree_change *)txn->tree_changes.data;
}

/* The trees that undone steps created stay loose, and go when the transaction ends. */
void schema_undo(struct txn *txn, uint64_t step)
{
    size_t count;
    const struct tree_change *changes = tree_changes(txn, &count);
    while (count > 0 && changes[count - 1].step >= step)
        count--;
    txn->tree_changes.length = count * sizeof *changes;

    const struct held_table *catalog = held_table_find(txn, CATALOG_TABLE);
    if (catalog == NULL || catalog->mode_step[TABLE_EXCLUSIVE] == 0) {
        txn->schema_step = 0;
        txn->earlier_schema_step = 0;
    } else if (txn->schema_step >= step) {
        txn->schema_step = ++txn->step;
    }
}

/* The tree belongs to its table from now on, and litter.c removes it. */
static int commit_drop(struct txn *txn, const struct tree_change *change)
{
    struct table_state *table;
    TRY(board_table(&txn->link, change->dropped_from, &table));
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_PIN); claim != NULL;
         claim = claim_next(txn->board, claim))
        claim->pin.keeps_trees = true;
    table->has_dropped_trees = true;
    litter_note(txn->board, table);
    txn->made_litter = true;
    txn->works_for_others = true;
    struct system_key key;
    TRY(tree_make_loose(&txn->link, change->tree, table->id | OWNED_BY_TABLE));
    return tree_delete(&txn->link, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, change->tree));
}

int schema_commit_trees(struct txn *txn)
{
    size_t count;
    const struct tree_change *changes = tree_changes(txn, &count);
    for (size_t i = 0; i < count; i++)
        TRY(changes[i].dropped_from == 0 ? tree_make_live(&txn->link, changes[i].tree)
                                         : commit_drop(txn, &changes[i]));
    return STATUS_OK;
}

int schema_begin_change(struct txn *txn)
{
    static const struct layout catalog = { .id = CATALOG_TABLE, .name = "the catalog" };
    return lock_table(txn, &catalog, TABLE_EXCLUSIVE);
}

int schema_new_id(struct txn *txn, uint64_t *id)
{
    TRY(txn_enter(txn));
    int status = counter_take(&txn->link, COUNTER_OBJECT, 1, id);
    txn_leave(txn);
    return status;
}

static int note_tree(struct txn *txn, uint64_t tree, uint64_t dropped_from)
{
    struct tree_change change = { .tree = tree, .step = txn->step, .dropped_from = dropped_from };
    return buffer_append(&txn->tree_changes, &change, sizeof change);
}

int schema_create_tree(struct txn *txn, uint64_t *id)
{
    TRY(txn_enter(txn));
    txn->peer->has_loose_trees = true;
    int status = tree_create(&txn->link, id);
    txn_leave(txn);
    return status == STATUS_OK ? note_tree(txn, *id, 0) : status;
}

int schema_drop_tree(struct txn *txn, uint64_t table, uint64_t tree)
{
    return note_tree(txn, tree, table);
}

static int lock_to_redefine(struct txn *txn, const struct layout *layout, enum table_mode mode)
{
    TRY(lock_table(txn, layout, mode));
    struct held_table *held = held_table_find(txn, layout->id);
    if (held->redefined_step == 0)
        held->redefined_step = txn->step;
    if (held->seized_step == 0 && mode == TABLE_EXCLUSIVE)
        held->seized_step = txn->step;
    return STATUS_OK;
}

int schema_freeze_table(struct txn *txn, const struct layout *layout)
{
    return lock_to_redefine(txn, layout, TABLE_SHARE);
}

void schema_end_streams(struct txn *txn, struct table_state *table)
{
    struct board *board = txn->board;
    table->endings++;
    for (enum claim_kind kind = CLAIM_CONSUMER; kind <= CLAIM_SUBSCRIBER; kind++) {
        for (struct claim *claim = claim_first(board, table, kind); claim != NULL;
             claim = claim_next(board, claim))
            link_wake(&txn->link, claim->slot);
    }
}

int schema_stream_ended(struct txn *txn, const struct layout *layout)
{
    int status = diag_error(txn->diag, ERR_TABLE_LOST, "%s was dropped or altered, which ends its streams.",
                            layout->name);
    return diag_about(txn->diag, status, &layout->stored_name, NULL, NULL);
}

int schema_seize_table(struct txn *txn, const struct layout *layout)
{
    return lock_to_redefine(txn, layout, TABLE_EXCLUSIVE);
}

/* The index is new, so all its entries are in the write set. */
static int refuse_duplicate(struct txn *txn, const struct layout *layout, int key, const struct value *values)
{
    struct write_set *writes = txn->stage.writes;
    const struct write_tree *tree = write_set_tree(writes, layout->keys[key].tree);
    if (tree == NULL || !unique_applies(layout, key, values))
        return STATUS_OK;
    txn->key.length = 0;
    TRY(layout_append_key(&txn->key, layout, key, values));
    struct write_entry entry;
    int status = write_set_find(writes, tree, FIND_AT_OR_AFTER, buffer_slice(&txn->key), ALL_STEPS, &entry);
    if (status != STATUS_OK || !slice_starts_with(entry.key, buffer_slice(&txn->key)))
        return end_is_ok(status);
    status = diag_error(txn->diag, ERR_INDEX_NOT_UNIQUE, "%s cannot be unique: %s has several rows with %s.",
                        layout->keys[key].name, layout->name, layout_describe_key(layout, key, values).text);
    return diag_about(txn->diag, status, &layout->stored_name, NULL, layout->keys[key].stored_name);
}

static int index_rows(struct txn *txn, const struct layout *layout, int key, struct snapshot *snapshot,
                      struct scan *scan)
{
    struct stage *stage = &txn->stage;
    TRY(snapshot_take(snapshot));
    TRY(scan_seek(scan, snapshot, (struct key_range){ 0 }, false));
    for (struct record record;;) {
        TRY(scan_next(scan, &record));
        TRY(stage_read_old(stage, layout, &record));
        TRY(refuse_duplicate(txn, layout, key, stage->old_values));
        TRY(stage_index_entry(stage, txn->step, layout, key, stage->old_values, record.key));
    }
}

int schema_fill_index(struct txn *txn, const struct layout *layout, int key)
{
    struct snapshot *snapshot;
    struct scan *scan = NULL;
    TRY(snapshot_create(txn, &layout->id, 1, &snapshot));
    int status = scan_create(txn, layout, 0, &scan);
    if (status == STATUS_OK)
        status = end_is_ok(index_rows(txn, layout, key, snapshot, scan));
    scan_free(scan);
    snapshot_free(snapshot);
    return status;
}

int schema_rewrite_row(struct txn *txn, const struct layout *layout, struct slice key, struct slice row)
{
    return stage_rewrite(&txn->stage, txn->step, layout, key, row);
}
