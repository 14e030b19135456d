/* The shell's own commands. Whatever is not one of them is SQL. */
#ifndef SHELL_COMMAND_H
#define SHELL_COMMAND_H

#include "shell/shell.h"

/* Whether the text starts with a command that needs no semicolon. */
bool command_ends_with_line(const char *text);

/* Runs the shell's current statement, be it a command or SQL. */
enum outcome command_run(struct shell *shell);

#endif
