/* The shell's main loop: reads a statement, runs it, and decides from its outcome whether to go on, what
 * becomes of the transaction, and the exit status. */
#include "shell/session/session.h"

#include <errno.h>
#include <inttypes.h>

#include "shell/base/interrupt.h"
#include "shell/command/log.h"
#include "shell/command/prepared.h"
#include "shell/core/lock_notice.h"
#include "shell/core/report.h"
#include "shell/core/source.h"
#include "shell/dump/restore.h"
#include "shell/format/format.h"
#include "shell/session/dispatch.h"
#include "shell/session/reader.h"
#include "shell/session/recall.h"
#include "shell/terminal/terminal.h"

/* A script cannot react to a failure, so a later COMMIT would commit half of the work. */
static void abort_transaction(struct shell *shell)
{
    enum mx_transaction_state state = mx_transaction_state(shell->conn);
    int64_t taken = mx_rows_taken(shell->conn);
    if (state != MX_TRANSACTION_OPEN && taken == 0)
        return;
    if (mx_abort_transaction(shell->conn) < 0)
        report_conditions(shell);
    else if (taken > 0)
        report_note(shell, "The transaction was aborted, and its %" PRId64 " dequeued row(s) went back.",
                    taken);
    else
        report_note(shell, "The transaction was aborted, and its work is undone.");
}

/* With AUTOCOMMIT OFF, a statement that did not compile has not begun its transaction, so the rest of that
 * would commit without it. A savepoint begins the transaction, and under autocommit is refused. */
static void begin_implied_transaction(struct shell *shell)
{
    if (shell->settings.on_failure == ON_FAILURE_KEEP_GOING && !shell->source->interactive)
        (void)mx_exec(shell->conn, "SAVEPOINT failure");
}

static void note_failure(struct shell *shell)
{
    shell->failed = true;
    if (shell->source->interactive) {
        if (terminal_drop_input(shell, shell->source))
            report_note(shell, "The rest of the input was not run.");
        return;
    }
    restore_note_failure(shell);
    abort_transaction(shell);
    if (shell->settings.on_failure == ON_FAILURE_KEEP_GOING)
        return;
    if (shell->depth > 0)
        shell->unwinding = true;
    else
        shell->leaving = true;
}

static void note_failed_statement(struct shell *shell, bool was_in_transaction)
{
    if (!was_in_transaction)
        begin_implied_transaction(shell);
    note_failure(shell);
    if (shell->leaving && source_holds_statement(shell->source) &&
        shell->settings.on_failure == ON_FAILURE_STOP && !restore_is_running(shell) && shell->out.error == 0)
        report_note(shell, "The rest of the script was not run.");
}

/* Whatever was running has ended because of Ctrl-C. */
static void note_interrupt(struct shell *shell, int64_t rows_returned)
{
    if (shell->interrupted)
        return;
    shell->interrupted = true;
    if (shell->source->interactive) {
        output_resume(&shell->out);
        output_resume(&shell->err);
    }
    report_break(shell);
    report_dequeued_rows(shell, rows_returned);
}

void session_run_statement(struct shell *shell, const struct statement *statement)
{
    /* Any statement may have to wait, and none runs once its output has nowhere to go. */
    if (!output_flush(&shell->out))
        return;
    const struct statement *outer = shell->statement;
    shell->statement = statement;
    shell->last_warning = 0;
    shell->blocked_since = 0;
    shell->out.after_gap = false;
    int64_t returned_before = mx_rows_returned(shell->conn);
    bool was_in_transaction = mx_transaction_state(shell->conn) != MX_TRANSACTION_NONE;
    enum outcome outcome = dispatch_statement(shell);
    if (!log_flush(shell) && outcome != OUTCOME_INTERRUPTED)
        outcome = OUTCOME_FAILED;
    (void)output_flush(&shell->err);
    shell->statement = outer;

    if (outcome == OUTCOME_TIMED_OUT)
        shell->timed_out = true;
    else if (outcome == OUTCOME_NOTHING_TO_DROP && shell->settings.on_failure != ON_FAILURE_BAIL)
        shell->failed = true;
    else if (outcome == OUTCOME_FAILED || outcome == OUTCOME_NOTHING_TO_DROP)
        note_failed_statement(shell, was_in_transaction);
    else if (outcome == OUTCOME_INTERRUPTED)
        note_interrupt(shell, mx_rows_returned(shell->conn) - returned_before);
}

