/* Running storage's long tasks for a backend, and naming the engine's own trees in their reports. */
#include "txn/admin/maintenance.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/observer.h"
#include "storage/admin/admin.h"
#include "storage/tree.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"

/* The system tree says which others have files, so it comes first. */
static const struct own_tree {
    uint64_t tree;
    const char *name;
    bool is_packed; /* by VACUUM */
} own_trees[] = {
    { TREE_SYSTEM, "the engine's own records", false },
    { TREE_CATALOG, "the catalog", true },
    { TREE_VERSIONS, "the rows kept for snapshots", false },
    { TREE_MOVES, "the keys kept for snapshots", false },
    { TREE_CHANGES, "the rows kept for subscribers", true },
};

int maintenance_back_up(struct backend *backend, const char *directory, struct observer *observer)
{
    backend->store.patience = backend_patience(backend);
    return store_back_up(&backend->store, directory, observer);
}

int maintenance_set_archive(struct backend *backend, const char *directory)
{
    backend->store.patience = backend_patience(backend);
    return store_set_archive(&backend->store, directory);
}

int maintenance_restore(const struct txn_settings *settings, const char *backup, const char *archive,
                        const char *directory, struct log_moment *until, struct observer *observer)
{
    struct restore_request request = {
        backup, archive, directory, until->commit, until->time, .options = backend_store_options(settings)
    };
    TRY(store_restore(observer->diag, &request, observer));
    *until = (struct log_moment){ request.commit, request.time };
    return STATUS_OK;
}

int maintenance_vacuum_tree(struct backend *backend, uint64_t tree, struct observer *observer)
{
    backend->store.patience = backend_patience(backend);
    backend->store.cancellable = true;
    TRY(store_check_cancel(&backend->store));
    return store_checkpoint(&backend->store, tree, observer);
}

int maintenance_vacuum_own_trees(struct backend *backend, struct observer *observer)
{
    TRY(backend_latch(backend));
    int status = reap_all(backend);
    backend_unlatch(backend);
    TRY(status);
    for (size_t i = 0; i < COUNT_OF(own_trees); i++) {
        if (!own_trees[i].is_packed)
            continue;
        observer_begin(observer, "Packing %s", own_trees[i].name);
        TRY(maintenance_vacuum_tree(backend, own_trees[i].tree, observer));
    }
    return STATUS_OK;
}

int maintenance_verify_tree(struct backend *backend, uint64_t tree, const char *owner,
                            struct observer *observer)
{
    backend->store.patience = backend_patience(backend);
    return tree_verify(&backend->store, tree, owner, observer);
}

static int report_stray_files(struct backend *backend, struct observer *observer, struct buffer *files)
{
    TRY(backend_latch(backend));
    int status = tree_list_stray_files(&backend->store, files);
    backend_unlatch(backend);
    TRY(observer_absorb(observer, status));
    const uint64_t *numbers = (const uint64_t *)files->data;
    for (size_t i = 0; i < files->length / sizeof *numbers; i++)
        TRY(observer_absorb(observer,
                            diag_error(backend->diag, ERR_DAMAGED,
                                       "The file tree.%" PRIu64 " is no part of the database.", numbers[i])));
    return STATUS_OK;
}

int maintenance_verify_own_trees(struct backend *backend, struct observer *observer, bool *catalog_is_whole)
{
    for (const struct own_tree *own = own_trees; own < own_trees + COUNT_OF(own_trees); own++) {
        int64_t earlier_faults = observer->fault_count;
        TRY(maintenance_verify_tree(backend, own->tree, own->name, observer));
        bool is_whole = observer->fault_count == earlier_faults;
        if (own->tree == TREE_SYSTEM && !is_whole)
            return STATUS_END;
        if (own->tree == TREE_CATALOG)
            *catalog_is_whole = is_whole;
    }
    struct buffer files = { 0 };
    int status = report_stray_files(backend, observer, &files);
    buffer_free(&files);
    return status;
}

int maintenance_list_trees(struct backend *backend, struct buffer *trees, uint64_t *schema_version)
{
    trees->length = 0;
    TRY(backend_latch(backend));
    int status = tree_list(&backend->store, trees);
    *schema_version = backend->shared->schema_commit;
    backend_unlatch(backend);
    TRY(status);
    size_t own = 0;
    while (own < trees->length && ((const uint64_t *)trees->data)[own / sizeof(uint64_t)] < FIRST_USER_TREE)
        own += sizeof(uint64_t);
    trees->length -= own;
    memmove(trees->data, trees->data + own, trees->length);
    return STATUS_OK;
}
