/* Recovery. It writes to no tree but to install what a checkpoint has promised, so its time depends on the
 * length of the log and not on the number of tables. It erases no log: one that is too short can be put back.
 */
#include "storage/recovery.h"

#include <inttypes.h>
#include <sys/param.h>

#include "storage/archive.h"
#include "storage/bdb/old_log.h"
#include "storage/bdb/tree_writer.h"
#include "storage/btree/pending.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/space.h"
#include "storage/tree.h"
#include "storage/write_batch.h"

int recovery_create(const struct directory *directory, struct diag *diag)
{
    struct pending_file system = { TREE_SYSTEM, 0, PENDING_NEW };
    struct tree_writer *writer = NULL;
    TRY(pending_remove(directory, diag, system));
    int status = tree_writer_open(directory, diag, system, &writer);
    TRY(tree_writer_close(&writer, status));
    TRY(pending_sync(directory, diag, system));
    struct checkpoint first = {
        .database_id = random_id(), .generation = 1, .next = { 1, 1, FIRST_USER_TREE, 1 }, .is_closed = true
    };
    return control_create(directory, diag, first);
}

/* Whoever wrote the checkpoint may have died before syncing it. */
static int settle_pending_file(const struct directory *directory, struct diag *diag,
                               struct pending_file pending, uint64_t checkpoint)
{
    if (pending.generation + 1 != checkpoint)
        return pending_remove(directory, diag, pending);
    TRY(directory_sync_file(directory, diag, CONTROL_FILE));
    int64_t offset = 0;
    int replaced = -1;
    int status = pending_install(directory, diag, pending, &offset, INT_MAX, &replaced);
    file_close(&replaced);
    return status;
}

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Also finds the oldest log file, of which the archive may lack something. */
static int settle_files(struct store *store, struct buffer *names, uint64_t checkpoint, uint64_t *oldest_log)
{
    const struct directory *directory = &store->database->directory;
    TRY(directory_list(directory, store->diag, names));
    for (const char *name = NULL; next_name(names, &name);) {
        struct pending_file pending;
        uint64_t number;
        if (pending_parse(name, &pending))
            TRY(settle_pending_file(directory, store->diag, pending, checkpoint));
        else if (has_prefix(name, MEMTABLE_PREFIX) || has_prefix(name, OLD_REGION_PREFIX) ||
                 file_name_number(name, OLD_LOG_PREFIX, &number) != NULL)
            TRY(directory_remove(directory, store->diag, name));
        else if (file_name_number(name, WAL_PREFIX, &number) != NULL && number < *oldest_log)
            *oldest_log = number;
    }
    return STATUS_OK;
}

static int replay_records(struct store *store, struct wal_reader *reader)
{
    struct counter_state *counters = &store->database->state->counters;
    for (const struct record_header *record;;) {
        TRY(wal_reader_next(reader, &record));
        TRY(store_apply_record(store, record));
        for (size_t i = 0; store->is_replica && i < COUNTER_COUNT; i++)
            counters->next[i] = counters->ceiling[i] = MAX(counters->next[i], record->last[i] + 1);
    }
}

/* STATUS_END if the generation has no log that follows `previous`. */
static int replay(struct store *store, struct wal_reader *reader, uint64_t generation,
                  struct log_end previous)
{
    struct database *database = store->database;
    TRY(wal_reader_open(reader, file_name(WAL_PREFIX, generation), generation));
    if (reader->header.database_id != database->state->id ||
        reader->header.previous.checksum != previous.checksum)
        return STATUS_END;
    database->state->wal.generation = generation;
    TRY(end_is_ok(replay_records(store, reader)));
    *wal_file_of(&database->wal, generation) = (struct wal_file){ .header = reader->header,
                                                                  .last_offset = reader->last_offset,
                                                                  .offset = reader->offset,
                                                                  .end = reader->end,
                                                                  .allocated = reader->offset,
                                                                  .written = reader->offset };
    database->state->wal.written = reader->end.commit;
    return STATUS_OK;
}

static int replay_generation(struct store *store, uint64_t generation, struct log_end previous)
{
    struct wal_reader reader = { .directory = &store->database->directory,
                                 .diag = store->diag,
                                 .end_before = store->is_replica
                                                   ? store->database->wal.crash->confirmed_commit + 1
                                                   : 0 };
    int status = replay(store, &reader, generation, previous);
    wal_reader_close(&reader);
    return status;
}

