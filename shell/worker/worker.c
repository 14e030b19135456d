/* The loop of mxci --each: dequeue a row, and have it handled (row.c). No other row is taken in the
 * meantime. The set-up runs once; with --jobs, each job then has a connection of its own with the same
 * settings. */
#include "shell/worker/worker.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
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
#include "shell/sql/sql.h"
#include "shell/worker/jobs.h"
#include "shell/worker/row.h"
#include "shell/worker/supervisor.h"

struct worker {
    struct shell *shell;
    const struct worker_request *request;
    const char *query;
    const char *settings; /* the statements of the set-up that changed one */
    struct tally *tally;
    mx_stmt *stmt;
};

/* What the jobs of one worker share. */
struct tally {
    _Atomic int64_t rows_allowed;
    _Atomic bool last_has_failed;
    _Atomic int64_t rows_begun;
    _Atomic int64_t rows_ended;
    _Atomic bool has_timed_out;
};

enum {
    FIRST_PAUSE = 50, /* in milliseconds */
    LONGEST_PAUSE = 5000
};

/* The commit is for rows that a join discarded after the last one returned. */
static enum outcome finish(struct worker *worker, int code)
{
    if (code == MX_CANCELLED && interrupt_must_stop())
        return OUTCOME_DONE;
    if (worker->shell->out.error != 0)
        return row_fail_to_write(worker->shell, worker->shell->out.error);
    bool is_told = code == MX_STREAM_TIMEOUT && atomic_exchange(&worker->tally->has_timed_out, true);
    enum outcome outcome = is_told ? OUTCOME_TIMED_OUT : sql_outcome(worker->shell, code);
    if (outcome == OUTCOME_FAILED ||
        sql_outcome(worker->shell, mx_exec(worker->shell->conn, "COMMIT WORK")) != OUTCOME_DONE)
        return OUTCOME_FAILED;
    return outcome;
}

/* No row is taken once the reader of the command's output has left. */
static int fetch_row(const struct worker *worker)
{
    struct output *out = &worker->shell->out;
    if (out->piped && pipe_reader_has_left(out->descriptor)) {
        out->error = EPIPE;
        return MX_CANCELLED;
    }
    if (worker->tally->rows_allowed-- <= 0)
        return MX_NO_DATA;
    struct pipe_watch watch;
    pipe_watch_start(&watch, out, worker->shell->conn);
    int code = mx_fetch(worker->stmt);
    pipe_watch_stop(&watch, code);
    return code;
}

static enum outcome work(struct worker *worker)
{
    enum outcome outcome = OUTCOME_DONE;
    for (long pause = 0; outcome == OUTCOME_DONE && !interrupt_must_stop();) {
        int64_t ended_before = worker->tally->rows_ended;
        int code = fetch_row(worker);
        if (code == MX_STREAM_TIMEOUT && worker->tally->rows_begun > ended_before) {
            worker->tally->rows_allowed++; /* another job has been busy, so the worker is not idle yet */
            outcome = sql_outcome(worker->shell, mx_exec(worker->shell->conn, "COMMIT WORK"));
            continue;
        }
        if (code != MX_OK)
            return finish(worker, code);
        bool went_back;
        worker->tally->rows_begun++;
        outcome = row_handle(worker->shell, worker->stmt, worker->request->command, &went_back);
        worker->tally->rows_ended++;
        worker->tally->last_has_failed = went_back;
        pause = !went_back ? 0 : pause == 0 ? FIRST_PAUSE : MIN(2 * pause, LONGEST_PAUSE);
        if (outcome == OUTCOME_DONE && went_back)
            (void)interrupt_await_within(-1, (double)pause / 1000);
    }
    return outcome;
}

static enum outcome check_query(struct shell *shell, const mx_stmt *stmt, int jobs)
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
    else if (jobs > 1 && (traits & MX_SUBSCRIBES) != 0)
        report_error(
            shell, ERROR_UNSUPPORTED,
            "A subscription is read in order, by one reader at a time, so --jobs cannot be more than 1.");
    else if (mx_transaction_state(shell->conn) != MX_TRANSACTION_NONE)
        report_error(
            shell, ERROR_UNSUPPORTED,
            "--each gives every row a transaction of its own. COMMIT the open one before the query.");
    else
        return OUTCOME_DONE;
    return OUTCOME_FAILED;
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

/* Opening takes no row. */
static enum outcome open_query(struct worker *worker)
{
    struct shell *shell = worker->shell;
    enum outcome outcome =
        sql_outcome(shell, mx_prepare(shell->conn, worker->query, MX_WITH_HOLD, &worker->stmt));
    if (outcome == OUTCOME_DONE)
        outcome = check_query(shell, worker->stmt, worker->request->jobs);
    if (outcome == OUTCOME_DONE)
        outcome = sql_bind(shell, worker->stmt, NULL);
    return outcome == OUTCOME_DONE ? sql_outcome(shell, mx_execute(worker->stmt)) : outcome;
}

