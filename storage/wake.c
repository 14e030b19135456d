/* Sleeping, waking and cancelling. Each link sleeps on its own slot's wake count.
 *
 * A waker raises the count and then reads is_sleeping; a sleeper sets is_sleeping and then has the kernel
 * compare the count. One of the two always sees the other. */
#include <errno.h>

#include "storage/futex.h"
#include "storage/store.h"

/* By then the sleeper's processor has gone idle, and is slow to start. */
#define DEEP_SLEEP (MILLISECOND / 5)

static struct shared_slot *own_slot(const struct link *link)
{
    return &link->store->shared->slots[link->slot];
}

uint32_t link_wake_count(const struct link *link)
{
    return own_slot(link)->wake_count;
}

int wake_take_cancel(struct link *link)
{
    unsigned cancels = link->cancels;
    if (cancels == link->cancels_handled)
        return STATUS_OK;
    link->cancels_handled = cancels;
    link->cancels_before_call = cancels;
    return diag_error(link->diag, ERR_CANCELLED, "The statement was cancelled.");
}

int link_check_cancel(struct link *link)
{
    if (atomic_load_explicit(&link->cancels, memory_order_relaxed) == link->cancels_before_call)
        return STATUS_OK;
    return wake_take_cancel(link);
}

int link_sleep(struct link *link, uint32_t wake_count, int64_t until)
{
    TRY(wake_take_cancel(link));
    int64_t now = clock_steady();
    if (until <= now)
        return STATUS_OK;
    struct shared_slot *slot = own_slot(link);
    slot->asleep_since = now;
    slot->is_sleeping = true;
    link->asleep_on = (uint64_t)wake_count + 1;
    futex_wait(&slot->wake_count, wake_count, until - now);
    link->asleep_on = 0;
    slot->is_sleeping = false;
    return wake_take_cancel(link);
}

bool link_is_asleep(const struct link *link)
{
    uint64_t asleep_on = link->asleep_on;
    return asleep_on != 0 && asleep_on - 1 == own_slot(link)->wake_count;
}

void link_wake(struct link *link, int slot)
{
    link->store->shared->slots[slot].wake_count++;
    slot_set_add(&link->wakes, slot);
    link->has_wakes = true;
}

void link_rouse(struct link *link, int slot)
{
    struct shared_slot *shared = &link->store->shared->slots[slot];
    if (shared->is_sleeping && clock_steady() - shared->asleep_since > DEEP_SLEEP)
        futex_wake(&shared->wake_count, 1);
}

void wake_deliver(struct link *link)
{
    for (int index = slot_set_next(&link->wakes, 0); index >= 0; index = slot_set_next(&link->wakes, index)) {
        struct shared_slot *slot = &link->store->shared->slots[index];
        slot_set_remove(&link->wakes, index);
        if (slot->is_sleeping)
            futex_wake(&slot->wake_count, 1);
        doorbell_ring(link->store, slot);
    }
    link->has_wakes = false;
}

void link_cancel(struct link *link)
{
    link->cancels++;
    if (link->store == NULL || link->store->is_inherited || link->slot < 0)
        return;
    int saved_errno = errno;
    own_slot(link)->wake_count++;
    futex_wake(&own_slot(link)->wake_count, 1);
    errno = saved_errno;
}

void link_withdraw_cancel(struct link *link)
{
    link->cancels_handled = link->cancels;
}
