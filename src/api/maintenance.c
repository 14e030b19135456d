/* The public calls that back up, restore and check a database. */
#include "session/maintenance.h"

int mx_set_progress(mx_conn *conn, mx_progress_fn *callback, void *context)
{
    int status = call_begin(conn);
    if (status == STATUS_OK) {
        conn->progress = callback;
        conn->progress_context = context;
    }
    return call_end(conn, status);
}

static int back_up(mx_conn *conn, const char *directory)
{
    TRY(call_begin(conn));
    if (directory == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "mx_backup was given a NULL pointer.");
    return session_back_up(conn, directory);
}

int mx_backup(mx_conn *conn, const char *dir)
{
    return call_end(conn, back_up(conn, dir));
}

static int restore(const char *directory, mx_restore_request *request, mx_conn **conn)
{
    TRY(session_create(NULL, conn));
    if (directory == NULL || request == NULL || request->backup == NULL)
        return diag_error(&(*conn)->diag, ERR_MISUSE, "mx_restore was given a NULL pointer.");
    TRY(session_restore(*conn, directory, request));
    return session_open(*conn, directory, true);
}

int mx_restore(const char *dir, mx_restore_request *request, mx_conn **conn)
{
    if (conn == NULL)
        return MX_MISUSE;
    int status = restore(dir, request, conn);
    return call_end(*conn, status);
}

struct listener {
    mx_conn *conn;
    mx_fault_fn *callback;
    void *context;
};

static void pass_on_fault(void *context)
{
    const struct listener *listener = context;
    if (listener->callback != NULL)
        listener->callback(listener->context, mx_condition_at(listener->conn, 0));
}

int mx_check(mx_conn *conn, mx_fault_fn *callback, void *context)
{
    struct listener listener = { conn, callback, context };
    int status = call_begin(conn);
    return call_end(conn, status == STATUS_OK ? session_check(conn, pass_on_fault, &listener) : status);
}
