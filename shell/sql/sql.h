/* Running one SQL statement. */
#ifndef SHELL_SQL_SQL_H
#define SHELL_SQL_SQL_H

#include "shell/core/shell.h"

enum {
    SQL_MOST_ARGUMENTS = 128
};

/* Values for the parameters that have no name, in order. NULL is SQL NULL. */
struct sql_arguments {
    int count;
    char *values[SQL_MOST_ARGUMENTS];
};

/* Prepares and runs the shell's current statement, and prints its rows, diagnostics and status line. */
enum outcome sql_run(struct shell *shell);

/* Reports what the connection's last call has to say, and gives the outcome that its SQLCODE stands for. */
enum outcome sql_outcome(struct shell *shell, int code);

/* The steps of sql_run, for a statement that outlives its command. `arguments` may be NULL. */
enum outcome sql_prepare(struct shell *shell, unsigned flags, mx_stmt **stmt);
enum outcome sql_bind(struct shell *shell, mx_stmt *stmt, const struct sql_arguments *arguments);
enum outcome sql_execute(struct shell *shell, mx_stmt *stmt);

/* Prints the status line, if the outcome has one, and gives that outcome back. */
enum outcome sql_status(struct shell *shell, enum mx_statement_kind kind, enum outcome outcome, int64_t rows);

/* One of the shell's parameters; NULL after a report that it has no value. */
const struct param *sql_need_param(struct shell *shell, const char *name);

#endif
