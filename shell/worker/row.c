/* One row of mxci --each: it is committed if the command exits with 0, and otherwise rolled back.
 *
 * The row reaches the command in a file in memory, not in a pipe. So it is whole before the command
 * starts, and nothing depends on how much of it the command reads. */

#include "shell/worker/row.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/core/report.h"
#include "shell/output/pipe.h"
#include "shell/sql/rows.h"
#include "shell/sql/sql.h"
#include "shell/worker/error_tail.h"
#include "shell/worker/supervisor.h"

enum {
    NOT_EXECUTABLE = 126, /* exit statuses of sh(1) */
    NOT_FOUND = 127,
    MOST_LATE_READS = 256 /* of standard error, after the command has ended: a full pipe's worth */
};

struct attempt {
    struct shell *shell;
    mx_stmt *stmt;
    struct supervisor supervisor;
    struct error_tail errors;
    int status;
};

enum outcome row_fail_to_write(struct shell *shell, int error)
{
    shell->out.error = error;
    report_output_failure(shell);
    return OUTCOME_FAILED;
}

enum outcome row_fail_to_run(struct shell *shell, int error)
{
    return report_error(shell, ERROR_IO, "Cannot run the command of --each: %s.", strerror(error));
}

/* These three return 0 or an errno value. */
static int feed_command(struct attempt *attempt, const char *command, int file)
{
    struct output row;
    output_open(&row, file);
    if (!rows_write_json(&row, attempt->stmt))
        return ENOMEM;
    if (!output_flush(&row))
        return row.error;
    int64_t hundredths = strtoll(mx_setting(attempt->shell->conn, "HOLD_TIMEOUT", NULL), NULL, 10);
    struct supervised work = { command, file, attempt->errors.pipe[1],
                               hundredths > 0 ? hundredths * 10000 : 0 };
    return lseek(file, 0, SEEK_SET) < 0 ? errno : supervisor_start(&attempt->supervisor, &work);
}

static int start_command(struct attempt *attempt, const char *command)
{
    int file = memfd_create("row", MFD_CLOEXEC);
    if (file < 0)
        return errno;
    int error = feed_command(attempt, command, file);
    close(file);
    error_tail_started(&attempt->errors);
    return error;
}

/* ECANCELED if the row has been taken from us meanwhile. */
static int await_command(struct attempt *attempt)
{
    for (int error = ETIMEDOUT;;) {
        if (mx_transaction_state(attempt->shell->conn) == MX_TRANSACTION_ABORTED)
            return ECANCELED;
        if (error != ETIMEDOUT)
            return error;
        error = supervisor_wait(&attempt->supervisor, attempt->errors.pipe[0], &attempt->status);
        (void)error_tail_pass_on(&attempt->errors, false);
    }
}

static void pass_on_last_errors(struct attempt *attempt)
{
    for (int reads = 0; reads < MOST_LATE_READS && error_tail_pass_on(&attempt->errors, true);)
        reads++;
}

/* After a failure of the command: reports it if the cause lies with the worker. */
static bool is_own_failure(struct shell *shell, int status)
{
    int obstacle = output_probe(&shell->out);
    int err_obstacle = output_probe(&shell->err);
    if (obstacle != 0)
        row_fail_to_write(shell, obstacle);
    else if (WIFEXITED(status) && (WEXITSTATUS(status) == NOT_EXECUTABLE || WEXITSTATUS(status) == NOT_FOUND))
        report_error(shell, ERROR_PROGRAM_FAILED,
                     "A program of --each is missing or cannot be run, so the worker ends.");
    else
        return err_obstacle == EPIPE || err_obstacle == ENOSPC;
    return true;
}

static int roll_back_because(mx_conn *conn, const char *reason)
{
    mx_stmt *stmt;
    int code = mx_prepare(conn, "ROLLBACK WORK BECAUSE ?", 0, &stmt);
    if (code == MX_OK)
        code = mx_bind_text(stmt, 0, reason, strlen(reason));
    if (code == MX_OK)
        code = mx_execute(stmt);
    (void)mx_free(stmt);
    return code;
}

static enum outcome roll_back(struct attempt *attempt)
{
    int status = attempt->status;
    char ending[32];
    char reason[sizeof ending + ERROR_TAIL_BYTES + 32];
    const char *errors = error_tail_text(&attempt->errors);
    (void)snprintf(ending, sizeof ending, WIFEXITED(status) ? "exited with %d" : "was ended by signal %d",
                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    (void)snprintf(reason, sizeof reason, "The command %s%s%s", ending, errors[0] == '\0' ? "." : ": ",
                   errors);
    enum outcome outcome = sql_outcome(attempt->shell, roll_back_because(attempt->shell->conn, reason));
    report_note(attempt->shell, "The command %s, and its row went back.", ending);
    return is_own_failure(attempt->shell, status) ? OUTCOME_FAILED : outcome;
}

/* If the row has been taken from us this fails, and says how; but the next row may fare better. */
static enum outcome commit(struct shell *shell, bool *went_back)
{
    int code = mx_exec(shell->conn, "COMMIT WORK");
    *went_back = code != MX_OK;
    if (code != MX_ABORTED)
        return sql_outcome(shell, code);
    report_note(shell, "%s Its command has been ended.", mx_error_message(shell->conn));
    return OUTCOME_DONE;
}

/* What the command leaves running is spared only once its row is committed. */
static enum outcome finish(struct attempt *attempt, bool *went_back)
{
    struct shell *shell = attempt->shell;
    int error = await_command(attempt);
    if (error != 0 || attempt->status != 0) {
        supervisor_end(&attempt->supervisor, false);
        pass_on_last_errors(attempt);
        if (error == ECANCELED)
            return commit(shell, went_back);
        return error != 0 ? row_fail_to_run(shell, error) : roll_back(attempt);
    }
    pass_on_last_errors(attempt);
    error = shell->out.piped ? pipe_await_reader(shell->out.descriptor) : 0;
    enum outcome outcome = error == 0 ? commit(shell, went_back) : row_fail_to_write(shell, error);
    supervisor_end(&attempt->supervisor, !*went_back);
    return outcome;
}

/* Unless a reason is kept, the command has our own standard error, which may be a terminal. */
enum outcome row_handle(struct shell *shell, mx_stmt *stmt, const char *command, bool *went_back)
{
    struct attempt attempt = { .shell = shell, .stmt = stmt };
    *went_back = true;
    report_conditions(shell);
    int error = error_tail_open(&attempt.errors, (mx_statement_traits(stmt) & MX_KEEPS_REASON) != 0);
    if (error == 0)
        error = start_command(&attempt, command);
    enum outcome outcome = error == 0 ? finish(&attempt, went_back) : row_fail_to_run(shell, error);
    error_tail_close(&attempt.errors);
    return outcome;
}
