/* Beginning, committing and rolling back a session's transaction; autocommit; savepoints.
 *
 * An automatic transaction that is lost while some cursor still has unacknowledged rows counts as aborted
 * until that cursor has heard of it. Otherwise the effects of a message would commit without the message. */
#include "session/transaction.h"

#include <stdlib.h>

#include "catalog/definition.h"
#include "catalog/name.h"
#include "session/cursor.h"
#include "txn/mvcc/snapshot.h"
#include "txn/shm/backend.h"
#include "txn/shm/remote_abort.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

struct savepoint {
    struct savepoint *older;
    uint64_t step; /* the first that comes after it */
    int64_t rows_taken;
    char name[];
};

static void drop_savepoints(struct transaction *transaction, const struct savepoint *kept)
{
    while (transaction->savepoints != kept) {
        struct savepoint *dropped = transaction->savepoints;
        transaction->savepoints = dropped->older;
        free(dropped);
    }
}

void transaction_free(struct transaction *transaction)
{
    drop_savepoints(transaction, NULL);
}

static bool awaits_acknowledgement(const mx_conn *conn)
{
    const mx_stmt *cursor = conn->cursors;
    while (cursor != NULL && cursor->program->run->tally.unacknowledged == 0)
        cursor = cursor->next_cursor;
    return cursor != NULL;
}

static uint64_t locking_cursors(const mx_conn *conn)
{
    uint64_t cursors = 0;
    for (const mx_stmt *cursor = conn->cursors; cursor != NULL; cursor = cursor->next_cursor)
        cursors |= (uint64_t)cursor->program->run->cursor_locks.are_held
                   << cursor->program->run->cursor_locks.number;
    return cursors;
}

/* Nobody has asked for the locks to go, so a cursor must not go on as if it had them. */
static void close_locking_cursors(mx_conn *conn)
{
    for (mx_stmt *cursor = conn->cursors, *next; cursor != NULL; cursor = next) {
        next = cursor->next_cursor;
        if (cursor->program->run->cursor_locks.are_held && cursor->program->run->tally.unacknowledged == 0)
            cursor_release(cursor);
    }
}

enum mx_transaction_state transaction_state(const mx_conn *conn)
{
    if (conn->transaction.is_aborted || (conn->txn != NULL && (remote_abort_is_pending(conn->backend) ||
                                                               remote_abort_is_due(conn->backend->state))))
        return MX_TRANSACTION_ABORTED;
    if (conn->transaction.is_open)
        return MX_TRANSACTION_OPEN;
    return awaits_acknowledgement(conn) ? MX_TRANSACTION_AUTOMATIC : MX_TRANSACTION_NONE;
}

static int freeze_snapshot(mx_conn *conn, struct arena *arena)
{
    TRY(catalog_refresh(conn->txn, &conn->diag, &conn->catalog));
    uint64_t *tables = ARENA_ARRAY(arena, uint64_t, catalog_count(conn->catalog) + 1);
    TRY_ALLOC(tables);
    int count = 0;
    tables[count++] = CATALOG_TABLE;
    for (size_t i = 0; i < catalog_count(conn->catalog); i++) {
        if (catalog_at(conn->catalog, i)->kind == OBJECT_TABLE)
            tables[count++] = catalog_at(conn->catalog, i)->id;
    }
    return snapshot_freeze_transaction(txn_mvcc(conn->txn), tables, count, catalog_version(conn->catalog));
}

/* One that has begun in a follower keeps its snapshot, even if that comes to lead. */
bool transaction_is_read_only(const mx_conn *conn)
{
    return conn->transaction.modes.is_read_only || conn->transaction.is_frozen ||
           !store_may_write(&conn->backend->store);
}

int transaction_isolate(mx_conn *conn, bool *locks_tables)
{
    struct transaction *transaction = &conn->transaction;
    enum isolation said = transaction->modes.isolation;
    bool is_serializable =
        (said != ISOLATION_UNSAID ? said : conn->settings.isolation) == ISOLATION_SERIALIZABLE;
    *locks_tables = is_serializable && !transaction_is_read_only(conn);
    if (!is_serializable || *locks_tables || !transaction->is_open || transaction->is_frozen)
        return STATUS_OK;
    struct arena arena = { 0 };
    int status = STATUS_AGAIN;
    while (status == STATUS_AGAIN)
        status = freeze_snapshot(conn, &arena);
    arena_free(&arena);
    transaction->is_frozen = status == STATUS_OK;
    return status;
}

/* Closing an older cursor ends an automatic transaction, but not the one that SET TRANSACTION described. */
static void reset(struct transaction *transaction)
{
    struct transaction next = { .autocommit = transaction->autocommit, .autobegin = transaction->autobegin };
    if (transaction->modes_are_unused) {
        next.modes = transaction->modes;
        next.modes_are_unused = true;
    }
    drop_savepoints(transaction, NULL);
    *transaction = next;
}

