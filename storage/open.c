/* Opening and closing. The connections of one process to one directory share a struct database, found in a
 * registry by device and inode. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/archive.h"
#include "storage/bdb/hooks.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "storage/os/format.h"
#include "storage/recovery.h"
#include "storage/replica.h"

/* Global, because fork has to be able to find every open database. */
static struct {
    pthread_mutex_t mutex;
    bool watches_fork;
    struct database *databases;
} registry = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static void lock_registry(void)
{
    pthread_mutex_lock(&registry.mutex);
}

static void unlock_registry(void)
{
    pthread_mutex_unlock(&registry.mutex);
}

/* A child must not keep its parent's locks alive. */
static void disown_databases(void)
{
    for (struct database *database = registry.databases; database != NULL; database = database->next) {
        database->region.is_inherited = true;
        file_close(&database->region.liveness_fd);
        file_close(&database->directory.fd);
        file_close(&database->host_fd);
    }
    registry.databases = NULL;
    unlock_registry();
}

static struct database *make_database(const struct store_options *options)
{
    struct database *database = malloc(sizeof *database);
    if (database == NULL)
        return NULL;
    const struct directory *directory = &database->directory;
    *database = (struct database){ .directory.fd = -1,
                                   .location.fd = -1,
                                   .region = { .directory = directory, .fd = -1, .liveness_fd = -1 },
                                   .options = *options,
                                   .wal = { .directory = directory, .mapping = NO_MAPPING },
                                   .trees.directory = directory,
                                   .host_fd = -1,
                                   .outbox = NO_OUTBOX,
                                   .inbox.run_fd = -1 };
    database->options.region.state_size = sizeof(struct store_state);
    for (uint64_t i = 0; i < COUNT_OF(database->memtables); i++)
        database->memtables[i] = (struct memtable){ .directory = directory,
                                                    .name = file_name(MEMTABLE_PREFIX, i),
                                                    .mapping = NO_MAPPING };
    return database;
}

/* In a child of fork, another thread may have been changing what the latch guards, so that is left. */
static void free_database(struct database *database)
{
    region_detach(&database->region);
    mapping_close(&database->wal.mapping);
    for (size_t i = 0; i < COUNT_OF(database->memtables); i++)
        mapping_close(&database->memtables[i].mapping);
    if (!database->region.is_inherited) {
        open_trees_close(&database->trees);
        buffer_free(&database->dead_low);
        buffer_free(&database->dead_high);
        outbox_close(&database->outbox);
        inbox_close(&database->inbox);
    }
    file_close(&database->host_fd);
    file_close(&database->location.fd);
    directory_close(&database->directory);
    free(database);
}

static void use_database(struct store *store, struct database *database)
{
    store->database = database;
    store->region = database == NULL ? NULL : &database->region;
}

static void note_role(struct store *store)
{
    store->is_replica = store->database->state->replica.role != ROLE_NONE;
    store->is_guest = store->is_replica && !store->database->options.is_host;
}

static void remove_transient_files(struct store *store)
{
    struct database *database = store->database;
    for (size_t i = 0; i < COUNT_OF(database->memtables); i++)
        (void)unlinkat(database->directory.fd, database->memtables[i].name.text, 0);
    region_remove_files(&database->region, store->diag);
}

static int make_files_current(struct store *store, int format_version)
{
    struct directory *directory = &store->database->directory;
    if (format_version != 0)
        return migration_is_due(directory, format_version)
                   ? migration_run(directory, store->diag, format_version)
                   : STATUS_OK;
    TRY(recovery_create(directory, store->diag));
    crash_point("create.before-rename");
    return format_finish(directory, store->diag, NEW_FORMAT_FILE);
}

static int start(struct store *store, int format_version)
{
    struct database *database = store->database;
    struct region *region = &database->region;
    struct store_state *state = database->state = (struct store_state *)(region->header + 1);
    database->wal.state = &state->wal;
    database->wal.crash = &region->header->crash;
    for (size_t i = 0; i < COUNT_OF(database->memtables); i++)
        database->memtables[i].state = &state->memtables[i];
    store->area = region->area;
    if (region->is_first_in)
        TRY(make_files_current(store, format_version));
    if (!database->options.is_unfinished)
        TRY(location_note(&database->location, &database->directory, store->diag, region->is_first_in,
                          &state->format));
    if (region->is_first_in)
        TRY(recovery_run(store));
    if (database->options.is_host)
        return replica_take_over(store);
    note_role(store);
    for (size_t i = 0; store->is_guest && i < COUNT_OF(database->memtables); i++) /* never a later host's */
        TRY(memtable_open(&database->memtables[i], store->diag));
    return STATUS_OK;
}

/* After a failure, the shared file is left only for what its crash header says. */
static int enter_directory(struct store *store)
{
    struct database *database = store->database;
    int format_version = FORMAT_VERSION;
    if (database->options.is_unfinished)
        directory_make_private(&database->directory);
    else
        TRY(format_inspect(&database->directory, store->diag, &format_version));
    if (database->options.is_host)
        TRY(replica_claim(store));
    TRY(region_attach(&database->region, store->diag, &database->options.region));
    int status = start(store, format_version);
    const struct crash_header *crash = &database->region.header->crash;
    if (status != STATUS_OK && database->region.is_first_in && !store->is_replica &&
        crash->synced_commit == 0 && crash->failed_generation == 0)
        remove_transient_files(store);
    return status;
}

