/* Waiting for a lock, with a timeout and deadlock detection. A blocked backend lists its blockers in the
 * shared state, and the one whose request would close a cycle fails at once. */
#include "base/clock.h"
#include "base/diag.h"
#include "base/process.h"
#include "storage/store.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/table/layout.h"

int64_t wait_lock_timeout(const struct locker *locker, uint64_t table)
{
    if (locker->refuses_waits)
        return 0;
    for (int i = 0; i < locker->backend->settings->table_timeout_count; i++) {
        if (locker->backend->settings->table_timeouts[i].table == table)
            return locker->backend->settings->table_timeouts[i].timeout;
    }
    return locker->backend->settings->lock_timeout;
}

void wait_add_blocker(struct locker *locker, int slot, bool is_first)
{
    if (is_first)
        locker->blockers = (struct slot_set){ 0 };
    locker->is_only_queued = false;
    slot_set_add(&locker->blockers, slot);
}

/* Waiting one's turn in a table's queue ends by itself, so it is no part of a cycle. */
static bool leads_back(const struct locker *locker, const struct slot_set *blockers, struct slot_set *visited)
{
    for (int slot = slot_set_next(blockers, 0); slot >= 0; slot = slot_set_next(blockers, slot + 1)) {
        if (slot == locker->backend->store.slot)
            return true;
        const struct backend_state *state = &locker->backend->shared->backends[slot];
        if (slot_set_has(visited, slot) || !state->is_blocked || state->is_only_queued)
            continue;
        slot_set_add(visited, slot);
        if (leads_back(locker, &state->blockers, visited))
            return true;
    }
    return false;
}

static int clear_dead_blockers(struct locker *locker, const struct slot_set *blockers)
{
    bool was_cleared = false;
    for (int slot = slot_set_next(blockers, 0); slot >= 0; slot = slot_set_next(blockers, slot + 1))
        TRY(reap_backend(locker->backend, slot, &was_cleared));
    return was_cleared ? STATUS_AGAIN : STATUS_OK;
}

static bool any_is_blocked(const struct locker *locker, const struct slot_set *slots)
{
    for (int slot = slot_set_next(slots, 0); slot >= 0; slot = slot_set_next(slots, slot + 1)) {
        if (locker->backend->shared->backends[slot].is_blocked)
            return true;
    }
    return false;
}

/* Wakes the next of those who were lined up behind this backend for a row that it has not got. */
static void release_follower(struct locker *locker)
{
    locker->backend->state->wanted_row = 0;
    wake_lock_waiters(locker->backend, locker->backend->store.slot, RELEASE_TRIED);
}

/* All of them must look for themselves if the row's holder is waiting too, since one may be in a cycle with
 * it. Those who wait for what this backend holds stay as they are, or a cycle through them would never be
 * seen whole. */
static void release_followers(struct locker *locker)
{
    struct backend *backend = locker->backend;
    for (int slot = 0; slot < store_slot_limit(&backend->store); slot++) {
        struct backend_state *other = &backend->shared->backends[slot];
        if (other->wanted_row != backend->state->wanted_row ||
            !slot_set_has(&other->blockers, backend->store.slot))
            continue;
        slot_set_remove(&other->blockers, backend->store.slot);
        store_wake(&backend->store, slot);
    }
    backend->state->wanted_row = 0;
}

int wait_note_blocked(struct locker *locker, const struct layout *layout)
{
    struct slot_set blockers = locker->blockers;
    struct slot_set visited = { 0 };
    bool is_only_queued = locker->is_only_queued;
    TRY(clear_dead_blockers(locker, &blockers));
    int first = slot_set_next(&blockers, 0);
    if (locker->backend->state->wanted_row != 0 &&
        (locker->backend->state->wanted_row != locker->wanted_row || any_is_blocked(locker, &blockers)))
        release_followers(locker);
    if (!is_only_queued && leads_back(locker, &blockers, &visited)) {
        int status =
            diag_error(locker->backend->diag, ERR_DEADLOCK,
                       "Deadlock: this transaction needs a lock in %s that process %s holds, which is in "
                       "turn waiting for this one. It was rolled back; try it again.",
                       layout->name, process_name(store_slot_process(&locker->backend->store, first)).text);
        return diag_about(locker->backend->diag, status, &layout->stored_name, NULL, NULL);
    }
    for (int slot = first; slot >= 0; slot = slot_set_next(&blockers, slot + 1))
        locker->backend->shared->backends[slot].has_waiters = true;
    locker->backend->state->blockers = blockers;
    locker->backend->state->wanted_row = locker->wanted_row;
    locker->backend->state->wanted_since = locker->waits_since;
    locker->wanted_row = 0;
    locker->backend->state->is_only_queued = is_only_queued;
    locker->backend->state->is_blocked = true;
    locker->is_blocked = true;
    return STATUS_WAIT;
}

