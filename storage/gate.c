/* The gate: one lock over Berkeley DB and all shared memory, which survives the death of its holder.
 *
 * The word is 0, or the holder's ticket shifted left, with the low bit set if someone may be asleep on it. A
 * waiter looks up the ticket's file lock every few milliseconds, and takes over from a dead holder. That goes
 * by the clock, since signals may cut every sleep short.
 * A robust pthread mutex would not do: it names its owner by thread id, which two pid namespaces can share,
 * and its waiters cannot be cancelled. */
#include <pthread.h>
#include <unistd.h>

#include "base/process.h"
#include "storage/futex.h"
#include "storage/reserve.h"
#include "storage/store.h"

#define NAP (5 * MILLISECOND)

enum {
    HAS_SLEEPERS = 1,
    YIELD_MICROSECONDS = 300,
    SPINS = 400 /* about as long as a commit takes, and much less than sleeping and waking */
};

static bool try_take(struct shared *shared, uint32_t expected, uint32_t word)
{
    return atomic_compare_exchange_strong_explicit(&shared->gate, &expected, word, memory_order_acquire,
                                                   memory_order_relaxed);
}

static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#else
    atomic_signal_fence(memory_order_seq_cst);
#endif
}

static bool spin(struct shared *shared, uint32_t word)
{
    for (int i = 0; i < SPINS; i++) {
        if (atomic_load_explicit(&shared->gate, memory_order_relaxed) == 0 && try_take(shared, 0, word))
            return true;
        relax();
    }
    return false;
}

static int holder_is_stuck(struct link *link, uint32_t ticket)
{
    const struct shared *shared = link->store->shared;
    for (int i = 0; i < shared->slot_limit; i++) {
        if (shared->slots[i].ticket == ticket)
            return diag_error(link->diag, ERR_LOCK_TIMEOUT,
                              "Process %s has the database locked and is making no progress. If it is "
                              "stopped, continue or kill it.",
                              process_name(shared->slots[i].process).text);
    }
    return diag_error(link->diag, ERR_LOCK_TIMEOUT,
                      "A process that is opening or closing the database is making no progress.");
}

static int sleep_for_gate(struct link *link, uint32_t word)
{
    struct shared *shared = link->store->shared;
    uint32_t progress = shared->progress;
    int64_t deadline = clock_deadline(link->patience);
    int64_t next_look = clock_deadline(NAP);
    for (;;) {
        uint32_t seen = atomic_load(&shared->gate);
        if (seen == 0 && try_take(shared, 0, word))
            return STATUS_OK;
        if (seen == 0 || ((seen & HAS_SLEEPERS) == 0 && !try_take(shared, seen, seen | HAS_SLEEPERS)))
            continue;
        seen |= HAS_SLEEPERS;
        int64_t nap = next_look - clock_steady();
        if (nap > 0) {
            futex_wait(&shared->gate, seen, nap);
            continue;
        }

        next_look = clock_deadline(NAP);
        if (!shared_ticket_is_alive(link->store, seen >> 1) && try_take(shared, seen, word)) {
            shared->needs_recovery = true;
            return STATUS_OK;
        }
        if (link->cancellable)
            TRY(wake_take_cancel(link));
        if (shared->progress != progress) {
            progress = shared->progress;
            deadline = clock_deadline(link->patience);
        } else if (clock_steady() > deadline) {
            return holder_is_stuck(link, seen >> 1);
        }
    }
}

int gate_acquire(struct link *link)
{
    uint32_t word = link->store->ticket << 1;
    if (!spin(link->store->shared, word))
        TRY(sleep_for_gate(link, word | HAS_SLEEPERS));
    /* A thread that was cancelled in one of Berkeley DB's system calls would leave a live process
     * holding it. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &link->thread_cancel_state);
    link->depth = 1;
    reserve_allow(true);
    link->store->complaint[0] = '\0';
    link->store->watch.failure.error = 0;
    link->store->watch.failure.is_final = false;
    watch_exchange(&link->store->watch);
    link_note_progress(link);
    return STATUS_OK;
}

void gate_release(struct link *link)
{
    struct shared *shared = link->store->shared;
    link->depth = 0;
    reserve_allow(false);
    watch_exchange(NULL);
    if (atomic_exchange_explicit(&shared->gate, 0, memory_order_release) & HAS_SLEEPERS)
        futex_wake(&shared->gate, 1);
    if (link->has_wakes)
        wake_deliver(link);
    pthread_setcancelstate(link->thread_cancel_state, NULL);
}

void link_note_progress(struct link *link)
{
    _Atomic uint32_t *progress = &link->store->shared->progress;
    atomic_store_explicit(progress, atomic_load_explicit(progress, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

int link_enter(struct link *link)
{
    if (link->depth > 0) {
        link->depth++;
        return STATUS_OK;
    }
    if (link->store->is_inherited)
        return diag_error(link->diag, ERR_MISUSE,
                          "The connection was opened before a fork and belongs to the parent. Open another.");
    TRY(location_check_if_due(link));
    TRY(gate_acquire(link));
    int status = recovery_make_current(link);
    if (status != STATUS_OK)
        gate_release(link);
    return status;
}

void link_leave(struct link *link)
{
    if (--link->depth == 0)
        gate_release(link);
}

int link_enter_for_task(struct link *link)
{
    TRY(link_check_cancel(link));
    link->cancellable = true;
    return link_enter(link);
}

void link_leave_and_yield(struct link *link)
{
    bool has_sleepers = (link->store->shared->gate & HAS_SLEEPERS) != 0;
    link_leave(link);
    if (has_sleepers)
        usleep(YIELD_MICROSECONDS);
}
