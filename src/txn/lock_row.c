/* Finding a row, following it if its key has moved, and locking it, under one hold of the latch for each
 * try. */
#include "txn/lock_row.h"

#include "base/buffer.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/key_moves.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/snapshot.h"
#include "txn/parts.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/table/layout.h"
#include "txn/unique.h"
#include "txn/writeset/latest.h"

struct row_attempt {
    struct txn *txn;
    const struct row_request *request;
    struct buffer *copy;
    struct record *record;
    uint64_t sync_commit;
};

/* Whether nobody has written the row since its snapshot, so that it need not be read again. */
static bool is_unchanged(struct txn *txn, const struct table_state *table, const struct row_request *request)
{
    if (request->seen == NULL || request->found == NULL || request->found->commit == 0)
        return false;
    const struct pin *pin = snapshot_find_pin(request->seen->snapshot, table->id);
    const struct write_tree *own = write_set_tree(txn->stage.writes, table->id);
    return pin != NULL && pin->commit == table->last_commit &&
           (own == NULL || write_set_ends_before(txn->stage.writes, own, request->key));
}

static int attempt_row(void *context)
{
    struct row_attempt *attempt = context;
    struct txn *txn = attempt->txn;
    const struct row_request *request = attempt->request;
    struct table_state *table;
    TRY(shared_table(&txn->backend.store, request->layout->id, &table));
    if (request->skip_held)
        TRY(reap_table_holders(&txn->backend, table));
    if (request->seen != NULL)
        TRY(moves_follow(&txn->stage, table, request->seen, &txn->sought_key));
    struct latest_row row = { .step = 0 };
    bool is_known = is_unchanged(txn, table, request);
    if (is_known)
        row.record = *request->found;
    else
        TRY(latest_get(&txn->stage, request->layout->id, buffer_slice(&txn->sought_key), &row));
    if (row.step == txn->backend.step)
        return STATUS_END;
    int status = row_lock_try(&txn->locker, held_table_find(&txn->locker, table->id), &row.record,
                              request->mode, request->scope);
    if (status != STATUS_OK)
        return status == STATUS_WAIT && request->skip_held ? STATUS_END : status;
    attempt->sync_commit = latest_sync_commit(table, &row.record);
    *attempt->record = row.record;
    return is_known ? STATUS_OK : record_keep(attempt->copy, attempt->record);
}

int lock_row(struct txn *txn, const struct row_request *request, struct buffer *copy, struct record *record)
{
    struct row_attempt attempt = { .txn = txn, .request = request, .copy = copy, .record = record };
    txn->locker.last_lock = 0;
    TRY(buffer_set(&txn->sought_key, request->key));
    TRY(wait_for_lock(&txn->locker, request->layout, attempt_row, &attempt));
    return backend_await_durable(&txn->backend, attempt.sync_commit);
}

struct key_attempt {
    struct row_attempt row;
    int key;
    bool is_new;
};

static int attempt_row_by_key(void *context)
{
    struct key_attempt *attempt = context;
    struct txn *txn = attempt->row.txn;
    const struct row_request *request = attempt->row.request;
    struct record *record = attempt->row.record;
    TRY(unique_find(txn, request->layout, attempt->key, request->key, attempt->row.copy, record));
    struct latest_row own = { .step = 0 };
    if (record->commit == 0)
        TRY(latest_get(&txn->stage, request->layout->id, record->key, &own));
    attempt->is_new = own.step == txn->backend.step;
    return row_lock_try(&txn->locker, held_table_find(&txn->locker, request->layout->id), record,
                        request->mode, row_lock_scope_of_keys(&txn->locker));
}

int lock_row_by_key(struct txn *txn, const struct row_request *request, int key, struct buffer *copy,
                    struct record *record, bool *is_new)
{
    struct key_attempt attempt = { .row = { .txn = txn, .request = request, .copy = copy, .record = record },
                                   .key = key };
    TRY(wait_for_lock(&txn->locker, request->layout, attempt_row_by_key, &attempt));
    *is_new = attempt.is_new;
    return STATUS_OK;
}

static int test_row(struct txn *txn, uint64_t id, const struct record *record)
{
    struct table_state *table;
    TRY(shared_table(&txn->backend.store, id, &table));
    return row_lock_test(&txn->locker, table, record, ROW_SHARE);
}

int lock_row_is_held(struct txn *txn, const struct layout *layout, const struct record *record, bool *is_held)
{
    TRY(backend_latch(&txn->backend));
    int status = test_row(txn, layout->id, record);
    backend_unlatch(&txn->backend);
    *is_held = status == STATUS_WAIT;
    return *is_held ? STATUS_OK : status;
}

int unlock_last_row(struct txn *txn, const struct layout *layout, struct slice key)
{
    if (txn->locker.last_lock == 0)
        return STATUS_OK;
    TRY(backend_latch(&txn->backend));
    int status = row_lock_release_last(&txn->locker);
    struct held_table *held = held_table_find(&txn->locker, layout->id);
    if (status == STATUS_OK && txn->locker.last_lock_is_first)
        status = row_counts_add(&txn->locker, held, -1, 0);
    struct table_state *table = use_table(txn->backend.shared, held->use);
    ring_push(txn->backend.shared, table, key);
    ring_wake_consumers(&txn->backend.store, table, 1);
    wake_lock_waiters(&txn->backend, txn->backend.store.slot, RELEASE_HELD);
    backend_unlatch(&txn->backend);
    return status;
}
