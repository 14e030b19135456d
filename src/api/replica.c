/* The public calls for a server that keeps a replica. */
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "mxengine.h"
#include "session/session.h"
#include "txn/commit/replay.h"
#include "txn/shm/backend.h"
#include "txn/txn.h"

static bool is_host(const mx_conn *conn)
{
    return conn != NULL && conn->txn != NULL && conn->settings.txn.hosts_replica;
}

static int begin(mx_conn *conn, bool has_good_arguments)
{
    TRY(call_begin(conn));
    if (!is_host(conn))
        return diag_error(&conn->diag, ERR_MISUSE, "The connection was not opened by mx_replica_open.");
    return has_good_arguments ? STATUS_OK
                              : diag_error(&conn->diag, ERR_MISUSE, "An argument is NULL or out of range.");
}

int mx_replica_open(const char *dir, const char *options, mx_conn **conn)
{
    if (conn == NULL)
        return MX_MISUSE;
    int status = session_create(options, conn);
    if (status == STATUS_OK) {
        (*conn)->settings.txn.hosts_replica = true;
        status = session_open(*conn, dir, false);
    }
    return call_end(*conn, status);
}

int mx_replica_apply(mx_conn *conn, const void *piece, size_t size)
{
    int status = begin(conn, piece != NULL);
    return call_end(conn, status == STATUS_OK ? replay_piece(conn->backend, slice_of(piece, size)) : status);
}

int mx_replica_save(mx_conn *conn)
{
    int status = begin(conn, true);
    return call_end(conn, status == STATUS_OK ? replica_save(&conn->backend->store) : status);
}

int mx_replica_lead(mx_conn *conn, int signal)
{
    int status = begin(conn, signal >= 0);
    return call_end(conn, status == STATUS_OK ? txn_lead(conn->txn, signal) : status);
}

int mx_replica_show(mx_conn *conn, const mx_node *nodes, int count)
{
    int status = begin(conn, nodes != NULL && count >= 0 && count <= MX_MOST_NODES);
    return call_end(conn, status == STATUS_OK ? replica_show(&conn->backend->store, nodes, count) : status);
}

int mx_replica_read(mx_conn *conn, mx_piece *piece)
{
    return is_host(conn) && piece != NULL ? replica_read(&conn->backend->store, piece) : MX_MISUSE;
}

void mx_replica_confirm(mx_conn *conn, int64_t commit, int64_t lease_until)
{
    if (is_host(conn) && commit >= 0)
        replica_confirm(&conn->backend->store, (uint64_t)commit, lease_until);
}

void mx_replica_depose(mx_conn *conn)
{
    if (is_host(conn))
        replica_depose(&conn->backend->store);
}

int64_t mx_replica_commit(const mx_conn *conn)
{
    return is_host(conn) ? (int64_t)replica_confirmed(&conn->backend->store) : 0;
}
