/* The rows that a transaction holds, by key. The lock table has only hashes, so each backend also lists
 * its first few hundred rows in the shared state, for the monitoring views and for those who count a
 * group's held rows. A row that is only kept for a foreign key is not listed. All of this needs the latch. */
#ifndef TXN_LOCK_HELD_ROWS_H
#define TXN_LOCK_HELD_ROWS_H

#include "base/bytes.h"

struct backend;
struct shared_state;

struct held_row {
    uint64_t table;
    uint64_t step;
    int64_t since; /* on the steady clock */
    uint32_t key_length;
    char key[];
};

static inline struct slice held_row_key(const struct held_row *row)
{
    return slice_of(row->key, row->key_length);
}

/* The first of a slot's if `row` is NULL; NULL after the last. */
const struct held_row *held_rows_next(const struct shared_state *shared, int slot,
                                      const struct held_row *row);

void held_rows_add(struct backend *backend, uint64_t table, struct slice key, uint64_t step);

/* Takes out the rows of which `is_released` says so. */
typedef bool released_fn(void *context, const struct held_row *row);
void held_rows_release(struct backend *backend, released_fn *is_released, void *context);
void held_rows_release_steps(struct backend *backend, uint64_t step);

#endif
