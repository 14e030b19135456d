/* Keeping the descriptor of mx_poll_descriptor up to date. It is readable unless every open stream cursor
 * is idle: has looked for a row since the session was last woken, and found none. */
#include "base/clock.h"
#include "session/statement.h"
#include "txn/txn.h"

void poll_update(mx_conn *conn)
{
    if (!conn->polls)
        return;
    uint32_t wake_count = txn_wake_count(conn->txn);
    int64_t until = FOREVER;
    for (const mx_stmt *cursor = conn->cursors; cursor != NULL; cursor = cursor->next_cursor) {
        if (!cursor->program->bound->has_stream || cursor->state == CURSOR_FINISHED ||
            ((cursor->flags & MX_POLLED) != 0 && cursor->poll_deadline == 0))
            continue;
        if (cursor->idle.until == 0 || cursor->idle.wake_count != wake_count) {
            txn_poll_ring(conn->txn);
            return;
        }
        until = clock_earlier(until, cursor->idle.until);
    }
    if (until == FOREVER)
        txn_poll_mute(conn->txn);
    else
        txn_poll_rest(conn->txn, wake_count, until);
}

int poll_open(mx_conn *conn, int *descriptor)
{
    TRY(txn_poll_open(conn->txn, descriptor));
    conn->polls = true;
    poll_update(conn);
    return STATUS_OK;
}

void poll_stop_waiting(mx_stmt *stmt)
{
    stmt->poll_deadline = 0;
    txn_stop_waiting(stmt->conn->txn);
    poll_update(stmt->conn);
}
