/* The loop that fetches a query's rows and prints them. Two things must stay true:
 *
 * - Output is flushed before every wait, so a row is seen as soon as it is committed.
 * - Any fetch or close can acknowledge the dequeued rows before it. So a dequeued row is written, and read by
 *   the reader of a pipe, before the next such call, and if that fails no such call follows. A file is synced
 *   before each acknowledgement. */
#include "shell/sql/rows.h"

#include <errno.h>
#include <stdlib.h>

#include "shell/base/interrupt.h"
#include "shell/core/report.h"
#include "shell/core/screen.h"
#include "shell/core/source.h"
#include "shell/format/format.h"
#include "shell/format/lookahead.h"
#include "shell/output/pager.h"
#include "shell/output/pipe.h"
#include "shell/sql/sql.h"

enum {
    MOST_UNACKNOWLEDGED = 10000 /* rows of a stream that never has to wait */
};

struct printer {
    struct shell *shell;
    mx_stmt *stmt;
    const struct format *format;
    struct result result;
    struct lookahead lookahead;
    int64_t limit; /* on the rows to fetch; 0 for none */
    int code;      /* of the last fetch */
};

static bool describe(struct result *result, const mx_stmt *stmt)
{
    int count = mx_column_count(stmt);
    result->columns = calloc((size_t)count, sizeof *result->columns);
    if (result->columns == NULL)
        return false;
    result->count = count;
    for (int i = 0; i < count; i++) {
        result->columns[i].name = mx_column_name(stmt, i);
        result->columns[i].heading = mx_column_heading(stmt, i);
        result->columns[i].type = mx_column_type(stmt, i);
    }
    return true;
}

static void free_result(struct result *result)
{
    for (int i = 0; i < result->count; i++)
        free(result->columns[i].key);
    free(result->columns);
}

/* False if the engine could not deliver a value. */
static bool load_values(struct result *result, mx_stmt *stmt)
{
    for (int i = 0; i < result->count; i++) {
        struct column *column = &result->columns[i];
        column->length = 0;
        column->text = mx_column_text(stmt, i, &column->length);
        if (column->text == NULL && !mx_column_is_null(stmt, i))
            return false;
    }
    return true;
}

/* The session reports a failure of the output, once. */
static enum outcome output_lost(void)
{
    return interrupt_pending() ? OUTCOME_INTERRUPTED : OUTCOME_FAILED;
}

static bool takes_rows(const mx_stmt *stmt)
{
    return (mx_statement_traits(stmt) & MX_TAKES_ROWS) != 0;
}

/* Whether a row that did not arrive would be lost. */
static bool must_deliver(const struct shell *shell, const mx_stmt *stmt)
{
    return takes_rows(stmt) || (mx_statement_kind(stmt) == MX_STATEMENT_DELETE && !shell->out.terminal);
}

static void print_held_rows(struct printer *printer)
{
    lookahead_release(&printer->lookahead, &printer->shell->out, printer->format, &printer->result);
}

/* A row with a warning is not held back, so that the two stay in order. */
static bool hold_back(struct printer *printer)
{
    return printer->format->width != NULL && printer->result.rows == 0 &&
           !must_deliver(printer->shell, printer->stmt) && mx_condition_count(printer->shell->conn) == 0 &&
           load_values(&printer->result, printer->stmt) &&
           lookahead_hold(&printer->lookahead, &printer->result);
}

static enum outcome write_row(struct printer *printer)
{
    struct shell *shell = printer->shell;
    if (hold_back(printer))
        return OUTCOME_DONE;
    print_held_rows(printer);
    report_conditions(shell);
    if (!load_values(&printer->result, printer->stmt)) {
        report_conditions(shell);
        return OUTCOME_FAILED;
    }
    printer->format->row(&shell->out, &printer->result);
    if (must_deliver(printer->shell, printer->stmt))
        (void)output_flush(&shell->out);
    if (shell->out.error != 0)
        return output_lost();
    printer->result.rows++;
    return OUTCOME_DONE;
}

/* Freeing the statement does not undo an explicit transaction, whose COMMIT would lose the unwritten row. If
 * a reader has left and only the row that it did not want goes back, there is nothing to tell. */
static void give_back_unwritten(struct shell *shell, const mx_stmt *stmt)
{
    int64_t taken = mx_rows_taken(shell->conn);
    bool is_open = mx_transaction_state(shell->conn) == MX_TRANSACTION_OPEN;
    if (mx_abort_transaction(shell->conn) < 0)
        report_conditions(shell);
    if (shell->out.error != EPIPE || is_open || taken > 1 || mx_statement_kind(stmt) != MX_STATEMENT_SELECT)
        report_note(shell, "A dequeued row could not be written, so its transaction was rolled back.");
}

static int await_row(struct printer *printer)
{
    struct shell *shell = printer->shell;
    struct pipe_watch watch;
    pipe_watch_start(&watch, &shell->out, shell->conn);
    int code = screen_fetch(shell, printer->stmt, printer->result.rows);
    pipe_watch_stop(&watch, code);
    return code;
}

static bool at_limit(const struct printer *printer)
{
    return printer->limit > 0 && printer->result.rows + (int64_t)printer->lookahead.rows >= printer->limit;
}

