/* Sleeping, waking and cancelling. Each connection sleeps on its own slot's wake count.
 *
 * A waker raises the count and then reads is_sleeping; a sleeper sets is_sleeping and then has the kernel
 * compare the count. One of the two always sees the other. */
#include <assert.h>
#include <errno.h>

#include "base/clock.h"
#include "base/diag.h"
#include "storage/os/futex.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"

static struct region_slot *own_slot(const struct store *store)
{
    return &store->region->header->slots[store->slot];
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
    assert(!store_is_latched(store));
    TRY(wake_take_cancel(store));
    int64_t now = clock_steady();
    if (until <= now)
        return STATUS_OK;
    struct region_slot *slot = own_slot(store);

    slot->is_sleeping = true;
    store->asleep_on = (uint64_t)wake_count + 1;
    futex_wait(&slot->wake_count, wake_count, until - now);
    store->asleep_on = 0;
    store->unchecked_latches = 0;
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
    assert(store_is_latched(store));
    store->region->header->slots[slot].wake_count++;
    slot_set_add(&store->wakes, slot);
    store->has_wakes = true;
}

void wake_deliver(struct store *store)
{
    for (int index = slot_set_next(&store->wakes, 0); index >= 0;
         index = slot_set_next(&store->wakes, index)) {
        struct region_slot *slot = &store->region->header->slots[index];
        slot_set_remove(&store->wakes, index);
        if (slot->is_sleeping)
            futex_wake(&slot->wake_count, 1);
        poll_notify(store->region, slot);
    }
    store->has_wakes = false;
}

void store_repeat_wakes(struct store *store)
{
    for (int i = 0; i < store_slot_limit(store); i++) {
        if (store->region->header->slots[i].is_sleeping)
            futex_wake(&store->region->header->slots[i].wake_count, 1);
    }
}

void store_cancel(struct store *store)
{
    store->cancels++;
    if (store->region == NULL || store->region->is_inherited || store->slot < 0)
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
