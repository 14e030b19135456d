/* Opening, closing and cancelling a connection. */
#include "api/connection.h"

#include <stdlib.h>

#include "api/inspect.h"
#include "api/statement.h"
#include "ast/name.h"
#include "txn/txn.h"

const char *mx_version(void)
{
    return PACKAGE_VERSION;
}

int call_begin(mx_conn *conn)
{
    if (conn == NULL)
        return MX_MISUSE;
    diag_clear(&conn->diag);
    if (conn->txn == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "The connection failed to open, and can only be closed.");
    if (txn_is_inherited(conn->txn))
        return diag_error(&conn->diag, ERR_MISUSE,
                          "The connection was opened before a fork and belongs to the parent. Open another.");
    txn_begin_call(conn->txn);
    return STATUS_OK;
}

int call_end(mx_conn *conn, int status)
{
    if (conn == NULL)
        return status;
    conn->last_status = status;
    if (conn->txn != NULL)
        txn_end_call(conn->txn);
    if (status >= 0 || (diag_failed(&conn->diag) && conn->diag.conditions[0].code == status))
        return status;
    diag_forget_error(&conn->diag);
    diag_add(&conn->diag, status, NO_SPAN, "%s", error_find(-status)->summary);
    return status;
}

/* The XDG rules say to ignore a path that is not absolute. */
static int find_default_directory(mx_conn *conn, const char **directory)
{
    const char *database = secure_getenv("MX_DATABASE");
    const char *data_home = secure_getenv("XDG_DATA_HOME");
    const char *home = secure_getenv("HOME");
    if (database != NULL && database[0] != '\0')
        *directory = database;
    else if (data_home != NULL && data_home[0] == '/')
        *directory = arena_printf(&conn->exec_arena, "%s/mxengine/default", data_home);
    else if (home != NULL && home[0] != '\0')
        *directory = arena_printf(&conn->exec_arena, "%s/.local/share/mxengine/default", home);
    else
        return diag_error(&conn->diag, ERR_CANNOT_OPEN,
                          "There is no default database, because none of MX_DATABASE, XDG_DATA_HOME and HOME "
                          "is set. Name a directory.");
    return *directory == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}

static int open_database(mx_conn *conn, const char *directory, const char *options, bool must_exist)
{
    TRY(settings_start(&conn->settings, &conn->diag, options));
    conn->settings.txn.must_exist = must_exist;
    if (directory == NULL)
        TRY(find_default_directory(conn, &directory));
    TRY(txn_open(directory, &conn->settings.txn, &conn->diag, &conn->settings.budget, &conn->txn));
    return STATUS_OK;
}

static int open_connection(const char *dir, const char *options, bool must_exist, mx_conn **conn)
{
    if (conn == NULL)
        return MX_MISUSE;
    *conn = calloc(1, sizeof **conn);
    if (*conn == NULL)
        return MX_NO_MEMORY;
    (*conn)->views = (*conn)->view_room;
    (*conn)->transaction = (struct transaction){ .autocommit = true, .autobegin = true };
    return call_end(*conn, open_database(*conn, dir, options, must_exist));
}

int mx_open(const char *dir, const char *options, mx_conn **conn)
{
    return open_connection(dir, options, false, conn);
}

int mx_open_existing(const char *dir, const char *options, mx_conn **conn)
{
    return open_connection(dir, options, true, conn);
}

int mx_close(mx_conn *conn)
{
    if (conn == NULL)
        return MX_OK;
    diag_clear(&conn->diag);
    while (conn->statements != NULL)
        statement_destroy(conn->statements);
    int status = conn->txn == NULL ? MX_OK : txn_close(conn->txn);
    catalog_release(conn->catalog);
    transaction_free(&conn->transaction);
    settings_free(&conn->settings);
    arena_free(&conn->exec_arena);
    free(conn);
    return status;
}

const char *mx_directory(const mx_conn *conn)
{
    return conn == NULL || conn->txn == NULL ? NULL : txn_directory(conn->txn);
}

void mx_cancel(mx_conn *conn)
{
    if (conn != NULL && conn->txn != NULL)
        txn_cancel(conn->txn);
}

void mx_withdraw_cancel(mx_conn *conn)
{
    if (conn != NULL && conn->txn != NULL)
        txn_withdraw_cancel(conn->txn);
}

const char *mx_setting(const mx_conn *conn, const char *name, bool *is_default)
{
    return conn == NULL || name == NULL ? NULL : settings_value(&conn->settings, name, is_default);
}

int64_t mx_row_count(const mx_conn *conn)
{
    return conn == NULL ? 0 : conn->row_count;
}

int64_t mx_last_syskey(const mx_conn *conn)
{
    return conn == NULL || conn->txn == NULL ? 0 : txn_last_syskey(conn->txn);
}

bool inspect_is_waiting(const mx_conn *conn)
{
    return conn->txn != NULL && txn_is_asleep(conn->txn);
}
