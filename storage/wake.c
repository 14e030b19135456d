/* Sleeping, waking and cancelling. Each link sleeps on its own slot's wake count.
 *
 * A waker raises the count and then reads is_sleeping; a sleeper sets is_sleeping and then has the kernel
 * compare the count. One of the two always sees the other. */
#include <errno.h>

#include "storage/database.h"
#include "storage/futex.h"

/* By then the sleeper's processor has gone idle, and is slow to start. */
#define DEEP_SLEEP (MILLISECOND / 5)

static struct shared_slot *own_slot(const struct store *store)
{
    return &store->database->shared->slots[store->slot];
}

uint32_t store_wake_count(const struct store *store)
{
    return own_slot(store)->wake_count;
}

int wake_take_cancel(struct store *store)
{
    unsigned cancels = store->cancels;
    if (cancels == store->cancels_handled)
        return STATUS_OK;
    store->cancels_handled = cancels;
    store->cancels_before_call = cancels;
    return diag_error(store->diag, ERR_CANCELLED, "The statement was cancelled.");
}

int store_check_cancel(struct store *store)
{
    if (atomic_load_explicit(&store->cancels, memory_order_relaxed) == store->cancels_before_call)
        return STATUS_OK;
    return wake_take_cancel(store);
}

int store_sleep(struct store *store, uint32_t wake_count, int64_t until)
{
    TRY(wake_take_cancel(store));
    int64_t now = clock_steady();
    if (until <= now)
        return STATUS_OK;
    struct shared_slot *slot = own_slot(store);
    slot->asleep_since = now;
    slot->is_sleeping = true;
    store->asleep_on = (uint64_t)wake_count + 1;
    futex_wait(&slot->wake_count, wake_count, until - now);
    store->asleep_on = 0;
    slot->is_sleeping = false;
    return wake_take_cancel(store);
}

bool store_is_asleep(const struct store *store)
{
    uint64_t asleep_on = store->asleep_on;
    return asleep_on != 0 && asleep_on - 1 == own_slot(store)->wake_count;
}

void store_wake(struct store *store, int slot)
{
    store->database->shared->slots[slot].wake_count++;
    slot_set_add(&store->wakes, slot);
    store->has_wakes = true;
}

void store_wake_early(struct store *store, int slot)
{
    struct shared_slot *shared = &store->database->shared->slots[slot];
    if (shared->is_sleeping && clock_steady() - shared->asleep_since > DEEP_SLEEP)
        futex_wake(&shared->wake_count, 1);
}

void wake_deliver(struct store *store)
{
    for (int index = slot_set_next(&store->wakes, 0); index >= 0;
         index = slot_set_next(&store->wakes, index)) {
        struct shared_slot *slot = &store->database->shared->slots[index];
        slot_set_remove(&store->wakes, index);
        if (slot->is_sleeping)
            futex_wake(&slot->wake_count, 1);
        doorbell_ring(store->database, slot);
    }
    store->has_wakes = false;
}

void store_cancel(struct store *store)
{
    store->cancels++;
    if (store->database == NULL || store->database->is_inherited || store->slot < 0)
        return;
    int saved_errno = errno;
    own_slot(store)->wake_count++;
    futex_wake(&own_slot(store)->wake_count, 1);
    errno = saved_errno;
}

void store_withdraw_cancel(struct store *store)
{
    store->cancels_handled = store->cancels;
}
