/* A store handle is one connection's way into a database. These calls give it a slot and shared memory,
 * and let it sleep and be woken; storage/store.h has the rest. */
#ifndef STORAGE_REGION_HANDLE_H
#define STORAGE_REGION_HANDLE_H

#include <stdatomic.h>

#include "base/limits.h"
#include "storage/region/region.h"

struct diag;
struct database;

/* A set of slots. A slot is a connection's place in shared memory; it is used again once its connection is
 * gone. */
struct slot_set {
    uint64_t words[LIMIT_CONNECTIONS / 64];
};

static inline void slot_set_add(struct slot_set *set, int slot)
{
    set->words[slot / 64] |= UINT64_C(1) << (slot % 64);
}

static inline void slot_set_remove(struct slot_set *set, int slot)
{
    set->words[slot / 64] &= ~(UINT64_C(1) << (slot % 64));
}

static inline bool slot_set_has(const struct slot_set *set, int slot)
{
    return (set->words[slot / 64] >> (slot % 64) & 1) != 0;
}

/* The least member that is `from` or more, or -1. */
static inline int slot_set_next(const struct slot_set *set, int from)
{
    for (int word = from / 64; word < LIMIT_CONNECTIONS / 64; word++) {
        uint64_t bits = set->words[word] & (word == from / 64 ? UINT64_MAX << (from % 64) : UINT64_MAX);
        if (bits != 0)
            return word * 64 + __builtin_ctzll(bits);
    }
    return -1;
}

/* Descriptors; see poll.c. */
struct poll_set {
    int set;
    int timer;
    int fifo;
    bool is_mute;
};

#define NO_POLL_SET ((struct poll_set){ -1, -1, -1, true })

/* The log file that a connection last synced, which it keeps open. */
struct wal_syncer {
    int fd;
    uint64_t generation;
};

struct store {
    struct diag *diag;
    void *area;       /* shared memory for the layer above, zeroed by the first process in */
    int slot;         /* -1 until store_take_slot */
    uint64_t session; /* names this connection among all since the first process came in; never 0 */
    int64_t patience; /* how long to wait for a latch whose holder makes no progress */
    bool cancellable; /* whether such a wait gives way to store_cancel */
    bool is_replica;  /* its database is one */
    bool is_served;   /* it is a client's of a server */

    /* The rest is storage's own. */
    struct region *region;
    struct database *database;
    bool is_guest;           /* of a replica: it is not of the process that hosts that */
    bool is_promoter;        /* it is making the replica the leader */
    int depth;               /* of its holds on the latch */
    atomic_int latches_held; /* or being taken: the latch, and the merge's */
    atomic_int deferred_signal;
    bool is_in_call;
    bool has_disabled_cancel; /* of its thread, from the first latch of an API call to its end */
    int thread_cancel_state;
    int unchecked_latches;
    int64_t latched_at;

    struct wal_syncer syncer;
    int merge_debt; /* turns of the merge that its commits have earned it */

    bool has_wakes;
    struct slot_set wakes; /* to be woken once the latch is free */
    atomic_uint cancels;
    unsigned cancels_handled;
    unsigned cancels_before_call;
    _Atomic uint64_t asleep_on; /* 1 + the wake count that it sleeps on, or 0 */
    struct poll_set poll;
};

/* Whether this connection holds the latch. */
static inline bool store_is_latched(const struct store *store)
{
    return store->depth > 0;
}

/* ---- Shared memory, under the latch ---- */

enum area_state store_area_state(const struct store *store);
void store_area_is_sound(struct store *store);
void store_area_is_suspect(struct store *store);

/* Gives part of the area disk space, so that touching it cannot raise SIGBUS. */
int store_reserve_area(struct store *store, const void *start, size_t size);

/* The segment is shared memory of any length, after the area. This maps `size` bytes of it anew, at
 * region->segment. */
int store_map_segment(struct store *store, size_t size);

/* These give part of it disk space, and take that back once nobody will read it again. */
int store_reserve_segment(struct store *store, size_t offset, size_t size);
void store_discard_segment(struct store *store, size_t offset, size_t size);

/* ---- Slots; all but store_slot_limit need the latch ---- */

enum slot_state {
    SLOT_FREE,
    SLOT_ALIVE,
    SLOT_DEAD
};

int store_take_slot(struct store *store);
void store_free_slot(struct store *store, int slot);

/* No slot from this one on has ever been taken. */
int store_slot_limit(const struct store *store);

/* Asks the kernel, if the slot is another process's. */
enum slot_state store_probe_slot(struct store *store, int slot);
uint64_t store_slot_session(const struct store *store, int slot);
uint64_t store_slot_process(const struct store *store, int slot); /* see base/process.h */

/* ---- Sleeping and waking ---- */

/* Read this before looking for what you would wait for, and pass it to store_sleep. */
uint32_t store_wake_count(const struct store *store);

/* Outside the latch: sleeps until woken since `wake_count` was read, or until the steady clock reaches
 * `until`. May return early. ERR_CANCELLED if store_cancel was called and has not been acted on. */
int store_sleep(struct store *store, uint32_t wake_count, int64_t until);

/* Under the latch; the system call is made when that goes. */
void store_wake(struct store *store, int slot);

/* A process may die after raising a count and before waking its sleeper. */
void store_repeat_wakes(struct store *store);

/* From any thread: whether the connection sleeps and no wake-up is on its way. */
bool store_is_asleep(const struct store *store);

/* For waiting in a poll loop instead. The descriptor lasts until store_close, and is mute to begin with. */
int store_poll_open(struct store *store, int *descriptor);

static inline bool store_polls(const struct store *store)
{
    return store->poll.set >= 0;
}

/* The descriptor is not readable until store_sleep with these arguments would have returned. */
void store_poll_rest(struct store *store, uint32_t wake_count, int64_t until);

/* It is not readable, whatever wakes the connection, until it is rung. */
void store_poll_mute(struct store *store);
void store_poll_ring(struct store *store);

/* If the connection polls: wakes it, from its own thread and without the latch. */
void store_poll_wake_self(struct store *store);

/* Safe in a signal handler. */
void store_cancel(struct store *store);
void store_withdraw_cancel(struct store *store);

/* As mx_defer_signal. */
bool store_defer_signal(struct store *store, int number);

/* These mark the start and the end of an API call. */
void store_end_call(struct store *store);

static inline void store_begin_call(struct store *store)
{
    store->is_in_call = true;
    store->unchecked_latches = 0;
    store->cancels_before_call = atomic_load_explicit(&store->cancels, memory_order_relaxed);
}

/* ERR_CANCELLED if store_cancel was called since store_begin_call. */
int store_check_cancel(struct store *store);

/* ---- For storage itself ---- */

/* ERR_CANCELLED if store_cancel was called and has not been acted on. */
int wake_take_cancel(struct store *store);

/* Makes the system calls of the wake-ups that store_wake has listed. */
void wake_deliver(struct store *store);

void poll_notify(const struct region *region, struct region_slot *slot);
void poll_remove_fifo(const struct region *region, uint64_t session);
void poll_close(struct store *store);

#endif