/* No snapshot is left, and which change logs are needed is for the layer above to find out. */
static int resume_merge(struct store *store, uint64_t generation)
{
    struct database *database = store->database;
    struct merge_state *merge = &database->state->merge;
    struct memtable *frozen = database_memtable(database, generation);
    TRY(memtable_reserve(frozen, store->diag, 0, 0));
    merge->generation = generation;
    merge->end = wal_file_of(&database->wal, generation)->end;
    memcpy(merge->next, database->state->counters.next, sizeof merge->next);
    merge->kept_offset = memtable_allocate(frozen, sizeof(struct kept_range));
    merge->kept_count = 1;
    *(struct kept_range *)(frozen->mapping.bytes + merge->kept_offset) = kept_every_change_log();
    merge->phase = MERGE_STARTING;
    return STATUS_OK;
}

static int log_is_short(struct store *store)
{
    struct database *database = store->database;
    return diag_error(store->diag, ERR_DAMAGED,
                      "The database is damaged: %s/%s, or the log after it, is missing, cut short or "
                      "overwritten at byte %" PRIu64 ", and commits after that would be lost.",
                      database->directory.path, file_name(WAL_PREFIX, database->state->wal.generation).text,
                      wal_present_file(&database->wal)->offset);
}

static int replay_log(struct store *store, const struct checkpoint *checkpoint)
{
    struct database *database = store->database;
    struct wal *wal = &database->wal;
    uint64_t generation = checkpoint->generation;
    if (!directory_has(&database->directory, file_name(WAL_PREFIX, generation).text))
        return directory_missing_file(&database->directory, store->diag,
                                      file_name(WAL_PREFIX, generation).text);
    crash_point("recovery.begin");
    int status = replay_generation(store, generation, checkpoint->end);
    if (status == STATUS_OK)
        status = replay_generation(store, generation + 1, wal_file_of(wal, generation)->end);
    TRY(status == STATUS_OK ? resume_merge(store, generation) : end_is_ok(status));
    crash_point("recovery.replayed");
    if (wal->crash->synced_commit > wal->state->written && !store->is_replica)
        return log_is_short(store);
    if (wal->crash->failed_generation < generation)
        wal->crash->failed_generation = 0;
    return STATUS_OK;
}

static void start_state(struct store *store, const struct checkpoint *checkpoint, const uint64_t *next)
{
    struct database *database = store->database;
    struct store_state *state = database->state;
    struct crash_header *crash = database->wal.crash;
    if (crash->database_id != checkpoint->database_id)
        *crash = (struct crash_header){ .database_id = checkpoint->database_id };
    state->id = checkpoint->database_id;
    state->memtable_limit = space_for_memtable(&database->directory, database->options.memtable_bytes);
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        state->counters.next[i] = state->counters.ceiling[i] =
            next[i] > checkpoint->next[i] ? next[i] : checkpoint->next[i];
    state->checkpoint = state->wal.generation = state->wal.unsynced_generation = checkpoint->generation;
    state->merged_commit = checkpoint->end.commit;
    state->wal.written = checkpoint->end.commit;
    state->wal.durable = checkpoint->end.commit;
    wal_present_file(&database->wal)->end = checkpoint->end;
}

/* A replica's counters follow its records, since the next that it is given may come straight after them. */
static int start_as_replica(struct store *store, const struct checkpoint *checkpoint)
{
    struct store_state *state = store->database->state;
    uint64_t confirmed;
    TRY(control_read_mark(&store->database->directory, store->diag, &confirmed));
    start_state(store, checkpoint, checkpoint->next);
    state->counters.next[COUNTER_COMMIT] = state->counters.ceiling[COUNTER_COMMIT] =
        checkpoint->end.commit + 1;
    raise_mark(&store->database->wal.crash->confirmed_commit, confirmed);
    state->replica.role = ROLE_FOLLOWS;
    store->is_replica = true;
    return STATUS_OK;
}

/* What the dead left in the log may never have been synced, and is about to be shown. */
int recovery_run(struct store *store)
{
    struct database *database = store->database;
    struct checkpoint checkpoint;
    struct ceilings ceilings;
    TRY(control_read(&database->directory, store->diag, &checkpoint, &ceilings));
    bool was_closed = checkpoint.is_closed && ceilings.generation < checkpoint.generation;
    int status = start_as_replica(store, &checkpoint);
    TRY(end_is_ok(status));
    if (status == STATUS_END)
        start_state(store, &checkpoint, was_closed ? checkpoint.next : ceilings.values);
    struct buffer names = { 0 };
    uint64_t oldest_log = checkpoint.generation;
    status = settle_files(store, &names, checkpoint.generation, &oldest_log);
    buffer_free(&names);
    TRY(status);
    if (was_closed) {
        database->state->is_pristine_backup = checkpoint.origin.database_id != 0;
        database->wal.crash->synced_commit = 0;
        database->wal.crash->failed_generation = 0;
    } else {
        TRY(replay_log(store, &checkpoint));
    }
    TRY(archive_load(store, oldest_log, was_closed));
    if (!store->is_replica)
        return store_sync(store, database->state->wal.written);
    database->wal.crash->confirmed_commit = database->state->wal.written;
    return STATUS_OK;
}
