/* The shared table of row locks: open hash tables of cells, in a segment of the shared file. Everything
 * here needs the latch.
 *
 * A cell is live while its step is not below its owner's live_from, so one store releases all of a
 * transaction's locks. */
#ifndef TXN_LOCK_LOCK_TABLE_H
#define TXN_LOCK_LOCK_TABLE_H

#include "txn/lock/lock.h"
#include "txn/shm/shared_state.h"

struct backend;

enum {
    MODE_BITS = 2,
    SLOT_BITS = 10,
    CURSOR_SHIFT = 58
};

_Static_assert(LIMIT_CONNECTIONS <= 1 << SLOT_BITS, "a cell must be able to name any slot");

struct cell {
    uint64_t hash;  /* 0 if the cell was never used */
    uint64_t owner; /* cursor or 0, step, slot, mode; 0 if it was released alone */
};

struct cells {
    struct cell *items;
    uint64_t mask;
};

static inline int cell_cursor(const struct cell *cell)
{
    return (int)(cell->owner >> CURSOR_SHIFT);
}

static inline uint64_t without_cursor(const struct cell *cell)
{
    return cell->owner & ((UINT64_C(1) << CURSOR_SHIFT) - 1);
}

static inline uint64_t cell_step(const struct cell *cell)
{
    return without_cursor(cell) >> (SLOT_BITS + MODE_BITS);
}

static inline int cell_slot(const struct cell *cell)
{
    return (int)(cell->owner >> MODE_BITS) & ((1 << SLOT_BITS) - 1);
}

static inline enum row_mode cell_mode(const struct cell *cell)
{
    return (enum row_mode)(cell->owner & ((1 << MODE_BITS) - 1));
}

static inline bool cell_is_live(const struct shared_state *shared, const struct cell *cell)
{
    const struct backend_state *state = &shared->backends[cell_slot(cell)];
    return cell->owner != 0 &&
           cell_step(cell) >= (cell_cursor(cell) != 0 ? state->cursor_live_from : state->live_from);
}

static inline int lock_table_partition(uint64_t hash)
{
    return (int)(hash / (UINT64_MAX / LOCK_PARTITIONS + 1));
}

/* A partition's cells, valid until the next call. With `makes_room`, at least half of them have never been
 * used. */
int lock_table_cells(struct backend *backend, int partition, bool makes_room, struct cells *cells);

#endif
