/* The public calls on a connection: opening, closing and cancelling, its settings and transaction, and its
 * descriptor for event loops. */
#include "api/inspect.h"
#include "session/client.h"
#include "session/pg_parameters.h"
#include "session/statement.h"
#include "txn/txn.h"

const char *mx_version(void)
{
    return PACKAGE_VERSION;
}

static int open_database(const char *dir, const char *options, bool must_exist, mx_conn **conn)
{
    if (conn == NULL)
        return MX_MISUSE;
    int status = session_create(options, conn);
    return call_end(*conn, status == STATUS_OK ? session_open(*conn, dir, must_exist) : status);
}

int mx_open(const char *dir, const char *options, mx_conn **conn)
{
    return open_database(dir, options, false, conn);
}

int mx_open_existing(const char *dir, const char *options, mx_conn **conn)
{
    return open_database(dir, options, true, conn);
}

int mx_close(mx_conn *conn)
{
    return conn == NULL ? MX_OK : session_close(conn);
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

int mx_set_wait_handler(mx_conn *conn, mx_wait_fn *handler, void *context)
{
    int status = call_begin(conn);
    if (status == STATUS_OK) {
        conn->settings.txn.wait_handler = handler;
        conn->settings.txn.wait_context = context;
    }
    return call_end(conn, status);
}

bool mx_defer_signal(mx_conn *conn, int signal_number)
{
    return conn != NULL && conn->txn != NULL && txn_defer_signal(conn->txn, signal_number);
}

const char *mx_setting(const mx_conn *conn, const char *name, bool *is_default)
{
    if (conn == NULL || name == NULL)
        return NULL;
    const char *value = settings_value(&conn->settings, name, is_default);
    return value == NULL && conn->client.is_served ? pg_parameter_value(conn, name) : value;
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

enum mx_transaction_state mx_transaction_state(const mx_conn *conn)
{
    return conn == NULL ? MX_TRANSACTION_NONE : transaction_state(conn);
}

int64_t mx_rows_taken(const mx_conn *conn)
{
    return conn == NULL ? 0 : conn->transaction.rows_taken;
}

int64_t mx_rows_returned(const mx_conn *conn)
{
    return conn == NULL ? 0 : conn->rows_returned;
}

int mx_abort_transaction(mx_conn *conn)
{
    int status = call_begin(conn);
    if (status == STATUS_OK)
        transaction_abort(conn);
    return call_end(conn, status);
}

const char *mx_setting_name(int index)
{
    return settings_name(index);
}

static int open_descriptor(mx_conn *conn, int *descriptor)
{
    TRY(call_begin(conn));
    if (descriptor == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "mx_poll_descriptor was given a NULL pointer.");
    return poll_open(conn, descriptor);
}

int mx_poll_descriptor(mx_conn *conn, int *descriptor)
{
    if (descriptor != NULL)
        *descriptor = -1;
    return call_end(conn, open_descriptor(conn, descriptor));
}

int mx_serve(mx_conn *conn, const char *user, const char *verifier)
{
    int status = call_begin(conn);
    return call_end(conn, status == STATUS_OK ? client_serve(conn, user, verifier) : status);
}

int mx_look_after(mx_conn *conn)
{
    int status = call_begin(conn);
    return call_end(conn, status == STATUS_OK ? txn_look_after(conn->txn) : status);
}
