/* The region: a file that every process of a database maps, with the latch, a slot for each connection,
 * and room for the layers above. */
#ifndef STORAGE_REGION_REGION_H
#define STORAGE_REGION_REGION_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/limits.h"

struct diag;
struct directory;

#define SHARED_FILE "shared"
#define FIFO_PREFIX "wake."

enum {
    SHARED_VERSION = 6, /* of all that storage keeps in shared memory */
    SHARED_ALIGNMENT = 64 * 1024,
    CACHE_LINE = 64,
};

/* A lock that survives the death of its holder; see latch.c. */
struct latch {
    alignas(CACHE_LINE) _Atomic uint32_t word;
    _Atomic uint32_t progress;
    atomic_bool is_starving; /* someone has waited long, and is to have it next */
    atomic_bool holder_died; /* for the next holder to clear, once it has put things right */
};

struct region_slot {
    alignas(CACHE_LINE) _Atomic uint32_t wake_count;
    atomic_bool is_sleeping;
    atomic_bool is_polled; /* the next waker is to write to its FIFO */
    atomic_bool has_fifo;
    atomic_bool is_abandoned; /* its connection closed without the latch */
    atomic_bool needs_log;    /* for a backup */
    _Atomic uint32_t ticket;  /* its process's, or 0 if it is free */
    _Atomic uint64_t process;
    _Atomic uint64_t session;
};

/* What the first process in learns from those who did not close in order. A power cut may leave it out of
 * date, so each fact must be one that stays true. */
struct crash_header {
    _Atomic uint64_t database_id;
    _Atomic uint64_t synced_commit;     /* the log must reach this */
    _Atomic uint64_t failed_generation; /* the last whose log met a failed sync, or 0 */
    _Atomic uint64_t confirmed_commit;  /* of a replica */
};

enum area_state {
    AREA_SOUND,
    AREA_NEW,     /* nobody has used it: clear away what the last users of the directory left */
    AREA_SUSPECT, /* its writer may have died at any instruction: repair it */
};
/* What is not atomic belongs to the holder of the latch. */
struct region_header {
    uint64_t version; /* first, in every release */
    struct crash_header crash;
    uint32_t last_ticket; /* guarded by the directory's lock */

    struct latch latch;
    enum area_state area_state;
    uint64_t last_session;
    atomic_int slot_limit;
    struct region_slot slots[LIMIT_CONNECTIONS];
};

/* One process's hold on the region. Set `directory`, and the descriptors to -1; zero the rest. */
struct region {
    const struct directory *directory;
    int fd;
    int liveness_fd; /* holds the lock on byte `ticket` */
    uint32_t ticket;
    bool is_first_in;
    bool is_inherited; /* this is a child of fork, which must touch nothing */

    struct region_header *header; /* storage's own state follows it */
    void *area;
    size_t mapped_size;

    void *segment; /* guarded by the latch */
    size_t segment_size;
};

struct region_options {
    size_t state_size;
    size_t area_size;      /* shared memory for the layer above */
    size_t area_reserved;  /* how much of that is given disk space at once; see store_reserve_area */
    uint32_t area_version; /* processes that differ in this cannot be in the database together */
};

/* With the directory locked. */
int region_attach(struct region *region, struct diag *diag, const struct region_options *options);
void region_detach(struct region *region);

/* By the last process out. */
void region_remove_files(struct region *region, struct diag *diag);

bool region_has_others(const struct region *region);
bool region_ticket_is_alive(const struct region *region, uint32_t ticket);

#endif
