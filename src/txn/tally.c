/* Counting the rows that a transaction holds and takes. The counts of the moment are in its lock claim, where
 * others can see them and where they outlive it. Its own marks say what they were before each step. */
#include "txn/activity.h"
#include "txn/state.h"

struct tally_mark {
    uint64_t step;
    struct tally before;
};

static struct tally_mark *last_mark(const struct held_table *held)
{
    return held->marks.length == 0 ? NULL : (struct tally_mark *)(held->marks.data + held->marks.length) - 1;
}

static int mark_step(const struct txn *txn, struct held_table *held)
{
    const struct tally_mark *last = last_mark(held);
    if (last != NULL && last->step == txn->step)
        return STATUS_OK;
    struct tally_mark mark = { txn->step, held->tally };
    return buffer_append(&held->marks, &mark, sizeof mark);
}

static void show(const struct held_table *held)
{
    held->claim->lock.rows_held = held->tally.held;
    held->claim->lock.rows_taken = held->tally.taken;
}

int tally_add(struct txn *txn, struct held_table *held, int rows_held, int rows_taken)
{
    TRY(mark_step(txn, held));
    held->tally.held += rows_held;
    held->tally.taken += rows_taken;
    show(held);
    return STATUS_OK;
}

int activity_note_discard(struct txn *txn, uint64_t table)
{
    struct held_table *held = held_table_find(txn, table);
    if (held == NULL)
        return STATUS_OK;
    TRY(mark_step(txn, held));
    held->tally.discarded++;
    return STATUS_OK;
}

void activity_note_put_back(struct txn *txn, uint64_t table)
{
    held_table_find(txn, table)->tally.taken--;
}

void tally_undo(struct txn *txn, struct held_table *held, uint64_t step)
{
    int64_t taken = held->tally.taken;
    for (const struct tally_mark *mark; (mark = last_mark(held)) != NULL && mark->step >= step;) {
        held->tally = mark->before;
        held->marks.length -= sizeof *mark;
    }
    show(held);
    claim_table(txn->board, held->claim)->counts.rolled_back += taken - held->tally.taken;
}

/* What a claim still has when it is given up counts as rolled back. */
void tally_commit(struct txn *txn, const struct held_table *held)
{
    struct table_counts *counts = &claim_table(txn->board, held->claim)->counts;
    const struct write_tree *tree = write_set_tree(txn->stage.writes, held->id);
    held->claim->lock.rows_taken = 0;
    counts->published += tree == NULL ? 0 : (int64_t)tree->published;
    counts->consumed += held->tally.taken;
    counts->discarded += held->tally.discarded;
}
