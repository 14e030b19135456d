/* Slots: each link's place in shared memory. A slot is taken by storing its ticket, last. */
#include "base/process.h"
#include "storage/store.h"

int link_take_slot(struct link *link)
{
    struct shared *shared = link->store->shared;
    int index = 0;
    while (index < LIMIT_CONNECTIONS && shared->slots[index].ticket != 0)
        index++;
    if (index == LIMIT_CONNECTIONS)
        return diag_error(link->diag, ERR_LIMIT, "%s has %d connections open, which is the limit.",
                          link->store->path, LIMIT_CONNECTIONS);
    if (index >= shared->slot_limit)
        shared->slot_limit = index + 1;

    struct shared_slot *slot = &shared->slots[index];
    slot->is_sleeping = false;
    slot->is_polled = false;
    slot->has_doorbell = false;
    slot->is_abandoned = false;
    slot->needs_log = false;
    slot->process = process_self();
    slot->session = ++shared->last_session;
    slot->ticket = link->store->ticket;
    link->slot = index;
    link->session = slot->session;
    return STATUS_OK;
}

void link_free_slot(struct link *link, int slot)
{
    struct shared_slot *shared = &link->store->shared->slots[slot];
    if (shared->has_doorbell)
        doorbell_remove(link->store, shared->session);
    shared->ticket = 0;
    if (slot == link->slot)
        link->slot = -1;
}

int link_slot_limit(const struct link *link)
{
    return link->store->shared->slot_limit;
}

enum slot_state link_probe_slot(struct link *link, int slot)
{
    const struct shared_slot *shared = &link->store->shared->slots[slot];
    if (shared->ticket == 0)
        return SLOT_FREE;
    return !shared->is_abandoned && shared_ticket_is_alive(link->store, shared->ticket) ? SLOT_ALIVE
                                                                                        : SLOT_DEAD;
}

uint64_t link_slot_session(const struct link *link, int slot)
{
    return link->store->shared->slots[slot].session;
}

uint64_t link_slot_process(const struct link *link, int slot)
{
    return link->store->shared->slots[slot].process;
}
