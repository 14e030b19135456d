/* Counters live in shared memory, below ceilings that are on disk before any number under them is taken.
 * After a crash they go on from the ceilings; an orderly close leaves no gap.
 *
 * Ceilings on disk also say that the log must be replayed, so its file is made first. */
#include <assert.h>

#include "storage/database.h"
#include "storage/replica.h"

static const uint64_t headroom[COUNTER_COUNT] = { [COUNTER_COMMIT] = 1 << 24,
                                                  [COUNTER_SYSKEY] = 1 << 24,
                                                  [COUNTER_OBJECT] = 1 << 12,
                                                  [COUNTER_WRITER] = 1 << 24 };

static int raise_ceilings(struct store *store, enum counter counter, uint64_t count)
{
    struct database *database = store->database;
    struct store_state *state = database->state;
    struct ceilings ceilings = { .generation = state->wal.generation };
    struct wal_file *file = wal_present_file(&database->wal);
    TRY(store_check_location(store));
    if (file->offset == 0) {
        TRY(wal_prepare_file(&database->wal, store->diag, ceilings.generation, 0));
        TRY(wal_begin_file(&database->wal, store->diag, state->id, ceilings.generation, file->end));
    }
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        ceilings.values[i] = state->counters.next[i] + (i == counter ? count : 0) + headroom[i];
    TRY(control_write_ceilings(&database->directory, store->diag, ceilings));
    memcpy(state->counters.ceiling, ceilings.values, sizeof ceilings.values);
    return STATUS_OK;
}

int counter_begin_log(struct store *store)
{
    const struct counter_state *counters = &store->database->state->counters;
    return counters->next[COUNTER_COMMIT] < counters->ceiling[COUNTER_COMMIT]
               ? STATUS_OK
               : raise_ceilings(store, COUNTER_COMMIT, 0);
}

int counter_pass(struct store *store, enum counter counter, uint64_t last)
{
    struct counter_state *counters = &store->database->state->counters;
    if (last < counters->next[counter])
        return STATUS_OK;
    if (last >= counters->ceiling[counter])
        TRY(raise_ceilings(store, counter, last + 1 - counters->next[counter]));
    counters->next[counter] = last + 1;
    return STATUS_OK;
}

/* Every write takes a number, so this is where a replica refuses them. */
int counter_take(struct store *store, enum counter counter, uint64_t count, uint64_t *first)
{
    assert(store_is_latched(store));
    if (store->is_replica)
        TRY(store_require_leader(store));
    *first = store->database->state->counters.next[counter];
    return counter_pass(store, counter, *first + count - 1);
}

uint64_t counter_last(const struct store *store, enum counter counter)
{
    return store->database->state->counters.next[counter] - 1;
}
