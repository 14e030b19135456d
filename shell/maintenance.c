/* Calls mx_backup, mx_restore and mx_check, and turns their results into messages and an exit status. */
#include "shell/maintenance.h"

#include <inttypes.h>
#include <string.h>

#include "shell/base/interrupt.h"
#include "shell/core/report.h"

static void draw_progress(void *context, const char *activity, double fraction)
{
    struct shell *shell = context;
    if (activity != NULL)
        progress_show_activity(&shell->progress, activity, fraction);
    else
        progress_end_activities(&shell->progress);
}

void maintenance_show_progress(struct shell *shell)
{
    (void)mx_set_progress(shell->conn, draw_progress, shell);
}

static enum exit_status conclude(struct shell *shell, int code, const char *if_interrupted)
{
    if (code == MX_CANCELLED && interrupt_pending()) {
        report_note(shell, "%s", if_interrupted);
        return EXIT_INTERRUPTED;
    }
    report_conditions(shell);
    return report_flush(shell) && code == MX_OK ? EXIT_OK : EXIT_FAILED;
}

enum exit_status maintenance_backup(struct shell *shell, const char *directory)
{
    return conclude(shell, mx_backup(shell->conn, directory), "The backup was interrupted, and is not kept.");
}

enum exit_status maintenance_restore(struct shell *shell, mx_restore_request request, const char *directory)
{
    request.progress = draw_progress;
    request.context = shell;
    int code = mx_restore(directory, &request, &shell->conn);
    if (code == MX_OK)
        output_printf(&shell->out, "Restored up to commit %" PRId64 "%s%s%s.\n", request.commit,
                      request.time[0] == '\0' ? "" : ", at ", request.time,
                      request.time[0] == '\0' ? "" : " UTC");
    return conclude(shell, code, "");
}

static void print_fault(void *context, const mx_condition *fault)
{
    struct shell *shell = context;
    progress_clear(&shell->progress);
    output_visible(&shell->out, fault->message, strlen(fault->message));
    output_text(&shell->out, "\n");
    (void)output_flush(&shell->out);
}

enum exit_status maintenance_check(struct shell *shell)
{
    int code = mx_check(shell->conn, print_fault, shell);
    if (code == MX_OK)
        output_text(&shell->out, "No faults found.\n");
    return conclude(shell, code, "The check was interrupted, and is not complete.");
}
