/* The steps of an SQL statement: prepare, bind, execute, print, free. */
#include "shell/sql/sql.h"

#include <inttypes.h>
#include <string.h>

#include "shell/base/interrupt.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"
#include "shell/sql/rows.h"
#include "shell/sql/statistics.h"

enum outcome sql_outcome(struct shell *shell, int code)
{
    if (code == MX_CANCELLED && interrupt_pending())
        return OUTCOME_INTERRUPTED;
    report_conditions(shell);
    if (code == MX_STREAM_TIMEOUT)
        return OUTCOME_TIMED_OUT;
    return code < 0 ? OUTCOME_FAILED : OUTCOME_DONE;
}

const struct param *sql_need_param(struct shell *shell, const char *name)
{
    const struct param *param = params_find(&shell->settings.params, name);
    if (param == NULL)
        report_error(shell, ERROR_PARAM_UNSET,
                     "Parameter ?%s has no value. Give it one with SET PARAM or --param.", name);
    return param;
}

static bool bind_value(struct shell *shell, mx_stmt *stmt, int index, const char *value)
{
    int code = value != NULL ? mx_bind_text(stmt, index, value, strlen(value)) : mx_bind_null(stmt, index);
    return sql_outcome(shell, code) == OUTCOME_DONE;
}

/* `unnamed` counts the parameters without a name that have been bound. */
static bool bind_param(struct shell *shell, mx_stmt *stmt, int index, const struct sql_arguments *arguments,
                       int *unnamed)
{
    const char *name = mx_param_name(stmt, index);
    if (name != NULL) {
        const struct param *param = sql_need_param(shell, name);
        return param != NULL && bind_value(shell, stmt, index, param->value);
    }
    int position = (*unnamed)++;
    if (arguments != NULL && position < arguments->count)
        return bind_value(shell, stmt, index, arguments->values[position]);
    report_error(shell, ERROR_PARAM_UNSET,
                 "Parameter ?(UNNAMED_%d) has no value. Name it, or give it one with EXECUTE ... USING.",
                 *unnamed);
    return false;
}

/* Reports every parameter that has no value, not only the first. A plan does not depend on values. */
enum outcome sql_bind(struct shell *shell, mx_stmt *stmt, const struct sql_arguments *arguments)
{
    if (mx_statement_kind(stmt) == MX_STATEMENT_EXPLAIN)
        return OUTCOME_DONE;
    enum outcome outcome = OUTCOME_DONE;
    int unnamed = 0;
    for (int i = 0; i < mx_param_count(stmt); i++) {
        if (!bind_param(shell, stmt, i, arguments, &unnamed))
            outcome = OUTCOME_FAILED;
    }
    if (arguments != NULL && arguments->count > unnamed)
        report_warning(shell, WARNING_SURPLUS_VALUES,
                       "USING has %d value(s) for %d parameter(s) without a name. The rest are not used.",
                       arguments->count, unnamed);
    return outcome;
}

/* For the statements whose status line has a count. */
static const char *const counted_verbs[] = {
    [MX_STATEMENT_SELECT] = "selected", [MX_STATEMENT_INSERT] = "inserted", [MX_STATEMENT_UPDATE] = "updated",
    [MX_STATEMENT_DELETE] = "deleted",  [MX_STATEMENT_MERGE] = "merged",
};

enum outcome sql_status(struct shell *shell, enum mx_statement_kind kind, enum outcome outcome, int64_t rows)
{
    if (outcome == OUTCOME_INTERRUPTED)
        return outcome;
    const char *verb = kind < COUNT_OF(counted_verbs) ? counted_verbs[kind] : NULL;
    bool undone = outcome == OUTCOME_FAILED && kind != MX_STATEMENT_SELECT;
    if (kind == MX_STATEMENT_SELECT && rows_limit_reached(shell, rows))
        report_status(shell, "%" PRId64 " row(s) selected.  LIST_COUNT was reached.", rows);
    else if (verb != NULL)
        report_status(shell, "%" PRId64 " row(s) %s.", undone ? 0 : rows, verb);
    else if (undone)
        report_status(shell, "SQL operation failed with errors.");
    else if (shell->last_warning != 0)
        report_status(shell, "SQL operation completed with warnings.");
    else
        report_status(shell, "SQL operation complete.");
    return outcome;
}

enum outcome sql_execute(struct shell *shell, mx_stmt *stmt)
{
    rows_choose_acknowledgement(shell, stmt);
    enum outcome outcome = sql_outcome(shell, mx_execute(stmt));
    int64_t rows = 0;
    if (outcome == OUTCOME_DONE && mx_column_count(stmt) > 0)
        outcome = rows_print(shell, stmt, &rows);
    else if (outcome == OUTCOME_DONE)
        rows = mx_row_count(shell->conn);
    statistics_executed(&shell->statistics);
    sql_status(shell, mx_statement_kind(stmt), outcome, rows);
    if (shell->statistics.shown && outcome != OUTCOME_INTERRUPTED)
        statistics_print(shell);
    return outcome;
}

enum outcome sql_prepare(struct shell *shell, unsigned flags, mx_stmt **stmt)
{
    statistics_start(&shell->statistics);
    enum outcome outcome = sql_outcome(shell, mx_prepare(shell->conn, shell->statement->text, flags, stmt));
    statistics_compiled(&shell->statistics);
    return outcome;
}

/* If the name is of another kind of object, the error has the same number but tells of no place. */
static bool had_nothing_to_drop(struct shell *shell)
{
    const mx_condition *error = mx_condition_at(shell->conn, 0);
    if (error == NULL || !scan_words(&(struct scan){ shell, shell->statement->text }, "DROP"))
        return false;
    return error->code == -ERROR_NO_CATALOG || error->code == -ERROR_NO_SCHEMA ||
           ((error->code == -ERROR_NO_OBJECT || error->code == -ERROR_NO_INDEX) && error->schema != NULL);
}

enum outcome sql_run(struct shell *shell)
{
    mx_stmt *stmt;
    enum outcome outcome = sql_prepare(shell, 0, &stmt);
    if (outcome == OUTCOME_DONE)
        outcome = sql_bind(shell, stmt, NULL);
    if (outcome == OUTCOME_DONE)
        outcome = sql_execute(shell, stmt);
    if (outcome == OUTCOME_DONE && shell->settings_run != NULL &&
        (mx_statement_traits(stmt) & MX_SETS_SESSION) != 0)
        (void)fprintf(shell->settings_run, "%s\n;", shell->statement->text);
    if (outcome == OUTCOME_FAILED && had_nothing_to_drop(shell))
        outcome = OUTCOME_NOTHING_TO_DROP;
    if (mx_free(stmt) < 0) {
        report_conditions(shell);
        return OUTCOME_FAILED;
    }
    return outcome;
}