static void tell_cursors_of_undo(mx_conn *conn, uint64_t step)
{
    for (mx_stmt *cursor = conn->cursors; cursor != NULL; cursor = cursor->next_cursor)
        stream_row_note_undo(&cursor->program->run->stream_row, step);
}

struct aborter transaction_abort(mx_conn *conn)
{
    struct transaction *transaction = &conn->transaction;
    if (!txn_is_inherited(conn->txn))
        remote_abort_if_due(conn->backend, conn->backend->store.slot);
    txn_rollback(conn->txn);
    struct aborter aborter = remote_abort_take_aborter(conn->backend);
    if (aborter.session != 0)
        transaction->aborter = aborter;
    if (!transaction->is_open)
        close_locking_cursors(conn);
    tell_cursors_of_undo(conn, 0);
    conn->rows_returned += transaction->rows_taken;
    transaction->rows_taken = 0;
    transaction->is_aborted = transaction->is_open || awaits_acknowledgement(conn);
    if (!transaction->is_aborted)
        reset(transaction);
    return aborter;
}

int transaction_check(mx_conn *conn)
{
    remote_abort_if_due(conn->backend, conn->backend->store.slot);
    if (remote_abort_is_pending(conn->backend))
        return remote_abort_report(&conn->diag, transaction_abort(conn));
    if (!conn->transaction.is_aborted)
        return STATUS_OK;
    if (conn->transaction.aborter.session != 0)
        return remote_abort_report(&conn->diag, conn->transaction.aborter);
    return diag_error(
        &conn->diag, ERR_ABORTED,
        "The transaction was aborted by an earlier failure, and its work has been undone. End it "
        "with ROLLBACK WORK.");
}

static int check_writable(mx_conn *conn)
{
    TRY(store_require_leader(&conn->backend->store));
    if (transaction_is_read_only(conn))
        return diag_error(&conn->diag, ERR_READ_ONLY, "The transaction is READ ONLY.");
    if (conn->transaction.modes.isolation == ISOLATION_READ_UNCOMMITTED)
        return diag_error(&conn->diag, ERR_WRITE_UNCOMMITTED,
                          "The transaction is READ UNCOMMITTED, which makes it READ ONLY.");
    return STATUS_OK;
}

int transaction_begin_step(mx_conn *conn, bool writes)
{
    struct transaction *transaction = &conn->transaction;
    TRY(transaction_check(conn));
    if (!transaction->is_open && !transaction->autobegin)
        return diag_error(&conn->diag, ERR_NO_TRANSACTION,
                          "AUTOBEGIN is off, so BEGIN WORK must come first.");
    int status = writes ? check_writable(conn) : STATUS_OK;
    transaction->modes_are_unused = false;
    transaction->has_worked = true;
    transaction->is_open |= !transaction->autocommit;
    if (transaction->is_open)
        backend_note_begin(conn->backend);
    txn_begin_step(conn->txn);
    return status == STATUS_OK ? status : transaction_fail_work(conn, txn_step(conn->txn), status);
}

static int commit(mx_conn *conn)
{
    int status = txn_commit_under_cursors(conn->txn, locking_cursors(conn));
    if (status != STATUS_OK)
        (void)remote_abort_take_aborter(conn->backend);
    if (status != STATUS_OK && status != -ERR_OUTCOME_UNKNOWN) {
        conn->rows_returned += conn->transaction.rows_taken;
        close_locking_cursors(conn);
    }
    if (status != STATUS_OK)
        tell_cursors_of_undo(conn, 0);
    for (mx_stmt *cursor = conn->cursors; cursor != NULL; cursor = cursor->next_cursor)
        stream_row_note_commit(&cursor->program->run->stream_row);
    reset(&conn->transaction);
    return status;
}

/* Forgets an aborted transaction that was to be committed. */
static int refuse_commit(mx_conn *conn, const char *message)
{
    struct aborter aborter = conn->transaction.aborter;
    reset(&conn->transaction);
    return aborter.session != 0 ? remote_abort_report(&conn->diag, aborter)
                                : diag_error(&conn->diag, ERR_ABORTED, "%s", message);
}

int transaction_end_work(mx_conn *conn)
{
    struct transaction *transaction = &conn->transaction;
    if (transaction->is_open || awaits_acknowledgement(conn))
        return transaction->is_open ? STATUS_OK : transaction_check(conn);
    if (!transaction->is_aborted)
        return commit(conn);
    return refuse_commit(conn,
                         "An earlier failure aborted the transaction, so the cursor's rows have gone back.");
}

