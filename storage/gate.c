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
#include "storage/database.h"
#include "storage/futex.h"
#include "storage/reserve.h"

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

static int holder_is_stuck(struct store *store, uint32_t ticket)
{
    const struct shared *shared = store->database->shared;
    for (int i = 0; i < shared->slot_limit; i++) {
        if (shared->slots[i].ticket == ticket)
            return diag_error(store->diag, ERR_LOCK_TIMEOUT,
                              "Process %s has the database locked and is making no progress. If it is "
                              "stopped, continue or kill it.",
                              process_name(shared->slots[i].process).text);
    }
    return diag_error(store->diag, ERR_LOCK_TIMEOUT,
                      "A process that is opening or closing the database is making no progress.");
}

static int sleep_for_gate(struct store *store, uint32_t word)
{
    struct shared *shared = store->database->shared;
    uint32_t progress = shared->progress;
    int64_t deadline = clock_deadline(store->patience);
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
        if (!shared_ticket_is_alive(store->database, seen >> 1) && try_take(shared, seen, word)) {
            shared->needs_recovery = true;
            return STATUS_OK;
        }
        if (store->cancellable)
            TRY(wake_take_cancel(store));
        if (shared->progress != progress) {
            progress = shared->progress;
            deadline = clock_deadline(store->patience);
        } else if (clock_steady() > deadline) {
            return holder_is_stuck(store, seen >> 1);
        }
    }
}

int gate_acquire(struct store *store)
{
    uint32_t word = store->database->ticket << 1;
    if (!spin(store->database->shared, word))
        TRY(sleep_for_gate(store, word | HAS_SLEEPERS));
    /* A thread that was cancelled in one of Berkeley DB's system calls would leave a live process
     * holding it. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &store->thread_cancel_state);
    store->depth = 1;
    reserve_allow(true);
    store->database->complaint[0] = '\0';
    store->database->watch.failure.error = 0;
    store->database->watch.failure.is_final = false;
    watch_exchange(&store->database->watch);
    store_note_progress(store);
    return STATUS_OK;
}

void gate_release(struct store *store)
{
    struct shared *shared = store->database->shared;
    store->depth = 0;
    reserve_allow(false);
    watch_exchange(NULL);
    if (atomic_exchange_explicit(&shared->gate, 0, memory_order_release) & HAS_SLEEPERS)
        futex_wake(&shared->gate, 1);
    if (store->has_wakes)
        wake_deliver(store);
    pthread_setcancelstate(store->thread_cancel_state, NULL);
}

void store_note_progress(struct store *store)
{
    _Atomic uint32_t *progress = &store->database->shared->progress;
    atomic_store_explicit(progress, atomic_load_explicit(progress, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

int store_latch(struct store *store)
{
    if (store->depth > 0) {
        store->depth++;
        return STATUS_OK;
    }
    if (store->database->is_inherited)
        return diag_error(store->diag, ERR_MISUSE,
                          "The connection was opened before a fork and belongs to the parent. Open another.");
    TRY(location_check_if_due(store));
    TRY(gate_acquire(store));
    int status = recovery_make_current(store);
    if (status != STATUS_OK)
        gate_release(store);
    return status;
}

void store_unlatch(struct store *store)
{
    if (--store->depth == 0)
        gate_release(store);
}

int store_latch_for_task(struct store *store)
{
    TRY(store_check_cancel(store));
    store->cancellable = true;
    return store_latch(store);
}

void store_unlatch_and_yield(struct store *store)
{
    bool has_sleepers = (store->database->shared->gate & HAS_SLEEPERS) != 0;
    store_unlatch(store);
    if (has_sleepers)
        usleep(YIELD_MICROSECONDS);
}
