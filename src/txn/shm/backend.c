/* Opening and closing a backend, taking the latch for it, and writing its batch. Whoever takes the latch
 * first repairs the shared state, if that is needed. */
#include "txn/shm/backend.h"

#include "base/budget.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/diag.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/write_batch.h"
#include "txn/shm/reaper.h"
#include "txn/shm/remote_abort.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/status.h"

/* A lock timeout of 0 must not fail a statement because someone else is in the middle of a commit. */
#define LEAST_PATIENCE (2 * SECOND)

static int enter(struct backend *backend, bool cancellable, int64_t patience)
{
    struct store *store = &backend->store;
    store->cancellable = cancellable;
    store->patience = patience;
    store->is_served = backend->settings->is_looked_after;
    int status = store_latch(store);
    backend->latch_is_stuck = status != STATUS_OK;
    if (status != STATUS_OK || store->depth > 1)
        return status;
    if (store_area_state(store) != AREA_SOUND)
        status = backend->recovery->repair(backend->recovery_context);
    if (status == STATUS_OK && backend->state != NULL && backend->state->left_transaction)
        status = reap_transaction(backend, store->slot);
    if (status != STATUS_OK)
        store_unlatch(store);
    return status;
}

static int64_t patience_of(const struct txn_settings *settings)
{
    return settings->lock_timeout > LEAST_PATIENCE ? settings->lock_timeout : LEAST_PATIENCE;
}

int64_t backend_patience(const struct backend *backend)
{
    return patience_of(backend->settings);
}

static int enter_to_work(struct backend *backend, bool cancellable)
{
    TRY(enter(backend, cancellable, backend_patience(backend)));
    if (backend->state != NULL && backend->state->holds_until != 0 && backend->store.depth == 1)
        remote_abort_if_due(backend, backend->store.slot);
    int status = remote_abort_check(backend);
    if (status != STATUS_OK)
        backend_unlatch(backend);
    return status;
}

int backend_latch(struct backend *backend)
{
    return enter_to_work(backend, true);
}

int backend_latch_uncancelled(struct backend *backend)
{
    return enter_to_work(backend, false);
}

bool backend_latch_to_release(struct backend *backend)
{
    bool had_failed = diag_failed(backend->diag);
    if (enter(backend, false, backend->latch_is_stuck ? 0 : LEAST_PATIENCE) == STATUS_OK)
        return true;
    if (!had_failed)
        diag_forget_error(backend->diag);
    return false;
}

void backend_unlatch(struct backend *backend)
{
    store_unlatch(&backend->store);
}

int backend_await_durable(struct backend *backend, uint64_t commit)
{
    if (backend->store.is_replica)
        return replica_await_visible(&backend->store, commit);
    return commit == 0 ? STATUS_OK : store_await_durable(&backend->store, commit);
}

int backend_await_owed(struct backend *backend)
{
    uint64_t commit = backend->owed_commit;
    backend->owed_commit = 0;
    return backend->store.is_replica ? replica_await_confirmed(&backend->store, commit)
                                     : store_await_durable(&backend->store, commit);
}

int backend_damaged(struct backend *backend)
{
    return diag_error(backend->diag, ERR_DAMAGED,
                      "The database in %s is damaged: a stored entry cannot be read.",
                      store_directory(&backend->store));
}

int backend_write(struct backend *backend, int status)
{
    uint64_t position;
    if (status == STATUS_OK)
        return store_write(&backend->batch, &position);
    batch_clear(&backend->batch);
    return status;
}

static int take_slot(struct backend *backend)
{
    TRY(reap_all(backend));
    TRY(store_take_slot(&backend->store));
    int status = status_start(backend);
    if (status != STATUS_OK) {
        store_free_slot(&backend->store, backend->store.slot);
        return status;
    }
    backend->state = &backend->shared->backends[backend->store.slot];
    backend->state->began = 0;
    backend->state->wanted_row = 0;
    backend->state->holds_until = 0;
    backend->step = backend->state->top_step + 1;
    backend->first_step = backend->step;
    return STATUS_OK;
}

struct store_options backend_store_options(const struct txn_settings *settings)
{
    return (struct store_options){
        .must_exist = settings->must_exist,
        .is_host = settings->hosts_replica,
        .region = { .area_size = sizeof(struct shared_state),
                    .area_reserved = offsetof(struct shared_state, tables),
                    .area_version = SHARED_STATE_VERSION },
        .cache_bytes = settings->cache_bytes,
        .memtable_bytes = settings->memtable_bytes,
        .patience = patience_of(settings),
    };
}

int backend_open(struct backend *backend, const char *directory)
{
    backend->wake_at = FOREVER;
    backend->batch.store = &backend->store;
    struct store_options options = backend_store_options(backend->settings);
    options.list_kept = backend->recovery->list_kept;
    TRY(store_open(&backend->store, backend->diag, directory, &options));
    backend->budget->home = store_home(&backend->store);
    backend->budget->directory = store_directory(&backend->store);
    backend->shared = shared_of(&backend->store);
    TRY(backend_latch(backend));
    int status = take_slot(backend);
    backend_unlatch(backend);
    return status;
}

int backend_close(struct backend *backend)
{
    if (backend->state != NULL && !store_is_inherited(&backend->store) && !backend->state->left_uses &&
        backend_latch_to_release(backend)) {
        store_free_slot(&backend->store, backend->store.slot);
        backend_unlatch(backend);
    }
    batch_free(&backend->batch);
    buffer_free(&backend->key);
    buffer_free(&backend->value);
    backend->store.cancellable = false;
    return store_close(&backend->store);
}
