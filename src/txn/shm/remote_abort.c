/* Rolling back the transaction of a backend that is alive, and may be stopped.
 *
 * One word, `began`, settles whether a transaction commits or is aborted. A transaction that holds
 * something clears it under the latch as it releases that, and one that holds nothing by an exchange. So
 * the aborter never reports the end of a transaction that commits.
 *
 * Once the word is TRANSACTION_ABORTED, the uses that the victim's held tables point at may be anyone's.
 * The victim then gets the latch only from backend_latch_to_release, and whoever calls that must not
 * follow those pointers. */
#include "txn/shm/remote_abort.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/process.h"
#include "storage/store.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"

bool remote_abort_is_pending(const struct backend *backend)
{
    return backend->state != NULL && backend->state->began == TRANSACTION_ABORTED;
}

static struct aborter aborter_of(const struct backend_state *state)
{
    return (struct aborter){ state->aborter_session, state->aborter_process };
}

int remote_abort_report(struct diag *diag, struct aborter aborter)
{
    return diag_error(diag, ERR_ABORTED,
                      "The transaction was ended by connection %" PRIu64
                      " (process %s), and its work has been undone.",
                      aborter.session, process_name(aborter.process).text);
}

int remote_abort_check(struct backend *backend)
{
    return remote_abort_is_pending(backend) ? remote_abort_report(backend->diag, aborter_of(backend->state))
                                            : STATUS_OK;
}

int remote_abort_forestall(struct backend *backend)
{
    int64_t began = backend->state->began;
    if (began > 0)
        atomic_compare_exchange_strong(&backend->state->began, &began, 0);
    return remote_abort_check(backend);
}

void remote_abort_accept(struct backend *backend)
{
    if (backend->state->began != 0 && atomic_exchange(&backend->state->began, 0) == TRANSACTION_ABORTED)
        backend->aborter = aborter_of(backend->state);
}

struct aborter remote_abort_take_aborter(struct backend *backend)
{
    struct aborter aborter = backend->aborter;
    backend->aborter.session = 0;
    return aborter;
}

static int find_slot(struct store *store, uint64_t session)
{
    for (int slot = 0; slot < store_slot_limit(store); slot++) {
        if (store_slot_session(store, slot) == session && store_probe_slot(store, slot) == SLOT_ALIVE)
            return slot;
    }
    return NO_SLOT;
}

/* A stuck reader of a subscription would keep the next one waiting for as long as its cursor is open. */
static void take_turns_away(struct backend *backend, int slot)
{
    for (int i = 1; i <= backend->shared->use_limit; i++) {
        struct table_use *use = &backend->shared->uses[i];
        if (use->in_use && use->slot == slot && use->kind == USE_SUBSCRIBER && use->subscriber.has_turn) {
            use->subscriber.has_turn = false;
            wake_subscription_readers(backend, use_table(backend->shared, use), use->subscriber.subscription);
        }
    }
}

/* An earlier aborter may have died half way, so a transaction that is ended already is cleared again. */
static int end_slot(struct backend *backend, int slot, int64_t session)
{
    struct backend_state *state = &backend->shared->backends[slot];
    int64_t began = state->began;
    if (began > 0) {
        state->aborter_session = backend->store.session;
        state->aborter_process = store_slot_process(&backend->store, backend->store.slot);
    }
    while (began > 0 && !atomic_compare_exchange_weak(&state->began, &began, TRANSACTION_ABORTED))
        continue;
    if (began != 0) {
        state->left_transaction = true;
        store_wake(&backend->store, slot);
        take_turns_away(backend, slot);
        TRY(reap_transaction(backend, slot));
    }
    if (began > 0)
        return STATUS_OK;
    return diag_error(backend->diag, ERR_NOTHING_TO_END,
                      "Connection %" PRId64 " has no transaction to end%s.", session,
                      began == 0 ? "" : ": it has been ended already");
}

static int end_session(struct backend *backend, int64_t session)
{
    int slot = find_slot(&backend->store, (uint64_t)session);
    if (slot == backend->store.slot)
        return diag_error(backend->diag, ERR_NO_CONNECTION,
                          "Connection %" PRId64 " is this one. End its transaction with ROLLBACK WORK alone.",
                          session);
    if (slot == NO_SLOT)
        return diag_error(backend->diag, ERR_NO_CONNECTION,
                          "There is no connection %" PRId64
                          ". INFORMATION_SCHEMA.CONNECTIONS has the CONNECTION_ID of each.",
                          session);
    return end_slot(backend, slot, session);
}

int remote_abort(struct backend *backend, int64_t session)
{
    TRY(backend_latch(backend));
    int status = end_session(backend, session);
    backend_unlatch(backend);
    return status;
}

void backend_note_begin(struct backend *backend)
{
    if (atomic_load_explicit(&backend->state->began, memory_order_relaxed) == 0)
        atomic_store_explicit(&backend->state->began, clock_coarse(), memory_order_relaxed);
}
