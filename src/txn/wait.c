/* Waiting: for locks, with deadlock detection, and for streams. No sleep is longer than a tick, at which the
 * sleeper looks for dead peers and then for what it wants, so nothing depends on a wake-up that a dying
 * process failed to make. */
#include "base/process.h"
#include "txn/state.h"

#define TICK (500 * MILLISECOND)
#define SWEEP_INTERVAL (250 * MILLISECOND)

int64_t wait_lock_timeout(const struct txn *txn, uint64_t table)
{
    for (int i = 0; i < txn->settings->table_timeout_count; i++) {
        if (txn->settings->table_timeouts[i].table == table)
            return txn->settings->table_timeouts[i].timeout;
    }
    return txn->settings->lock_timeout;
}

void wait_add_blocker(struct txn *txn, int slot, bool is_first)
{
    if (is_first)
        txn->blockers = (struct slot_set){ 0 };
    txn->is_only_queued = false;
    slot_set_add(&txn->blockers, slot);
}

/* Waiting one's turn in a table's queue ends by itself, so it is no part of a cycle. */
static bool leads_back(const struct txn *txn, const struct slot_set *blockers, struct slot_set *visited)
{
    for (int slot = slot_set_next(blockers, 0); slot >= 0; slot = slot_set_next(blockers, slot + 1)) {
        if (slot == txn->link.slot)
            return true;
        const struct peer *peer = &txn->board->peers[slot];
        if (slot_set_has(visited, slot) || !peer->is_blocked || peer->is_only_queued)
            continue;
        slot_set_add(visited, slot);
        if (leads_back(txn, &peer->blockers, visited))
            return true;
    }
    return false;
}

static int clear_dead_blockers(struct txn *txn, const struct slot_set *blockers)
{
    bool was_cleared = false;
    for (int slot = slot_set_next(blockers, 0); slot >= 0; slot = slot_set_next(blockers, slot + 1))
        TRY(peers_check(txn, slot, &was_cleared));
    return was_cleared ? STATUS_AGAIN : STATUS_OK;
}

/* Inside the visit whose lock request gave STATUS_WAIT. Gives STATUS_WAIT, STATUS_AGAIN if a blocker turned
 * out to be dead, or ERR_DEADLOCK: whoever closes a cycle is its victim. */
int wait_note_blocked(struct txn *txn, const struct layout *layout)
{
    struct slot_set blockers = txn->blockers;
    struct slot_set visited = { 0 };
    bool is_only_queued = txn->is_only_queued;
    TRY(clear_dead_blockers(txn, &blockers));
    int first = slot_set_next(&blockers, 0);
    if (!is_only_queued && leads_back(txn, &blockers, &visited)) {
        int status =
            diag_error(txn->diag, ERR_DEADLOCK,
                       "Deadlock: this transaction needs a lock in %s that process %s holds, which is in "
                       "turn waiting for this one. It was rolled back; try it again.",
                       layout->name, process_name(link_slot_process(&txn->link, first)).text);
        return diag_about(txn->diag, status, &layout->stored_name, NULL, NULL);
    }
    for (int slot = first; slot >= 0; slot = slot_set_next(&blockers, slot + 1))
        txn->board->peers[slot].has_waiters = true;
    txn->peer->blockers = blockers;
    txn->peer->is_only_queued = is_only_queued;
    txn->peer->is_blocked = true;
    txn->is_blocked = true;
    return STATUS_WAIT;
}

/* As wait_note_blocked, for a connection that will go on with other things and so closes no cycle. */
void wait_note_awaited(struct txn *txn)
{
    for (int slot = slot_set_next(&txn->blockers, 0); slot >= 0;
         slot = slot_set_next(&txn->blockers, slot + 1)) {
        txn->board->peers[slot].has_waiters = true;
        slot_set_add(&txn->peer->awaited, slot);
    }
    table_lock_stop_wanting(txn);
}

void wait_note_unblocked(struct txn *txn)
{
    if (!txn->is_blocked)
        return;
    txn->peer->is_blocked = false;
    txn->is_blocked = false;
}

/* The holder has given up some locks. Those who still need another of its locks will say so again, except the
 * stalled, who ask again only after RELEASE_HELD, or two that hold each other up would never rest. */
void wait_wake_blocked(struct txn *txn, int holder, enum release release)
{
    struct peer *peers = txn->board->peers;
    if (!peers[holder].has_waiters)
        return;
    for (int slot = 0; slot < link_slot_limit(&txn->link); slot++) {
        struct peer *peer = &peers[slot];
        if (!(peer->is_blocked && slot_set_has(&peer->blockers, holder)) &&
            !slot_set_has(&peer->awaited, holder))
            continue;
        slot_set_remove(&peer->blockers, holder);
        if (release == RELEASE_HELD) {
            slot_set_remove(&peer->awaited, holder);
            peer->releases++;
        }
        link_wake(&txn->link, slot);
    }
    peers[holder].has_waiters = release != RELEASE_HELD;
}

int wait_timed_out(struct txn *txn, const struct layout *layout)
{
    int status =
        diag_error(txn->diag, ERR_LOCK_TIMEOUT,
                   "Timed out after %g seconds waiting for a lock in %s, held by process %s.",
                   (double)wait_lock_timeout(txn, layout->id) / (double)SECOND, layout->name,
                   process_name(link_slot_process(&txn->link, slot_set_next(&txn->blockers, 0))).text);
    return diag_about(txn->diag, status, &layout->stored_name, NULL, NULL);
}

