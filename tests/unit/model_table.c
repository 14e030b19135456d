/* Making the same changes in a table and in its reference. */
#include "tests/unit/model_table.h"

#include <stdlib.h>

#include "base/clock.h"
#include "tests/unit/model.h"
#include "txn/lock_row.h"
#include "txn/mvcc/scan.h"
#include "txn/mvcc/snapshot.h"
#include "txn/schema.h"
#include "txn/txn.h"
#include "txn/write.h"
#include "value/value.h"

enum {
    ID,
    GROUP,
    DUE,
    ROW_VERSION,
    PADDING,
    COLUMNS,
    SYSKEY = COLUMNS,
    MOST_PADDING = 400,
    MOST_PARTS = 3,
};

void model_open(struct model_txn *txn)
{
    *txn = (struct model_txn){ .settings = { .lock_timeout = FOREVER,
                                             .hold_timeout = FOREVER,
                                             .cache_bytes = (size_t)4 << 20,
                                             .memtable_bytes = (size_t)64 << 10 },
                               .budget.limit = (size_t)512 * 1024 };
    MODEL_OK(txn_open("model", &txn->settings, &txn->diag, &txn->budget, &txn->txn));
    lock_bound_waits(txn_locker(txn->txn), AT_ONCE);
}

void model_close(struct model_txn *txn)
{
    MODEL_OK(txn_close(txn->txn));
    buffer_free(&txn->changes);
}

/* ---- Rows and keys ---- */

struct model_row model_decode(const struct model_table *table, const struct record *record)
{
    static struct diag diag;
    struct value values[COLUMNS + 1];
    MODEL_OK(layout_read_all(&table->layout, &diag, record, values));
    return (struct model_row){ .version = (int)values[ROW_VERSION].exact,
                               .id = (int)values[ID].exact,
                               .group = (int)values[GROUP].exact,
                               .due = (int64_t)values[DUE].exact,
                               .key = (int64_t)values[table->layout.has_syskey ? SYSKEY : ID].exact };
}

static int64_t part_of(const struct model_row *row, enum model_key key, int part)
{
    if (part == 0 && (key == BY_GROUP || key == BY_GROUP_AND_DUE))
        return row->group;
    return (part == 0 && key == BY_DUE) || (part == 1 && key == BY_GROUP_AND_DUE) ? row->due : row->key;
}

int64_t model_first_part(const struct model_row *row, enum model_key key)
{
    return part_of(row, key, 0);
}

int model_compare(const struct model_row *a, const struct model_row *b, enum model_key key,
                  int reversed_parts)
{
    for (int part = 0; part < MOST_PARTS; part++) {
        int64_t left = part_of(a, key, part);
        int64_t right = part_of(b, key, part);
        if (left != right)
            return (left < right) == (part < reversed_parts) ? 1 : -1;
    }
    return 0;
}

struct slice model_encode(struct buffer *out, const struct model_table *table, enum model_key key,
                          int64_t value)
{
    struct value part = value_exact(value);
    out->length = 0;
    MODEL_OK(layout_append_part(out, &table->layout, table->keys[key].parts, &part));
    return buffer_slice(out);
}

int64_t model_draw_bound(const struct model_table *table, enum model_key key)
{
    if (key == BY_TABLE_KEY)
        return table->slots[model_below(table->id_count)].committed.key + model_below(2);
    return model_below(key == BY_DUE ? (int)table->now + MODEL_TIMES + 1 : MODEL_GROUPS + 1);
}

/* ---- The reference ---- */

const struct model_row *model_latest(const struct model_txn *txn, const struct model_table *table, int id)
{
    const struct model_slot *slot = &table->slots[id];
    return slot->holder == txn ? &slot->latest : &slot->committed;
}

bool model_is_held_by_other(const struct model_txn *txn, const struct model_table *table, int id)
{
    return table->slots[id].holder != NULL && table->slots[id].holder != txn;
}

const struct model_change *model_changes(const struct model_txn *txn, int *count)
{
    *count = (int)(txn->changes.length / sizeof(struct model_change));
    return (const struct model_change *)txn->changes.data;
}

static void note_change(struct model_txn *txn, struct model_table *table, struct model_row row, bool is_write)
{
    struct model_slot *slot = &table->slots[row.id];
    struct model_change change = { txn_step(txn->txn), slot->holder == txn, is_write, slot->latest, row };
    MODEL_OK(buffer_append(&txn->changes, &change, sizeof change));
    slot->holder = txn;
    slot->latest = row;
}

