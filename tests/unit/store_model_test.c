/* Storage against an array: batches small and large, merges at any stage, VACUUM and reopening, and every
 * kind of read. The memtable is tiny, so entries are in memtables, runs, pending files and trees by turns. */
#include <stdio.h>

#include "base/clock.h"
#include "storage/admin/admin.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "tests/unit/model.h"

enum {
    TREES = 2,
    KEYS = 1500,
    LONGEST = 6000,
    NO_KEY = -1
};

static struct {
    struct diag diag;
    struct store store;
    struct write_batch batch;
    char directory[32];
    int values[TREES][KEYS]; /* 0 for none */
    int last_value;
    int long_per_mille;
} model;

/* A few are long enough for overflow pages. */
static struct slice key_of(int key)
{
    static char bytes[LONGEST];
    size_t length = model.long_per_mille > 0 && key % 499 == 7 ? 1500 : 6 + (size_t)key % 9;
    memset(bytes, 'k', length);
    bytes[snprintf(bytes, sizeof bytes, "%05d", key)] = '.';
    return slice_of(bytes, length);
}

static struct slice value_of(int value)
{
    static char bytes[LONGEST];
    size_t length =
        value % 1000 < model.long_per_mille ? LONGEST - (size_t)value % 5000 : 12 + (size_t)value % 200;
    memset(bytes, value, length);
    memcpy(bytes, &value, sizeof value);
    return slice_of(bytes, length);
}

static void open_store(void)
{
    struct store_options options = { .cache_bytes = 32 << 10,
                                     .memtable_bytes = 64 << 10,
                                     .patience = FOREVER };
    MODEL_OK(store_open(&model.store, &model.diag, model.directory, &options));
    model.batch.store = &model.store;
}

static void reopen(void)
{
    MODEL_OK(store_close(&model.store));
    open_store();
}

static void write_stretch(int length, int percent_changed)
{
    int percent_deleted = model_below(4) * 33;
    int first = model_below(KEYS);
    uint64_t commit;
    batch_begin_sorted(&model.batch);
    for (int tree = model_below(TREES); tree < TREES; tree++) {
        for (int key = first; key < KEYS && key < first + length; key++) {
            if (!model_chance(percent_changed))
                continue;
            int value = model.values[tree][key] = model_chance(percent_deleted) ? 0 : ++model.last_value;
            MODEL_OK(value == 0 ? batch_delete(&model.batch, FIRST_USER_TREE + (uint64_t)tree, key_of(key))
                                : batch_put(&model.batch, FIRST_USER_TREE + (uint64_t)tree, key_of(key),
                                            value_of(value)));
        }
    }
    MODEL_OK(batch_end_sorted(&model.batch));
    MODEL_OK(store_latch(&model.store));
    MODEL_OK(store_write(&model.batch, &commit));
    store_unlatch(&model.store);
}

static void write_few(void)
{
    write_stretch(1 + model_below(30), 80);
}

static void write_many(void)
{
    write_stretch(KEYS, 5 + model_below(96));
}

static void maintain(void)
{
    store_maintain(&model.store);
    MODEL_EQUAL(model.diag.count, 0);
}

static int nearest(int tree, int key, int direction)
{
    while (key >= 0 && key < KEYS && model.values[tree][key] == 0)
        key += direction;
    return key >= 0 && key < KEYS ? key : NO_KEY;
}

static void require_entry(int tree, int key, struct tree_entry entry)
{
    MODEL_EQUAL(key != NO_KEY && slice_equal(entry.key, key_of(key)), true);
    MODEL_EQUAL(slice_equal(entry.value, value_of(model.values[tree][key])), true);
}

static void walk(void)
{
    int tree = model_below(TREES);
    int from = model_chance(30) ? 0 : model_below(KEYS);
    int direction = model_chance(50) ? 1 : -1;
    struct tree_cursor cursor;
    MODEL_OK(store_latch(&model.store));
    MODEL_OK(tree_cursor_open(&model.store, FIRST_USER_TREE + (uint64_t)tree, &cursor));
    int status = direction > 0 ? tree_cursor_seek(&cursor, key_of(from))
                               : tree_cursor_seek_before(&cursor, key_of(from));
    int key = nearest(tree, direction > 0 ? from : from - 1, direction);
    for (int steps = model_below(60); steps > 0 && key != NO_KEY; steps--) {
        MODEL_OK(status);
        require_entry(tree, key, cursor.entry);
        status = tree_cursor_step(&cursor, direction < 0);
        key = nearest(tree, key + direction, direction);
    }
    MODEL_EQUAL(status, key == NO_KEY ? STATUS_END : STATUS_OK);
    tree_cursor_close(&cursor);
    store_unlatch(&model.store);
}

static void get(void)
{
    int tree = model_below(TREES);
    int key = model_below(KEYS);
    struct slice value;
    MODEL_OK(store_latch(&model.store));
    int status = tree_get(&model.store, FIRST_USER_TREE + (uint64_t)tree, key_of(key), &value);
    MODEL_EQUAL(status, model.values[tree][key] == 0 ? STATUS_END : STATUS_OK);
    if (status == STATUS_OK)
        require_entry(tree, key, (struct tree_entry){ key_of(key), value });
    store_unlatch(&model.store);
}

static void read_batch(void)
{
    int tree = model_below(TREES);
    int key = model_below(KEYS);
    struct tree_batch batch = { 0 };
    struct tree_request request = { FIRST_USER_TREE + (uint64_t)tree, key_of(key),
                                    .bytes = (size_t)1 << model_below(19) };
    MODEL_OK(store_latch(&model.store));
    MODEL_OK(tree_read(&model.store, &request, &batch));
    store_unlatch(&model.store);
    for (int i = 0; i < batch.count; i++, key++)
        require_entry(tree, key = nearest(tree, key, 1), batch.entries[i]);
    MODEL_EQUAL(batch.is_last ? nearest(tree, key, 1) == NO_KEY : batch.count > 0, true);
    tree_batch_free(&batch);
}

static void read_in_merge(void *context, const char *activity, double fraction)
{
    (void)context;
    (void)activity;
    (void)fraction;
    write_few();
    walk();
}

static void vacuum_and_verify(void)
{
    uint64_t tree = FIRST_USER_TREE + (uint64_t)model_below(TREES);
    struct observer observer = { .diag = &model.diag, .progress = read_in_merge };
    MODEL_OK(store_checkpoint(&model.store, model_chance(50) ? tree : 0, &observer));
    MODEL_OK(tree_verify(&model.store, tree, "the model", &observer));
    MODEL_EQUAL(observer.fault_count, 0);
}

static void play_round(void)
{
    static const struct model_operation operations[] = {
        { write_few, 200 }, { write_many, 4 },  { maintain, 40 },         { walk, 100 },
        { get, 100 },       { read_batch, 20 }, { vacuum_and_verify, 2 }, { reopen, 1 }
    };
    static int rounds;
    memset(&model, 0, sizeof model);
    model.long_per_mille = model_below(3) * 2;
    snprintf(model.directory, sizeof model.directory, "store.%d", rounds++);
    open_store();
    model_run(operations, COUNT_OF(operations), 3000);
    batch_free(&model.batch);
    MODEL_OK(store_close(&model.store));
}

static void every_read_agrees_with_the_array(void)
{
    model_play(play_round, 3);
}

UNIT_SUITE(UNIT_CASE(every_read_agrees_with_the_array))
