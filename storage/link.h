/* A link is one connection's way into a database directory. It makes visits: between link_enter and
 * link_leave it holds the gate, and only then may it touch trees, counters or shared memory. See README. */
#ifndef STORAGE_LINK_H
#define STORAGE_LINK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"
#include "base/limits.h"

struct store;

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

struct link {
    struct store *store;
    struct diag *diag;
    void *area;       /* link_options.area_size bytes of shared memory, zeroed by the first process in */
    int slot;         /* -1 until link_take_slot */
    uint64_t session; /* names this link among all since the first process came in; never 0 */
    int64_t patience; /* how long to wait for a gate whose holder makes no progress */
    bool cancellable; /* whether a wait for the gate gives way to link_cancel */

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

struct link_options {
    bool must_exist;       /* no database is created */
    size_t area_size;      /* shared memory for the layer above */
    size_t area_reserved;  /* how much of that is given disk space at once; see link_reserve_area */
    uint32_t area_version; /* processes that differ in this cannot be in the database together */
    size_t cache_bytes;    /* counts only for the first process in */
    int64_t patience;      /* as in struct link, and for others who are opening or closing */
};

/* Creates the database if the directory is missing or empty. link_close is safe after a failure. */
int link_open(struct link *link, struct diag *diag, const char *directory,
              const struct link_options *options);

/* A link that still has a slot leaves it to be cleared by others, as if its process had died. */
int link_close(struct link *link);

/* The first is for people. The second is for opening files: it follows the directory if that is moved. */
const char *link_directory(const struct link *link);
const char *link_home(const struct link *link);

/* Fails if the database has been moved, removed or replaced. So does link_enter, but it may miss what
 * happened in the last few microseconds. */
int link_check_location(struct link *link);

/* Whether this is a child of fork looking at its parent's link. Then link_enter fails. */
bool link_is_inherited(const struct link *link);

/* ---- Visits ---- */

/* Visits nest. If the last holder died inside the gate, this recovers the store first. */
int link_enter(struct link *link);
void link_leave(struct link *link);

/* For a task of very many visits: the first notices link_cancel, and the second lets those who sleep on the
 * gate have it before the task comes back. */
int link_enter_for_task(struct link *link);
void link_leave_and_yield(struct link *link);

/* For the rare visit that is long: tells those who wait that it is getting on. */
void link_note_progress(struct link *link);

enum area_state {
    AREA_SOUND,
    AREA_NEW,     /* nobody has used it: clear away what the last users of the directory left */
    AREA_SUSPECT, /* its writer may have died at any instruction: repair it */
};
enum area_state link_area_state(const struct link *link);
void link_area_is_sound(struct link *link);
void link_area_is_suspect(struct link *link);

/* Gives part of the area disk space, so that touching it cannot raise SIGBUS. */
int link_reserve_area(struct link *link, const void *start, size_t size);

/* Maps `size` bytes of shared memory, which start `offset` bytes past the area; both are multiples of 64 KiB.
 * The mapping is the process's, and lasts until another is asked for. It can be given disk space first. */
int link_map_annex(struct link *link, size_t offset, size_t size, bool reserve_space, void **annex);

/* Gives back the disk space of an annex that nobody will read again. */
void link_discard_annex(struct link *link, size_t offset, size_t size);

/* ---- Slots; all but link_slot_limit need a visit ---- */

enum slot_state {
    SLOT_FREE,
    SLOT_ALIVE,
    SLOT_DEAD
};

int link_take_slot(struct link *link);
void link_free_slot(struct link *link, int slot);

/* No slot from this one on has ever been taken. */
int link_slot_limit(const struct link *link);

/* Asks the kernel, if the slot is another process's. */
enum slot_state link_probe_slot(struct link *link, int slot);
uint64_t link_slot_session(const struct link *link, int slot);
uint64_t link_slot_process(const struct link *link, int slot); /* see base/process.h */

/* ---- Sleeping and waking ---- */

/* Read this before looking for what you would wait for, and pass it to link_sleep. */
uint32_t link_wake_count(const struct link *link);

/* Outside a visit: sleeps until woken since `wake_count` was read, or until the steady clock reaches `until`.
 * May return early. ERR_CANCELLED if link_cancel was called and has not been acted on. */
int link_sleep(struct link *link, uint32_t wake_count, int64_t until);

/* Inside a visit; the system call is made when it ends. */
void link_wake(struct link *link, int slot);

/* Ends a link's sleep at once if it has been a long one, ahead of the link_wake that this visit is going to
 * make. */
void link_rouse(struct link *link, int slot);

/* From any thread: whether the link sleeps and no wake-up is on its way. */
bool link_is_asleep(const struct link *link);

/* For waiting in a poll loop instead. The descriptor lasts until link_close, and is mute to begin with. */
int link_poll_open(struct link *link, int *descriptor);

static inline bool link_polls(const struct link *link)
{
    return link->doorbell.set >= 0;
}

/* The descriptor is not readable until link_sleep with these arguments would have returned. */
void link_poll_rest(struct link *link, uint32_t wake_count, int64_t until);

/* It is not readable, whatever wakes the link, until it is rung. */
void link_poll_mute(struct link *link);
void link_poll_ring(struct link *link);

/* If the link polls: wakes it, from its own thread and with no visit. */
void link_poll_stir(struct link *link);

/* Safe in a signal handler. */
void link_cancel(struct link *link);
void link_withdraw_cancel(struct link *link);

/* Marks the start of an API call. */
static inline void link_begin_call(struct link *link)
{
    link->cancels_before_call = atomic_load_explicit(&link->cancels, memory_order_relaxed);
}

/* ERR_CANCELLED if link_cancel was called since link_begin_call. */
int link_check_cancel(struct link *link);

#endif
