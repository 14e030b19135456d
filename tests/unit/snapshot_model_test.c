/* Snapshots and scans against copies of the table. Each reader keeps a scan half done while transactions, its
 * own among them, write, undo and commit. A large table takes several batches to read, and a transaction
 * that changes much of it spills its write set. */
#include <stdlib.h>

#include "tests/unit/model.h"
#include "tests/unit/model_table.h"
#include "txn/mvcc/scan.h"
#include "txn/mvcc/snapshot.h"
#include "txn/txn.h"

enum {
    READERS = 6,
    MOST_IDS = 1500,
    ROWS_AT_ONCE = 16,
    ALL_PARTS = INT32_MAX,
};

struct reader {
    struct model_txn *txn;
    struct snapshot *snapshot;
    struct scan *scans[MODEL_KEYS];
    bool is_taken;
    uint64_t epoch;

    struct model_row committed[MOST_IDS]; /* when the snapshot was taken */
    int own_changes;                      /* how many of its transaction's it sees */
    bool outlived_commit;                 /* those can no longer be undone */
    struct model_row rows[MOST_IDS];      /* the two together */

    bool is_scanning;
    enum model_key key;
    bool backward;
    int64_t low;
    int64_t high;
    struct model_row last; /* that the scan gave */
};

static struct model_txn txns[MODEL_TXNS];
static struct model_table table;
static struct reader readers[READERS];

static void overlay_own_changes(struct reader *reader)
{
    int count;
    const struct model_change *changes = model_changes(reader->txn, &count);
    if (reader->own_changes > count)
        reader->own_changes = count;
    memcpy(reader->rows, reader->committed, (size_t)table.id_count * sizeof *reader->rows);
    for (int i = 0; i < reader->own_changes; i++)
        reader->rows[changes[i].after.id] = changes[i].after;
}

/* ---- Writers ---- */

static void change_rows(void)
{
    model_change_rows(&txns[model_below(MODEL_TXNS)], &table,
                      1 + model_below(model_chance(3) ? table.id_count : 8));
}

static void commit(void)
{
    struct model_txn *txn = &txns[model_below(MODEL_TXNS)];
    model_commit(txn, &table);
    for (struct reader *reader = readers; reader < readers + READERS; reader++)
        reader->outlived_commit |= reader->txn == txn;
}

static void undo_or_roll_back(void)
{
    struct model_txn *txn = &txns[model_below(MODEL_TXNS)];
    if (model_chance(70))
        model_undo_some_steps(txn, &table);
    else
        model_rollback(txn, &table);
    for (struct reader *reader = readers; reader < readers + READERS; reader++) {
        if (reader->txn == txn && !reader->outlived_commit)
            overlay_own_changes(reader);
    }
}

/* ---- Snapshots ---- */

/* It does not see the work of the step in which it is taken. Under an equal epoch it sees the same rows. */
static void take(struct reader *reader)
{
    static struct model_row earlier[MOST_IDS];
    memcpy(earlier, reader->rows, (size_t)table.id_count * sizeof *earlier);
    if (model_chance(70))
        txn_begin_step(reader->txn->txn);
    MODEL_OK(snapshot_take(reader->snapshot));
    for (int id = 0; id < table.id_count; id++)
        reader->committed[id] = table.slots[id].committed;
    const struct model_change *changes = model_changes(reader->txn, &reader->own_changes);
    while (reader->own_changes > 0 && changes[reader->own_changes - 1].step == txn_step(reader->txn->txn))
        reader->own_changes--;
    overlay_own_changes(reader);

    if (reader->is_taken && snapshot_epoch(reader->snapshot) == reader->epoch) {
        for (int id = 0; id < table.id_count; id++)
            MODEL_EQUAL(reader->rows[id].version, earlier[id].version);
    }
    reader->epoch = snapshot_epoch(reader->snapshot);
    reader->is_taken = true;
    reader->outlived_commit = false;
    reader->is_scanning = false;
}

static void take_or_move_on(void)
{
    take(&readers[model_below(READERS)]);
}

static void release(void)
{
    struct reader *reader = &readers[model_below(READERS)];
    snapshot_release(reader->snapshot);
    reader->is_taken = false;
}

static struct reader *draw_reader(void)
{
    struct reader *reader = &readers[model_below(READERS)];
    if (!reader->is_taken)
        take(reader);
    return reader;
}

/* ---- Scans ---- */

static void seek(struct reader *reader)
{
    reader->key = model_chance(40) ? BY_TABLE_KEY : (enum model_key)model_below(MODEL_KEYS);
    reader->backward = model_chance(50);
    reader->low = model_chance(50) ? INT64_MIN : model_draw_bound(&table, reader->key);
    reader->high = model_chance(50) ? INT64_MAX : model_draw_bound(&table, reader->key);
    reader->last.version = 0;
    reader->is_scanning = true;
    struct buffer low = { 0 };
    struct buffer high = { 0 };
    struct key_range range = { 0 };
    if (reader->low != INT64_MIN)
        range.low = model_encode(&low, &table, reader->key, reader->low);
    if (reader->high != INT64_MAX)
        range.high = model_encode(&high, &table, reader->key, reader->high);
    MODEL_OK(scan_seek(reader->scans[reader->key], reader->snapshot, range, reader->backward));
    buffer_free(&low);
    buffer_free(&high);
}

