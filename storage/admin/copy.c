/* Filling a copy. Its trees are written anew, so they are packed, and every page of the original is verified
 * on the way. An entry of the log says what a key is to be, whatever it was; so replaying the log from before
 * the copying puts right whatever changed meanwhile. */
#include "storage/admin/copy.h"

#include "storage/bdb/tree_writer.h"
#include "storage/btree/pending.h"
#include "storage/database.h"
#include "storage/tree.h"
#include "storage/write_batch.h"

enum {
    BATCH_BYTES = 128 * 1024,
    SYSKEY_GAP = 1 << 24
};

struct copying {
    struct copy *copy;
    struct store *original;
    struct buffer trees;
    struct buffer next_key;
    struct tree_batch batch;
    struct tree_writer *system;
    struct tree_writer *writer;
};

static struct pending_file new_file(uint64_t tree)
{
    return (struct pending_file){ tree, 0, PENDING_NEW };
}

static int put_entry(struct copying *copying, uint64_t tree, struct tree_entry entry)
{
    struct system_key key;
    if (tree == TREE_SYSTEM)
        return entry.key.data[0] == RECORD_TREE_FILE
                   ? STATUS_OK
                   : tree_writer_put(copying->system, entry.key, entry.value);
    if (copying->writer == NULL) {
        TRY(tree_writer_put(copying->system, system_key(&key, RECORD_TREE_FILE, tree), slice_of(NULL, 0)));
        TRY(tree_writer_open(&copying->copy->directory, copying->copy->diag, new_file(tree),
                             &copying->writer));
    }
    return tree_writer_put(copying->writer, entry.key, entry.value);
}

static int read_batch(struct copying *copying, uint64_t tree, double *fraction)
{
    struct tree_request request = {
        .tree = tree, .low = buffer_slice(&copying->next_key), .bytes = BATCH_BYTES, .as_of = LATEST
    };
    TRY(store_latch_for_task(copying->original));
    int status = tree_position(copying->original, tree, request.low, fraction);
    if (status == STATUS_OK)
        status = tree_read(copying->original, &request, &copying->batch);
    store_unlatch(copying->original);
    return status;
}

static int copy_entries(struct copying *copying, uint64_t tree, double done, double share)
{
    const struct tree_batch *batch = &copying->batch;
    copying->next_key.length = 0;
    for (;;) {
        double fraction;
        TRY(read_batch(copying, tree, &fraction));
        observer_advance(copying->copy->observer, done + share * fraction);
        for (int i = 0; i < batch->count; i++) {
            if (batch->entries[i].value.data != NULL)
                TRY(put_entry(copying, tree, batch->entries[i]));
        }
        if (batch->is_last)
            return STATUS_OK;
        TRY(buffer_set(&copying->next_key, batch->entries[batch->count - 1].key));
        TRY(buffer_append_byte(&copying->next_key, 0));
    }
}

/* The copy has no snapshots, so it needs neither their versions nor their moves. */
static int copy_all(struct copying *copying)
{
    struct copy *copy = copying->copy;
    TRY(store_latch_for_task(copying->original));
    int status = tree_list(copying->original, &copying->trees);
    store_unlatch(copying->original);
    TRY(status);
    TRY(tree_writer_open(&copy->directory, copy->diag, new_file(TREE_SYSTEM), &copying->system));
    const uint64_t *trees = (const uint64_t *)copying->trees.data;
    size_t count = copying->trees.length / sizeof *trees;
    observer_begin(copy->observer, "Copying the tables");
    for (size_t i = 0; i < count; i++) {
        if (trees[i] == TREE_VERSIONS || trees[i] == TREE_MOVES)
            continue;
        status = copy_entries(copying, trees[i], (double)i / (double)count, 1 / (double)count);
        bool has_file = copying->writer != NULL;
        TRY(tree_writer_close(&copying->writer, status));
        if (has_file)
            TRY(pending_sync(&copy->directory, copy->diag, new_file(trees[i])));
    }
    return STATUS_OK;
}

int copy_trees(struct copy *copy, struct store *original, const uint64_t next[COUNTER_COUNT])
{
    struct copying copying = { .copy = copy, .original = original };
    int status = tree_writer_close(&copying.system, copy_all(&copying));
    buffer_free(&copying.trees);
    buffer_free(&copying.next_key);
    tree_batch_free(&copying.batch);
    TRY(status);
    TRY(pending_sync(&copy->directory, copy->diag, new_file(TREE_SYSTEM)));
    struct checkpoint checkpoint = { .database_id = random_id(),
                                     .generation = 1,
                                     .end.commit = copy->position.end.commit,
                                     .is_closed = true };
    memcpy(checkpoint.next, next, sizeof checkpoint.next);
    TRY(control_create(&copy->directory, copy->diag, checkpoint));
    const struct store_options *like = &original->database->options;
    struct store_options options = { .is_unfinished = true,
                                     .memtable_bytes = like->memtable_bytes,
                                     .patience = like->patience };
    return store_open(&copy->store, copy->diag, copy->directory.home, &options);
}

int copy_add_record(struct copy *copy, const struct wal_reader *reader, const struct record_header *record)
{
    struct store *store = &copy->store;
    TRY(run_copy_named(reader->directory, &copy->directory, copy->diag, record_entries(record), false));
    TRY(buffer_set(&copy->record, slice_of(record, record->length)));
    TRY(store_latch(store));
    int status = store_write_record(store, (struct record_header *)copy->record.data);
    store_unlatch(store);
    TRY(status);
    copy->position.generation = reader->header.generation;
    copy->position.end = reader->end;
    copy->position.time = record->time;
    return store->merge_debt == 0 ? STATUS_OK : merge_pay_debt(store);
}

int copy_finish(struct copy *copy)
{
    uint64_t first;
    TRY(store_latch(&copy->store));
    int status = counter_take(&copy->store, COUNTER_SYSKEY, SYSKEY_GAP, &first);
    store_unlatch(&copy->store);
    return first_error(status, store_close(&copy->store));
}
