/* Opening and closing a session, and what comes first and last in every call on it. */
#include "session/session.h"

#include <stdlib.h>

#include "session/client.h"
#include "session/statement.h"
#include "txn/shm/backend.h"
#include "txn/txn.h"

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
    int owed =
        conn->txn != NULL && conn->backend->owed_commit != 0 ? backend_await_owed(conn->backend) : STATUS_OK;
    status = owed < 0 ? owed : status;
    conn->last_status = status;
    if (conn->txn != NULL)
        txn_end_call(conn->txn, status == -ERR_WOULD_WAIT && conn->polls);
    if (status >= 0)
        return status;
    if (!diag_failed(&conn->diag) || conn->diag.conditions[0].code != status) {
        diag_forget_error(&conn->diag);
        diag_add(&conn->diag, status, NO_SPAN, "%s", error_find(-status)->summary);
    }
    /* A program that rolls back next does so because of this. */
    const char *message = conn->diag.conditions[0].message;
    if (conn->txn != NULL && status != -ERR_STREAM_TIMEOUT && status != -ERR_WOULD_WAIT)
        txn_set_reason(conn->txn, slice_of_string(message));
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

int session_open(mx_conn *conn, const char *directory, bool must_exist)
{
    conn->settings.txn.must_exist = must_exist;

    key_evaluation_init(&conn->key_evaluation, &conn->diag, &conn->client);
    conn->settings.txn.evaluator = &conn->key_evaluation.evaluator;
    if (directory == NULL)
        TRY(find_default_directory(conn, &directory));
    TRY(txn_open(directory, &conn->settings.txn, &conn->diag, &conn->settings.budget, &conn->txn));
    conn->backend = txn_backend(conn->txn);
    conn->settings.is_replica = conn->backend->store.is_replica;
    conn->settings.txn.sync |= conn->settings.is_replica;
    return STATUS_OK;
}

int session_create(const char *options, mx_conn **conn)
{
    TRY_ALLOC(*conn = calloc(1, sizeof **conn));
    (*conn)->client = process_client;
    (*conn)->client.setting = client_setting;
    (*conn)->views = (*conn)->view_room;
    (*conn)->transaction = (struct transaction){ .autocommit = true, .autobegin = true };
    return settings_start(&(*conn)->settings, &(*conn)->diag, options);
}

int session_close(mx_conn *conn)
{
    diag_clear(&conn->diag);
    if (conn->txn != NULL && !txn_has_reason(conn->txn))
        txn_set_reason(conn->txn, slice_of_string("The process that held the row left without committing."));
    while (conn->statements != NULL)
        statement_destroy(conn->statements);
    int status = conn->txn == NULL ? MX_OK : txn_close(conn->txn);
    catalog_release(conn->catalog);
    key_evaluation_free(&conn->key_evaluation);
    transaction_free(&conn->transaction);
    settings_free(&conn->settings);
    arena_free(&conn->exec_arena);
    failed_rows_clear(&conn->failed_rows);
    free(conn);
    return status;
}