static int compare_in_scan(const void *a, const void *b, void *context)
{
    const struct reader *reader = context;
    return model_compare(a, b, reader->key, reader->backward ? ALL_PARTS : 0);
}

/* The rows that the scan has yet to give, in order. */
static int list_remaining(struct reader *reader, struct model_row *remaining)
{
    int count = 0;
    for (const struct model_row *row = reader->rows; row < reader->rows + table.id_count; row++) {
        int64_t part = model_first_part(row, reader->key);
        if (row->version != 0 && part >= reader->low && part < reader->high &&
            (reader->last.version == 0 || compare_in_scan(row, &reader->last, reader) > 0))
            remaining[count++] = *row;
    }
    qsort_r(remaining, (size_t)count, sizeof *remaining, compare_in_scan, reader);
    return count;
}

static void read_on(void)
{
    static struct model_row remaining[MOST_IDS];
    struct reader *reader = draw_reader();
    if (!reader->is_scanning || model_chance(10))
        seek(reader);
    int total = list_remaining(reader, remaining);
    int wanted = 1 + model_below(model_chance(30) ? table.id_count : 10);
    for (int done = 0; done < wanted && reader->is_scanning;) {
        struct record records[ROWS_AT_ONCE];
        int count;
        MODEL_EQUAL(
            scan_next_rows(reader->scans[reader->key], records, 1 + model_below(ROWS_AT_ONCE), &count),
            done < total ? STATUS_OK : STATUS_END);
        MODEL_EQUAL(done + count <= total, true);
        reader->is_scanning = done < total;
        for (int i = 0; i < count; i++) {
            reader->last = remaining[done++];
            MODEL_EQUAL(model_decode(&table, &records[i]).version, reader->last.version);
        }
    }
}

/* By a key that the snapshot has, or that a row has now. */
static void read_one_row(void)
{
    struct reader *reader = draw_reader();
    int id = model_below(table.id_count);
    int64_t key = model_chance(50) ? reader->rows[id].key : table.slots[id].committed.key;
    int version = 0;
    for (const struct model_row *row = reader->rows; row < reader->rows + table.id_count; row++)
        version = row->version != 0 && row->key == key ? row->version : version;

    struct scan *scan = reader->scans[BY_TABLE_KEY];
    struct buffer bytes = { 0 };
    struct record record;
    reader->is_scanning &= reader->key != BY_TABLE_KEY;
    MODEL_OK(scan_seek_row(scan, reader->snapshot, model_encode(&bytes, &table, BY_TABLE_KEY, key)));
    if (version != 0) {
        MODEL_OK(scan_next(scan, &record));
        MODEL_EQUAL(model_decode(&table, &record).version, version);
    }
    MODEL_EQUAL(scan_next(scan, &record), STATUS_END);
    buffer_free(&bytes);
}

/* ---- Rounds ---- */

static void open_reader(struct reader *reader, struct model_txn *txn)
{
    memset(reader, 0, sizeof *reader);
    reader->txn = txn;
    MODEL_OK(snapshot_create(txn_mvcc(txn->txn), &table.layout.id, 1, &reader->snapshot));
    for (int key = 0; key < MODEL_KEYS; key++)
        MODEL_OK(scan_create(txn_mvcc(txn->txn), &table.layout, key, &reader->scans[key]));
}

static void close_reader(struct reader *reader)
{
    for (int key = 0; key < MODEL_KEYS; key++)
        scan_free(reader->scans[key]);
    snapshot_free(reader->snapshot);
}

static void play(int id_count, int times)
{
    static const struct model_operation operations[] = {
        { change_rows, 30 }, { commit, 12 },  { undo_or_roll_back, 6 }, { take_or_move_on, 8 },
        { release, 2 },      { read_on, 35 }, { read_one_row, 7 },
    };
    for (int i = 0; i < MODEL_TXNS; i++)
        model_open(&txns[i]);
    model_create_table(txns, &table, id_count, model_chance(50), 70);
    for (int i = 0; i < READERS; i++)
        open_reader(&readers[i], &txns[i % MODEL_TXNS]);
    model_run(operations, COUNT_OF(operations), times);
    for (int i = 0; i < READERS; i++)
        close_reader(&readers[i]);
    for (int i = 0; i < MODEL_TXNS; i++)
        model_close(&txns[i]);
    model_free_table(&table);
}

static void play_small(void)
{
    play(10 + model_below(90), 3000);
}

static void play_large(void)
{
    play(MOST_IDS, 800);
}

static void scans_of_a_few_busy_rows_agree(void)
{
    model_play(play_small, 4);
}

static void scans_of_many_batches_agree(void)
{
    model_play(play_large, 2);
}

UNIT_SUITE(UNIT_CASE(scans_of_a_few_busy_rows_agree), UNIT_CASE(scans_of_many_batches_agree))
