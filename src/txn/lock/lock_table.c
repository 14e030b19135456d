/* Finding and growing the partitions of the lock table. There are many, so that growing one is quick.
 *
 * Dead cells are used again, and when half of a partition's cells have been used the live ones are copied to
 * a new array, sized for them. One word names the array: its size as a power of two, and which of the
 * partition's two places for that size it is in. All places are disjoint, so a writer that dies while copying
 * leaves the old array whole. */
#include "txn/lock/lock_table.h"

#include <assert.h>

#include "base/diag.h"
#include "txn/shm/backend.h"

enum {
    SMALLEST_POWER = 6,
    LARGEST_KEPT_POWER = 12, /* arrays up to this size keep their disk space */
    LARGEST_POWER = 23
};

static size_t array_bytes(uint32_t name)
{
    return sizeof(struct cell) << (name / 2);
}

/* The places of one size lie together, and begin as far into the segment as they are long. */
static size_t size_offset(uint32_t name)
{
    return 2 * (size_t)LOCK_PARTITIONS * array_bytes(name);
}

static size_t array_offset(int partition, uint32_t name)
{
    return size_offset(name) + (2 * (size_t)partition + name % 2) * array_bytes(name);
}

static inline int map_cells(struct backend *backend, int partition, uint32_t name, struct cells *cells)
{
    const struct region *region = backend->store.region;
    if (region->segment_size < 2 * size_offset(name))
        TRY(store_map_segment(&backend->store, 2 * size_offset(name)));
    cells->items = (struct cell *)((char *)region->segment + array_offset(partition, name));
    cells->mask = array_bytes(name) / sizeof(struct cell) - 1;
    return STATUS_OK;
}

/* A small array shrinks only when it is nearly empty, and by half, since the next large transaction would
 * have to grow it again. */
static uint32_t power_for(size_t count, uint32_t old_power)
{
    uint32_t power = SMALLEST_POWER;
    while (((size_t)1 << power) < 3 * count)
        power++;
    if (power >= old_power || old_power > LARGEST_KEPT_POWER)
        return power;
    return count <= ((size_t)1 << old_power) / 32 ? old_power - 1 : old_power;
}

static int refill(struct backend *backend, int partition, const struct cell *live, size_t count,
                  struct cells *cells)
{
    struct lock_partition *state = &backend->shared->lock_partitions[partition];
    uint32_t old_name = state->name;
    uint32_t power = power_for(count, old_name / 2);
    if (power > LARGEST_POWER)
        return diag_error(backend->diag, ERR_LIMIT,
                          "Transactions hold about %zu rows between them, which is the limit.",
                          count * LOCK_PARTITIONS);
    bool is_new_size = power != old_name / 2;
    uint32_t name = is_new_size ? power * 2 : old_name ^ 1;
    if (is_new_size && power > SMALLEST_POWER)
        TRY(store_reserve_segment(&backend->store, array_offset(partition, name), 2 * array_bytes(name)));
    TRY(map_cells(backend, partition, name, cells));
    memset(cells->items, 0, array_bytes(name));
    for (size_t i = 0; i < count; i++) {
        uint64_t at = live[i].hash & cells->mask;
        while (cells->items[at].hash != 0)
            at = (at + 1) & cells->mask;
        cells->items[at] = live[i];
    }
    order_stores();
    state->name = name;
    order_stores();
    state->cells_used = count;
    if (is_new_size && old_name / 2 > LARGEST_KEPT_POWER)
        store_discard_segment(&backend->store, array_offset(partition, old_name & ~1U),
                              2 * array_bytes(old_name));
    return STATUS_OK;
}

static int rebuild(struct backend *backend, int partition, struct cells *cells)
{
    struct buffer live = { 0 };
    int status = STATUS_OK;
    for (uint64_t at = 0; at <= cells->mask && status == STATUS_OK; at++) {
        if (cell_is_live(backend->shared, &cells->items[at]))
            status = buffer_append(&live, &cells->items[at], sizeof(struct cell));
    }
    if (status == STATUS_OK)
        status = refill(backend, partition, (const struct cell *)live.data, live.length / sizeof(struct cell),
                        cells);
    buffer_free(&live);
    return status;
}

/* The smallest arrays are given their disk space together, and keep it. */
static int start_partitions(struct backend *backend)
{
    size_t offset = size_offset(SMALLEST_POWER * 2);
    TRY(store_reserve_segment(&backend->store, offset, offset));
    for (int i = 0; i < LOCK_PARTITIONS; i++) {
        if (backend->shared->lock_partitions[i].name == 0)
            backend->shared->lock_partitions[i].name = SMALLEST_POWER * 2;
    }
    return STATUS_OK;
}

int lock_table_cells(struct backend *backend, int partition, bool makes_room, struct cells *cells)
{
    assert(store_is_latched(&backend->store));
    const struct lock_partition *state = &backend->shared->lock_partitions[partition];
    if (state->name == 0)
        TRY(start_partitions(backend));
    TRY(map_cells(backend, partition, state->name, cells));
    return makes_room && state->cells_used > cells->mask / 2 ? rebuild(backend, partition, cells) : STATUS_OK;
}
