/* A write batch: the puts and deletes of one commit, which are applied in order, and all or none. It is the
 * only way to change a tree. It can be built without the latch, since its numbers are filled in later
 * (wal/entry.h). */
#ifndef STORAGE_WRITE_BATCH_H
#define STORAGE_WRITE_BATCH_H

#include "storage/store.h"
#include "storage/wal/run.h"

/* Set `store`, and zero the rest. */
struct write_batch {
    struct store *store;

    /* The caller may set these before it is written. */
    uint64_t commit; /* from counter_take; if it is 0, writing takes one */
    uint64_t syskey_shift;
    int64_t time;     /* UTC; likewise */
    bool will_sync;   /* store_await_durable is to follow */
    bool is_rollback; /* so it may use the disk's margin (space.c), and can be done again */

    struct buffer record;
    size_t count;
    uint64_t tree; /* of the last entry */
    uint64_t owner;
    size_t added_bytes; /* to trees other than the system's */
    bool is_sorted;
    struct run_writer *run;
};

void batch_clear(struct write_batch *batch);
void batch_free(struct write_batch *batch);

int batch_add(struct write_batch *batch, const struct batch_entry *entry);

static inline int batch_put(struct write_batch *batch, uint64_t tree, struct slice key, struct slice value)
{
    return batch_add(batch, &(struct batch_entry){ .tree = tree, .key = key, .value = value });
}

/* A missing key is no error. */
static inline int batch_delete(struct write_batch *batch, uint64_t tree, struct slice key)
{
    return batch_add(batch, &(struct batch_entry){ .tree = tree, .key = key, .flags = ENTRY_DELETES });
}

/* Outside the latch, on an empty batch: between these two, keys ascend for as long as the tree and its owner
 * stay the same. If they are many they go to a sorted run, and writing the batch is as quick as if they were
 * few. */
void batch_begin_sorted(struct write_batch *batch);
int batch_end_sorted(struct write_batch *batch);

static inline bool batch_is_large(const struct write_batch *batch)
{
    return batch->run != NULL;
}

/* The entries so far of a batch that is not large, for entry_decode. */
static inline struct slice batch_entries(const struct write_batch *batch)
{
    return slice_from(buffer_slice(&batch->record), batch->count == 0 ? 0 : sizeof(struct record_header));
}

/* Under the latch: appends the batch to the log, makes it visible, and clears it. It then survives the death
 * of any process. *commit is its place in the log. Call store_maintain once the latch has gone. */
int store_write(struct write_batch *batch, uint64_t *commit);

/* The same for a record of another database's log, which keeps its numbers and gets a new checksum. A run
 * that it names must be here. */
int store_write_record(struct store *store, struct record_header *record);

/* For recovery: makes a record that is in the log visible. */
int store_apply_record(struct store *store, const struct record_header *record);

#endif
