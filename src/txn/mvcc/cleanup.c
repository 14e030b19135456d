/* Deleting the versions of released snapshots, the change log behind the hindmost subscriber, and dropped
 * trees, a little at a time. Whoever made the garbage clears it; anyone clears that of the dead. */
#include "txn/mvcc/cleanup.h"

#include "base/buffer.h"
#include "base/diag.h"
#include "storage/flush.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"

enum {
    DELETES_PER_LATCH = 512
};

/* STATUS_END once the range is empty. */
static int delete_some(struct backend *backend, uint64_t tree, struct slice low, struct slice high)
{
    int status = backend_delete_range(backend, tree, low, high, DELETES_PER_LATCH);
    if (status < 0 || backend->batch.entries.length > 0)
        TRY(backend_write(backend, end_is_ok(status)));
    return status;
}

static int delete_versions(struct backend *backend, struct table_state *table)
{
    struct table_use *use = use_first(backend->shared, table, USE_PIN);
    while (use != NULL && use->slot != NO_SLOT)
        use = use_next(backend->shared, use);
    if (use == NULL)
        return STATUS_END;
    TRY(version_key(&backend->key, table->id, use->pin.commit, 0, slice_of(NULL, 0)));
    TRY(version_key(&backend->value, table->id, use->pin.commit + 1, 0, slice_of(NULL, 0)));
    int status =
        delete_some(backend, TREE_VERSIONS, buffer_slice(&backend->key), buffer_slice(&backend->value));
    if (status == STATUS_END)
        use_remove(backend->shared, use);
    return end_is_ok(status);
}

static int trim_log(struct backend *backend, const struct table_state *table)
{
    struct log_key low;
    struct log_key high;
    return delete_some(backend, TREE_CHANGES, log_key(&low, table->id, LOG_START),
                       log_key(&high, table->id, log_hindmost(backend->shared, table)));
}

static int remove_dropped_trees(struct backend *backend, struct table_state *table)
{
    const struct table_use *use = use_first(backend->shared, table, USE_PIN);
    while (use != NULL && !use->pin.keeps_trees)
        use = use_next(backend->shared, use);
    if (use != NULL || !table->has_dropped_trees)
        return STATUS_OK;
    TRY(tree_sweep(&backend->store, table->id | OWNED_BY_TABLE));
    table->has_dropped_trees = false;
    return STATUS_OK;
}

/* STATUS_END if there was nothing more. */
static int collect_some(struct backend *backend)
{
    struct shared_state *shared = backend->shared;
    for (struct table_state *table = &shared->tables[1]; table <= &shared->tables[shared->table_limit];
         table++) {
        if (!table->needs_cleanup)
            continue;
        int status = delete_versions(backend, table);
        if (status == STATUS_END)
            status = trim_log(backend, table);
        if (status != STATUS_END)
            return status;
        TRY(remove_dropped_trees(backend, table));
        table->needs_cleanup = false;
    }
    shared->needs_cleanup = false;
    return STATUS_END;
}

void cleanup_run(struct backend *backend, bool all)
{
    all |= backend->owes_cleanup;
    backend->owes_cleanup = false;
    if (!backend->shared->needs_cleanup || store_is_inherited(&backend->store))
        return;
    bool had_failed = diag_failed(backend->diag);
    for (bool goes_on = true; goes_on && backend_latch_to_release(backend);) {
        goes_on = collect_some(backend) == STATUS_OK && all;
        backend_unlatch(backend);
        flush_checkpoint_if_due(&backend->store);
    }
    if (!had_failed)
        diag_forget_error(backend->diag);
}

static int empty_tree(struct backend *backend, uint64_t tree)
{
    for (;;)
        TRY(delete_some(backend, tree, slice_of(NULL, 0), slice_of(NULL, 0)));
}

/* Moves *table on to the next that has a log. */
static int find_logged_table(struct backend *backend, uint64_t *table)
{
    struct tree_cursor cursor;
    struct log_key key;
    TRY(tree_cursor_open(&backend->store, TREE_CHANGES, &cursor));
    int status = tree_cursor_seek(&cursor, log_key(&key, *table + 1, LOG_START));
    if (status == STATUS_OK && cursor.entry.key.length != sizeof key)
        status = backend_damaged(backend);
    if (status == STATUS_OK)
        *table = get_u64(cursor.entry.key.data);
    return first_error(status, tree_cursor_close(&cursor));
}

static int trim_all_logs(struct backend *backend)
{
    for (uint64_t id = 0;;) {
        struct table_state *table;
        TRY(find_logged_table(backend, &id));
        TRY(shared_table(&backend->store, id, &table));
        int status = STATUS_OK;
        while (status == STATUS_OK)
            status = trim_log(backend, table);
        TRY(end_is_ok(status));
    }
}

int cleanup_everything(struct backend *backend)
{
    TRY(end_is_ok(empty_tree(backend, TREE_VERSIONS)));
    return end_is_ok(trim_all_logs(backend));
}
