/* The commands for named statements: PREPARE, EXECUTE and EXPLAIN, and DECLARE, OPEN, FETCH and CLOSE.
 * Prepared statements and cursors have separate name spaces. */
#include "shell/command/prepared.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/text.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"
#include "shell/sql/rows.h"
#include "shell/sql/sql.h"
#include "shell/sql/statistics.h"

struct prepared {
    struct prepared *next;
    bool is_cursor;
    char *name;
    char *text;
    char *catalog; /* these two were the defaults when it was compiled */
    char *schema;
    mx_stmt *stmt;
};

/* The link to it, or the last link of the list. */
static struct prepared **find(struct shell *shell, const char *name, bool is_cursor)
{
    struct prepared **link = &shell->prepared;
    while (*link != NULL && ((*link)->is_cursor != is_cursor || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    return link;
}

static void drop(struct shell *shell, struct prepared **link)
{
    struct prepared *prepared = *link;
    if (prepared == NULL)
        return;
    *link = prepared->next;
    int64_t returned = mx_rows_returned(shell->conn);
    if (mx_free(prepared->stmt) < 0)
        report_conditions(shell);
    returned = mx_rows_returned(shell->conn) - returned;
    if (returned > 0)
        report_note(shell, "The cursor %s was not closed, so %" PRId64 " dequeued row(s) went back.",
                    prepared->name, returned);
    free(prepared->name);
    free(prepared->text);
    free(prepared->catalog);
    free(prepared->schema);
    free(prepared);
}

void prepared_free_all(struct shell *shell)
{
    while (shell->prepared != NULL)
        drop(shell, &shell->prepared);
}

/* Takes a name, and gives what has it; NULL after a report. */
static struct prepared *need_known(struct scan *scan, bool is_cursor)
{
    char *name = scan_need_name(scan);
    struct prepared *prepared = name != NULL ? *find(scan->shell, name, is_cursor) : NULL;
    if (name != NULL && prepared == NULL && is_cursor)
        report_error(scan->shell, ERROR_NO_CURSOR, "There is no cursor %s. DECLARE it first.", name);
    else if (name != NULL && prepared == NULL)
        report_error(scan->shell, ERROR_NO_PREPARED, "There is no prepared statement %s. PREPARE it first.",
                     name);
    free(name);
    return prepared;
}

/* Whether all that is left is a name, rather than a statement. */
static bool at_last_name(const struct scan *scan)
{
    size_t length = scan_name_length(scan->next);
    return length > 0 && scan_at_end(&(struct scan){ .next = scan_skip(scan->next + length) });
}

/* Takes the name of a prepared statement whose text is to be compiled again. NULL after a report. */
static const char *need_known_text(struct scan *scan)
{
    const struct prepared *prepared = need_known(scan, false);
    if (prepared == NULL)
        return NULL;
    const mx_conn *conn = scan->shell->conn;
    if (strcmp(prepared->catalog, mx_setting(conn, "CATALOG", NULL)) == 0 &&
        strcmp(prepared->schema, mx_setting(conn, "SCHEMA", NULL)) == 0)
        return prepared->text;
    report_error(scan->shell, ERROR_UNSUPPORTED,
                 "%s was prepared in the schema %s.%s. SET SCHEMA to that, or PREPARE it again.",
                 prepared->name, prepared->catalog, prepared->schema);
    return NULL;
}

/* `text` is the end of the current command, or else stands for it. Errors get their places from it. */
static enum outcome compile_text(struct shell *shell, const char *text, unsigned flags, mx_stmt **stmt)
{
    const struct statement *command = shell->statement;
    struct statement part = { .text = text, .length = strlen(text), .line = command->line };
    if (part.length < command->length && strcmp(command->text + command->length - part.length, text) == 0)
        part.line += text_count_lines(command->text, command->length - part.length);
    shell->statement = &part;
    enum outcome outcome = sql_prepare(shell, flags, stmt);
    shell->statement = command;
    return outcome;
}

/* The name loses its old meaning even if this fails, so that a script never runs the wrong statement. */
static enum outcome define(struct shell *shell, const char *name, bool is_cursor, const char *text,
                           unsigned flags)
{
    drop(shell, find(shell, name, is_cursor));
    struct prepared **link = find(shell, name, is_cursor);
    struct prepared *prepared = malloc(sizeof *prepared);
    if (prepared == NULL)
        return command_out_of_memory(shell);
    *prepared = (struct prepared){
        .is_cursor = is_cursor,
        .name = strdup(name),
        .text = strdup(text),
        .catalog = strdup(mx_setting(shell->conn, "CATALOG", NULL)),
        .schema = strdup(mx_setting(shell->conn, "SCHEMA", NULL)),
    };
    *link = prepared;
    bool copied = prepared->name != NULL && prepared->text != NULL && prepared->catalog != NULL &&
                  prepared->schema != NULL;
    enum outcome outcome =
        copied ? compile_text(shell, text, flags, &prepared->stmt) : command_out_of_memory(shell);
    if (outcome != OUTCOME_DONE)
        drop(shell, link);
    return outcome;
}

static bool need_statement(const struct scan *scan)
{
    return !scan_at_end(scan) || scan_expected(scan, "a statement");
}

enum outcome prepared_prepare(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    char *name = scan_need_name(&scan);
    enum outcome outcome = OUTCOME_FAILED;
    if (name != NULL && scan_need_words(&scan, "FROM") && need_statement(&scan))
        outcome = define(shell, name, false, scan.next, 0);
    if (outcome == OUTCOME_DONE)
        report_status(shell, "SQL command prepared.");
    free(name);
    return outcome;
}

/* Takes a value, or a named parameter for its value. False after a report. */
static bool need_argument(struct scan *scan, char **value)
{
    if (scan->next[0] != '?' && scan->next[0] != ':')
        return scan_need_value(scan, value);
    char *name = scan_need_param(scan);
    const struct param *param = name != NULL ? sql_need_param(scan->shell, name) : NULL;
    free(name);
    if (param == NULL || param->value == NULL)
        return param != NULL;
    *value = strdup(param->value);
    if (*value == NULL)
        command_out_of_memory(scan->shell);
    return *value != NULL;
}

/* Takes a USING clause, if there is one. The caller frees the values, whatever the result. */
static bool need_arguments(struct scan *scan, struct sql_arguments *arguments)
{
    for (int i = 0; scan_words(scan, i == 0 ? "USING" : ","); i++) {
        if (i == SQL_MOST_ARGUMENTS) {
            report_error(scan->shell, ERROR_LIMIT, "USING takes at most %d values.", SQL_MOST_ARGUMENTS);
            return false;
        }
        arguments->count = i + 1;
        if (!need_argument(scan, &arguments->values[i]))
            return false;
    }
    return true;
}

/* Takes the rest of an EXECUTE or an OPEN, and gives the statement with its parameters bound, or NULL. */
static mx_stmt *need_bound(struct scan *scan, bool is_cursor)
{
    const struct prepared *prepared = need_known(scan, is_cursor);
    struct sql_arguments arguments = { 0 };
    bool valid = prepared != NULL && need_arguments(scan, &arguments) && scan_need_end(scan) &&
                 sql_bind(scan->shell, prepared->stmt, &arguments) == OUTCOME_DONE;
    for (int i = 0; i < arguments.count; i++)
        free(arguments.values[i]);
    return valid ? prepared->stmt : NULL;
}

/* Does what mx_free would for a cursor that was cut short: closing alone would acknowledge its rows. */
static void abandon(struct shell *shell, mx_stmt *stmt)
{
    bool deletes = mx_statement_kind(stmt) == MX_STATEMENT_DELETE && mx_column_count(stmt) > 0;
    bool unacknowledged = (deletes || (mx_statement_traits(stmt) & MX_TAKES_ROWS) != 0) &&
                          mx_transaction_state(shell->conn) == MX_TRANSACTION_AUTOMATIC;
    int code = unacknowledged ? mx_abort_transaction(shell->conn) : MX_OK;
    if (code == MX_OK)
        code = mx_close_cursor(stmt);
    if (code < 0 && code != MX_ABORTED)
        report_conditions(shell);
}

enum outcome prepared_execute(struct shell *shell, const char *arguments)
{
    mx_stmt *stmt = need_bound(&(struct scan){ shell, arguments }, false);
    if (stmt == NULL)
        return OUTCOME_FAILED;
    statistics_start(&shell->statistics);
    enum outcome outcome = sql_execute(shell, stmt);
    if (outcome == OUTCOME_FAILED || outcome == OUTCOME_INTERRUPTED)
        abandon(shell, stmt);
    return outcome;
}

enum outcome prepared_show(struct shell *shell, const char *arguments)
{
    if (!scan_need_end(&(struct scan){ shell, arguments }))
        return OUTCOME_FAILED;
    for (const struct prepared *prepared = shell->prepared; prepared != NULL; prepared = prepared->next) {
        if (!prepared->is_cursor)
            output_printf(command_output(shell), "%s\n  %s\n\n", prepared->name, prepared->text);
    }
    return OUTCOME_DONE;
}

enum outcome prepared_explain(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    (void)scan_words(&scan, "OPTIONS 'f'");
    if (!at_last_name(&scan))
        return sql_run(shell);
    const char *text = need_known_text(&scan);
    char *sql;
    if (text == NULL)
        return OUTCOME_FAILED;
    if (asprintf(&sql, "EXPLAIN %s", text) < 0)
        return command_out_of_memory(shell);
    const struct statement *command = shell->statement;
    shell->statement = &(struct statement){ .text = sql, .length = strlen(sql), .line = command->line };
    enum outcome outcome = sql_run(shell);
    shell->statement = command;
    free(sql);
    return outcome;
}

/* Tells the engine the name as it was written, for WHERE CURRENT OF. */
static enum outcome name_cursor(struct shell *shell, const char *name, const char *written)
{
    struct prepared **link = find(shell, name, true);
    char *spelling = strndup(written, scan_name_length(written));
    enum outcome outcome = OUTCOME_FAILED;
    if (spelling == NULL)
        command_out_of_memory(shell);
    else if (mx_column_count((*link)->stmt) == 0)
        report_error(shell, ERROR_SYNTAX, "A cursor needs a statement that returns rows.");
    else
        outcome = sql_outcome(shell, mx_set_cursor_name((*link)->stmt, spelling));
    if (outcome != OUTCOME_DONE)
        drop(shell, link);
    free(spelling);
    return outcome;
}

static enum outcome declare(struct scan *scan, const char *name, const char *written)
{
    if (!scan_need_words(scan, "CURSOR"))
        return OUTCOME_FAILED;
    bool held = !scan_words(scan, "WITHOUT HOLD") && scan_words(scan, "WITH HOLD");
    if (!scan_need_words(scan, "FOR") || !need_statement(scan))
        return OUTCOME_FAILED;
    const char *text = at_last_name(scan) ? need_known_text(scan) : scan->next;
    if (text == NULL)
        return OUTCOME_FAILED;
    enum outcome outcome = define(scan->shell, name, true, text, held ? MX_WITH_HOLD : 0);
    return outcome == OUTCOME_DONE ? name_cursor(scan->shell, name, written) : outcome;
}

enum outcome prepared_declare(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    char *name = scan_need_name(&scan);
    enum outcome outcome = name != NULL ? declare(&scan, name, arguments) : OUTCOME_FAILED;
    free(name);
    return outcome == OUTCOME_DONE ? sql_status(shell, MX_STATEMENT_OTHER, outcome, 0) : outcome;
}

enum outcome prepared_open(struct shell *shell, const char *arguments)
{
    mx_stmt *stmt = need_bound(&(struct scan){ shell, arguments }, true);
    if (stmt == NULL)
        return OUTCOME_FAILED;
    return sql_status(shell, MX_STATEMENT_OTHER, sql_outcome(shell, mx_execute(stmt)), 0);
}

enum outcome prepared_fetch(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    (void)(scan_words(&scan, "NEXT FROM") || scan_words(&scan, "FROM"));
    const struct prepared *cursor = need_known(&scan, true);
    if (cursor == NULL || !scan_need_end(&scan))
        return OUTCOME_FAILED;
    int64_t count = 0;
    enum outcome outcome = rows_fetch(shell, cursor->stmt, &count);
    if (outcome != OUTCOME_INTERRUPTED)
        report_status(shell, "%" PRId64 " row(s) selected.", count);
    return outcome;
}

enum outcome prepared_close(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    const struct prepared *cursor = need_known(&scan, true);
    if (cursor == NULL || !scan_need_end(&scan))
        return OUTCOME_FAILED;
    return sql_status(shell, MX_STATEMENT_OTHER, sql_outcome(shell, mx_close_cursor(cursor->stmt)), 0);
}
