/* Running one SQL statement. */
#ifndef SHELL_SQL_H
#define SHELL_SQL_H

#include "shell/shell.h"

/* Prepares and runs the shell's current statement, and prints its rows, diagnostics and status line. */
enum outcome sql_run(struct shell *shell);

/* Reports what the connection's last call has to say, and gives the outcome that its SQLCODE stands for. */
enum outcome sql_outcome(struct shell *shell, int code);

/* Gives the statement the values of the shell's parameters. */
enum outcome sql_bind_params(struct shell *shell, mx_stmt *stmt);

#endif
