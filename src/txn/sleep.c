/* Sleeping for a stream, polling instead, and cancelling. */
#include "storage/store.h"
#include "txn/lock/locker.h"
#include "txn/parts.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/settings.h"
#include "txn/shm/status.h"
#include "txn/shm/wakeup.h"
#include "txn/txn.h"

uint32_t txn_wake_count(const struct txn *txn)
{
    return store_wake_count(&txn->backend.store);
}

static void set_phase(struct txn *txn, enum call_phase phase)
{
    atomic_store_explicit(&txn->backend.backend_status->phase, phase, memory_order_relaxed);
}

int txn_sleep(struct txn *txn, uint32_t wake_count, int64_t until)
{
    if (!txn->locker.is_blocked)
        set_phase(txn, CALL_WAITING);
    TRY(backend_sleep(&txn->backend, wake_count, until));
    if (txn_wake_count(txn) == wake_count)
        store_maintain(&txn->backend.store);
    return STATUS_OK;
}

void txn_stop_waiting(struct txn *txn)
{
    consumers_stop_waiting(&txn->streams);
    lock_stop_waiting(&txn->locker);
}

int txn_poll_open(struct txn *txn, int *descriptor)
{
    return store_poll_open(&txn->backend.store, descriptor);
}

void txn_poll_rest(struct txn *txn, uint32_t wake_count, int64_t until)
{
    store_poll_rest(&txn->backend.store, wake_count, until);
}

void txn_poll_mute(struct txn *txn)
{
    store_poll_mute(&txn->backend.store);
}

void txn_poll_ring(struct txn *txn)
{
    store_poll_ring(&txn->backend.store);
}

bool txn_is_asleep(const struct txn *txn)
{
    return store_is_asleep(&txn->backend.store);
}

void txn_begin_call(struct txn *txn)
{
    store_begin_call(&txn->backend.store);
    set_phase(txn, CALL_RUNNING);
}

void txn_end_call(struct txn *txn, bool goes_on_waiting)
{
    store_end_call(&txn->backend.store);
    txn->stage.keeps_writer = false;
    if (!txn_is_inherited(txn))
        set_phase(txn, goes_on_waiting ? CALL_WAITING : CALL_NONE);
}

void txn_cancel(struct txn *txn)
{
    store_cancel(&txn->backend.store);
}

void txn_withdraw_cancel(struct txn *txn)
{
    store_withdraw_cancel(&txn->backend.store);
}

int txn_check_cancel(struct txn *txn)
{
    struct backend *backend = &txn->backend;
    if (backend->settings->wait_handler != NULL && !store_is_latched(&backend->store) &&
        clock_coarse() >= backend->next_handler_time)
        backend_run_wait_handler(backend, false);
    return store_check_cancel(&backend->store);
}

bool txn_defer_signal(struct txn *txn, int number)
{
    return store_defer_signal(&txn->backend.store, number);
}

int64_t txn_take_wake_time(struct txn *txn)
{
    return backend_take_wake_time(&txn->backend);
}

bool txn_is_blocked(const struct txn *txn)
{
    return txn->locker.is_blocked;
}

int txn_look_after(struct txn *txn)
{
    TRY(store_check_location(&txn->backend.store));
    TRY(reap_if_due(&txn->backend));
    store_maintain(&txn->backend.store);
    return STATUS_OK;
}