static int give_up_at_once(struct txn *txn)
{
    struct slot_set blockers = txn->blockers;
    TRY(clear_dead_blockers(txn, &blockers));
    wait_note_awaited(txn);
    txn->stall = (struct stall){ txn->peer->releases, txn->first_step, clock_deadline(TICK) };
    return STATUS_LATE;
}

static int attempt_in_one_visit(struct txn *txn, const struct layout *layout, attempt_fn *attempt,
                                void *context)
{
    TRY(txn_enter(txn));
    wait_note_unblocked(txn);
    int status = STATUS_AGAIN;
    while (status == STATUS_AGAIN) {
        status = attempt(txn, context);
        if (status == STATUS_WAIT)
            status = txn->give_up_at == AT_ONCE ? give_up_at_once(txn) : wait_note_blocked(txn, layout);
    }
    txn_leave(txn);
    return status;
}

static int keep_attempting(struct txn *txn, const struct layout *layout, attempt_fn *attempt, void *context)
{
    for (int64_t deadline = 0;;) {
        uint32_t wake_count = txn_wake_count(txn);
        int status = attempt_in_one_visit(txn, layout, attempt, context);
        if (status != STATUS_WAIT)
            return status;
        if (deadline == 0)
            deadline = clock_deadline(wait_lock_timeout(txn, layout->id));
        if (clock_steady() >= deadline)
            return wait_timed_out(txn, layout);
        if (clock_steady() >= txn->give_up_at)
            return STATUS_LATE;
        TRY(txn_sleep(txn, wake_count, clock_earlier(deadline, txn->give_up_at)));
    }
}

/* Outside a visit: calls `attempt`, each time in a visit of its own, until it stops giving STATUS_WAIT. */
int wait_for_lock(struct txn *txn, const struct layout *layout, attempt_fn *attempt, void *context)
{
    int status = keep_attempting(txn, layout, attempt, context);
    if (status < 0 || (status == STATUS_LATE && txn->is_blocked))
        txn_stop_waiting(txn);
    return status;
}

uint32_t txn_wake_count(const struct txn *txn)
{
    return link_wake_count(&txn->link);
}

int wait_sweep_if_due(struct txn *txn)
{
    int64_t now = clock_steady();
    int64_t last = txn->board->last_sweep;
    if (now >= last && now - last < SWEEP_INTERVAL)
        return STATUS_OK;
    txn->board->last_sweep = now;
    TRY(txn_enter_uncancelled(txn));
    int status = peers_sweep(txn);
    txn_leave(txn);
    litter_collect(txn, false);
    return status;
}

int64_t txn_take_wake_time(struct txn *txn)
{
    int64_t time = clock_earlier(txn->wake_at, clock_deadline(TICK));
    txn->wake_at = FOREVER;
    return time;
}

static void set_phase(struct txn *txn, enum call_phase phase)
{
    atomic_store_explicit(&txn->notice->phase, phase, memory_order_relaxed);
}

int txn_sleep(struct txn *txn, uint32_t wake_count, int64_t until)
{
    TRY(ending_check(txn));
    if (!txn->is_blocked)
        set_phase(txn, CALL_WAITING);
    TRY(link_sleep(&txn->link, wake_count, clock_earlier(until, txn_take_wake_time(txn))));
    return txn_wake_count(txn) == wake_count ? wait_sweep_if_due(txn) : STATUS_OK;
}

void txn_stop_waiting(struct txn *txn)
{
    txn->wake_at = FOREVER;
    consumers_stop_waiting(txn);
    if (!txn->is_blocked || !txn_enter_to_release(txn))
        return;
    wait_note_unblocked(txn);
    table_lock_stop_wanting(txn);
    txn_leave(txn);
}

int txn_poll_open(struct txn *txn, int *descriptor)
{
    return link_poll_open(&txn->link, descriptor);
}

void txn_poll_rest(struct txn *txn, uint32_t wake_count, int64_t until)
{
    link_poll_rest(&txn->link, wake_count, until);
}

void txn_poll_mute(struct txn *txn)
{
    link_poll_mute(&txn->link);
}

void txn_poll_ring(struct txn *txn)
{
    link_poll_ring(&txn->link);
}

void txn_bound_lock_waits(struct txn *txn, int64_t until)
{
    txn->give_up_at = until;
    txn->stall.until = 0;
}

struct stall txn_last_stall(const struct txn *txn)
{
    return txn->stall;
}

bool txn_stall_lasts(struct txn *txn, const struct stall *stall)
{
    if (stall->until == 0 || stall->releases != txn->peer->releases || stall->first_step != txn->first_step ||
        clock_steady() >= stall->until)
        return false;
    txn->wake_at = clock_earlier(txn->wake_at, stall->until);
    return true;
}

bool txn_is_asleep(const struct txn *txn)
{
    return link_is_asleep(&txn->link);
}

void txn_begin_call(struct txn *txn)
{
    link_begin_call(&txn->link);
    set_phase(txn, CALL_RUNNING);
}

void txn_end_call(struct txn *txn)
{
    if (!txn_is_inherited(txn))
        set_phase(txn, CALL_NONE);
}

void txn_cancel(struct txn *txn)
{
    link_cancel(&txn->link);
}

void txn_withdraw_cancel(struct txn *txn)
{
    link_withdraw_cancel(&txn->link);
}

int txn_check_cancel(struct txn *txn)
{
    return link_check_cancel(&txn->link);
}
