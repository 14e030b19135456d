/* Sleeping and waking. No sleep is longer than a tick, after which the sleeper looks for dead backends and
 * then for what it wants. So nothing depends on a wake-up that a dying process failed to make. */
#include "txn/shm/wakeup.h"

#include <assert.h>

#include "base/clock.h"
#include "storage/store.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/remote_abort.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"

int64_t backend_take_wake_time(struct backend *backend)
{
    int64_t time = clock_earlier(backend->wake_at,
                                 clock_deadline(backend->settings->is_looked_after ? 120 * TICK : TICK));
    backend->wake_at = FOREVER;
    return time;
}

void backend_run_wait_handler(struct backend *backend, bool sleeps)
{
    const struct txn_settings *settings = backend->settings;
    bool is_blocked = sleeps && backend->state->is_blocked;
    int blocker = is_blocked ? slot_set_next(&backend->state->blockers, 0) : -1;
    enum mx_activity activity = is_blocked ? MX_AWAITING_LOCK : sleeps ? MX_AWAITING_ROW : MX_WORKING;
    if (!settings->wait_handler(settings->wait_context, activity,
                                blocker < 0 ? 0 : (int64_t)store_slot_session(&backend->store, blocker)))
        store_cancel(&backend->store);
    backend->next_handler_time = clock_coarse() + 100 * MILLISECOND;
}

int backend_sleep(struct backend *backend, uint32_t wake_count, int64_t until)
{
    TRY(remote_abort_check(backend));
    if (backend->settings->wait_handler != NULL)
        backend_run_wait_handler(backend, true);
    TRY(store_sleep(&backend->store, wake_count, clock_earlier(until, backend_take_wake_time(backend))));
    return store_wake_count(&backend->store) == wake_count ? reap_if_due(backend) : STATUS_OK;
}

static bool waits_only_for(const struct backend_state *state, int holder)
{
    return state->is_blocked && state->wanted_row != 0 && state->wanted_since != 0 &&
           slot_set_next(&state->blockers, 0) == holder && slot_set_next(&state->blockers, holder + 1) < 0;
}

/* Of those who want one row, all but the first to have asked are made to wait for that one instead. */
static void line_up(struct backend *backend, int holder, int slot)
{
    struct backend_state *backends = backend->shared->backends;
    struct slot_set line = { 0 };
    int first = slot;
    for (int other = slot; other < store_slot_limit(&backend->store); other++) {
        if (!waits_only_for(&backends[other], holder) ||
            backends[other].wanted_row != backends[slot].wanted_row)
            continue;
        slot_set_add(&line, other);
        first = backends[other].wanted_since < backends[first].wanted_since ? other : first;
    }
    slot_set_remove(&line, first);
    for (int other = slot_set_next(&line, 0); other >= 0; other = slot_set_next(&line, other + 1)) {
        backends[first].has_waiters = true;
        slot_set_add(&backends[other].blockers, first);
        slot_set_remove(&backends[other].blockers, holder);
    }
}

void wake_lock_waiters(struct backend *backend, int holder, enum release release)
{
    assert(store_is_latched(&backend->store));
    struct backend_state *backends = backend->shared->backends;
    if (!backends[holder].has_waiters)
        return;
    for (int slot = 0; slot < store_slot_limit(&backend->store); slot++) {
        struct backend_state *state = &backends[slot];
        if (waits_only_for(state, holder))
            line_up(backend, holder, slot);
        if (!(state->is_blocked && slot_set_has(&state->blockers, holder)) &&
            !slot_set_has(&state->awaited, holder))
            continue;
        slot_set_remove(&state->blockers, holder);
        if (release == RELEASE_HELD) {
            slot_set_remove(&state->awaited, holder);
            state->releases++;
        }
        store_wake(&backend->store, slot);
    }
    backends[holder].has_waiters = release != RELEASE_HELD;
}

void wake_subscription_readers(struct backend *backend, const struct table_state *table, uint64_t id)
{
    for (struct table_use *use = use_first(backend->shared, table, USE_SUBSCRIBER); use != NULL;
         use = use_next(backend->shared, use)) {
        if (use->subscriber.subscription == id)
            store_wake(&backend->store, use->slot);
    }
}

void table_wake_streams(struct backend *backend, struct table_state *table)
{
    struct shared_state *shared = backend->shared;

    for (enum use_kind kind = USE_CONSUMER; kind <= USE_SUBSCRIBER; kind++) {
        for (struct table_use *use = use_first(shared, table, kind); use != NULL; use = use_next(shared, use))
            store_wake(&backend->store, use->slot);
    }
}

void table_wake_watchers(struct backend *backend, const struct table_state *table)
{
    for (const struct table_use *use = use_first(backend->shared, table, USE_WATCHER); use != NULL;
         use = use_next(backend->shared, use))
        store_wake(&backend->store, use->slot);
}