static struct database *find_database(const struct directory *wanted)
{
    struct database *database = registry.databases;
    while (database != NULL &&
           (database->directory.device != wanted->device || database->directory.inode != wanted->inode ||
            database->options.is_unfinished || location_is_lost(&database->location)))
        database = database->next;
    return database;
}

/* store->database is a new one. It is registered, or exchanged for the one that is there already. */
static int attach_database(struct store *store, const char *path)
{
    struct database *database = store->database;
    if (!registry.watches_fork && pthread_atfork(lock_registry, unlock_registry, disown_databases) != 0)
        return STATUS_NO_MEMORY;
    registry.watches_fork = true;
    hooks_install(); /* a constructor of the host's may have come before ours */
    if (database->options.must_exist)
        TRY(format_require(store->diag, path));
    TRY(directory_open(&database->directory, store->diag, path));
    struct database *known = find_database(&database->directory);
    if (known != NULL && database->options.is_host)
        return diag_error(store->diag, ERR_CANNOT_OPEN, "This process has %s open already.", path);
    if (known != NULL) {
        free_database(database);
        use_database(store, known);
        return STATUS_OK;
    }
    if (!database->options.is_unfinished)
        TRY(directory_require_local(&database->directory, store->diag));
    TRY(directory_lock(&database->directory, store->diag, store->patience));
    int status = enter_directory(store);
    if (status != STATUS_OK)
        region_detach(&database->region);
    directory_unlock(&database->directory);
    TRY(status);
    database->next = registry.databases;
    registry.databases = database;
    return STATUS_OK;
}

int store_open(struct store *store, struct diag *diag, const char *directory,
               const struct store_options *options)
{
    *store = (struct store){
        .diag = diag, .slot = -1, .patience = options->patience, .syncer.fd = -1, .poll = NO_POLL_SET
    };
    use_database(store, make_database(options));
    TRY_ALLOC(store->database);
    lock_registry();
    int status = attach_database(store, directory);
    if (status == STATUS_OK) {
        store->database->connections++;
        note_role(store);
        store->area = store->region->area;
    } else {
        file_close(&store->syncer.fd);
        free_database(store->database);
        use_database(store, NULL);
    }
    unlock_registry();
    return status;
}

/* A backup that has only been read stays as it was made, so that the archive can still follow it. */
static int discard_log(struct store *store)
{
    struct database *database = store->database;
    TRY(control_write_ceilings(&database->directory, store->diag, (struct ceilings){ 0 }));
    return directory_remove(&database->directory, store->diag,
                            file_name(WAL_PREFIX, database->state->wal.generation).text);
}

/* With the directory locked. A database that nobody has written to is left as it was found. If the archive
 * cannot be given the log, that stays for the next to open the database. */
static int leave_last(struct store *store)
{
    struct database *database = store->database;
    TRY(store_latch(store));
    bool has_log = wal_present_file(&database->wal)->offset != 0;
    store_unlatch(store);
    if (has_log)
        TRY(database->state->is_pristine_backup ? discard_log(store) : merge_for_close(store));
    int status = archive_catch_up(store);
    if (status == -ERR_IO || status == -ERR_DISK_FULL)
        status = -ERR_ARCHIVE_BEHIND;
    if (status == STATUS_OK && database->state->archive.position != 0 &&
        database->state->merge.phase == MERGE_IDLE) {
        database->state->merge.is_closing = true;
        status = retire_files(store);
    }
    crash_point("close.before-removal");
    remove_transient_files(store);
    return status;
}

/* Its transient files stay, since guests of an earlier host may still be in the directory. */
static int leave_replica(struct store *store)
{
    if (store->is_guest)
        return STATUS_OK;
    replica_depose(store);
    return location_is_lost(&store->database->location) ? STATUS_OK : replica_save(store);
}

/* A database that is lost may be another's by now. Whoever has it in its new place recovers it. */
static int close_database(struct store *store)
{
    struct database *database = store->database;
    struct database **place = &registry.databases;
    while (*place != database)
        place = &(*place)->next;
    *place = database->next;
    if (store->is_replica)
        return leave_replica(store);
    TRY(directory_lock(&database->directory, store->diag, store->patience));
    int status = region_has_others(store->region) || location_is_lost(&database->location)
                     ? STATUS_OK
                     : leave_last(store);
    region_detach(store->region);
    directory_unlock(&database->directory);
    return status;
}

int store_close(struct store *store)
{
    struct database *database = store->database;
    if (database == NULL)
        return STATUS_OK;
    store_end_call(store);
    poll_close(store);
    if (store->slot >= 0 && !store_is_inherited(store))
        store->region->header->slots[store->slot].is_abandoned = true;
    int status = STATUS_OK;
    lock_registry();
    if (--database->connections == 0) {
        status = store_is_inherited(store) ? STATUS_OK : close_database(store);
        free_database(database);
    }
    unlock_registry();
    file_close(&store->syncer.fd);
    use_database(store, NULL);
    return status;
}
