/* The loop of mxci --each: dequeue a row, run the user's command on it, then commit if that exits with 0
 * and otherwise roll back. No other row is taken in the meantime. A failure that is no fault of the row
 * ends the worker, since every row would meet it.
 *
 * The row reaches the command in a file in memory, not in a pipe. So it is whole before the command
 * starts, and nothing depends on how much of it the command reads. */
#include "shell/worker/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/base/process.h"
#include "shell/command/log.h"
#include "shell/command/prepared.h"
#include "shell/core/report.h"
#include "shell/core/source.h"
#include "shell/format/format.h"
#include "shell/output/pipe.h"
#include "shell/session/recall.h"
#include "shell/session/session.h"
#include "shell/sql/rows.h"
#include "shell/sql/sql.h"
#include "shell/worker/supervisor.h"

enum {
    FIRST_PAUSE = 50, /* in milliseconds */
    LONGEST_PAUSE = 5000,
    NOT_EXECUTABLE = 126, /* exit statuses of sh(1) */
    NOT_FOUND = 127
};

struct worker {
    struct shell *shell;
    const char *command;
    mx_stmt *stmt;
    long pause; /* before the next row; 0 unless the last one failed */
};

/* These three return 0 or an errno value. */
static int feed_command(const struct worker *worker, int file, struct supervisor *supervisor)
{
    struct output row;
    output_open(&row, file);
    if (!rows_write_json(&row, worker->stmt))
        return ENOMEM;
    if (!output_flush(&row))
        return row.error;
    return lseek(file, 0, SEEK_SET) < 0 ? errno : supervisor_start(supervisor, worker->command, file);
}

static int start_command(const struct worker *worker, struct supervisor *supervisor)
{
    int file = memfd_create("row", MFD_CLOEXEC);
    if (file < 0)
        return errno;
    int error = feed_command(worker, file, supervisor);
    close(file);
    return error;
}

/* ECANCELED if another connection has rolled the row back meanwhile. */
static int await_command(const struct worker *worker, const struct supervisor *supervisor, int *status)
{
    int error = ETIMEDOUT;
    while (error == ETIMEDOUT && mx_transaction_state(worker->shell->conn) != MX_TRANSACTION_ABORTED)
        error = supervisor_wait(supervisor, status);
    return error == ETIMEDOUT ? ECANCELED : error;
}

static enum outcome end_transaction(struct shell *shell, const char *sql)
{
    return sql_outcome(shell, mx_exec(shell->conn, sql));
}

static enum outcome fail_to_write(struct shell *shell, int error)
{
    shell->out.error = error;
    report_output_failure(shell);
    return OUTCOME_FAILED;
}

static enum outcome fail_to_run(struct shell *shell, int error)
{
    report_error(shell, ERROR_IO, "Cannot run the command of --each: %s.", strerror(error));
    return OUTCOME_FAILED;
}

/* After a failure of the command: reports it if the cause lies with the worker. */
static bool is_own_failure(struct shell *shell, int status)
{
    int obstacle = output_probe(&shell->out);
    int err_obstacle = output_probe(&shell->err);
    if (obstacle != 0)
        fail_to_write(shell, obstacle);
    else if (WIFEXITED(status) && (WEXITSTATUS(status) == NOT_EXECUTABLE || WEXITSTATUS(status) == NOT_FOUND))
        report_error(shell, ERROR_PROGRAM_FAILED,
                     "A program of --each is missing or cannot be run, so the worker ends.");
    else
        return err_obstacle == EPIPE || err_obstacle == ENOSPC;
    return true;
}

static enum outcome roll_back_row(struct worker *worker, int status)
{
    struct shell *shell = worker->shell;
    enum outcome outcome = end_transaction(shell, "ROLLBACK WORK");
    if (WIFEXITED(status))
        report_note(shell, "The command exited with %d, and its row went back.", WEXITSTATUS(status));
    else
        report_note(shell, "The command was ended by signal %d, and its row went back.", WTERMSIG(status));
    if (is_own_failure(shell, status))
        return OUTCOME_FAILED;
    worker->pause = worker->pause == 0 ? FIRST_PAUSE : 2 * worker->pause;
    if (worker->pause > LONGEST_PAUSE)
        worker->pause = LONGEST_PAUSE;
    if (outcome == OUTCOME_DONE)
        (void)interrupt_await_within(-1, (double)worker->pause / 1000);
    return outcome;
}

