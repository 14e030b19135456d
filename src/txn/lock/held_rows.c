/* Keeping a backend's list of held rows. The entries lie one after another, each at a multiple of 8 bytes. */
#include "txn/lock/held_rows.h"

#include <string.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "storage/region/latch.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/status.h"

static size_t size_of(size_t key_length)
{
    return (offsetof(struct held_row, key) + key_length + 7) & ~(size_t)7;
}

const struct held_row *held_rows_next(const struct shared_state *shared, int slot, const struct held_row *row)
{
    const char *first = shared->statuses[slot].held_rows;
    const char *next = row == NULL ? first : (const char *)row + size_of(row->key_length);
    return next < first + shared->backends[slot].held_bytes ? (const struct held_row *)next : NULL;
}

void held_rows_add(struct backend *backend, uint64_t table, struct slice key, uint64_t step)
{
    struct backend_state *state = backend->state;
    if (state->holds_unlisted_rows || state->held_bytes + size_of(key.length) > STATUS_HELD_BYTES) {
        backend->first_unlisted_step = state->holds_unlisted_rows ? backend->first_unlisted_step : step;
        state->holds_unlisted_rows = true;
        return;
    }
    struct held_row *row = (struct held_row *)(backend->backend_status->held_rows + state->held_bytes);
    row->table = table;
    row->step = step;
    row->since = clock_coarse();
    row->key_length = (uint32_t)key.length;
    slice_copy(row->key, key);
    order_stores();
    state->held_bytes += (uint32_t)size_of(key.length);
}

/* The list is cut short while its entries move, so a writer that dies leaves whole ones. */
void held_rows_release(struct backend *backend, released_fn *is_released, void *context)
{
    char *rows = backend->backend_status->held_rows;
    size_t end = backend->state->held_bytes;
    size_t kept = 0;
    backend->state->held_bytes = 0;
    order_stores();
    for (size_t at = 0, size; at < end; at += size) {
        const struct held_row *row = (const struct held_row *)(rows + at);
        size = size_of(row->key_length);
        if (is_released(context, row))
            continue;
        if (kept != at)
            memmove(rows + kept, row, size);
        kept += size;
    }
    order_stores();
    backend->state->held_bytes = (uint32_t)kept;
}

static bool is_since(void *step, const struct held_row *row)
{
    return row->step >= *(const uint64_t *)step;
}

void held_rows_release_steps(struct backend *backend, uint64_t step)
{
    held_rows_release(backend, is_since, &step);
    backend->state->holds_unlisted_rows &= backend->first_unlisted_step < step;
}
