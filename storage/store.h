/* A link is one connection's way into a database directory. It makes visits: between store_latch and
 * store_unlatch it holds the gate, and only then may it touch trees, counters or shared memory. See README.
 */
#ifndef STORAGE_STORE_H
#define STORAGE_STORE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"
#include "base/limits.h"

struct database;

/* A set of slots. A slot is a link's place in shared memory; it is used again once its link is gone. */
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

/* Descriptors; see doorbell.c. */
struct doorbell {
    int set;
    int timer;
    int fifo;
    bool is_mute;
};

#define NO_DOORBELL ((struct doorbell){ -1, -1, -1, true })

struct store {
    struct database *database;
    struct diag *diag;
    void *area;       /* store_options.area_size bytes of shared memory, zeroed by the first process in */
    int slot;         /* -1 until store_take_slot */
    uint64_t session; /* names this link among all since the first process came in; never 0 */
    int64_t patience; /* how long to wait for a gate whose holder makes no progress */
    bool cancellable; /* whether a wait for the gate gives way to store_cancel */

    /* The rest is storage's own. */
    int depth;
    int64_t located_at; /* when the database was last seen in its place */
    int thread_cancel_state;
    bool has_wakes;
    struct slot_set wakes; /* to be woken once the gate is free */
    atomic_uint cancels;
    unsigned cancels_handled;
    unsigned cancels_before_call;
    _Atomic uint64_t asleep_on; /* 1 + the wake count that it sleeps on, or 0 */
    struct doorbell doorbell;
    int log_fd;
    uint32_t log_number;
    uint64_t writeback_through; /* a position in the log, or 0 */
    bool checkpoint_due;
};

struct store_options {
    bool must_exist;       /* no database is created */
    size_t area_size;      /* shared memory for the layer above */
    size_t area_reserved;  /* how much of that is given disk space at once; see store_reserve_area */
    uint32_t area_version; /* processes that differ in this cannot be in the database together */
    size_t cache_bytes;    /* counts only for the first process in */
    int64_t patience;      /* as in struct link, and for others who are opening or closing */
};

/* Creates the database if the directory is missing or empty. store_close is safe after a failure. */
int store_open(struct store *store, struct diag *diag, const char *directory,
               const struct store_options *options);

/* A link that still has a slot leaves it to be cleared by others, as if its process had died. */
int store_close(struct store *store);

/* The first is for people. The second is for opening files: it follows the directory if that is moved. */
const char *store_directory(const struct store *store);
const char *store_home(const struct store *store);

/* Fails if the database has been moved, removed or replaced. So does store_latch, but it may miss what
 * happened in the last few microseconds. */
int store_check_location(struct store *store);

/* Whether this is a child of fork looking at its parent's link. Then store_latch fails. */
bool store_is_inherited(const struct store *store);

/* ---- Visits ---- */

/* Visits nest. If the last holder died inside the gate, this recovers the store first. */
int store_latch(struct store *store);
void store_unlatch(struct store *store);

/* For a task of very many visits: the first notices store_cancel, and the second lets those who sleep on the
 * gate have it before the task comes back. */
int store_latch_for_task(struct store *store);
void store_unlatch_and_yield(struct store *store);

/* For the rare visit that is long: tells those who wait that it is getting on. */
void store_note_progress(struct store *store);

enum area_state {
    AREA_SOUND,
    AREA_NEW,     /* nobody has used it: clear away what the last users of the directory left */
    AREA_SUSPECT, /* its writer may have died at any instruction: repair it */
};
enum area_state store_area_state(const struct store *store);
void store_area_is_sound(struct store *store);
void store_area_is_suspect(struct store *store);

/* Gives part of the area disk space, so that touching it cannot raise SIGBUS. */
int store_reserve_area(struct store *store, const void *start, size_t size);

/* Maps `size` bytes of shared memory, which start `offset` bytes past the area; both are multiples of 64 KiB.
 * The mapping is the process's, and lasts until another is asked for. It can be given disk space first. */
int store_map_segment(struct store *store, size_t offset, size_t size, bool reserve_space, void **annex);

/* Gives back the disk space of an annex that nobody will read again. */
void store_discard_segment(struct store *store, size_t offset, size_t size);

/* ---- Slots; all but store_slot_limit need a visit ---- */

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

/* Outside a visit: sleeps until woken since `wake_count` was read, or until the steady clock reaches `until`.
 * May return early. ERR_CANCELLED if store_cancel was called and has not been acted on. */
int store_sleep(struct store *store, uint32_t wake_count, int64_t until);

/* Inside a visit; the system call is made when it ends. */
void store_wake(struct store *store, int slot);

/* Ends a link's sleep at once if it has been a long one, ahead of the store_wake that this visit is going to
 * make. */
void store_wake_early(struct store *store, int slot);

/* From any thread: whether the link sleeps and no wake-up is on its way. */
bool store_is_asleep(const struct store *store);

/* For waiting in a poll loop instead. The descriptor lasts until store_close, and is mute to begin with. */
int store_poll_open(struct store *store, int *descriptor);

static inline bool store_polls(const struct store *store)
{
    return store->doorbell.set >= 0;
}

/* The descriptor is not readable until store_sleep with these arguments would have returned. */
void store_poll_rest(struct store *store, uint32_t wake_count, int64_t until);

/* It is not readable, whatever wakes the link, until it is rung. */
void store_poll_mute(struct store *store);
void store_poll_ring(struct store *store);

/* If the link polls: wakes it, from its own thread and with no visit. */
void store_poll_wake_self(struct store *store);

/* Safe in a signal handler. */
void store_cancel(struct store *store);
void store_withdraw_cancel(struct store *store);

/* Marks the start of an API call. */
static inline void store_begin_call(struct store *store)
{
    store->cancels_before_call = atomic_load_explicit(&store->cancels, memory_order_relaxed);
}

/* ERR_CANCELLED if store_cancel was called since store_begin_call. */
int store_check_cancel(struct store *store);

#endif
