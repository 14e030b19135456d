/* Counters live in shared memory, below ceilings that are on disk before any number under them is taken.
 * After a crash they go on from the ceilings; an orderly close lowers the ceilings, and leaves no gap.
 *
 *     'C' 0 -> a ceiling for each counter, 8 bytes each */
#include "storage/counter.h"

#include "storage/database.h"
#include "storage/tree.h"

enum {
    HEADROOM = 1 << 20
};

int counter_load(struct store *store)
{
    struct shared *shared = store->database->shared;
    if (shared->counters_are_known)
        return STATUS_OK;
    struct system_key key;
    struct slice stored;
    int status = tree_get(store, TREE_SYSTEM, system_key(&key, RECORD_COUNTERS, 0), &stored);
    TRY(end_is_ok(status));
    if (status == STATUS_OK && stored.length != sizeof shared->ceiling)
        return diag_error(store->diag, ERR_DAMAGED, "The counters of %s are damaged.", store->database->path);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        uint64_t first = i == COUNTER_OBJECT ? FIRST_USER_TREE : 1;
        shared->next[i] = status == STATUS_OK ? get_u64(stored.data + i * sizeof first) : first;
        shared->ceiling[i] = shared->next[i];
    }
    shared->written = shared->next[COUNTER_COMMIT] - 1;
    shared->durable = shared->written;
    shared->counters_are_known = true;
    return STATUS_OK;
}

static int save(struct store *store, const uint64_t *ceilings)
{
    struct system_key key;
    char stored[COUNTER_COUNT * sizeof *ceilings];
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        put_u64(stored + i * sizeof *ceilings, ceilings[i]);
    TRY(tree_update_begin(store));
    int status =
        tree_put(store, TREE_SYSTEM, system_key(&key, RECORD_COUNTERS, 0), slice_of(stored, sizeof stored));
    return tree_update_end(store, status);
}

int counter_save_exactly(struct store *store)
{
    struct shared *shared = store->database->shared;
    memcpy(shared->ceiling, shared->next, sizeof shared->ceiling);
    return save(store, shared->next);
}

static int raise_ceilings(struct store *store, enum counter counter, uint64_t count)
{
    struct shared *shared = store->database->shared;
    uint64_t ceilings[COUNTER_COUNT];
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        ceilings[i] = shared->next[i] + (i == counter ? count : 0) + HEADROOM;
        if (ceilings[i] < shared->ceiling[i])
            ceilings[i] = shared->ceiling[i];
    }
    TRY(save(store, ceilings));
    TRY(flush_inside_visit(store));
    memcpy(shared->ceiling, ceilings, sizeof ceilings);
    return STATUS_OK;
}

int counter_take(struct store *store, enum counter counter, uint64_t count, uint64_t *first)
{
    struct shared *shared = store->database->shared;
    if (shared->next[counter] + count > shared->ceiling[counter])
        TRY(raise_ceilings(store, counter, count));
    *first = shared->next[counter];
    shared->next[counter] += count;
    return STATUS_OK;
}

uint64_t counter_last(const struct store *store, enum counter counter)
{
    return store->database->shared->next[counter] - 1;
}
