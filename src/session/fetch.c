/* Fetching from a cursor: its timeout, and the acknowledgement of the rows that it has taken from a queue.
 *
 * Each fetch is a step of the transaction, so a fetch that fails is undone alone. Once it has a row it
 * neither acknowledges nor sleeps for a stream, because the caller has not seen that row yet. */
#include "base/clock.h"
#include "session/cursor.h"
#include "session/rowset.h"
#include "session/wait.h"
#include "txn/lock/lock.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

/* What one fetch has done since it began, or last committed. */
struct fetch {
    mx_stmt *stmt;
    struct run *run;
    const struct rowset *rows;
    int fetched;
    bool may_wait;
    uint32_t wake_count; /* before it last looked for a row */
    uint64_t step;
    int64_t earlier_rows; /* unacknowledged before this step */
};

static void begin_step(struct fetch *fetch)
{
    fetch->step = txn_step(fetch->stmt->conn->txn);
    fetch->earlier_rows = fetch->run->tally.unacknowledged;
}

static void count_rows_taken(struct fetch *fetch)
{
    mx_conn *conn = fetch->stmt->conn;
    struct run *run = fetch->run;
    conn->transaction.rows_taken += run->tally.unacknowledged - fetch->earlier_rows;
    conn->row_count = run->tally.changed;
    fetch->earlier_rows = run->tally.unacknowledged;
}

static int confirm_and_commit(mx_stmt *stmt)
{
    bool has_rows = stmt->program->run->tally.unacknowledged > 0;
    stmt->program->run->tally.unacknowledged = 0;
    if (!has_rows || stmt->confirm == NULL || stmt->confirm(stmt->confirm_context))
        return transaction_end_work(stmt->conn);
    transaction_abandon_rows(stmt->conn);
    return diag_error(&stmt->conn->diag, ERR_CANCELLED,
                      "The program did not confirm the rows, so they went back.");
}

static int acknowledge(struct fetch *fetch)
{
    mx_conn *conn = fetch->stmt->conn;
    count_rows_taken(fetch);
    if (conn->transaction.is_open)
        return STATUS_OK;
    fetch->run->cursor_locks.are_held = false;
    int status = confirm_and_commit(fetch->stmt);
    txn_begin_step(conn->txn);
    begin_step(fetch);
    return status;
}

/* STATUS_WAIT if the fetch is to end with no row and its cursor open. */
static int first_row(struct fetch *fetch)
{
    if (fetch->stmt->has_met_end)
        return STATUS_END;
    for (;;) {
        int status = wait_for_row(fetch->stmt->program, &fetch->wake_count);
        if (status != STATUS_WAIT || !run_commits_before_waiting(fetch->run))
            return status;
        TRY(acknowledge(fetch));
    }
}

static void warn_of_provisional_syskey(mx_stmt *stmt)
{
    const struct program *program = stmt->program;
    for (int i = 0; i < program->bound->column_count; i++) {
        int slot = program->bound->columns[i].slot;
        const struct value *value = &program->run->slots[slot];
        enum syskey_origin origin = program->bound->slots[slot].origin;
        if (!value->is_null &&
            (origin == ORIGIN_DERIVED || (origin == ORIGIN_SYSKEY && value->exact >= PROVISIONAL_SYSKEY)))
            diag_warning(
                &stmt->conn->diag, ERR_PROVISIONAL_SYSKEY,
                "The SYSKEY of a row that this transaction inserted is provisional. The row gets its "
                "real one at commit.");
    }
}

static int deliver(struct fetch *fetch)
{
    mx_stmt *stmt = fetch->stmt;
    stmt->state = CURSOR_ON_ROW;
    const struct change *change = stmt->program->bound->change;
    if (stmt->returns_syskey &&
        (fetch->run->saw_provisional || (change != NULL && change->kind == CHANGE_INSERT)))
        warn_of_provisional_syskey(stmt);
    int row = fetch->fetched++;
    return fetch->rows->each == NULL
               ? STATUS_OK
               : rowset_note_row(stmt, row, fetch->rows->each(fetch->rows->context, stmt, row));
}

/* A query with no stream does wait for held rows, so that a short rowset is its last. */
static int fill_rowset(struct fetch *fetch)
{
    mx_stmt *stmt = fetch->stmt;
    struct program *program = stmt->program;
    program->run->limits.may_sleep &= !program->bound->has_stream && program->run->limits.take_limit == 0;
    int status = deliver(fetch);
    while (status == STATUS_OK && fetch->fetched < fetch->rows->size) {
        status = wait_for_row(program, NULL);
        if (status == STATUS_OK)
            status = deliver(fetch);
    }
    /* An embedded statement looks again, since a rollback may have put its rows back. */
    stmt->has_met_end = status == STATUS_END && program->bound->embedded == NULL;
    if (status == STATUS_WAIT || (stmt->conn->polls && program->bound->has_stream))
        txn_stop_waiting(stmt->conn->txn);
    return status < 0 ? status : STATUS_OK;
}

static int end_with_failure(struct fetch *fetch, int status)
{
    mx_stmt *stmt = fetch->stmt;
    struct run *run = fetch->run;
    if (run->dequeued.source != NULL && run->stream_row.taken_in >= fetch->step)
        run_name_row(run, run->dequeued.source);
    stmt->conn->rows_returned += run->tally.unacknowledged - fetch->earlier_rows;
    cursor_release(stmt);
    if (fetch->earlier_rows == 0 || stmt->conn->transaction.is_open)
        return transaction_fail_work(stmt->conn, fetch->step, status);
    transaction_abandon_rows(stmt->conn);
    return status;
}