int transaction_fail_work(mx_conn *conn, uint64_t step, int status)
{
    bool goes_on = conn->transaction.is_open || awaits_acknowledgement(conn);
    if ((!goes_on && locking_cursors(conn) == 0) || status == -ERR_DEADLOCK ||
        txn_undo(conn->txn, step) != STATUS_OK)
        transaction_abort(conn);
    else if (goes_on)
        tell_cursors_of_undo(conn, step);
    else
        (void)commit(conn); /* of nothing: it ends the transaction, and leaves the cursors their locks */
    return status;
}

void transaction_abandon_rows(mx_conn *conn)
{
    if (!conn->transaction.is_open)
        transaction_abort(conn);
}

int transaction_begin(mx_conn *conn)
{
    TRY(transaction_check(conn));
    if (conn->transaction.was_begun)
        return diag_error(&conn->diag, ERR_IN_TRANSACTION,
                          "A transaction is open already. End it with COMMIT WORK or ROLLBACK WORK first.");
    conn->transaction.is_open = true;
    conn->transaction.was_begun = true;
    conn->transaction.modes_are_unused = false;
    backend_note_begin(conn->backend);
    return STATUS_OK;
}

static void release_cursors(mx_conn *conn)
{
    for (mx_stmt *cursor = conn->cursors, *next; cursor != NULL; cursor = next) {
        next = cursor->next_cursor;
        cursor->program->run->tally.unacknowledged = 0;
        cursor->program->run->cursor_locks.are_held = false;
        if ((cursor->flags & MX_WITH_HOLD) == 0)
            cursor_release(cursor);
    }
}

int transaction_commit(mx_conn *conn)
{
    if (transaction_state(conn) == MX_TRANSACTION_NONE)
        return STATUS_OK;
    release_cursors(conn);
    if (!conn->transaction.is_aborted)
        return commit(conn);
    return refuse_commit(conn,
                         "Nothing was committed: the transaction had been aborted by an earlier failure.");
}

void transaction_rollback(mx_conn *conn)
{
    if (transaction_state(conn) == MX_TRANSACTION_NONE)
        return;
    release_cursors(conn);
    conn->transaction.is_open = false;
    transaction_abort(conn);
}

int savepoint_make(mx_conn *conn, const char *name)
{
    struct transaction *transaction = &conn->transaction;
    if (transaction->autocommit && !transaction->is_open)
        return diag_error(&conn->diag, ERR_NO_TRANSACTION,
                          "A savepoint needs a transaction: BEGIN WORK first.");
    TRY(transaction_begin_step(conn, false));
    size_t size = strlen(name) + 1;
    struct savepoint *savepoint = malloc(sizeof *savepoint + size);
    TRY_ALLOC(savepoint);
    *savepoint = (struct savepoint){ transaction->savepoints, txn_step(conn->txn), transaction->rows_taken };
    memcpy(savepoint->name, name, size);
    transaction->savepoints = savepoint;
    return STATUS_OK;
}

static int find_savepoint(mx_conn *conn, const char *name, struct savepoint **savepoint)
{
    TRY(transaction_check(conn));
    for (*savepoint = conn->transaction.savepoints; *savepoint != NULL; *savepoint = (*savepoint)->older) {
        if (strcmp((*savepoint)->name, name) == 0)
            return STATUS_OK;
    }
    return diag_error(&conn->diag, ERR_NO_SAVEPOINT, "The transaction has no savepoint named %s.",
                      name_quote_part(name).text);
}

int savepoint_release(mx_conn *conn, const char *name)
{
    struct savepoint *savepoint;
    TRY(find_savepoint(conn, name, &savepoint));
    drop_savepoints(&conn->transaction, savepoint->older);
    return STATUS_OK;
}

int savepoint_roll_back(mx_conn *conn, const char *name)
{
    struct savepoint *savepoint;
    TRY(find_savepoint(conn, name, &savepoint));
    drop_savepoints(&conn->transaction, savepoint);
    int status = txn_undo(conn->txn, savepoint->step);
    if (status != STATUS_OK) {
        transaction_abort(conn);
        return status;
    }
    tell_cursors_of_undo(conn, savepoint->step);
    conn->rows_returned += conn->transaction.rows_taken - savepoint->rows_taken;
    conn->transaction.rows_taken = savepoint->rows_taken;
    return STATUS_OK;
}

int savepoint_end_guard(mx_conn *conn, const char *name, int status)
{
    if (conn->transaction.is_aborted)
        return status;
    if (status < 0)
        status = first_error(status, savepoint_roll_back(conn, name));
    return conn->transaction.is_aborted ? status : first_error(status, savepoint_release(conn, name));
}
