/* Building a batch as the record that it will be in the log, or as a sorted run that such a record names. */
#include "storage/write_batch.h"

#include "storage/database.h"
#include "storage/tree.h"

enum {
    LARGEST_REPLICATED_RUN = 1024 * 1024 * 1024, /* every node holds it in memory */
    LARGEST_RECORD = 1024 * 1024, /* whose entries go into the memtable in a few milliseconds */
    MEMTABLE_SHARE = 8,           /* of a small one */
    BYTES_PER_ENTRY = 128         /* that take as long as adding an entry does */
};

void batch_clear(struct write_batch *batch)
{
    if (batch->run != NULL)
        run_writer_free(batch->run, false);
    if (batch->record.capacity > 4 * (size_t)LARGEST_RECORD)
        buffer_free(&batch->record);
    batch->record.length = 0;
    *batch = (struct write_batch){ .store = batch->store, .record = batch->record };
}

void batch_free(struct write_batch *batch)
{
    batch_clear(batch);
    buffer_free(&batch->record);
}

static int move_to_run(struct write_batch *batch)
{
    TRY(run_writer_create(&batch->store->database->directory, batch->store->diag, &batch->run));
    struct slice entries = batch->count == 0 ? slice_of(NULL, 0) : batch_entries(batch);
    for (struct batch_entry entry = { 0 }; entry_decode(&entries, &entry);) {
        entry.flags &= ~(unsigned)ENTRY_NAMES_TREE;
        TRY(run_writer_add(batch->run, &entry));
    }
    batch->record.length = sizeof(struct record_header);
    batch->count = 0;
    return STATUS_OK;
}

static int add_to_record(struct write_batch *batch, struct batch_entry entry)
{
    if (entry.tree != batch->tree || entry.owner != batch->owner)
        entry.flags |= ENTRY_NAMES_TREE;
    batch->tree = entry.tree;
    batch->owner = entry.owner;
    batch->count++;
    return entry_encode(&batch->record, &entry);
}

static bool is_too_large(const struct write_batch *batch, const struct batch_entry *entry)
{
    size_t share = batch->store->database->state->memtable_limit / MEMTABLE_SHARE;
    size_t largest = share < LARGEST_RECORD ? share : LARGEST_RECORD;
    return batch->record.length + entry->value.length > largest || batch->count * BYTES_PER_ENTRY >= largest;
}

static int add_to_run(struct write_batch *batch, const struct batch_entry *entry)
{
    if (batch->store->is_replica && run_writer_size(batch->run) > LARGEST_REPLICATED_RUN)
        return diag_error(batch->store->diag, ERR_LIMIT,
                          "In a cluster, one commit can write 1 GiB at most. Commit more often.");
    return run_writer_add(batch->run, entry);
}

int batch_add(struct write_batch *batch, const struct batch_entry *entry)
{
    if (batch->record.length == 0) {
        TRY(buffer_reserve(&batch->record, sizeof(struct record_header)));
        batch->record.length = sizeof(struct record_header);
    }
    if ((entry->flags & ENTRY_DELETES) == 0 && entry->tree != TREE_SYSTEM)
        batch->added_bytes += entry->key.length + entry->value.length;
    if (batch->is_sorted && batch->run == NULL && is_too_large(batch, entry))
        TRY(move_to_run(batch));
    return batch->is_sorted && batch->run != NULL ? add_to_run(batch, entry) : add_to_record(batch, *entry);
}

void batch_begin_sorted(struct write_batch *batch)
{
    batch->is_sorted = true;
}

int batch_end_sorted(struct write_batch *batch)
{
    batch->is_sorted = false;
    if (batch->run == NULL)
        return STATUS_OK;
    struct slice names;
    TRY(run_writer_finish(batch->run, &names));
    for (struct batch_entry entry = { 0 }; entry_decode(&names, &entry);)
        TRY(add_to_record(batch, entry));
    return STATUS_OK;
}
