/* The steps of an SQL statement: prepare, bind, execute, print, free. */
#include "shell/sql.h"

#include <inttypes.h>
#include <string.h>

#include "shell/interrupt.h"
#include "shell/report.h"
#include "shell/rows.h"

enum outcome sql_outcome(struct shell *shell, int code)
{
    if (code == MX_CANCELLED && interrupt_pending())
        return OUTCOME_INTERRUPTED;
    report_conditions(shell);
    if (code == MX_STREAM_TIMEOUT)
        return OUTCOME_TIMED_OUT;
    return code < 0 ? OUTCOME_FAILED : OUTCOME_DONE;
}

/* Reports every parameter that has no value, not only the first. */
enum outcome sql_bind_params(struct shell *shell, mx_stmt *stmt)
{
    enum outcome outcome = OUTCOME_DONE;
    int unnamed = 0;
    for (int i = 0; i < mx_param_count(stmt); i++) {
        const char *name = mx_param_name(stmt, i);
        const struct param *param = name != NULL ? params_find(&shell->settings.params, name) : NULL;
        if (name == NULL)
            report_error(shell, ERROR_PARAM_UNSET,
                         "Parameter ?(UNNAMED_%d) has no value. Name it, and give it one with --param.",
                         ++unnamed);
        else if (param == NULL)
            report_error(shell, ERROR_PARAM_UNSET,
                         "Parameter ?%s has no value. Give it one with --param %s=VALUE.", name, name);
        else if (sql_outcome(shell, mx_bind_text(stmt, i, param->value, strlen(param->value))) ==
                 OUTCOME_DONE)
            continue;
        outcome = OUTCOME_FAILED;
    }
    return outcome;
}

/* NULL for a statement whose status line has no count. */
static const char *counted_verb(enum mx_statement_kind kind)
{
    switch (kind) {
    case MX_STATEMENT_SELECT:
        return "selected";
    case MX_STATEMENT_INSERT:
        return "inserted";
    case MX_STATEMENT_UPDATE:
        return "updated";
    case MX_STATEMENT_DELETE:
        return "deleted";
    default:
        return NULL;
    }
}

static void print_status(struct shell *shell, enum mx_statement_kind kind, enum outcome outcome, int64_t rows)
{
    const char *verb = counted_verb(kind);
    bool undone = outcome == OUTCOME_FAILED && kind != MX_STATEMENT_SELECT;
    if (verb != NULL)
        report_status(shell, "%" PRId64 " row(s) %s.", undone ? 0 : rows, verb);
    else if (undone)
        report_status(shell, "SQL operation failed with errors.");
    else if (shell->last_warning != 0)
        report_status(shell, "SQL operation completed with warnings.");
    else
        report_status(shell, "SQL operation complete.");
}

static enum outcome execute(struct shell *shell, mx_stmt *stmt)
{
    enum outcome outcome = sql_outcome(shell, mx_execute(stmt));
    int64_t rows = 0;
    if (outcome == OUTCOME_DONE && mx_column_count(stmt) > 0)
        outcome = rows_print(shell, stmt, &rows);
    else if (outcome == OUTCOME_DONE)
        rows = mx_row_count(shell->conn);
    if (outcome != OUTCOME_INTERRUPTED)
        print_status(shell, mx_statement_kind(stmt), outcome, rows);
    return outcome;
}

enum outcome sql_run(struct shell *shell)
{
    mx_stmt *stmt;
    enum outcome outcome = sql_outcome(shell, mx_prepare(shell->conn, shell->statement->text, 0, &stmt));
    if (outcome == OUTCOME_FAILED)
        report_not_prepared(shell);
    if (outcome == OUTCOME_DONE)
        outcome = sql_bind_params(shell, stmt);
    if (outcome == OUTCOME_DONE)
        outcome = execute(shell, stmt);
    if (mx_free(stmt) < 0) {
        report_conditions(shell);
        return OUTCOME_FAILED;
    }
    return outcome;
}
