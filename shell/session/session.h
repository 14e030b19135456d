/* The loop that reads statements and runs them. */
#ifndef SHELL_SESSION_SESSION_H
#define SHELL_SESSION_SESSION_H

#include "shell/core/shell.h"

/* Runs a source until it ends or the shell has to stop. A command may call this to run another source. */
void session_run_source(struct shell *shell, struct source *source);

/* Runs one statement as if the current source had it, and acts on its outcome. */
void session_run_statement(struct shell *shell, const struct statement *statement);

/* A whole session on an open connection, from the banner to the sign-off. */
enum exit_status session_run(struct shell *shell, struct source *source);

#endif