static void forget_changes(struct model_txn *txn, struct model_table *table, uint64_t step)
{
    int count;
    const struct model_change *changes = model_changes(txn, &count);
    for (; count > 0 && changes[count - 1].step >= step; count--) {
        const struct model_change *change = &changes[count - 1];
        table->slots[change->after.id].latest = change->before;
        table->slots[change->after.id].holder = change->was_held ? txn : NULL;
    }
    txn->changes.length = (size_t)count * sizeof *changes;
}

/* ---- Changes ---- */

/* An update often leaves the indexed columns as they were. */
static struct model_row draw_version(struct model_table *table, struct model_row row, struct value *values)
{
    static const char padding[MOST_PADDING];
    if (row.version == 0 || model_chance(30))
        row.group = model_below(MODEL_GROUPS);
    if (row.version == 0 || model_chance(50))
        row.due = model_below((int)table->now + MODEL_TIMES);
    row.version = ++table->last_version;
    row.commit = 0;
    values[ID] = value_exact(row.id);
    values[GROUP] = value_exact(row.group);
    values[DUE] = value_exact(row.due);
    values[ROW_VERSION] = value_exact(row.version);
    values[PADDING] = value_bytes(padding, (size_t)model_below(MOST_PADDING));
    values[SYSKEY] = value_null();
    return row;
}

static void insert(struct model_txn *txn, struct model_table *table, int id)
{
    struct value values[COLUMNS + 1];
    struct model_row row = draw_version(table, (struct model_row){ .id = id }, values);
    MODEL_OK(write_insert(txn->txn, &table->layout, values));
    row.key = table->layout.has_syskey ? (int64_t)values[SYSKEY].exact : id;
    note_change(txn, table, row, true);
}

void model_update(struct model_txn *txn, struct model_table *table, const struct record *record, int id,
                  int writer)
{
    struct value values[COLUMNS + 1];
    struct model_row row = draw_version(table, *model_latest(txn, table, id), values);
    row.writer = writer;
    MODEL_OK(write_update(txn->txn, &table->layout, record, values));
    MODEL_OK(write_finish(txn->txn, &table->layout));
    note_change(txn, table, row, true);
}

void model_delete(struct model_txn *txn, struct model_table *table, const struct record *record, int id)
{
    MODEL_OK(write_delete(txn->txn, &table->layout, record));
    note_change(txn, table, (struct model_row){ .id = id }, true);
}

static void lock_and_change(struct model_txn *txn, struct model_table *table, const struct model_row *row)
{
    struct buffer key = { 0 };
    struct buffer copy = { 0 };
    struct row_request request = { .layout = &table->layout,
                                   .key = model_encode(&key, table, BY_TABLE_KEY, row->key),
                                   .mode = ROW_EXCLUSIVE };
    struct record record;
    MODEL_OK(lock_row(txn->txn, &request, &copy, &record));
    MODEL_EQUAL(model_decode(table, &record).version, row->version);
    if (model_chance(20))
        note_change(txn, table, *row, false);
    else if (model_chance(30))
        model_delete(txn, table, &record, row->id);
    else
        model_update(txn, table, &record, row->id, 0);
    buffer_free(&key);
    buffer_free(&copy);
}

void model_change_rows(struct model_txn *txn, struct model_table *table, int count)
{
    txn_begin_step(txn->txn);
    MODEL_OK(lock_table(txn_locker(txn->txn), &table->layout, TABLE_WRITE));
    int first = model_below(table->id_count);
    for (int i = 0; i < count && i < table->id_count; i++) {
        int id = (first + i) % table->id_count;
        if (model_is_held_by_other(txn, table, id))
            continue;
        const struct model_row *row = model_latest(txn, table, id);
        if (row->version == 0)
            insert(txn, table, id);
        else
            lock_and_change(txn, table, row);
    }
}

