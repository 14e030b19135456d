/* Running one statement, be it a command of the shell or SQL. */
#ifndef SHELL_SESSION_DISPATCH_H
#define SHELL_SESSION_DISPATCH_H

#include "shell/core/command.h"

extern const struct command dispatch_commands[]; /* for shell->commands */

/* Runs shell->statement. */
enum outcome dispatch_statement(struct shell *shell);

#endif
