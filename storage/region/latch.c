/* Taking and releasing a latch.
 *
 * The word is 0, or the holder's ticket shifted left, with the low bit set if someone may be asleep on it.
 * A waiter looks up the ticket's file lock every few milliseconds, and takes over from a dead holder. That
 * goes by the clock, since signals may cut every sleep short. A robust pthread mutex would not do: it
 * names its owner by thread id, which two pid namespaces can share, and its waiters cannot be cancelled. */
#include "storage/region/latch.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/process.h"
#include "storage/os/futex.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"

#define NAP (5 * MILLISECOND)
#define LONGEST_COURTESY MILLISECOND

enum {
    HAS_SLEEPERS = 1,
    SPINS = 400 /* about as long as a commit takes, and much less than sleeping and waking */
};

static bool try_take(struct latch *latch, uint32_t expected, uint32_t word)
{
    return atomic_compare_exchange_strong_explicit(&latch->word, &expected, word, memory_order_acquire,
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

static bool spin(struct latch *latch, uint32_t word)
{
    for (int i = 0; i < SPINS; i++) {
        if (atomic_load_explicit(&latch->word, memory_order_relaxed) == 0 && try_take(latch, 0, word))
            return true;
        relax();
    }
    return false;
}

static void set_latches_held(struct store *store, int count)
{
    order_stores();
    atomic_store_explicit(&store->latches_held, count, memory_order_relaxed);
    order_stores();
    if (count == 0 && atomic_load_explicit(&store->deferred_signal, memory_order_relaxed) != 0)
        (void)raise(atomic_exchange(&store->deferred_signal, 0));
}

bool store_defer_signal(struct store *store, int number)
{
    if (store->latches_held == 0)
        return false;
    store->deferred_signal = number;
    return true;
}

/* A task that takes the latch again as soon as it has let it go would always be quicker than a sleeper. */
static void let_starving_go_first(struct latch *latch)
{
    for (int64_t until = clock_deadline(LONGEST_COURTESY);
         latch->is_starving && latch->word == 0 && clock_steady() < until;)
        sched_yield();
    if (latch->word == 0)
        latch->is_starving = false;
}

static int holder_is_stuck(struct store *store, uint32_t ticket)
{
    const struct region_header *header = store->region->header;
    for (int i = 0; i < header->slot_limit; i++) {
        if (header->slots[i].ticket == ticket)
            return diag_error(store->diag, ERR_LOCK_TIMEOUT,
                              "Process %s has the database locked and is making no progress. If it is "
                              "stopped, continue or kill it.",
                              process_name(header->slots[i].process).text);
    }
    return diag_error(store->diag, ERR_LOCK_TIMEOUT,
                      "A process that is opening or closing the database is making no progress.");
}

static int sleep_for_latch(struct store *store, struct latch *latch, int64_t give_up_at, uint32_t word)
{
    uint32_t progress = latch->progress;
    int64_t deadline = clock_deadline(store->patience);
    int64_t next_look = clock_earlier(clock_deadline(NAP), give_up_at);
    for (;;) {
        uint32_t seen = atomic_load(&latch->word);
        if (seen == 0 && try_take(latch, 0, word))
            return STATUS_OK;
        if (seen == 0 || ((seen & HAS_SLEEPERS) == 0 && !try_take(latch, seen, seen | HAS_SLEEPERS)))
            continue;
        seen |= HAS_SLEEPERS;
        int64_t nap = next_look - clock_steady();
        if (nap > 0) {
            futex_wait(&latch->word, seen, nap);
            continue;
        }

        next_look = clock_deadline(NAP);
        if (!region_ticket_is_alive(store->region, seen >> 1) && try_take(latch, seen, word)) {
            latch->holder_died = true;
            return STATUS_OK;
        }
        if (clock_steady() >= give_up_at)
            return STATUS_WAIT;
        latch->is_starving = true;
        if (store->latches_held == 1) {
            set_latches_held(store, 0);
            set_latches_held(store, 1);
        }
        if (store->cancellable)
            TRY(wake_take_cancel(store));
        if (latch->progress != progress) {
            progress = latch->progress;
            deadline = clock_deadline(store->patience);
        } else if (clock_steady() > deadline) {
            return holder_is_stuck(store, seen >> 1);
        }
    }
}

int latch_acquire(struct store *store, struct latch *latch, int64_t give_up_at)
{
    uint32_t word = store->region->ticket << 1;
    int held = atomic_load_explicit(&store->latches_held, memory_order_relaxed);
    if (atomic_load_explicit(&latch->is_starving, memory_order_relaxed))
        let_starving_go_first(latch);
    set_latches_held(store, held + 1);
    if (!try_take(latch, 0, word) && (give_up_at == AT_ONCE || !spin(latch, word))) {
        int status = sleep_for_latch(store, latch, give_up_at, word | HAS_SLEEPERS);
        if (status != STATUS_OK) {
            set_latches_held(store, held);
            return status;
        }
        latch->is_starving = false;
    }
    if (!store->has_disabled_cancel)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &store->thread_cancel_state);
    store->has_disabled_cancel = true;
    latch_note_progress(latch);
    return STATUS_OK;
}

void store_end_call(struct store *store)
{
    store->is_in_call = false;
    if (store->has_disabled_cancel)
        pthread_setcancelstate(store->thread_cancel_state, NULL);
    store->has_disabled_cancel = false;
}

void latch_release(struct store *store, struct latch *latch)
{
    if (atomic_exchange_explicit(&latch->word, 0, memory_order_release) & HAS_SLEEPERS)
        futex_wake(&latch->word, 1);
    if (store->has_wakes && store->depth == 0)
        wake_deliver(store);
    int held = atomic_load_explicit(&store->latches_held, memory_order_relaxed) - 1;
    if (held == 0 && !store->is_in_call)
        store_end_call(store);
    set_latches_held(store, held);
}