/* What the command leaves running is spared only once its row is committed. */
static enum outcome handle_row(struct worker *worker)
{
    struct shell *shell = worker->shell;
    struct supervisor supervisor = { 0 };
    int status = 0;
    report_conditions(shell);
    int error = start_command(worker, &supervisor);
    if (error != 0)
        return fail_to_run(shell, error);
    error = await_command(worker, &supervisor, &status);
    if (error != 0 || status != 0) {
        supervisor_end(&supervisor, false);
        if (error == ECANCELED)
            return end_transaction(shell, "COMMIT WORK"); /* which fails, and says who ended it */
        return error != 0 ? fail_to_run(shell, error) : roll_back_row(worker, status);
    }
    worker->pause = 0;
    error = shell->out.piped ? pipe_await_reader(shell->out.descriptor) : 0;
    enum outcome outcome = error == 0 ? end_transaction(shell, "COMMIT WORK") : fail_to_write(shell, error);
    supervisor_end(&supervisor, outcome == OUTCOME_DONE);
    return outcome;
}

/* The commit is for rows that a join discarded after the last one returned. */
static enum outcome finish(struct worker *worker, int code)
{
    if (code == MX_CANCELLED && interrupt_must_stop())
        return OUTCOME_DONE;
    if (worker->shell->out.error != 0)
        return fail_to_write(worker->shell, worker->shell->out.error);
    enum outcome outcome = sql_outcome(worker->shell, code);
    if (outcome == OUTCOME_FAILED || end_transaction(worker->shell, "COMMIT WORK") != OUTCOME_DONE)
        return OUTCOME_FAILED;
    return code == MX_NO_DATA && worker->pause > 0 ? OUTCOME_FAILED : outcome;
}

/* No row is taken once the reader of the command's output has left. */
static int fetch_row(const struct worker *worker)
{
    struct output *out = &worker->shell->out;
    if (out->piped && pipe_reader_has_left(out->descriptor)) {
        out->error = EPIPE;
        return MX_CANCELLED;
    }
    struct pipe_watch watch;
    pipe_watch_start(&watch, out, worker->shell->conn);
    int code = mx_fetch(worker->stmt);
    pipe_watch_stop(&watch, code);
    return code;
}

static enum outcome work(struct worker *worker)
{
    enum outcome outcome = sql_outcome(worker->shell, mx_execute(worker->stmt));
    interrupt_catch_termination();
    while (outcome == OUTCOME_DONE && !interrupt_must_stop()) {
        int code = fetch_row(worker);
        if (code != MX_OK)
            return finish(worker, code);
        outcome = handle_row(worker);
    }
    return outcome;
}

static enum outcome check_query(struct shell *shell, const mx_stmt *stmt)
{
    unsigned traits = mx_statement_traits(stmt);
    if (mx_statement_kind(stmt) != MX_STATEMENT_SELECT || (traits & MX_TAKES_ROWS) == 0)
        report_error(shell, ERROR_UNSUPPORTED,
                     "--each needs a query whose row comes again after a failure. End -q with a subscription "
                     "or a dequeue, such as "
                     "SELECT * FROM (DELETE FROM STREAM(t) FOR SKIP CONFLICT ACCESS) AS d.");
    else if ((traits & MX_ONE_ROW_EACH) == 0)
        report_error(
            shell, ERROR_JOIN_CUT_SHORT,
            "--each commits after every row, but this join can give several for one message. Join on "
            "a primary or unique key of the other table.");
    else if (mx_transaction_state(shell->conn) != MX_TRANSACTION_NONE)
        report_error(
            shell, ERROR_UNSUPPORTED,
            "--each gives every row a transaction of its own. COMMIT the open one before the query.");
    else
        return OUTCOME_DONE;
    return OUTCOME_FAILED;
}

