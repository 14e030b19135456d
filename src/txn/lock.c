/* Locking one row for UPDATE, DELETE and the reads that lock. */
#include "txn/lock.h"

#include "txn/latest.h"
#include "txn/moves.h"
#include "txn/ring.h"
#include "txn/unique.h"

void lock_begin_serializable(struct txn *txn)
{
    txn->is_serializable = true;
}

void lock_set_cursor(struct txn *txn, int cursor)
{
    txn->cursor = cursor;
}

bool lock_share_for_cursor(struct txn *txn, const struct layout *layout)
{
    struct held_table *held = held_table_find(txn, layout->id);
    if (held == NULL || held->mode_step[TABLE_SHARE] == 0)
        return false;
    held->sharing_cursors |= UINT64_C(1) << txn->cursor;
    return true;
}

bool lock_is_serializable(const struct txn *txn)
{
    return txn->is_serializable;
}

struct row_attempt {
    const struct row_request *request;
    struct buffer *copy;
    struct record *record;
    uint64_t sync_commit;
};

static int attempt_row(struct txn *txn, void *context)
{
    struct row_attempt *attempt = context;
    const struct row_request *request = attempt->request;
    struct table_state *table;
    TRY(board_table(&txn->link, request->layout->id, &table));
    if (request->skip_held)
        TRY(peers_check_table(txn, table));
    if (request->seen != NULL)
        TRY(moves_follow(txn, table, request->seen, &txn->sought_key));
    struct latest_row row;
    TRY(latest_get(txn, request->layout->id, buffer_slice(&txn->sought_key), &row));
    if (row.step == txn->step)
        return STATUS_END;
    int status =
        row_lock_try(txn, held_table_find(txn, table->id), &row.record, request->mode, request->scope);
    if (status != STATUS_OK)
        return status == STATUS_WAIT && request->skip_held ? STATUS_END : status;
    attempt->sync_commit = latest_sync_commit(table, &row.record);
    *attempt->record = row.record;
    return record_keep(attempt->copy, attempt->record);
}

int lock_row(struct txn *txn, const struct row_request *request, struct buffer *copy, struct record *record)
{
    struct row_attempt attempt = { .request = request, .copy = copy, .record = record };
    txn->last_lock = 0;
    TRY(buffer_set(&txn->sought_key, request->key));
    TRY(wait_for_lock(txn, request->layout, attempt_row, &attempt));
    return txn_await_durable(txn, attempt.sync_commit);
}

struct key_attempt {
    struct row_attempt row;
    int key;
    bool is_new;
};

static int attempt_row_by_key(struct txn *txn, void *context)
{
    struct key_attempt *attempt = context;
    const struct row_request *request = attempt->row.request;
    struct record *record = attempt->row.record;
    TRY(unique_find(txn, request->layout, attempt->key, request->key, attempt->row.copy, record));
    struct latest_row own = { .step = 0 };
    if (record->commit == 0)
        TRY(latest_get(txn, request->layout->id, record->key, &own));
    attempt->is_new = own.step == txn->step;
    return row_lock_try(txn, held_table_find(txn, request->layout->id), record, request->mode,
                        row_lock_scope_of_keys(txn));
}

int lock_row_by_key(struct txn *txn, const struct row_request *request, int key, struct buffer *copy,
                    struct record *record, bool *is_new)
{
    struct key_attempt attempt = { .row = { .request = request, .copy = copy, .record = record },
                                   .key = key };
    TRY(wait_for_lock(txn, request->layout, attempt_row_by_key, &attempt));
    *is_new = attempt.is_new;
    return STATUS_OK;
}

static int test_row(struct txn *txn, uint64_t id, const struct record *record)
{
    struct table_state *table;
    TRY(board_table(&txn->link, id, &table));
    return row_lock_test(txn, table, record, ROW_SHARE);
}

int lock_row_is_held(struct txn *txn, const struct layout *layout, const struct record *record, bool *is_held)
{
    TRY(txn_enter(txn));
    int status = test_row(txn, layout->id, record);
    txn_leave(txn);
    *is_held = status == STATUS_WAIT;
    return *is_held ? STATUS_OK : status;
}

int unlock_last_row(struct txn *txn, const struct layout *layout, struct slice key)
{
    if (txn->last_lock == 0)
        return STATUS_OK;
    TRY(txn_enter(txn));
    int status = row_lock_release_last(txn);
    struct held_table *held = held_table_find(txn, layout->id);
    if (status == STATUS_OK && txn->last_lock_is_first)
        status = tally_add(txn, held, -1, 0);
    struct table_state *table = claim_table(txn->board, held->claim);
    ring_push(txn->board, table, key);
    ring_wake_consumers(&txn->link, table, 1);
    wait_wake_blocked(txn, txn->link.slot, RELEASE_HELD);
    txn_leave(txn);
    return status;
}