/* The rows that a commit has added come after all others, in the order in which they were inserted. */
static void learn_syskeys(struct model_txn *txn, struct model_table *table)
{
    struct snapshot *snapshot;
    struct scan *scan;
    struct buffer low = { 0 };
    MODEL_OK(snapshot_create(txn_mvcc(txn->txn), &table->layout.id, 1, &snapshot));
    MODEL_OK(snapshot_take(snapshot));
    MODEL_OK(scan_create(txn_mvcc(txn->txn), &table->layout, BY_TABLE_KEY, &scan));
    struct key_range range = { .low = model_encode(&low, table, BY_TABLE_KEY, table->last_syskey + 1) };
    MODEL_OK(scan_seek(scan, snapshot, range, false));
    int64_t least = PROVISIONAL_SYSKEY;
    struct record record;
    int status;
    while ((status = scan_next(scan, &record)) == STATUS_OK) {
        struct model_row stored = model_decode(table, &record);
        struct model_row *row = &table->slots[stored.id].committed;
        MODEL_EQUAL(stored.version, row->version);
        MODEL_EQUAL(row->key >= least, true);
        least = row->key + 1;
        row->key = stored.key;
        table->last_syskey = stored.key;
    }
    MODEL_EQUAL(status, STATUS_END);
    buffer_free(&low);
    scan_free(scan);
    snapshot_free(snapshot);
}

void model_commit(struct model_txn *txn, struct model_table *table)
{
    MODEL_OK(txn_commit(txn->txn));
    table->last_commit++;
    bool has_new_syskeys = false;
    int count;
    const struct model_change *changes = model_changes(txn, &count);
    for (int i = 0; i < count; i++) {
        struct model_slot *slot = &table->slots[changes[i].after.id];
        slot->holder = NULL;
        slot->committed = changes[i].after;
        if (slot->committed.commit == 0)
            slot->committed.commit = table->last_commit;
        has_new_syskeys |= slot->committed.key >= PROVISIONAL_SYSKEY;
    }
    txn->changes.length = 0;
    if (has_new_syskeys)
        learn_syskeys(txn, table);
}

void model_rollback(struct model_txn *txn, struct model_table *table)
{
    txn_rollback(txn->txn);
    forget_changes(txn, table, 0);
}

void model_undo_some_steps(struct model_txn *txn, struct model_table *table)
{
    int count;
    const struct model_change *changes = model_changes(txn, &count);
    if (count == 0)
        return;
    uint64_t step = changes[model_chance(50) ? count - 1 : model_below(count)].step;
    MODEL_OK(txn_undo(txn->txn, step));
    forget_changes(txn, table, step);
}

/* ---- The table ---- */

static void lay_out(struct model_table *table, bool has_syskey)
{
    static const char *const names[COLUMNS] = { "ID", "GRP", "DUE", "VERSION", "PADDING" };
    static const struct key_part parts[] = {
        { ID, false }, { GROUP, false }, { DUE, false }, { SYSKEY, false }
    };
    static struct type types[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        types[column] = type_of(column == PADDING ? TYPE_BLOB : TYPE_LARGEINT);
    table->keys[BY_TABLE_KEY] = (struct layout_key){
        .name = "the table key", .unique = !has_syskey, .part_count = 1, .parts = &parts[has_syskey ? 3 : 0]
    };
    table->keys[BY_GROUP] = (struct layout_key){ .part_count = 1, .parts = &parts[1] };
    table->keys[BY_GROUP_AND_DUE] = (struct layout_key){ .part_count = 2, .parts = &parts[1] };
    table->keys[BY_DUE] = (struct layout_key){ .part_count = 1, .parts = &parts[2] };
    table->layout = (struct layout){ .name = "the table",
                                     .column_count = COLUMNS,
                                     .types = types,
                                     .column_names = names,
                                     .has_syskey = has_syskey,
                                     .key_count = MODEL_KEYS,
                                     .keys = table->keys };
}

void model_create_table(struct model_txn *txn, struct model_table *table, int id_count, bool has_syskey,
                        int percent)
{
    *table =
        (struct model_table){ .id_count = id_count, .slots = calloc((size_t)id_count, sizeof *table->slots) };
    CU_ASSERT_PTR_NOT_NULL_FATAL(table->slots);
    lay_out(table, has_syskey);
    txn_begin_step(txn->txn);
    MODEL_OK(schema_begin_change(txn->txn));
    for (int key = 0; key < MODEL_KEYS; key++)
        MODEL_OK(schema_new_id(txn->txn, &table->keys[key].tree));
    table->layout.id = table->keys[BY_TABLE_KEY].tree;
    MODEL_OK(lock_table(txn_locker(txn->txn), &table->layout, TABLE_WRITE));
    /* A commit that writes no row keeps no tree, so the first id always has one. */
    for (int id = 0; id < id_count; id++) {
        if (id == 0 || model_chance(percent))
            insert(txn, table, id);
    }
    model_commit(txn, table);
}

void model_free_table(struct model_table *table)
{
    free(table->slots);
}
