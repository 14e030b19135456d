/* The connection's wait handler. It asks about the holder on a second connection, since the first is busy. */
#include "shell/core/lock_notice.h"

#include <inttypes.h>

#include "mxengine.h"
#include "shell/base/clock.h"
#include "shell/core/report.h"
#include "shell/core/screen.h"
#include "shell/output/output.h"

enum {
    NOTICE_DELAY = 950000 /* microseconds; the handler is called twice a second */
};

static void name_holder(struct shell *shell, mx_conn *conn, int64_t holder)
{
    mx_stmt *stmt = NULL;
    bool is_known = mx_prepare(conn,
                               "SELECT program || COALESCE(', process ' || CAST(process_id AS TEXT), '') || "
                               "', ' || LOWER(state) "
                               "FROM information_schema.connections WHERE connection_id = ?",
                               0, &stmt) == MX_OK &&
                    mx_bind_int64(stmt, 0, holder) == MX_OK && mx_execute(stmt) == MX_OK &&
                    mx_fetch(stmt) == MX_OK;
    const char *who = is_known ? mx_column_text(stmt, 0, NULL) : NULL;
    if (who == NULL)
        report_note(shell, "Waiting for a lock. Ctrl-C to stop.");
    else
        report_note(shell, "Waiting for a lock of connection %" PRId64 " (%s). Ctrl-C to stop.", holder, who);
}

static bool on_wait(void *context, enum mx_activity activity, int64_t blocker)
{
    struct shell *shell = context;
    int64_t now = clock_microseconds(CLOCK_MONOTONIC);
    if (shell->blocked_since < 0 || shell->statement == NULL)
        return true;
    if (activity != MX_AWAITING_LOCK || shell->blocked_since == 0)
        shell->blocked_since = activity == MX_AWAITING_LOCK ? now : 0;
    if (shell->blocked_since == 0 || now - shell->blocked_since < NOTICE_DELAY)
        return true;
    shell->blocked_since = -1;
    mx_conn *conn = NULL;
    (void)mx_open_existing(mx_directory(shell->conn), NULL, &conn);
    screen_uncover(true);
    name_holder(shell, conn, blocker);
    (void)output_flush(&shell->err);
    screen_uncover(false);
    (void)mx_close(conn);
    return true;
}

void lock_notice_install(struct shell *shell)
{
    if (shell->err.terminal)
        (void)mx_set_wait_handler(shell->conn, on_wait, shell);
}