static enum outcome close_query(struct worker *worker, enum outcome outcome)
{
    if (mx_free(worker->stmt) < 0) {
        report_conditions(worker->shell);
        outcome = OUTCOME_FAILED;
    }
    worker->stmt = NULL;
    return interrupt_pending() ? OUTCOME_INTERRUPTED : outcome;
}

/* In a child, which cannot use the connection that it has inherited. */
static enum outcome run_job(void *context)
{
    struct worker *worker = context;
    struct shell *shell = worker->shell;
    const struct statement *query = shell->statement;
    mx_conn *inherited = shell->conn;
    interrupt_watch(NULL);
    enum outcome outcome = sql_outcome(shell, mx_open_existing(mx_directory(inherited), NULL, &shell->conn));
    (void)mx_close(inherited);
    interrupt_watch(shell->conn);
    bool warnings_hidden = shell->warnings_hidden;
    shell->warnings_hidden = true;
    if (outcome == OUTCOME_DONE)
        outcome = run_set_up(shell, worker->settings);
    shell->statement = query;
    if (outcome == OUTCOME_DONE)
        outcome = open_query(worker);
    shell->warnings_hidden = warnings_hidden;
    outcome = close_query(worker, outcome == OUTCOME_DONE ? work(worker) : outcome);
    interrupt_watch(NULL);
    (void)mx_close(shell->conn);
    (void)output_flush(&shell->err);
    return outcome;
}

/* The n of FIRST n is for all jobs together. */
static enum outcome run_query(struct worker *worker)
{
    struct shell *shell = worker->shell;
    struct statement statement = { .text = worker->query, .length = strlen(worker->query), .line = 1 };
    shell->statement = &statement;
    shell->last_warning = 0;
    enum outcome outcome = open_query(worker);
    int64_t allowed = mx_rows_allowed(worker->stmt);
    worker->tally->rows_allowed = allowed < 0 ? INT64_MAX : allowed;
    interrupt_catch_termination();
    if (outcome == OUTCOME_DONE && worker->request->jobs > 1 && close_query(worker, outcome) == OUTCOME_DONE)
        outcome = jobs_run(shell, worker->request->jobs, run_job, worker);
    else if (outcome == OUTCOME_DONE)
        outcome = work(worker);
    if (outcome == OUTCOME_DONE && worker->tally->last_has_failed && !interrupt_must_stop())
        outcome = OUTCOME_FAILED;
    outcome = close_query(worker, outcome);
    shell->statement = NULL;
    return outcome;
}

static enum outcome set_up_and_run(struct worker *worker, const char *set_up)
{
    struct shell *shell = worker->shell;
    char *settings = NULL;
    size_t length;
    shell->settings_run = open_memstream(&settings, &length);
    enum outcome outcome = shell->settings_run == NULL ? OUTCOME_DONE : run_set_up(shell, set_up);
    if (shell->settings_run == NULL || fclose(shell->settings_run) != 0)
        outcome = row_fail_to_run(shell, ENOMEM);
    shell->settings_run = NULL;
    worker->settings = settings;
    if (outcome == OUTCOME_DONE && !shell->leaving)
        outcome = run_query(worker);
    free(settings);
    return outcome;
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
        row_fail_to_run(shell, error);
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

enum exit_status worker_run(struct shell *shell, const struct worker_request *request)
{
    static const enum exit_status statuses[] = {
        [OUTCOME_DONE] = EXIT_OK,
        [OUTCOME_TIMED_OUT] = EXIT_TIMED_OUT,
        [OUTCOME_FAILED] = EXIT_FAILED,
        [OUTCOME_INTERRUPTED] = EXIT_INTERRUPTED,
    };
    const char *text = request->text;
    size_t start;
    size_t end;
    if (!find_query(text, &start, &end)) {
        report_error(shell, ERROR_SYNTAX, "--each needs a query, and the text of -q has none.");
        return EXIT_WRONG_CALL;
    }
    if (!check_command(shell, request->command))
        return EXIT_WRONG_CALL;
    char *set_up = strndup(text, start);
    char *query = strndup(text + start, end - start);
    struct tally *tally =
        mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct worker worker = { .shell = shell, .request = request, .query = query, .tally = tally };
    enum outcome outcome = set_up != NULL && query != NULL && tally != MAP_FAILED
                               ? set_up_and_run(&worker, set_up)
                               : row_fail_to_run(shell, ENOMEM);
    if (tally != MAP_FAILED)
        (void)munmap(tally, sizeof *tally);
    prepared_free_all(shell);
    recall_free(&shell->recall);
    if (!log_stop(shell) && outcome != OUTCOME_INTERRUPTED)
        outcome = OUTCOME_FAILED;
    free(set_up);
    free(query);
    return statuses[outcome];
}
