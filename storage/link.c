/* Opening and closing links. The links of one process to one directory share a store, found in a registry by
 * device and inode. Lock order: the registry's mutex, the directory's lock, the gate. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/crash_point.h"
#include "storage/hooks.h"
#include "storage/store.h"
#include "storage/tree.h"

/* Global, because fork has to be able to find every open store. */
static struct {
    pthread_mutex_t mutex;
    bool watches_fork;
    struct store *stores;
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
    for (struct store *store = registry.stores; store != NULL; store = store->next) {
        store->is_inherited = true;
        close(store->liveness_fd);
        close(store->directory_fd);
        store->liveness_fd = -1;
        store->directory_fd = -1;
    }
    registry.stores = NULL;
    unlock_registry();
}

static void free_store(struct store *store)
{
    shared_detach(store);
    if (store->directory_fd >= 0)
        close(store->directory_fd);
    if (store->format_fd >= 0)
        close(store->format_fd);
    loans_free(&store->watch.loans);
    free(store->handles);
    free(store->path);
    free(store);
}

static int create_database(struct link *link)
{
    for (uint64_t tree = TREE_CATALOG; tree <= TREE_CHANGES; tree++)
        TRY(handle_create(link, tree));
    TRY(checkpoint_take(link));
    crash_point("create.before-rename");
    TRY(format_finish(link->store, link->diag, NEW_FORMAT_FILE));
    link->store->is_being_created = false;
    return STATUS_OK;
}

static int first_visit(struct link *link)
{
    TRY(link_enter(link));
    int status = link->store->is_being_created ? create_database(link) : STATUS_OK;
    if (status == STATUS_OK)
        status = counter_load(link);
    link_leave(link);
    return status;
}

static int remove_transient_files(struct store *store, struct diag *diag)
{
    TRY(directory_remove_files(store, diag, REGION_PREFIX));
    TRY(directory_remove_files(store, diag, DOORBELL_PREFIX));
    unlinkat(store->directory_fd, SHARED_FILE, 0);
    return STATUS_OK;
}

/* Writes to no tree or log, which may be another database's by now. Whoever has the database open in its new
 * place recovers it, as if this process had died. */
static void leave_lost_directory(struct link *link)
{
    link->store->shared->needs_recovery = true;
    environment_abandon(link->store);
    gate_release(link);
}

/* With the directory locked. If the gate cannot be had, Berkeley DB's handles are left as they are. */
static int leave_directory(struct link *link)
{
    bool is_last = !shared_has_others(link->store);
    TRY(gate_acquire(link));
    if (location_is_lost(link->store)) {
        leave_lost_directory(link);
        return STATUS_OK;
    }
    int status = is_last ? recovery_prepare_to_close(link) : STATUS_OK;
    status = first_error(status, environment_close(link));
    gate_release(link);
    if (status != STATUS_OK || !is_last)
        return status;
    crash_point("close.before-removal");
    return remove_transient_files(link->store, link->diag);
}

/* After a first visit that failed. A store that was found closed is left so, and is not written. */
static void turn_back(struct link *link)
{
    struct store *store = link->store;
    bool is_alone = !shared_has_others(store);
    if ((store->env != NULL || is_alone) && gate_acquire(link) == STATUS_OK) {
        if (is_alone)
            environment_abandon(store);
        else
            (void)environment_close(link);
        gate_release(link);
    }
    if (is_alone && !store->shared->has_remains && !store->shared->is_armed)
        (void)remove_transient_files(store, link->diag);
}

static int enter_directory(struct link *link, const struct link_options *options)
{
    TRY(format_inspect(link->store, link->diag));
    TRY(shared_attach(link->store, link->diag, options));
    int status = link->store->has_older_format ? format_raise(link->store, link->diag) : STATUS_OK;
    if (status == STATUS_OK)
        status = location_note(link->store, link->diag);
    if (status == STATUS_OK)
        status = first_visit(link);
    if (status != STATUS_OK)
        turn_back(link);
    return status;
}

static struct store *find_store(const struct store *wanted)
{
    struct store *store = registry.stores;
    while (store != NULL &&
           (store->device != wanted->device || store->inode != wanted->inode || location_is_lost(store)))
        store = store->next;
    return store;
}

/* link->store is a new one. It is registered, or exchanged for the one that is there already. */
static int attach_store(struct link *link, const char *directory, const struct link_options *options)
{
    struct store *store = link->store;
    if (!registry.watches_fork && pthread_atfork(lock_registry, unlock_registry, disown_stores) != 0)
        return STATUS_NO_MEMORY;
    registry.watches_fork = true;
    hooks_install(); /* a constructor of the host's may have come before ours */

    if (options->must_exist)
        TRY(format_require(link->diag, directory));
    TRY(directory_open(store, link->diag, directory));
    struct store *known = find_store(store);
    if (known != NULL) {
        free_store(store);
        link->store = known;
        return STATUS_OK;
    }
    TRY(file_system_require_local(store, link->diag));
    TRY(directory_lock(store, link->diag, link->patience));
    int status = enter_directory(link, options);
    if (status != STATUS_OK)
        shared_detach(store);
    directory_unlock(store);
    TRY(status);
    store->next = registry.stores;
    registry.stores = store;
    return STATUS_OK;
}

int link_open(struct link *link, struct diag *diag, const char *directory, const struct link_options *options)
{
    *link = (struct link){
        .diag = diag, .slot = -1, .patience = options->patience, .doorbell = NO_DOORBELL, .log_fd = -1
    };
    TRY_ALLOC(link->store = malloc(sizeof *link->store));
    *link->store = (struct store){
        .directory_fd = -1, .format_fd = -1, .shared_fd = -1, .liveness_fd = -1, .watch.store = link->store
    };

    lock_registry();
    int status = attach_store(link, directory, options);
    if (status == STATUS_OK) {
        link->store->link_count++;
        link->area = shared_area(link->store);
    } else {
        free_store(link->store);
        link->store = NULL;
    }
    unlock_registry();
    return status;
}

static int close_store(struct link *link)
{
    struct store *store = link->store;
    struct store **place = &registry.stores;
    while (*place != store)
        place = &(*place)->next;
    *place = store->next;

    TRY(directory_lock(store, link->diag, link->patience));
    int status = leave_directory(link);
    shared_detach(store);
    directory_unlock(store);
    return status;
}

int link_close(struct link *link)
{
    struct store *store = link->store;
    if (store == NULL)
        return STATUS_OK;
    if (link->log_fd >= 0)
        close(link->log_fd);
    doorbell_close(link);
    if (link->slot >= 0 && !store->is_inherited)
        store->shared->slots[link->slot].is_abandoned = true;

    int status = STATUS_OK;
    lock_registry();
    if (--store->link_count == 0) {
        status = store->is_inherited ? STATUS_OK : close_store(link);
        free_store(store);
    }
    unlock_registry();
    link->store = NULL;
    return status;
}

const char *link_directory(const struct link *link)
{
    return link->store->path;
}

const char *link_home(const struct link *link)
{
    return link->store->home;
}

bool link_is_inherited(const struct link *link)
{
    return link->store->is_inherited;
}
