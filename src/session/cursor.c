/* Opening and closing cursors, and what that means for an automatic transaction. The session lists those
 * that are open. */
#include "session/cursor.h"

#include "base/clock.h"
#include "txn/lock/lock.h"
#include "txn/txn.h"

void cursor_release(mx_stmt *stmt)
{
    if (stmt->state == CURSOR_CLOSED)
        return;
    mx_stmt **link = &stmt->conn->cursors;
    while (*link != stmt)
        link = &(*link)->next_cursor;
    *link = stmt->next_cursor;
    stmt->state = CURSOR_CLOSED;
    stmt->poll_deadline = 0;
    stmt->program->run->tally.unacknowledged = 0;
    program_stop(stmt->program);
    spool_clear(&stmt->returned);
    poll_update(stmt->conn);
}

/* A cursor that took no rows may still hold locks, which go with the automatic transaction. */
int cursor_abandon(mx_stmt *stmt)
{
    if (stmt->state == CURSOR_CLOSED)
        return STATUS_OK;
    bool has_rows = stmt->program->run->tally.unacknowledged > 0;
    bool is_finished = stmt->state == CURSOR_FINISHED || stmt->program->bound->change != NULL;
    cursor_release(stmt);
    if (has_rows)
        transaction_abandon_rows(stmt->conn);
    return has_rows || is_finished || stmt->conn->transaction.is_aborted ? STATUS_OK
                                                                         : transaction_end_work(stmt->conn);
}

void cursor_register(mx_stmt *stmt)
{
    stmt->state = CURSOR_OPEN;
    stmt->next_cursor = stmt->conn->cursors;
    stmt->conn->cursors = stmt;
    stmt->has_met_end = false;
    stmt->idle.until = 0;
    poll_update(stmt->conn);
}

/* The last number is shared by all that find no other. */
static int free_cursor_number(const mx_conn *conn)
{
    uint64_t taken = 1;
    for (const mx_stmt *cursor = conn->cursors; cursor != NULL; cursor = cursor->next_cursor)
        taken |= UINT64_C(1) << cursor->program->run->cursor_locks.number;
    return __builtin_ctzll(~taken | UINT64_C(1) << LOCK_CURSORS);
}

int cursor_open(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    const struct bound_statement *bound = stmt->program->bound;
    TRY(transaction_begin_step(conn, bound->taken_from != NULL || bound->advances_sequence));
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
    program_become_cursor(stmt->program, free_cursor_number(conn));
    cursor_register(stmt);
    return STATUS_OK;
}

int cursor_close(mx_stmt *stmt)
{
    if (stmt->state == CURSOR_CLOSED || stmt->program->run->tally.unacknowledged == 0)
        return cursor_abandon(stmt);
    cursor_release(stmt);
    return transaction_end_work(stmt->conn);
}
