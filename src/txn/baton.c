/* Each consumer that is woken then has seen the whole ring, so the passing ends. */
#include "txn/baton.h"

#include "txn/latest.h"
#include "txn/ring.h"

static bool anyone_has_baton(struct board *board, const struct table_state *table)
{
    const struct claim *claim = claim_first(board, table, CLAIM_CONSUMER);
    while (claim != NULL && !claim->consumer.has_baton)
        claim = claim_next(board, claim);
    return claim != NULL;
}

/* STATUS_OK if a row named from `position` on is there and free, or a group may have a new head; else
 * STATUS_END. A row that is gone or held needs no second look: it is named again if it comes back. */
static int find_free_row(struct txn *txn, struct table_state *table, uint64_t position)
{
    if (ring_has_overtaken(table, position))
        return STATUS_OK;
    while (position < table->ring_head) {
        uint64_t vacated_tree;
        TRY(ring_read(txn->board, table, &position, &txn->key, &vacated_tree));
        if (vacated_tree != 0)
            return STATUS_OK;
        struct record record;
        bool is_held = true;
        int status = latest_get_committed(txn, table->id, buffer_slice(&txn->key), &record);
        TRY(status == STATUS_OK ? row_lock_is_held(txn, table, &record, &is_held) : end_is_ok(status));
        if (!is_held)
            return STATUS_OK;
        table->ring_settled = position;
    }
    return STATUS_END;
}

int baton_put_down(struct txn *txn, struct claim *consumer)
{
    if (!consumer->consumer.has_baton)
        return STATUS_OK;
    consumer->consumer.has_baton = false;
    struct table_state *table = claim_table(txn->board, consumer);
    const struct claim *hindmost = ring_hindmost_waiter(txn->board, table);
    if (hindmost == NULL || anyone_has_baton(txn->board, table))
        return STATUS_OK;
    uint64_t seen = hindmost->consumer.seen;
    int status = find_free_row(txn, table, seen > table->ring_settled ? seen : table->ring_settled);
    if (status != STATUS_END)
        ring_wake_consumers(&txn->link, table, 1);
    return end_is_ok(status);
}
