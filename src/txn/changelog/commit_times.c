/* Samples of commit numbers and their times, which thin out with age. Level n has the first commit of each
 * period of 2^n seconds, in one of a few slots that are used in turn.
 *
 *     'T' level * SLOTS + slot (8) -> commit (8), time (8) */
#include "txn/changelog/commit_times.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/status.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/shm/backend.h"

enum {
    LEVELS = 24,
    SLOTS = 64,
    SAMPLE_BYTES = 2 * sizeof(uint64_t)
};

static uint64_t period_of(int64_t time, int level)
{
    return (uint64_t)(time / SECOND) >> level;
}

int commit_times_sample(struct backend *backend, struct write_batch *batch)
{
    char sample[SAMPLE_BYTES];
    put_u64(sample, batch->commit);
    put_u64(sample + sizeof(uint64_t), (uint64_t)batch->time);
    for (int level = 0; level < LEVELS; level++) {
        uint64_t period = period_of(batch->time, level);
        struct system_key key;
        struct slice name = system_key(&key, RECORD_COMMIT_TIME, (uint64_t)level * SLOTS + period % SLOTS);
        struct slice old;
        int status = tree_get(&backend->store, TREE_SYSTEM, name, &old);
        TRY(end_is_ok(status));
        if (status == STATUS_OK && old.length == SAMPLE_BYTES &&
            period_of((int64_t)get_u64(old.data + sizeof(uint64_t)), level) == period)
            return STATUS_OK;
        TRY(batch_put(batch, TREE_SYSTEM, name, slice_of(sample, sizeof sample)));
    }
    return STATUS_OK;
}

/* Any sample up to the commit is nearer than any after it. */
static int find_nearest(struct backend *backend, struct tree_cursor *cursor, uint64_t commit,
                        uint64_t *distance, int64_t *time)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, RECORD_COMMIT_TIME, 0)));
    while (cursor->entry.key.length > 0 && cursor->entry.key.data[0] == RECORD_COMMIT_TIME) {
        if (cursor->entry.value.length != SAMPLE_BYTES)
            return backend_damaged(backend);
        uint64_t sampled = get_u64(cursor->entry.value.data);
        uint64_t apart = sampled <= commit ? commit - sampled : sampled;
        if (apart < *distance) {
            *distance = apart;
            *time = (int64_t)get_u64(cursor->entry.value.data + sizeof(uint64_t));
        }
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_OK;
}

int commit_times_find(struct backend *backend, uint64_t commit, int64_t *time)
{
    struct tree_cursor cursor;
    uint64_t distance = UINT64_MAX;
    TRY(tree_cursor_open(&backend->store, TREE_SYSTEM, &cursor));
    int status = end_is_ok(find_nearest(backend, &cursor, commit, &distance, time));
    tree_cursor_close(&cursor);
    return status == STATUS_OK && distance == UINT64_MAX ? STATUS_END : status;
}
