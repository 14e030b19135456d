/* The latch over the trees and all shared memory, and what a connection does once it has let that go. */
#include "storage/store.h"

#include <assert.h>

#include "base/c_locale.h"
#include "base/clock.h"
#include "storage/archive.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/region/latch.h"
#include "storage/replica.h"
#include "storage/write_batch.h"

/* In microseconds. Looking for the directory costs a system call, so a busy connection does it only now and
 * then, as do all of a server's. It is also done before anything is written that a new directory could have.
 */
#define LOCATED_WHILE_BUSY MILLISECOND
#define LONGEST_BUSY_GAP 20

enum {
    UNCHECKED_LATCHES = 128 /* in one API call that does not sleep */
};

int store_check_location(struct store *store)
{
    if (!location_is_lost(&store->database->location))
        return STATUS_OK;
    store->database->located_at = 0;
    store->unchecked_latches = 0;
    if (store->is_guest)
        return diag_error(store->diag, ERR_DATABASE_GONE,
                          "The node in %s was restarted or removed after this connection opened it. Close "
                          "the connection, and open another.",
                          store_directory(store));
    return diag_error(store->diag, ERR_DATABASE_GONE,
                      "The database in %s was moved, removed or replaced after this connection opened it. "
                      "Close the connection, and open another.",
                      store_directory(store));
}

static int check_location_if_due(struct store *store)
{
    if (store->is_in_call && store->unchecked_latches-- > 0)
        return STATUS_OK;
    store->unchecked_latches = 0;
    if (store->is_guest) /* a new host changes the files at once */
        return store_check_location(store);
    int64_t now = clock_steady();
    bool was_idle = !store->is_served && now - store->latched_at > LONGEST_BUSY_GAP;
    if (was_idle || now - store->database->located_at > LOCATED_WHILE_BUSY) {
        TRY(store_check_location(store));
        store->database->located_at = now;
    }
    store->latched_at = now;
    store->unchecked_latches = UNCHECKED_LATCHES;
    return STATUS_OK;
}

static int finish_dead_holders_write(struct store *store)
{
    struct database *database = store->database;
    const struct record_header *record;
    store_area_is_suspect(store);
    crash_point("recovery.begin");
    memtable_repair(database_active(database));
    for (int i = 0; i < TREE_STAMPS; i++)
        database->state->stamps[i]++;
    int status = wal_find_unfinished(&database->wal, store->diag, &record);
    if (status == STATUS_OK) {
        TRY(store_apply_record(store, record));
        crash_point("recovery.replayed");
        wal_advance(&database->wal, record);
    }
    TRY(end_is_ok(status));
    store->region->header->latch.holder_died = false;
    return STATUS_OK;
}

static int catch_up(struct store *store)
{
    struct database *database = store->database;
    struct memtable *frozen = database_frozen(database);
    open_trees_trim(&database->trees, database->options.cache_bytes / PAGE_BYTES);
    TRY(memtable_map(database_active(database), store->diag));
    if (frozen != NULL)
        TRY(memtable_map(frozen, store->diag));
    database_active(database)->promised = 0;
    return store->region->header->latch.holder_died ? finish_dead_holders_write(store) : STATUS_OK;
}

int store_latch(struct store *store)
{
    if (store->depth > 0) {
        store->depth++;
        return STATUS_OK;
    }
    if (store_is_inherited(store))
        return diag_error(store->diag, ERR_MISUSE,
                          "The connection was opened before a fork and belongs to the parent. Open another.");
    TRY(check_location_if_due(store));
    TRY(latch_acquire(store, &store->region->header->latch, FOREVER));
    store->depth = 1;
    int status = catch_up(store);
    if (status != STATUS_OK)
        store_unlatch(store);
    return status;
}

void store_unlatch(struct store *store)
{
    assert(store_is_latched(store));
    if (--store->depth == 0)
        latch_release(store, &store->region->header->latch);
}

int store_latch_for_task(struct store *store)
{
    TRY(store_check_cancel(store));
    store->cancellable = true;
    return store_latch(store);
}

void store_note_progress(struct store *store)
{
    latch_note_progress(&store->region->header->latch);
}

const char *store_directory(const struct store *store)
{
    return store->database->directory.path;
}

const char *store_home(const struct store *store)
{
    return store->database->directory.home;
}

int store_sync(struct store *store, uint64_t commit)
{
    struct wal *wal = &store->database->wal;
    if (commit <= wal->state->durable || wal_sync(wal, &store->syncer, commit) == STATUS_OK)
        return STATUS_OK;
    store->cancellable = false;
    if (store_checkpoint(store, 0, NULL) == STATUS_OK)
        return STATUS_OK;
    diag_forget_error(store->diag);
    return diag_error(store->diag, ERR_OUTCOME_UNKNOWN,
                      "The log in %s could not be synced (%s), so the latest commits may or may not stand.",
                      store_directory(store), c_strerror(wal->state->error));
}

int store_await_durable(struct store *store, uint64_t commit)
{
    if (!store->is_replica)
        return store_sync(store, commit);
    if (replica_await_confirmed(store, commit) == STATUS_OK)
        return STATUS_OK;
    diag_forget_error(store->diag);
    return diag_error(store->diag, ERR_OUTCOME_UNKNOWN,
                      "This node stopped leading its cluster before a majority had confirmed the commit, "
                      "which may or may not stand. Connect again, and look.");
}

static void maintain(struct store *store, int (*work)(struct store *), int warning, const char *preface)
{
    bool had_failed = diag_failed(store->diag);
    if (work(store) != STATUS_OK && !had_failed && diag_failed(store->diag))
        diag_demote_error(store->diag, warning, preface);
}

void store_maintain(struct store *store)
{
    if (store->depth > 0 || store_is_inherited(store) || store->is_guest)
        return;
    if (store->database->state->archive.position != 0)
        maintain(store, archive_catch_up, ERR_NOT_ARCHIVED,
                 "The log could not be archived, and is kept until it can be.");
    if (store->merge_debt != 0)
        maintain(store, merge_pay_debt, ERR_NOT_MERGED,
                 "Commits could not be merged into the tables' files, and stay in the log.");
}
