/* Releasing what dead backends held, and what live ones abandoned. Each step can be done again, because
 * whoever does it may die too. */
#include "txn/shm/reaper.h"

#include <assert.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/process.h"
#include "storage/os/crash_point.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"

/* Asking the kernel costs a system call, so an answer is trusted for this long. */
#define PROBE_INTERVAL MILLISECOND
#define SWEEP_INTERVAL (250 * MILLISECOND)

void use_release(struct backend *backend, struct table_use *use)
{
    assert(store_is_latched(&backend->store));
    struct shared_state *shared = backend->shared;
    struct table_state *table = use_table(shared, use);
    enum use_kind kind = use->kind;
    if (kind == USE_PIN && use->pin.keeps_trees)
        store_request_checkpoint(&backend->store);
    if (kind == USE_SUBSCRIBER && use->subscriber.has_turn)
        wake_subscription_readers(backend, table, use->subscriber.subscription);
    if (kind == USE_LOCK || (kind == USE_CONSUMER && use->consumer.watches_for != 0))
        ring_invalidate(table);
    bool owed_handoff =
        kind == USE_CONSUMER && (use->consumer.owes_handoff || use->consumer.watches_for != 0);
    use_remove(shared, use);
    if (kind == USE_LOCK || owed_handoff)
        ring_wake_consumers(&backend->store, table, UINT64_MAX);
    if (kind == USE_CONSUMER && table->uses[USE_CONSUMER] == 0)
        ring_detach(shared, table);
}

enum use_filter {
    ALL_USES,
    LOCK_USES,
    ABANDONED_USES
};

static void release_uses(struct backend *backend, int slot, enum use_filter filter)
{
    for (int i = 1; i <= backend->shared->use_limit; i++) {
        struct table_use *use = &backend->shared->uses[i];
        if (!use->in_use || use->slot != slot)
            continue;
        if (filter == ALL_USES || (filter == LOCK_USES ? use->kind == USE_LOCK : use->is_abandoned))
            use_release(backend, use);
    }
}

static int apply_images(struct backend *backend, int slot)
{
    const struct backend_state *state = &backend->shared->backends[slot];
    struct abort_text reason = { "The transaction was rolled back." };
    if (state->began == TRANSACTION_ABORTED)
        reason = remote_abort_text(remote_abort_aborter(state));
    else if (!state->left_transaction)
        (void)snprintf(reason.text, sizeof reason.text, "The process that held the row died (process %s).",
                       process_name(store_slot_process(&backend->store, slot)).text);
    return backend->recovery->apply_images(backend->recovery_context,
                                           store_slot_session(&backend->store, slot), reason.text);
}

int reap_transaction(struct backend *backend, int slot)
{
    assert(store_is_latched(&backend->store));
    struct backend_state *state = &backend->shared->backends[slot];

    if (state->has_images)
        TRY(apply_images(backend, slot));
    crash_point("reap.applied");
    state->has_images = false;
    state->is_blocked = false;
    state->holds_until = 0;
    backend_release_row_locks(state);
    release_uses(backend, slot, LOCK_USES);
    wake_lock_waiters(backend, slot, RELEASE_HELD);
    crash_point("reap.released");
    state->left_transaction = false;
    return STATUS_OK;
}

static int clear_slot(struct backend *backend, int slot, bool *was_cleared)
{
    struct backend_state *state = &backend->shared->backends[slot];
    enum slot_state liveness = store_probe_slot(&backend->store, slot);
    if (liveness == SLOT_FREE || (state->has_images && !store_may_write(&backend->store)))
        return STATUS_OK;
    if (liveness != SLOT_DEAD && slot != backend->store.slot)
        remote_abort_if_due(backend, slot);
    if (liveness == SLOT_DEAD || state->left_transaction) {
        TRY(reap_transaction(backend, slot));
        *was_cleared = true;
    }
    if (atomic_exchange(&state->left_uses, false) || liveness == SLOT_DEAD)
        release_uses(backend, slot, liveness == SLOT_DEAD ? ALL_USES : ABANDONED_USES);
    if (liveness == SLOT_DEAD) {
        store_free_slot(&backend->store, slot);
        store_repeat_wakes(&backend->store);
    }
    return STATUS_OK;
}

int reap_backend(struct backend *backend, int slot, bool *was_cleared)
{
    struct backend_state *state = &backend->shared->backends[slot];
    int64_t now = clock_steady();
    int64_t holds_until = state->holds_until;
    if (holds_until > now)
        backend->wake_at = clock_earlier(backend->wake_at, holds_until);
    if (now >= state->last_seen && now - state->last_seen < PROBE_INTERVAL &&
        (holds_until == 0 || holds_until > now))
        return STATUS_OK;
    state->last_seen = now;
    return clear_slot(backend, slot, was_cleared);
}

int reap_table_holders(struct backend *backend, const struct table_state *table)
{
    const struct table_use *use = use_first(backend->shared, table, USE_LOCK);
    while (use != NULL) {
        bool was_cleared = false;
        if (use->slot != backend->store.slot)
            TRY(reap_backend(backend, use->slot, &was_cleared));
        use = was_cleared ? use_first(backend->shared, table, USE_LOCK) : use_next(backend->shared, use);
    }
    return STATUS_OK;
}

int reap_all(struct backend *backend)
{
    bool was_cleared = false;
    for (int slot = 0; slot < store_slot_limit(&backend->store); slot++)
        TRY(clear_slot(backend, slot, &was_cleared));
    return STATUS_OK;
}

void use_drop(struct backend *backend, struct table_use *use)
{
    if (use == NULL || store_is_inherited(&backend->store))
        return;
    if (backend_latch_to_release(backend)) {
        use_release(backend, use);
        backend_unlatch(backend);
    } else {
        use->is_abandoned = true;
        backend->state->left_uses = true;
    }
}

int reap_if_due(struct backend *backend)
{
    int64_t now = clock_coarse();
    int64_t last = backend->shared->last_sweep;
    if (now >= last && now - last < SWEEP_INTERVAL)
        return STATUS_OK;
    backend->shared->last_sweep = now;
    TRY(backend_latch_uncancelled(backend));
    int status = reap_all(backend);
    backend_unlatch(backend);
    return status;
}
