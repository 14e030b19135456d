/* Committing a batch: its record goes to the log, and its entries to the memtable.
 *
 * Whatever can fail is done before the record is written. From then on the commit stands, and if its process
 * dies the next holder of the latch finishes it (store.c). */
#include <assert.h>

#include "base/clock.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/space.h"
#include "storage/write_batch.h"

/* False if the entries are damaged. */
static bool count_entries(const struct record_header *record, size_t *count)
{
    struct batch_entry entry = { 0 };
    *count = 0;
    for (struct slice entries = record_entries(record); entries.length > 0; ++*count) {
        if (!entry_decode(&entries, &entry) ||
            entry.key.length + ((entry.flags & ENTRY_NAMES_RUN) != 0) == 0 ||
            ((entry.flags & ENTRY_NAMES_RUN) && entry.value.length != sizeof(struct run_place)))
            return false;
    }
    return true;
}

static int reserve_for(struct store *store, const struct record_header *record)
{
    size_t count;
    if (!count_entries(record, &count))
        return diag_error(store->diag, ERR_DAMAGED, "The log of %s is damaged: a commit cannot be read.",
                          store_directory(store));
    return memtable_reserve(database_active(store->database), store->diag, count, record->length);
}

static void apply(struct store *store, const struct record_header *record)
{
    struct relocation relocation = { record->last[COUNTER_COMMIT], record->syskey_shift, record->time };
    memtable_add(database_active(store->database), record_entries(record), &relocation);
}

int store_apply_record(struct store *store, const struct record_header *record)
{
    TRY(reserve_for(store, record));
    apply(store, record);
    return STATUS_OK;
}

static int append(struct store *store, struct record_header *record, bool will_sync)
{
    struct database *database = store->database;
    uint32_t used = database_active(database)->state->used;
    TRY(wal_write(&database->wal, store->diag, record, will_sync));
    crash_point("commit.written");
    apply(store, record);
    wal_advance(&database->wal, record);
    merge_note_growth(store, used);
    return STATUS_OK;
}

static int try_to_write(struct write_batch *batch)
{
    struct store *store = batch->store;
    if (batch->added_bytes > 0 && !batch->is_rollback)
        TRY(space_charge(store, batch->added_bytes));
    TRY(memtable_reserve(database_active(store->database), store->diag, batch->count, batch->record.length));
    struct record_header *record = (struct record_header *)batch->record.data;
    TRY(append(store, record, batch->will_sync && !store->is_replica));
    if (store->is_replica)
        outbox_add(&store->database->outbox, record);
    return STATUS_OK;
}

/* A merge frees the memtable and the log, and shows how much of the disk the trees really need. */
static int write_making_room(struct write_batch *batch)
{
    struct store *store = batch->store;
    bool had_failed = diag_failed(store->diag);
    int status = try_to_write(batch);
    if ((status != -ERR_DISK_FULL && status != -ERR_LIMIT) || merge_under_latch(store) != STATUS_OK)
        return status;
    if (!had_failed)
        diag_forget_error(store->diag);
    return try_to_write(batch);
}

static int number_and_write(struct write_batch *batch)
{
    struct store *store = batch->store;
    if (batch->commit == 0)
        TRY(counter_take(store, COUNTER_COMMIT, 1, &batch->commit));
    if (batch->count == 0)
        return STATUS_OK;
    struct record_header *record = (struct record_header *)batch->record.data;
    *record = (struct record_header){ .length = batch->record.length,
                                      .time = batch->time != 0 ? batch->time : clock_utc(),
                                      .syskey_shift = batch->syskey_shift };
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        record->last[counter] = counter_last(store, counter);
    assert(record->last[COUNTER_COMMIT] == batch->commit);
    store->database->state->is_pristine_backup &= batch->is_rollback;
    TRY(write_making_room(batch));
    if (batch->run != NULL) {
        run_writer_free(batch->run, true);
        batch->run = NULL;
        store_request_checkpoint(store);
    }
    return STATUS_OK;
}

int store_write(struct write_batch *batch, uint64_t *commit)
{
    assert(store_is_latched(batch->store) && !batch->is_sorted);
    int status = number_and_write(batch);
    *commit = batch->commit;
    batch_clear(batch);
    return status;
}

int store_write_record(struct store *store, struct record_header *record)
{
    assert(store_is_latched(store));
    TRY(counter_begin_log(store));
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        TRY(counter_pass(store, counter, record->last[counter]));
    TRY(reserve_for(store, record));
    TRY(append(store, record, false));
    if (store->is_replica)
        store->database->wal.crash->confirmed_commit = record->last[COUNTER_COMMIT];
    if (database_active(store->database)->state->has_runs)
        store_request_checkpoint(store);
    return STATUS_OK;
}