/* OUTCOME_DONE if it stopped at the limit, or at a fetch without a row, whose code is yet to be judged. */
static enum outcome write_rows(struct printer *printer)
{
    struct shell *shell = printer->shell;
    mx_stmt *stmt = printer->stmt;
    while (!at_limit(printer)) {
        if (interrupt_pending())
            return OUTCOME_INTERRUPTED;
        int code = mx_try_fetch(stmt);
        if (code == MX_WOULD_WAIT) {
            print_held_rows(printer);
            if (!output_flush(&shell->out))
                return output_lost();
            code = await_row(printer);
        }
        printer->code = code;
        if (code == MX_CANCELLED && shell->out.error != 0)
            return output_lost();
        if (code != MX_OK)
            break;
        enum outcome outcome = write_row(printer);
        if (outcome != OUTCOME_DONE) {
            if (must_deliver(shell, stmt))
                give_back_unwritten(shell, stmt);
            return outcome;
        }
    }
    return OUTCOME_DONE;
}

/* A header goes out before any row is taken, for the reader may want no more than that. */
static enum outcome deliver_rows(struct printer *printer)
{
    struct output *out = &printer->shell->out;
    out->paced = out->piped;
    enum outcome outcome = output_flush(out) ? write_rows(printer) : output_lost();
    out->paced = false;
    if (outcome != OUTCOME_DONE || printer->result.rows == 0 || output_sync(out))
        return outcome;
    give_back_unwritten(printer->shell, printer->stmt);
    return output_lost();
}

/* The result is ended before an error is told, to keep the message out of a frame or an array. */
static enum outcome write_result(struct printer *printer)
{
    struct pager pager;
    bool holds_nothing =
        (mx_statement_traits(printer->stmt) & (MX_STREAMS | MX_TAKES_ROWS | MX_LOCKS_ROWS)) == 0;
    pager_begin(&pager, &printer->shell->out,
                holds_nothing && printer->shell->out.terminal && printer->shell->source->interactive);
    enum outcome outcome =
        must_deliver(printer->shell, printer->stmt) ? deliver_rows(printer) : write_rows(printer);
    print_held_rows(printer);
    if (printer->format->end != NULL)
        printer->format->end(&printer->shell->out, &printer->result);
    if (!pager_end(&pager) && outcome == OUTCOME_FAILED) {
        report_note(printer->shell, "The pager was left before the last row.");
        return OUTCOME_DONE;
    }
    return outcome == OUTCOME_DONE && printer->code != MX_OK ? sql_outcome(printer->shell, printer->code)
                                                             : outcome;
}

static enum outcome print_result(struct shell *shell, mx_stmt *stmt, int64_t limit, int64_t *count)
{
    const struct format *format = shell->settings.format;
    if (format->transcript && mx_statement_kind(stmt) == MX_STATEMENT_EXPLAIN)
        format = &format_plan;
    struct printer printer = { .shell = shell, .stmt = stmt, .format = format, .limit = limit };
    struct result *result = &printer.result;
    result->no_header = shell->settings.no_header;
    enum outcome outcome = OUTCOME_FAILED;
    if (describe(result, stmt) && (format->begin == NULL || format->begin(&shell->out, result)))
        outcome = write_result(&printer);
    else
        report_error(shell, ERROR_NO_MEMORY, "Out of memory while laying out the result.");
    *count = result->rows;
    free_result(result);
    return outcome;
}

static bool sync_output(void *out)
{
    return output_sync(out);
}

/* The reader of a pipe may leave after any row. At the prompt, Ctrl-C undoes the whole statement. */
void rows_choose_acknowledgement(struct shell *shell, mx_stmt *stmt)
{
    if (mx_column_count(stmt) == 0 || !must_deliver(shell, stmt))
        return;
    int64_t rows = (mx_statement_traits(stmt) & MX_STREAMS) != 0 ? MOST_UNACKNOWLEDGED : INT64_MAX;
    if (shell->out.piped)
        rows = 1;
    else if (shell->out.terminal && shell->source->interactive)
        rows = 0;
    (void)mx_set_acknowledgement(stmt, rows, sync_output, &shell->out);
}

enum outcome rows_print(struct shell *shell, mx_stmt *stmt, int64_t *count)
{
    *count = 0;
    if (shell->list_count > 0 && takes_rows(stmt) && (mx_statement_traits(stmt) & MX_ONE_ROW_EACH) == 0)
        return report_error(
            shell, ERROR_JOIN_CUT_SHORT,
            "LIST_COUNT could cut short the matches of a dequeued row. Lift it with SET LIST_COUNT, or "
            "join on a primary or unique key of the other table.");
    int64_t limit = mx_statement_kind(stmt) == MX_STATEMENT_SELECT ? shell->list_count : 0;
    enum outcome outcome = print_result(shell, stmt, limit, count);
    if (outcome != OUTCOME_DONE && outcome != OUTCOME_TIMED_OUT)
        return outcome;
    enum outcome closing = sql_outcome(shell, mx_close_cursor(stmt));
    return closing == OUTCOME_DONE ? outcome : closing;
}

bool rows_limit_reached(const struct shell *shell, int64_t count)
{
    return shell->list_count > 0 && count >= shell->list_count;
}

enum outcome rows_fetch(struct shell *shell, mx_stmt *stmt, int64_t *count)
{
    return print_result(shell, stmt, 1, count);
}

bool rows_write_json(struct output *out, mx_stmt *stmt)
{
    struct result result = { 0 };
    bool ready = describe(&result, stmt) && format_jsonl.begin(out, &result) && load_values(&result, stmt);
    if (ready)
        format_jsonl.row(out, &result);
    free_result(&result);
    return ready;
}
