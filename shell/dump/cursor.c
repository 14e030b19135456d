/* Running the queries from which a dump is written. */
#include "shell/dump/cursor.h"

#include "shell/base/interrupt.h"
#include "shell/core/report.h"

bool dump_succeeded(struct shell *shell, int code)
{
    if (interrupt_pending() || shell->out.error != 0)
        return false;
    if (code < 0)
        report_conditions(shell);
    return code >= 0;
}

bool dump_out_of_memory(struct shell *shell)
{
    report_error(shell, ERROR_NO_MEMORY, "Out of memory while dumping.");
    return false;
}

bool dump_advance(struct shell *shell, struct dump_cursor *cursor)
{
    int code = mx_fetch(cursor->stmt);
    cursor->has_row = code == MX_OK;
    return dump_succeeded(shell, code);
}

bool dump_start(struct shell *shell, struct dump_cursor *cursor)
{
    return dump_succeeded(shell, mx_execute(cursor->stmt)) && dump_advance(shell, cursor);
}

bool dump_query(struct shell *shell, const char *sql, struct dump_cursor *cursor)
{
    return dump_succeeded(shell, mx_prepare(shell->conn, sql, 0, &cursor->stmt)) && dump_start(shell, cursor);
}