void wait_note_awaited(struct locker *locker)
{
    for (int slot = slot_set_next(&locker->blockers, 0); slot >= 0;
         slot = slot_set_next(&locker->blockers, slot + 1)) {
        locker->backend->shared->backends[slot].has_waiters = true;
        slot_set_add(&locker->backend->state->awaited, slot);
    }
    table_lock_stop_wanting(locker);
}

void wait_note_unblocked(struct locker *locker)
{
    if (!locker->is_blocked)
        return;
    locker->backend->state->is_blocked = false;
    locker->is_blocked = false;
}

int wait_timed_out(struct locker *locker, const struct layout *layout)
{
    int status = diag_error(
        locker->backend->diag, ERR_LOCK_TIMEOUT,
        "Timed out after %g seconds waiting for a lock in %s, held by process %s.",
        (double)wait_lock_timeout(locker, layout->id) / (double)SECOND, layout->name,
        process_name(store_slot_process(&locker->backend->store, slot_set_next(&locker->blockers, 0))).text);
    return diag_about(locker->backend->diag, status, &layout->stored_name, NULL, NULL);
}

static int give_up_at_once(struct locker *locker)
{
    struct slot_set blockers = locker->blockers;
    TRY(clear_dead_blockers(locker, &blockers));
    wait_note_awaited(locker);
    locker->stall =
        (struct stall){ locker->backend->state->releases, locker->backend->first_step, clock_deadline(TICK) };
    return STATUS_LATE;
}

static int attempt_under_latch(struct locker *locker, const struct layout *layout, attempt_fn *attempt,
                               void *context)
{
    TRY(backend_latch(locker->backend));
    wait_note_unblocked(locker);
    int status = STATUS_AGAIN;
    while (status == STATUS_AGAIN) {
        locker->wanted_row = 0;
        status = attempt(context);
        if (status == STATUS_WAIT && locker->waits_since == 0)
            locker->waits_since = clock_steady();
        if (status == STATUS_WAIT)
            status =
                locker->give_up_at == AT_ONCE ? give_up_at_once(locker) : wait_note_blocked(locker, layout);
    }
    struct backend_state *state = locker->backend->state;
    if (status != STATUS_WAIT && state->wanted_row != 0) {
        if (status != STATUS_OK || locker->last_lock != state->wanted_row)
            release_follower(locker);
        state->wanted_row = 0;
    }
    backend_unlatch(locker->backend);
    return status;
}

static int keep_attempting(struct locker *locker, const struct layout *layout, attempt_fn *attempt,
                           void *context)
{
    for (int64_t deadline = 0;;) {
        uint32_t wake_count = store_wake_count(&locker->backend->store);
        int status = attempt_under_latch(locker, layout, attempt, context);
        if (status != STATUS_WAIT)
            return status;
        if (deadline == 0)
            deadline = clock_deadline(wait_lock_timeout(locker, layout->id));
        if (clock_steady() >= deadline)
            return wait_timed_out(locker, layout);
        if (clock_steady() >= locker->give_up_at)
            return STATUS_LATE;
        TRY(backend_sleep(locker->backend, wake_count, clock_earlier(deadline, locker->give_up_at)));
    }
}

int wait_for_lock(struct locker *locker, const struct layout *layout, attempt_fn *attempt, void *context)
{
    int status = keep_attempting(locker, layout, attempt, context);
    locker->waits_since = 0;
    locker->wanted_row = 0;
    if (status < 0 || (status == STATUS_LATE && locker->is_blocked))
        lock_stop_waiting(locker);
    return status;
}

void lock_bound_waits(struct locker *locker, int64_t until)
{
    locker->give_up_at = until;
    locker->stall.until = 0;
}

struct stall lock_last_stall(const struct locker *locker)
{
    return locker->stall;
}

bool lock_stall_lasts(struct locker *locker, const struct stall *stall)
{
    if (stall->until == 0 || stall->releases != locker->backend->state->releases ||
        stall->first_step != locker->backend->first_step || clock_steady() >= stall->until)
        return false;
    locker->backend->wake_at = clock_earlier(locker->backend->wake_at, stall->until);
    return true;
}

void lock_stop_waiting(struct locker *locker)
{
    locker->backend->wake_at = FOREVER;
    if (!locker->is_blocked || !backend_latch_to_release(locker->backend))
        return;
    wait_note_unblocked(locker);
    if (locker->backend->state->wanted_row != 0)
        release_follower(locker);
    table_lock_stop_wanting(locker);
    backend_unlatch(locker->backend);
}

bool lock_refuse_waits(struct locker *locker, bool refuses)
{
    bool refused = locker->refuses_waits;
    locker->refuses_waits = refuses;
    return refused;
}
