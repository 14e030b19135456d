/* Notices that a script is restoring a dump, and rolls it all back if it fails or ends early. The only
 * state is the connection's: its setting RESTORE_SYSKEYS, and its transaction. */
#include "shell/dump/restore.h"

#include <stdlib.h>

#include "shell/core/report.h"

bool restore_is_running(const struct shell *shell)
{
    return mx_transaction_state(shell->conn) != MX_TRANSACTION_NONE &&
           strtoll(mx_setting(shell->conn, "RESTORE_SYSKEYS", NULL), NULL, 10) > 0;
}

void restore_note_failure(struct shell *shell)
{
    if (restore_is_running(shell) && mx_abort_transaction(shell->conn) < 0)
        report_conditions(shell);
}

bool restore_has_failed(const struct shell *shell)
{
    return mx_transaction_state(shell->conn) == MX_TRANSACTION_ABORTED && restore_is_running(shell);
}

bool restore_end(struct shell *shell)
{
    if (!restore_is_running(shell))
        return true;
    if (mx_exec(shell->conn, "ROLLBACK WORK; CONTROL QUERY DEFAULT RESTORE_SYSKEYS RESET") < 0)
        report_conditions(shell);
    report_note(shell, "The restore did not reach its COMMIT, so nothing was restored.");
    return false;
}
