/* The descriptor for event loops. It is at rest only while every open stream cursor is in a lull, and all of
 * those began since the connection was last woken. */
#include "api/statement.h"
#include "base/clock.h"
#include "txn/txn.h"

void poll_settle(mx_conn *conn)
{
    if (!conn->polls)
        return;
    uint32_t wake_count = txn_wake_count(conn->txn);
    int64_t until = FOREVER;
    for (const mx_stmt *cursor = conn->cursors; cursor != NULL; cursor = cursor->next_cursor) {
        if (!cursor->program->bound->has_stream || cursor->state == CURSOR_FINISHED)
            continue;
        if (cursor->lull.until == 0 || cursor->lull.wake_count != wake_count) {
            txn_poll_ring(conn->txn);
            return;
        }
        until = clock_earlier(until, cursor->lull.until);
    }
    if (until == FOREVER)
        txn_poll_mute(conn->txn);
    else
        txn_poll_rest(conn->txn, wake_count, until);
}

static int open_descriptor(mx_conn *conn, int *descriptor)
{
    TRY(call_begin(conn));
    if (descriptor == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "mx_poll_descriptor was given a NULL pointer.");
    TRY(txn_poll_open(conn->txn, descriptor));
    conn->polls = true;
    poll_settle(conn);
    return STATUS_OK;
}

int mx_poll_descriptor(mx_conn *conn, int *descriptor)
{
    if (descriptor != NULL)
        *descriptor = -1;
    return call_end(conn, open_descriptor(conn, descriptor));
}
