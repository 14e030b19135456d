/* A connection, and what every public call does first and last. */
#ifndef API_CONNECTION_H
#define API_CONNECTION_H

#include "api/phrases.h"
#include "api/settings.h"
#include "api/transaction.h"
#include "catalog/catalog.h"
#include "mxengine.h"

struct mx_conn {
    struct txn *txn; /* NULL if mx_open failed */
    struct catalog *catalog;
    struct settings settings;
    struct transaction transaction;
    mx_stmt *statements;
    mx_stmt *cursors; /* those of them whose cursor is not closed */
    struct arena exec_arena;
    struct phrases phrases;
    uint64_t statements_prepared;
    bool polls; /* mx_poll_descriptor has been called */
    mx_progress_fn *progress;
    void *progress_context;

    int64_t row_count;
    int64_t rows_returned;
    int last_status;
    struct diag diag;
    mx_condition *views; /* points at `view_room`, so that a call on a const connection can fill them */
    mx_condition view_room[DIAG_MAX_CONDITIONS];
};

/* Clears the diagnostics. An error if the connection cannot be used; `conn` may be NULL. */
int call_begin(mx_conn *conn);

/* Makes sure that a failure is described, and returns the status. `conn` may be NULL. */
int call_end(mx_conn *conn, int status);

#endif
