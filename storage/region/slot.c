/* Slots: each connection's place in the region. A slot is taken by storing its process's ticket, last. */
#include <assert.h>

#include "base/diag.h"
#include "base/process.h"
#include "storage/os/directory.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"

int store_take_slot(struct store *store)
{
    assert(store_is_latched(store));
    struct region_header *header = store->region->header;
    int index = 0;
    while (index < LIMIT_CONNECTIONS && header->slots[index].ticket != 0)
        index++;
    if (index == LIMIT_CONNECTIONS)
        return diag_error(store->diag, ERR_LIMIT, "%s has %d connections open, which is the limit.",
                          store->region->directory->path, LIMIT_CONNECTIONS);
    if (index >= header->slot_limit)
        header->slot_limit = index + 1;

    struct region_slot *slot = &header->slots[index];
    slot->is_sleeping = false;
    slot->is_polled = false;
    slot->has_fifo = false;
    slot->is_abandoned = false;
    slot->needs_log = false;
    slot->process = process_self();
    slot->session = ++header->last_session;
    slot->ticket = store->region->ticket;
    store->slot = index;
    store->session = slot->session;
    return STATUS_OK;
}

void store_free_slot(struct store *store, int slot)
{
    assert(store_is_latched(store));
    struct region_slot *header = &store->region->header->slots[slot];
    if (header->has_fifo)
        poll_remove_fifo(store->region, header->session);
    header->ticket = 0;
    if (slot == store->slot)
        store->slot = -1;
}

int store_slot_limit(const struct store *store)
{
    return store->region->header->slot_limit;
}

enum slot_state store_probe_slot(struct store *store, int slot)
{
    const struct region_slot *header = &store->region->header->slots[slot];
    if (header->ticket == 0)
        return SLOT_FREE;
    return !header->is_abandoned && region_ticket_is_alive(store->region, header->ticket) ? SLOT_ALIVE
                                                                                          : SLOT_DEAD;
}

uint64_t store_slot_session(const struct store *store, int slot)
{
    return store->region->header->slots[slot].session;
}

uint64_t store_slot_process(const struct store *store, int slot)
{
    return store->region->header->slots[slot].process;
}
