/* Each fetch is a step of the transaction, so a fetch that fails is undone alone. */
#include "api/cursor.h"

#include "base/clock.h"

void cursor_shut(mx_stmt *stmt)
{
    if (stmt->state == CURSOR_CLOSED)
        return;
    mx_stmt **link = &stmt->conn->cursors;
    while (*link != stmt)
        link = &(*link)->next_cursor;
    *link = stmt->next_cursor;
    stmt->state = CURSOR_CLOSED;
    stmt->program->queue.unacknowledged_rows = 0;
    program_stop(stmt->program);
    spool_clear(&stmt->returned);
}

/* A cursor that took no rows may still hold locks, which go with the automatic transaction. */
int cursor_abandon(mx_stmt *stmt)
{
    if (stmt->state == CURSOR_CLOSED)
        return STATUS_OK;
    bool has_rows = stmt->program->queue.unacknowledged_rows > 0;
    bool is_finished = stmt->state == CURSOR_FINISHED || stmt->program->bound->change != NULL;
    cursor_shut(stmt);
    if (has_rows)
        transaction_disown_rows(stmt->conn);
    return has_rows || is_finished || stmt->conn->transaction.is_aborted ? STATUS_OK
                                                                         : transaction_end_work(stmt->conn);
}

void cursor_enlist(mx_stmt *stmt)
{
    stmt->state = CURSOR_OPEN;
    stmt->next_cursor = stmt->conn->cursors;
    stmt->conn->cursors = stmt;
}

int cursor_open(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    const struct bound_statement *bound = stmt->program->bound;
    TRY(transaction_begin_step(conn, bound->embedded != NULL));
    uint64_t step = txn_step(conn->txn);
    int status = statement_start(stmt);
    if (status != STATUS_OK) {
        program_stop(stmt->program);
        return transaction_fail_work(conn, step, status);
    }
    int64_t override = conn->settings.stream_timeout_override;
    stmt->fetch_timeout = override != NOT_SET ? override : stmt->stream_timeout;
    if (!stmt->program->bound->has_stream)
        stmt->fetch_timeout = FOREVER;
    cursor_enlist(stmt);
    return STATUS_OK;
}

/* What one fetch has done since it began, or last committed. */
struct fetch {
    mx_stmt *stmt;
    bool may_wait;
    int64_t deadline;
    uint64_t step;
    int64_t earlier_rows; /* unacknowledged before this step */
};

static void begin_step(struct fetch *fetch)
{
    fetch->step = txn_step(fetch->stmt->conn->txn);
    fetch->earlier_rows = fetch->stmt->program->queue.unacknowledged_rows;
}

static void count_rows_taken(struct fetch *fetch)
{
    mx_conn *conn = fetch->stmt->conn;
    const struct queue_run *queue = &fetch->stmt->program->queue;
    conn->transaction.rows_taken += queue->unacknowledged_rows - fetch->earlier_rows;
    conn->row_count = queue->changed_rows;
    fetch->earlier_rows = queue->unacknowledged_rows;
}

static int acknowledge(struct fetch *fetch)
{
    mx_conn *conn = fetch->stmt->conn;
    count_rows_taken(fetch);
    if (conn->transaction.is_open)
        return STATUS_OK;
    fetch->stmt->program->queue.unacknowledged_rows = 0;
    int status = transaction_end_work(conn);
    txn_begin_step(conn->txn);
    begin_step(fetch);
    return status;
}

/* STATUS_WAIT if the fetch is to end with no row and its cursor open. */
static int wait_for_row(struct fetch *fetch)
{
    struct txn *txn = fetch->stmt->conn->txn;
    struct queue_run *queue = &fetch->stmt->program->queue;
    for (;;) {
        uint32_t wake_count = txn_wake_count(txn);
        int status = program_next(fetch->stmt->program);
        if (status != STATUS_WAIT)
            return status;
        if (queue_commits_before_waiting(queue)) {
            TRY(acknowledge(fetch));
            continue;
        }
        if (!fetch->may_wait || (fetch->deadline != FOREVER && clock_steady() >= fetch->deadline))
            return STATUS_WAIT;
        TRY(txn_sleep(txn, wake_count, fetch->deadline));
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

static int end_with_failure(struct fetch *fetch, int status)
{
    mx_stmt *stmt = fetch->stmt;
    const struct queue_run *queue = &stmt->program->queue;
    if (queue->row_in_hand != NULL && queue->row_step >= fetch->step)
        queue_name_row(stmt->program->run, queue->row_in_hand);
    stmt->conn->rows_returned += queue->unacknowledged_rows - fetch->earlier_rows;
    cursor_shut(stmt);
    if (fetch->earlier_rows == 0 || stmt->conn->transaction.is_open)
        return transaction_fail_work(stmt->conn, fetch->step, status);
    transaction_disown_rows(stmt->conn);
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
        cursor_shut(stmt);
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
    if (mx_column_count(stmt) == 0)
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
    int status = transaction_begin_step(conn, stmt->program->bound->embedded != NULL);
    if (status == -ERR_ABORTED && !conn->transaction.is_open)
        (void)cursor_abandon(stmt);
    return status;
}

static int fetch_from_query(mx_stmt *stmt, bool may_wait)
{
    mx_conn *conn = stmt->conn;
    struct fetch fetch = { .stmt = stmt,
                           .may_wait = may_wait,
                           .deadline = clock_deadline(stmt->fetch_timeout) };
    struct program *program = stmt->program;
    program->queue.take_limit = conn->transaction.is_open ? 0 : conn->settings.stream_commit_rows;
    program->queue.deadline = may_wait && stmt->fetch_timeout > 0 ? fetch.deadline : FOREVER;
    program->queue.fetch_rows = 0;
    begin_step(&fetch);

    int status = wait_for_row(&fetch);
    if (status != STATUS_OK) {
        txn_stop_waiting(conn->txn);
        return status < 0 ? end_with_failure(&fetch, status) : end_without_row(&fetch, status);
    }
    count_rows_taken(&fetch);
    return STATUS_OK;
}

int cursor_fetch(mx_stmt *stmt, bool may_wait)
{
    TRY(begin_fetch(stmt));
    TRY(stmt->program->bound->change != NULL ? returning_next(stmt) : fetch_from_query(stmt, may_wait));
    stmt->state = CURSOR_ON_ROW;
    if (stmt->returns_syskey &&
        (stmt->program->run->saw_provisional || mx_statement_kind(stmt) == MX_STATEMENT_INSERT))
        warn_of_provisional_syskey(stmt);
    return STATUS_OK;
}

static int fetch_call(mx_stmt *stmt, bool may_wait)
{
    if (stmt == NULL)
        return MX_MISUSE;
    int status = call_begin(stmt->conn);
    return call_end(stmt->conn, status == STATUS_OK ? cursor_fetch(stmt, may_wait) : status);
}

int mx_fetch(mx_stmt *stmt)
{
    return fetch_call(stmt, true);
}

int mx_try_fetch(mx_stmt *stmt)
{
    return fetch_call(stmt, false);
}

static int close_on_purpose(mx_stmt *stmt)
{
    TRY(call_begin(stmt->conn));
    if (stmt->state == CURSOR_CLOSED || stmt->program->queue.unacknowledged_rows == 0)
        return cursor_abandon(stmt);
    cursor_shut(stmt);
    return transaction_end_work(stmt->conn);
}

int mx_close_cursor(mx_stmt *stmt)
{
    return stmt == NULL ? MX_MISUSE : call_end(stmt->conn, close_on_purpose(stmt));
}
