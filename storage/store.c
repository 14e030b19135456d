/* Opening and closing links. The links of one process to one directory share a store, found in a registry by
 * device and inode. Lock order: the registry's mutex, the directory's lock, the gate. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/crash_point.h"
#include "storage/database.h"
#include "storage/hooks.h"
#include "storage/tree.h"

/* Global, because fork has to be able to find every open store. */
static struct {
    pthread_mutex_t mutex;
    bool watches_fork;
    struct database *stores;
} registry = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static void lock_registry(void)
{
    pthread_mutex_lock(&registry.mutex);
}

static void unlock_registry(void)
{
    pthread_mutex_unlock(&registry.mutex);
}

/* A child must not keep its parent's locks alive, nor touch its Berkeley DB handles. */
static void disown_stores(void)
{
    for (struct database *database = registry.stores; database != NULL; database = database->next) {
        database->is_inherited = true;
        close(database->liveness_fd);
        close(database->directory_fd);
        database->liveness_fd = -1;
        database->directory_fd = -1;
    }
    registry.stores = NULL;
    unlock_registry();
}

static void free_store(struct database *database)
{
    shared_detach(database);
    if (database->directory_fd >= 0)
        close(database->directory_fd);
    if (database->format_fd >= 0)
        close(database->format_fd);
    loans_free(&database->watch.loans);
    free(database->handles);
    free(database->path);
    free(database);
}

static int create_database(struct store *store)
{
    for (uint64_t tree = TREE_CATALOG; tree <= TREE_CHANGES; tree++)
        TRY(handle_create(store, tree));
    TRY(checkpoint_take(store));
    crash_point("create.before-rename");
    TRY(format_finish(store->database, store->diag, NEW_FORMAT_FILE));
    store->database->is_being_created = false;
    return STATUS_OK;
}

static int first_visit(struct store *store)
{
    TRY(store_latch(store));
    int status = store->database->is_being_created ? create_database(store) : STATUS_OK;
    if (status == STATUS_OK)
        status = counter_load(store);
    store_unlatch(store);
    return status;
}

static int remove_transient_files(struct database *database, struct diag *diag)
{
    TRY(directory_remove_files(database, diag, REGION_PREFIX));
    TRY(directory_remove_files(database, diag, DOORBELL_PREFIX));
    unlinkat(database->directory_fd, SHARED_FILE, 0);
    return STATUS_OK;
}

/* Writes to no tree or log, which may be another database's by now. Whoever has the database open in its new
 * place recovers it, as if this process had died. */
static void leave_lost_directory(struct store *store)
{
    store->database->shared->needs_recovery = true;
    environment_abandon(store->database);
    gate_release(store);
}

/* With the directory locked. If the gate cannot be had, Berkeley DB's handles are left as they are. */
static int leave_directory(struct store *store)
{
    bool is_last = !shared_has_others(store->database);
    TRY(gate_acquire(store));
    if (location_is_lost(store->database)) {
        leave_lost_directory(store);
        return STATUS_OK;
    }
    int status = is_last ? recovery_prepare_to_close(store) : STATUS_OK;
    status = first_error(status, environment_close(store));
    gate_release(store);
    if (status != STATUS_OK || !is_last)
        return status;
    crash_point("close.before-removal");
    return remove_transient_files(store->database, store->diag);
}

/* After a first visit that failed. A store that was found closed is left so, and is not written. */
static void turn_back(struct store *store)
{
    struct database *database = store->database;
    bool is_alone = !shared_has_others(database);
    if ((database->env != NULL || is_alone) && gate_acquire(store) == STATUS_OK) {
        if (is_alone)
            environment_abandon(database);
        else
            (void)environment_close(store);
        gate_release(store);
    }
    if (is_alone && !database->shared->has_remains && !database->shared->is_armed)
        (void)remove_transient_files(database, store->diag);
}

static int enter_directory(struct store *store, const struct store_options *options)
{
    TRY(format_inspect(store->database, store->diag));
    TRY(shared_attach(store->database, store->diag, options));
    int status = store->database->has_older_format ? format_raise(store->database, store->diag) : STATUS_OK;
    if (status == STATUS_OK)
        status = location_note(store->database, store->diag);
    if (status == STATUS_OK)
        status = first_visit(store);
    if (status != STATUS_OK)
        turn_back(store);
    return status;
}

static struct database *find_store(const struct database *wanted)
{
    struct database *database = registry.stores;
    while (database != NULL && (database->device != wanted->device || database->inode != wanted->inode ||
                                location_is_lost(database)))
        database = database->next;
    return database;
}

/* link->store is a new one. It is registered, or exchanged for the one that is there already. */
static int attach_store(struct store *store, const char *directory, const struct store_options *options)
{
    struct database *database = store->database;
    if (!registry.watches_fork && pthread_atfork(lock_registry, unlock_registry, disown_stores) != 0)
        return STATUS_NO_MEMORY;
    registry.watches_fork = true;
    hooks_install(); /* a constructor of the host's may have come before ours */

    if (options->must_exist)
        TRY(format_require(store->diag, directory));
    TRY(directory_open(database, store->diag, directory));
    struct database *known = find_store(database);
    if (known != NULL) {
        free_store(database);
        store->database = known;
        return STATUS_OK;
    }
    TRY(file_system_require_local(database, store->diag));
    TRY(directory_lock(database, store->diag, store->patience));
    int status = enter_directory(store, options);
    if (status != STATUS_OK)
        shared_detach(database);
    directory_unlock(database);
    TRY(status);
    database->next = registry.stores;
    registry.stores = database;
    return STATUS_OK;
}

int store_open(struct store *store, struct diag *diag, const char *directory,
               const struct store_options *options)
{
    *store = (struct store){
        .diag = diag, .slot = -1, .patience = options->patience, .doorbell = NO_DOORBELL, .log_fd = -1
    };
    TRY_ALLOC(store->database = malloc(sizeof *store->database));
    *store->database = (struct database){ .directory_fd = -1,
                                          .format_fd = -1,
                                          .shared_fd = -1,
                                          .liveness_fd = -1,
                                          .watch.database = store->database };

    lock_registry();
    int status = attach_store(store, directory, options);
    if (status == STATUS_OK) {
        store->database->link_count++;
        store->area = shared_area(store->database);
    } else {
        free_store(store->database);
        store->database = NULL;
    }
    unlock_registry();
    return status;
}

static int close_store(struct store *store)
{
    struct database *database = store->database;
    struct database **place = &registry.stores;
    while (*place != database)
        place = &(*place)->next;
    *place = database->next;

    TRY(directory_lock(database, store->diag, store->patience));
    int status = leave_directory(store);
    shared_detach(database);
    directory_unlock(database);
    return status;
}

int store_close(struct store *store)
{
    struct database *database = store->database;
    if (database == NULL)
        return STATUS_OK;
    if (store->log_fd >= 0)
        close(store->log_fd);
    doorbell_close(store);
    if (store->slot >= 0 && !database->is_inherited)
        database->shared->slots[store->slot].is_abandoned = true;

    int status = STATUS_OK;
    lock_registry();
    if (--database->link_count == 0) {
        status = database->is_inherited ? STATUS_OK : close_store(store);
        free_store(database);
    }
    unlock_registry();
    store->database = NULL;
    return status;
}

const char *store_directory(const struct store *store)
{
    return store->database->path;
}

const char *store_home(const struct store *store)
{
    return store->database->home;
}

bool store_is_inherited(const struct store *store)
{
    return store->database->is_inherited;
}
