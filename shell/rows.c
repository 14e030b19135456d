/* The fetch loop. Two things must stay true:
 *
 * - Output is flushed before every wait, so a row is seen as soon as it is committed.
 * - Any fetch or close can acknowledge the dequeued rows before it. So a dequeued row is flushed before the
 *   next such call, and if that fails no such call follows. */
#include "shell/rows.h"

#include <stdlib.h>

#include "shell/format.h"
#include "shell/interrupt.h"
#include "shell/report.h"
#include "shell/sql.h"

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

static enum outcome write_row(struct shell *shell, mx_stmt *stmt, const struct format *format,
                              struct result *result)
{
    report_conditions(shell);
    if (!load_values(result, stmt)) {
        report_conditions(shell);
        return OUTCOME_FAILED;
    }
    format->row(&shell->out, result);
    if (takes_rows(stmt))
        (void)output_flush(&shell->out);
    if (shell->out.error != 0)
        return output_lost();
    result->rows++;
    return OUTCOME_DONE;
}

/* Freeing the statement does not undo an explicit transaction, whose COMMIT would lose the unwritten row. */
static void give_back_unwritten(struct shell *shell)
{
    if (mx_abort_transaction(shell->conn) < 0)
        report_conditions(shell);
    report_note(shell, "A dequeued row could not be written, so its transaction was rolled back.");
}

static enum outcome close_cursor(struct shell *shell, mx_stmt *stmt, enum outcome outcome)
{
    if (outcome != OUTCOME_DONE && outcome != OUTCOME_TIMED_OUT)
        return outcome;
    enum outcome closing = sql_outcome(shell, mx_close_cursor(stmt));
    return closing == OUTCOME_DONE ? outcome : closing;
}

static enum outcome write_rows(struct shell *shell, mx_stmt *stmt, const struct format *format,
                               struct result *result)
{
    while (!interrupt_pending()) {
        int code = mx_try_fetch(stmt);
        if (code == MX_WOULD_WAIT) {
            if (!output_flush(&shell->out))
                return output_lost();
            code = mx_fetch(stmt);
        }
        if (code != MX_OK)
            return close_cursor(shell, stmt, sql_outcome(shell, code));
        enum outcome outcome = write_row(shell, stmt, format, result);
        if (outcome != OUTCOME_DONE) {
            if (takes_rows(stmt))
                give_back_unwritten(shell);
            return outcome;
        }
    }
    return OUTCOME_INTERRUPTED;
}

enum outcome rows_print(struct shell *shell, mx_stmt *stmt, int64_t *count)
{
    const struct format *format = shell->settings.format;
    if (format->transcript && mx_statement_kind(stmt) == MX_STATEMENT_EXPLAIN)
        format = &format_plan;
    struct result result = { .no_header = shell->settings.no_header };
    enum outcome outcome = OUTCOME_FAILED;
    if (describe(&result, stmt) && (format->begin == NULL || format->begin(&shell->out, &result)))
        outcome = write_rows(shell, stmt, format, &result);
    else
        report_error(shell, ERROR_NO_MEMORY, "Out of memory while laying out the result.");
    if (outcome == OUTCOME_INTERRUPTED && takes_rows(stmt) && result.rows > 0 &&
        mx_transaction_state(shell->conn) != MX_TRANSACTION_OPEN)
        report_note(shell, "The dequeued rows that were not committed go back to their queue.");
    *count = result.rows;
    free_result(&result);
    return outcome;
}