static int end_without_row(struct fetch *fetch, int status)
{
    mx_stmt *stmt = fetch->stmt;
    struct diag *diag = &stmt->conn->diag;
    if (status == STATUS_WAIT && !fetch->may_wait) {
        count_rows_taken(fetch);
        return diag_error(diag, ERR_WOULD_WAIT, "The stream has no row now.");
    }
    if (status == STATUS_END) {
        stmt->state = CURSOR_FINISHED;
        program_stop(stmt->program);
    }
    int outcome = acknowledge(fetch);
    if (outcome != STATUS_OK) {
        cursor_release(stmt);
        return outcome;
    }
    if (status == STATUS_END)
        return status;
    return diag_error(diag, ERR_STREAM_TIMEOUT, "The stream had no row within its timeout of %g seconds.",
                      (double)stmt->fetch_timeout / (double)SECOND);
}

static int begin_fetch(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    if (statement_column_count(stmt) == 0)
        return diag_error(&conn->diag, ERR_CURSOR_CLOSED,
                          "The statement returns no rows, so it has no cursor.");
    if (stmt->state == CURSOR_CLOSED)
        return diag_error(&conn->diag, ERR_CURSOR_CLOSED,
                          "The cursor is not open: it was never opened, or was closed by a failure or by the "
                          "end of its transaction. Only a cursor WITH HOLD outlives COMMIT and ROLLBACK.");
    if (stmt->state == CURSOR_FINISHED)
        return STATUS_END;
    stmt->state = CURSOR_OPEN;
    arena_reset(&stmt->row_arena);
    if (stmt->program->bound->change != NULL)
        return STATUS_OK;
    int status = transaction_begin_step(conn, stmt->program->bound->taken_from != NULL);
    if (status == -ERR_ABORTED && !conn->transaction.is_open)
        (void)cursor_abandon(stmt);
    return status;
}

static int fetch_from_query(struct fetch *fetch)
{
    mx_stmt *stmt = fetch->stmt;
    mx_conn *conn = stmt->conn;
    bool is_polled = !fetch->may_wait && (stmt->flags & MX_POLLED) != 0;
    int64_t deadline =
        is_polled && stmt->poll_deadline != 0 ? stmt->poll_deadline : clock_deadline(stmt->fetch_timeout);
    int64_t commit_rows =
        conn->settings.stream_commit_rows > 0 ? conn->settings.stream_commit_rows : stmt->commit_rows;
    fetch->run->limits = (struct fetch_limits){
        .may_sleep = fetch->may_wait || is_polled,
        .sleeps_only_for_locks = is_polled,
        .deadline = deadline,
        /* With one, a fetch that only polls would stop at the first row that gives no result. */
        .search_deadline = fetch->may_wait && stmt->fetch_timeout > 0 ? deadline : FOREVER,
        .take_limit = conn->transaction.is_open ? 0 : commit_rows,
    };
    stream_row_begin_fetch(&fetch->run->stream_row);
    stmt->idle.until = stmt->poll_deadline = 0;
    begin_step(fetch);

    int status = first_row(fetch);
    if (status == STATUS_OK)
        status = fill_rowset(fetch);
    lock_bound_waits(fetch->run->locker, FOREVER);
    if (status == STATUS_OK) {
        count_rows_taken(fetch);
        return STATUS_OK;
    }
    fetch->may_wait |= is_polled && clock_steady() >= deadline; /* it has timed out */
    if (status == STATUS_WAIT && !fetch->may_wait && is_polled)
        stmt->poll_deadline = deadline;
    if (status == STATUS_WAIT && !fetch->may_wait && conn->polls)
        stmt->idle = (struct idle_mark){ fetch->wake_count, clock_earlier(txn_take_wake_time(conn->txn),
                                                                          is_polled ? deadline : FOREVER) };
    else
        txn_stop_waiting(conn->txn);
    return status < 0 ? end_with_failure(fetch, status) : end_without_row(fetch, status);
}

static int fetch_from_returning(struct fetch *fetch)
{
    int status = STATUS_OK;
    while (status == STATUS_OK && fetch->fetched < fetch->rows->size) {
        status = returning_next(fetch->stmt);
        if (status == STATUS_OK)
            status = deliver(fetch);
    }
    bool is_uncommitted = fetch->run->tally.unacknowledged > 0;
    if (status == STATUS_END && fetch->fetched == 0 && is_uncommitted) {
        int outcome = confirm_and_commit(fetch->stmt);
        status = outcome == STATUS_OK ? status : outcome;
    }
    if (status < 0)
        (void)cursor_abandon(fetch->stmt);
    if (status != STATUS_END || fetch->fetched > 0)
        return end_is_ok(status);
    fetch->stmt->state = CURSOR_FINISHED;
    return status;
}

int rowset_fetch(mx_stmt *stmt, const struct rowset *rows, bool may_wait, int *fetched)
{
    *fetched = 0;
    statement_show(stmt);
    TRY(begin_fetch(stmt));
    struct fetch fetch = { .stmt = stmt, .run = stmt->program->run, .rows = rows, .may_wait = may_wait };
    int status =
        stmt->program->bound->change != NULL ? fetch_from_returning(&fetch) : fetch_from_query(&fetch);
    if (stmt->conn->polls && stmt->program->bound->has_stream)
        poll_update(stmt->conn);
    TRY(status);
    if (rows->size > 1)
        stmt->state = CURSOR_OPEN;
    *fetched = fetch.fetched;
    return STATUS_OK;
}

int cursor_fetch(mx_stmt *stmt, bool may_wait)
{
    int fetched;
    return rowset_fetch(stmt, &(struct rowset){ .size = 1 }, may_wait, &fetched);
}