static enum outcome run_query(struct shell *shell, const char *text, const char *command)
{
    struct worker worker = { .shell = shell, .command = command };
    struct statement statement = { .text = text, .length = strlen(text), .line = 1 };
    shell->statement = &statement;
    shell->last_warning = 0;
    enum outcome outcome = sql_outcome(shell, mx_prepare(shell->conn, text, MX_WITH_HOLD, &worker.stmt));
    if (outcome == OUTCOME_DONE)
        outcome = check_query(shell, worker.stmt);
    if (outcome == OUTCOME_DONE)
        outcome = sql_bind(shell, worker.stmt, NULL);
    if (outcome == OUTCOME_DONE)
        outcome = work(&worker);
    if (mx_free(worker.stmt) < 0) {
        report_conditions(shell);
        outcome = OUTCOME_FAILED;
    }
    shell->statement = NULL;
    return interrupt_pending() ? OUTCOME_INTERRUPTED : outcome;
}

/* False after a report. */
static bool check_command(struct shell *shell, const char *command)
{
    struct process parse = {
        .command = command, .input = STDIN_FILENO, .output = STDOUT_FILENO, .only_parses = true
    };
    int status = 0;
    int error = process_run(&parse, &status);
    if (error != 0)
        fail_to_run(shell, error);
    else if (status != 0)
        report_error(shell, ERROR_PROGRAM_FAILED, "The command of --each is not valid for sh.");
    else if (access(SUPERVISOR_CHILDREN, R_OK) != 0)
        report_error(shell, ERROR_IO, "--each needs %s: %s.", SUPERVISOR_CHILDREN, strerror(errno));
    else
        return true;
    return false;
}

/* Finds the last statement that is not empty. False if there is none. */
static bool find_query(const char *text, size_t *start, size_t *end)
{
    size_t length = strlen(text);
    enum mx_split_state state = MX_SPLIT_COMPLETE;
    *start = 0;
    *end = 0;
    for (size_t offset = 0; state == MX_SPLIT_COMPLETE;) {
        mx_split split = { 0 };
        state = mx_split_statement(text + offset, length - offset, &split);
        if (state != MX_SPLIT_EMPTY && text[offset + split.start] != ';') {
            *start = offset + split.start;
            *end = state == MX_SPLIT_COMPLETE ? offset + split.end : length;
        }
        offset += split.end;
    }
    return *end > 0;
}

/* A worker whose set-up failed could take the wrong rows, so the first failure ends it. */
static enum outcome run_set_up(struct shell *shell, const char *text)
{
    struct source source;
    source_open_text(&source, text);
    shell->settings.on_failure = ON_FAILURE_BAIL;
    /* Standard output is the command's, and no place for status lines. */
    if (shell->settings.format == &format_mxci)
        shell->settings.format = &format_jsonl;
    session_run_source(shell, &source);
    source_close(&source);
    bool written = output_flush(&shell->out);
    if (interrupt_pending())
        return OUTCOME_INTERRUPTED;
    if (!written)
        report_output_failure(shell);
    return shell->failed || !written ? OUTCOME_FAILED : OUTCOME_DONE;
}

enum exit_status worker_run(struct shell *shell, const char *text, const char *command)
{
    static const enum exit_status statuses[] = {
        [OUTCOME_DONE] = EXIT_OK,
        [OUTCOME_TIMED_OUT] = EXIT_TIMED_OUT,
        [OUTCOME_FAILED] = EXIT_FAILED,
        [OUTCOME_INTERRUPTED] = EXIT_INTERRUPTED,
    };
    size_t start;
    size_t end;
    if (!find_query(text, &start, &end)) {
        report_error(shell, ERROR_SYNTAX, "--each needs a query, and the text of -q has none.");
        return EXIT_WRONG_CALL;
    }
    if (!check_command(shell, command))
        return EXIT_WRONG_CALL;
    char *set_up = strndup(text, start);
    char *query = strndup(text + start, end - start);
    enum outcome outcome = OUTCOME_FAILED;
    if (set_up != NULL && query != NULL)
        outcome = run_set_up(shell, set_up);
    else
        report_error(shell, ERROR_NO_MEMORY, "Out of memory while reading the text of -q.");
    if (outcome == OUTCOME_DONE && !shell->leaving)
        outcome = run_query(shell, query, command);
    prepared_free_all(shell);
    recall_free(&shell->recall);
    if (!log_stop(shell) && outcome != OUTCOME_INTERRUPTED)
        outcome = OUTCOME_FAILED;
    free(set_up);
    free(query);
    return statuses[outcome];
}
