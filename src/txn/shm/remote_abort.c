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
#include <stdio.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/process.h"
#include "storage/store.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"

bool remote_abort_is_pending(const struct backend *backend)
{
    return backend->state != NULL && backend->state->began == TRANSACTION_ABORTED;
}

struct aborter remote_abort_aborter(const struct backend_state *state)
{
    return (struct aborter){ state->aborter_session, state->aborter_process, state->aborter_timeout };
}

struct abort_text remote_abort_text(struct aborter aborter)
{
    struct abort_text out;
    if (aborter.timeout != 0)
        (void)snprintf(
            out.text, sizeof out.text,
            "The transaction timed out: process %s held a row for more than its HOLD_TIMEOUT of %g seconds.",
            process_name(aborter.process).text, (double)aborter.timeout / (double)SECOND);
    else
        (void)snprintf(out.text, sizeof out.text,
                       "The transaction was ended by connection %" PRIu64 " (process %s).", aborter.session,
                       process_name(aborter.process).text);
    return out;
}

int remote_abort_report(struct diag *diag, struct aborter aborter)
{
    return diag_error(diag, ERR_ABORTED, "%s Its work has been undone.", remote_abort_text(aborter).text);
}

int remote_abort_check(struct backend *backend)
{
    return remote_abort_is_pending(backend)
               ? remote_abort_report(backend->diag, remote_abort_aborter(backend->state))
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
    remote_abort_note_release(backend, 0);
    if (backend->state->began != 0 && atomic_exchange(&backend->state->began, 0) == TRANSACTION_ABORTED)
        backend->aborter = remote_abort_aborter(backend->state);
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

/* Gives what `began` was. Anyone may then release what the transaction holds. */
static int64_t mark_aborted(struct backend_state *state, struct aborter aborter)
{
    int64_t began = state->began;
    if (began > 0) {
        state->aborter_session = aborter.session;
        state->aborter_process = aborter.process;
        state->aborter_timeout = aborter.timeout;
    }
    while (began > 0 && !atomic_compare_exchange_weak(&state->began, &began, TRANSACTION_ABORTED))
        continue;
    if (began != 0)
        state->left_transaction = true;
    return began;
}

/* An earlier aborter may have died half way, so a transaction that is ended already is cleared again. */
static int end_slot(struct backend *backend, int slot, int64_t session)
{
    struct aborter aborter = { backend->store.session,
                               store_slot_process(&backend->store, backend->store.slot), 0 };
    int64_t began = mark_aborted(&backend->shared->backends[slot], aborter);
    if (began != 0) {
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

/* ---- HOLD_TIMEOUT ---- */

void remote_abort_note_take(struct backend *backend)
{
    int64_t timeout = backend->settings->hold_timeout;
    if (timeout == FOREVER || backend->state->holds_until != 0)
        return;
    backend->first_take_step = backend->step;
    backend->state->hold_timeout = timeout;
    backend->state->holds_until = clock_deadline(timeout);
}

void remote_abort_note_release(struct backend *backend, uint64_t step)
{
    if (step <= backend->first_take_step && backend->state->holds_until != 0)
        backend->state->holds_until = 0;
}

bool remote_abort_is_due(const struct backend_state *state)
{
    int64_t until = state->holds_until;
    return until != 0 && clock_steady() >= until;
}

void remote_abort_if_due(struct backend *backend, int slot)
{
    struct backend_state *state = &backend->shared->backends[slot];
    if (!remote_abort_is_due(state))
        return;
    struct store *store = &backend->store;
    (void)mark_aborted(state, (struct aborter){ store_slot_session(store, slot),
                                                store_slot_process(store, slot), state->hold_timeout });
    if (slot == store->slot)
        return;
    store_wake(store, slot);
    take_turns_away(backend, slot);
}
