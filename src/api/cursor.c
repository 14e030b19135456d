/* The public calls on a cursor: fetching a row, acknowledging, naming and closing. */
#include "session/cursor.h"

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

int mx_set_acknowledgement(mx_stmt *stmt, int64_t rows, mx_confirm_fn *confirm, void *context)
{
    if (stmt == NULL)
        return MX_MISUSE;
    int status = call_begin(stmt->conn);
    if (status == STATUS_OK && rows < 0)
        status =
            diag_error(&stmt->conn->diag, ERR_MISUSE, "mx_set_acknowledgement was given a negative count.");
    if (status == STATUS_OK) {
        stmt->commit_rows = rows;
        stmt->confirm = confirm;
        stmt->confirm_context = context;
    }
    return call_end(stmt->conn, status);
}

int mx_close_cursor(mx_stmt *stmt)
{
    if (stmt == NULL)
        return MX_MISUSE;
    int status = call_begin(stmt->conn);
    return call_end(stmt->conn, status == STATUS_OK ? cursor_close(stmt) : status);
}

static int set_name(mx_stmt *stmt, const char *name)
{
    TRY(call_begin(stmt->conn));
    if (name == NULL)
        return diag_error(&stmt->conn->diag, ERR_MISUSE, "mx_set_cursor_name was given a NULL pointer.");
    return positioned_name_cursor(stmt, name);
}

int mx_set_cursor_name(mx_stmt *stmt, const char *name)
{
    return stmt == NULL ? MX_MISUSE : call_end(stmt->conn, set_name(stmt, name));
}

int mx_stop_waiting(mx_stmt *stmt)
{
    if (stmt == NULL)
        return MX_MISUSE;
    int status = call_begin(stmt->conn);
    if (status == STATUS_OK)
        poll_stop_waiting(stmt);
    return call_end(stmt->conn, status);
}
