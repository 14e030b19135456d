/* Long runs of appends and deletes, which the merge makes without Berkeley DB, between changes that it makes
 * with it. Both must go on from the other's pages, and Berkeley DB's own verifier must accept them. */
#include <db.h>
#include <stdio.h>

#include "base/clock.h"
#include "storage/admin/admin.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "tests/unit/model.h"

enum {
    TREE = FIRST_USER_TREE,
    KEYS = 40000,
    LONGEST_RUN = 3000
};

static struct {
    struct diag diag;
    struct store store;
    struct write_batch batch;
    char directory[32];
    size_t key_length; /* long keys make a deep tree */
    int end;
    size_t lengths[KEYS]; /* of the values; 0 for none */
} model;

static struct slice key_of(int key)
{
    static char bytes[256];
    put_u64(bytes + model.key_length - sizeof(uint64_t), (uint64_t)key);
    memset(bytes, 'k', model.key_length - sizeof(uint64_t));
    return slice_of(bytes, model.key_length);
}

static void change(int first, int count, size_t length)
{
    static const char value[5000];
    uint64_t commit;
    for (int key = first; key < first + count && key < KEYS; key++) {
        model.lengths[key] = length;
        MODEL_OK(length == 0 ? batch_delete(&model.batch, TREE, key_of(key))
                             : batch_put(&model.batch, TREE, key_of(key), slice_of(value, length)));
    }
    MODEL_OK(store_latch(&model.store));
    MODEL_OK(store_write(&model.batch, &commit));
    store_unlatch(&model.store);
}

static void append(void)
{
    int count = model_below(LONGEST_RUN);
    change(model.end, count, 1 + (size_t)model_below(300));
    model.end += count;
}

static void delete_run(void)
{
    int first = model_chance(50) ? 0 : model_below(model.end + 1);
    while (first < KEYS && model.lengths[first] == 0)
        first++;
    change(first, model_below(LONGEST_RUN), 0);
}

static void put_few(void)
{
    change(model_below(model.end + 1), 1 + model_below(3), model_chance(30) ? 5000 : 50);
}

static void compare_entries(void)
{
    struct tree_cursor cursor;
    MODEL_OK(store_latch(&model.store));
    MODEL_OK(tree_cursor_open(&model.store, TREE, &cursor));
    int status = tree_cursor_seek(&cursor, key_of(0));
    for (int key = 0; key < KEYS; key++) {
        if (model.lengths[key] == 0)
            continue;
        MODEL_OK(status);
        MODEL_EQUAL(slice_equal(cursor.entry.key, key_of(key)), true);
        MODEL_EQUAL(cursor.entry.value.length, model.lengths[key]);
        status = tree_cursor_step(&cursor, false);
    }
    MODEL_EQUAL(status, STATUS_END);
    tree_cursor_close(&cursor);
    store_unlatch(&model.store);
}

static void merge_and_verify(void)
{
    struct observer observer = { .diag = &model.diag };
    MODEL_OK(store_checkpoint(&model.store, 0, model_chance(50) ? &observer : NULL));
    MODEL_OK(tree_verify(&model.store, TREE, "the model", &observer));
    MODEL_EQUAL(observer.fault_count, 0);
    compare_entries();
}

static void open_store(size_t key_length)
{
    static int rounds;
    struct store_options options = { .cache_bytes = 1 << 20,
                                     .memtable_bytes = 32 << 20,
                                     .patience = FOREVER };
    memset(&model, 0, sizeof model);
    model.key_length = key_length;
    snprintf(model.directory, sizeof model.directory, "store.%d", rounds++);
    MODEL_OK(store_open(&model.store, &model.diag, model.directory, &options));
    model.batch.store = &model.store;
}

static void close_and_verify(void)
{
    char path[64];
    DB *db;
    batch_free(&model.batch);
    MODEL_OK(store_close(&model.store));
    snprintf(path, sizeof path, "%s/tree.%d", model.directory, TREE);
    MODEL_EQUAL(db_create(&db, NULL, 0), 0);
    MODEL_EQUAL(db->verify(db, path, NULL, NULL, 0), 0);
}

static void play_round(void)
{
    static const struct model_operation operations[] = {
        { append, 4 }, { delete_run, 3 }, { put_few, 4 }, { merge_and_verify, 4 }
    };
    open_store(model_chance(50) ? sizeof(uint64_t) : 200);
    put_few();
    merge_and_verify();
    model_run(operations, COUNT_OF(operations), 80);
    close_and_verify();
}

static void runs_agree_with_an_array(void)
{
    model_play(play_round, 4);
}

static int64_t file_size(void)
{
    MODEL_OK(store_latch(&model.store));
    int64_t bytes = tree_bytes(&model.store, TREE);
    store_unlatch(&model.store);
    return bytes;
}

static void pass_queue(void)
{
    open_store(sizeof(uint64_t));
    change(0, 2 * LONGEST_RUN, 100);
    merge_and_verify();
    int64_t size = file_size();
    for (int head = 0; head + 3 * LONGEST_RUN < KEYS; head += LONGEST_RUN) {
        change(head, LONGEST_RUN, 0);
        change(head + 2 * LONGEST_RUN, LONGEST_RUN, 100);
        merge_and_verify();
    }
    MODEL_EQUAL(file_size() < size + size / 10, true);
    close_and_verify();
}

static void a_queue_uses_its_pages_again(void)
{
    model_play(pass_queue, 1);
}

UNIT_SUITE(UNIT_CASE(runs_agree_with_an_array), UNIT_CASE(a_queue_uses_its_pages_again))