/* False if the source has no more to give. */
static bool run_next(struct shell *shell, struct reader *reader)
{
    struct statement statement;
    enum read_status status = reader_next(reader, &statement);
    if (status == READ_STATEMENT) {
        session_run_statement(shell, &statement);
    } else if (status == READ_FAILED) {
        note_failure(shell);
    } else if (status == READ_INTERRUPTED && shell->source->interactive) {
        interrupt_clear();
        shell->interrupted = false;
        output_resume(&shell->out);
        output_resume(&shell->err);
        return true;
    } else if (status == READ_INTERRUPTED) {
        note_interrupt(shell, 0);
    }
    return status == READ_STATEMENT;
}

/* A write that Ctrl-C cut short is left to the reader, which reports the interrupt next. */
static bool output_failed(const struct shell *shell)
{
    return shell->out.error != 0 && shell->out.error != EINTR;
}

/* The person at the terminal must not be left with the half of a script's work to commit. */
static void roll_back(struct shell *shell)
{
    abort_transaction(shell);
    if (mx_exec(shell->conn, "ROLLBACK WORK") < 0)
        report_conditions(shell);
}

void session_run_source(struct shell *shell, struct source *source)
{
    struct source *outer = shell->source;
    struct reader reader = { .shell = shell, .source = source };
    source->outer = outer;
    shell->source = source;
    bool more = true;
    bool was_restoring = restore_is_running(shell);
    while (more && !shell->leaving && !shell->unwinding && !output_failed(shell))
        more = run_next(shell, &reader) && (source->interactive || !restore_has_failed(shell));
    if (!source->interactive && !was_restoring && !restore_end(shell))
        note_failure(shell);
    if (outer != NULL && outer->interactive && (shell->unwinding || shell->interrupted))
        roll_back(shell);
    shell->source = outer;
    reader_free(&reader);
}

static bool has_banner(const struct shell *shell, const struct source *source)
{
    return shell->settings.format->transcript && !source->argument;
}

static void print_banner(struct shell *shell, const struct source *source)
{
    output_printf(&shell->out, "mxengine Conversational Interface %s\n", mx_version());
    output_text(&shell->out, "End each statement with a semicolon. EXIT leaves.\n");
    if (source->interactive)
        output_printf(&shell->out, "Database: %s\n", mx_directory(shell->conn));
}

static void sign_off(struct shell *shell, const struct source *source)
{
    bool banner = has_banner(shell, source) && !shell->interrupted;
    if (banner && source->echoed && !shell->leaving)
        output_text(&shell->out, ">>exit;\n");
    if (mx_transaction_state(shell->conn) == MX_TRANSACTION_OPEN)
        report_note(shell, "The transaction was not committed, and is rolled back.");
    if (banner)
        output_text(&shell->out, "\nEnd of MXCI Session\n\n");
}

static enum exit_status exit_status(const struct shell *shell, const struct source *source)
{
    if (source->interactive)
        return output_failed(shell) ? EXIT_FAILED : EXIT_OK;
    if (shell->interrupted || shell->out.error == EINTR)
        return EXIT_INTERRUPTED;
    if (shell->failed || output_failed(shell))
        return EXIT_FAILED;
    return shell->timed_out ? EXIT_TIMED_OUT : EXIT_OK;
}

enum exit_status session_run(struct shell *shell, struct source *source)
{
    lock_notice_install(shell);
    if (has_banner(shell, source))
        print_banner(shell, source);
    do
        session_run_source(shell, source);
    while (source->interactive && terminal_stays(shell, source));
    prepared_free_all(shell);
    recall_free(&shell->recall);
    sign_off(shell, source);
    if (!log_stop(shell))
        shell->failed = true;
    (void)output_flush(&shell->out);
    /* A reader that leaves early, as head(1) does, is not worth a message. */
    if (output_failed(shell) && shell->out.error != EPIPE)
        report_output_failure(shell);
    return exit_status(shell, source);
}
