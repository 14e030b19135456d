/* Slots: each link's place in shared memory. A slot is taken by storing its ticket, last. */
#include "base/process.h"
#include "storage/database.h"

int store_take_slot(struct store *store)
{
    struct shared *shared = store->database->shared;
    int index = 0;
    while (index < LIMIT_CONNECTIONS && shared->slots[index].ticket != 0)
        index++;
    if (index == LIMIT_CONNECTIONS)
        return diag_error(store->diag, ERR_LIMIT, "%s has %d connections open, which is the limit.",
                          store->database->path, LIMIT_CONNECTIONS);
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
    slot->ticket = store->database->ticket;
    store->slot = index;
    store->session = slot->session;
    return STATUS_OK;
}

void store_free_slot(struct store *store, int slot)
{
    struct shared_slot *shared = &store->database->shared->slots[slot];
    if (shared->has_doorbell)
        doorbell_remove(store->database, shared->session);
    shared->ticket = 0;
    if (slot == store->slot)
        store->slot = -1;
}

int store_slot_limit(const struct store *store)
{
    return store->database->shared->slot_limit;
}

enum slot_state store_probe_slot(struct store *store, int slot)
{
    const struct shared_slot *shared = &store->database->shared->slots[slot];
    if (shared->ticket == 0)
        return SLOT_FREE;
    return !shared->is_abandoned && shared_ticket_is_alive(store->database, shared->ticket) ? SLOT_ALIVE
                                                                                            : SLOT_DEAD;
}

uint64_t store_slot_session(const struct store *store, int slot)
{
    return store->database->shared->slots[slot].session;
}

uint64_t store_slot_process(const struct store *store, int slot)
{
    return store->database->shared->slots[slot].process;
}
