/* Counting the rows that a transaction holds and takes, for the monitoring views. The present counts are
 * in the shared state, where they outlive it. Its own marks say what they were before each step. */
#include "base/buffer.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"

struct counts_mark {
    uint64_t step;
    struct row_counts before;
};

static struct counts_mark *last_mark(const struct held_table *held)
{
    return held->marks.length == 0 ? NULL : (struct counts_mark *)(held->marks.data + held->marks.length) - 1;
}

static int mark_step(const struct locker *locker, struct held_table *held)
{
    const struct counts_mark *last = last_mark(held);
    if (last != NULL && last->step == locker->backend->step)
        return STATUS_OK;
    struct counts_mark mark = { locker->backend->step, held->counts };
    return buffer_append(&held->marks, &mark, sizeof mark);
}

static void show(const struct held_table *held)
{
    held->use->lock.rows_held = held->counts.held;
    held->use->lock.rows_taken = held->counts.taken;
}

int row_counts_add(struct locker *locker, struct held_table *held, int rows_held, int rows_taken)
{
    TRY(mark_step(locker, held));
    held->counts.held += rows_held;
    held->counts.taken += rows_taken;
    show(held);
    return STATUS_OK;
}

int row_counts_note_discard(struct locker *locker, uint64_t table)
{
    struct held_table *held = held_table_find(locker, table);
    if (held == NULL)
        return STATUS_OK;
    TRY(mark_step(locker, held));
    held->counts.discarded++;
    return STATUS_OK;
}

void row_counts_note_put_back(struct locker *locker, uint64_t table)
{
    held_table_find(locker, table)->counts.taken--;
}

void row_counts_undo(struct locker *locker, struct held_table *held, uint64_t step)
{
    int64_t taken = held->counts.taken;
    for (const struct counts_mark *mark; (mark = last_mark(held)) != NULL && mark->step >= step;) {
        held->counts = mark->before;
        held->marks.length -= sizeof *mark;
    }
    show(held);
    use_table(locker->backend->shared, held->use)->counts.rolled_back += taken - held->counts.taken;
}

void row_counts_commit(struct locker *locker, const struct held_table *held)
{
    struct table_counts *counts = &use_table(locker->backend->shared, held->use)->counts;
    held->use->lock.rows_taken = 0;
    counts->consumed += held->counts.taken;
    counts->discarded += held->counts.discarded;
}
