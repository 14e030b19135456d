/* A session: all that the engine keeps for one client. It has its settings, its user and time zone, its
 * transaction, statements and cursors, and the diagnostics of its last call. The public handle mx_conn is
 * a session. One thread uses it at a time, and sessions share only what is in the database. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "catalog/catalog.h"
#include "exec/expr/key_evaluator.h"
#include "exec/run/run.h"
#include "mxengine.h"
#include "session/command_cache.h"
#include "session/failed_rows.h"
#include "session/settings.h"
#include "session/transaction.h"

struct backend;
struct catalog;
struct txn;

struct mx_conn {
    struct txn *txn;         /* NULL if mx_open failed */
    struct backend *backend; /* the transaction's */
    struct catalog *catalog;
    struct client client;
    char user_name[NAME_SIZE]; /* of a client that has logged in */
    struct settings settings;
    struct transaction transaction;
    mx_stmt *statements;
    mx_stmt *cursors; /* those of them whose cursor is not closed */
    struct key_evaluation key_evaluation;
    struct arena exec_arena;
    struct command_cache commands;
    uint64_t statements_prepared;
    bool polls; /* mx_poll_descriptor has been called */
    mx_progress_fn *progress;
    void *progress_context;

    int64_t row_count;
    int64_t rows_returned;
    int last_status;
    struct diag diag;
    struct failed_rows failed_rows;
    mx_condition *views; /* points at `view_room`, so that a call on a const connection can fill them */
    mx_condition view_room[DIAG_MAX_CONDITIONS];
};

/* mx_open is these two. *conn is NULL only if there is no memory for it. */
int session_create(const char *options, mx_conn **conn);
int session_open(mx_conn *conn, const char *directory, bool must_exist);
int session_close(mx_conn *conn);

static inline struct run_context session_run_context(mx_conn *conn)
{
    return (struct run_context){ conn->txn, &conn->diag, &conn->settings.budget, &conn->catalog,
                                 &conn->client };
}

/* Each call of a front end lies between these two.
 *
 * Clears the diagnostics. An error if the connection cannot be used; `conn` may be NULL. */
int call_begin(mx_conn *conn);

/* Makes sure that a failure is described, and returns the status. `conn` may be NULL. */
int call_end(mx_conn *conn, int status);

#endif
