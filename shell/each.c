/* The worker's loop. A row is committed only after its command has exited with 0, and no other row is taken
 * in the meantime.
 *
 * The row reaches the command in a file in memory, not in a pipe. So it is whole before the command starts,
 * and nothing depends on how much of it the command reads. */
#include "shell/each.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/format/format.h"
#include "shell/interrupt.h"
#include "shell/log.h"
#include "shell/prepared.h"
#include "shell/process.h"
#include "shell/recall.h"
#include "shell/report.h"
#include "shell/rows.h"
#include "shell/session.h"
#include "shell/source.h"
#include "shell/sql.h"

enum {
    FIRST_PAUSE = 50, /* in milliseconds */
    LONGEST_PAUSE = 5000
};

struct worker {
    struct shell *shell;
    const char *command;
    mx_stmt *stmt;
    long pause; /* before the next row; 0 unless the last one failed */
};

/* Returns 0 or an errno value. */
static int feed_command(const struct worker *worker, int file, int *status)
{
    struct output row;
    output_open(&row, file);
    if (!rows_write_json(&row, worker->stmt))
        return ENOMEM;
    if (!output_flush(&row))
        return row.error;
    return lseek(file, 0, SEEK_SET) < 0 ? errno : process_run(worker->command, file, STDOUT_FILENO, status);
}

static int run_command(const struct worker *worker, int *status)
{
    int file = memfd_create("row", MFD_CLOEXEC);
    if (file < 0)
        return errno;
    int error = feed_command(worker, file, status);
    close(file);
    return error;
}

static enum outcome end_transaction(struct shell *shell, const char *sql)
{
    return sql_outcome(shell, mx_exec(shell->conn, sql));
}

static enum outcome give_back(struct worker *worker, int status)
{
    struct shell *shell = worker->shell;
    enum outcome outcome = end_transaction(shell, "ROLLBACK WORK");
    if (WIFEXITED(status))
        report_note(shell, "The command exited with %d, and its row went back.", WEXITSTATUS(status));
    else
        report_note(shell, "The command was ended by signal %d, and its row went back.", WTERMSIG(status));
    worker->pause = worker->pause == 0 ? FIRST_PAUSE : 2 * worker->pause;
    if (worker->pause > LONGEST_PAUSE)
        worker->pause = LONGEST_PAUSE;
    if (outcome == OUTCOME_DONE)
        (void)interrupt_await_within(-1, (double)worker->pause / 1000);
    return outcome;
}

static enum outcome handle_row(struct worker *worker)
{
    struct shell *shell = worker->shell;
    int status = 0;
    report_conditions(shell);
    int error = run_command(worker, &status);
    if (error != 0) {
        report_error(shell, ERROR_IO, "Cannot run the command of --each: %s. Its row goes back.",
                     strerror(error));
        return OUTCOME_FAILED;
    }
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
        return give_back(worker, status);
    worker->pause = 0;
    return end_transaction(shell, "COMMIT WORK");
}

/* The commit is for rows that a join discarded after the last one returned. */
static enum outcome finish(struct worker *worker, int code)
{
    if (code == MX_CANCELLED && interrupt_must_stop())
        return OUTCOME_DONE;
    enum outcome outcome = sql_outcome(worker->shell, code);
    if (outcome == OUTCOME_FAILED || end_transaction(worker->shell, "COMMIT WORK") != OUTCOME_DONE)
        return OUTCOME_FAILED;
    return code == MX_NO_DATA && worker->pause > 0 ? OUTCOME_FAILED : outcome;
}

static enum outcome work(struct worker *worker)
{
    enum outcome outcome = sql_outcome(worker->shell, mx_execute(worker->stmt));
    interrupt_catch_termination();
    while (outcome == OUTCOME_DONE && !interrupt_must_stop()) {
        int code = mx_fetch(worker->stmt);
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

enum exit_status each_run(struct shell *shell, const char *text, const char *command)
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
