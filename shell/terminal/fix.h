/* FC: changing a statement line by line. */
#ifndef SHELL_TERMINAL_FIX_H
#define SHELL_TERMINAL_FIX_H

#include "shell/shell.h"

/* The changed statement, from malloc. NULL if the user gives up. */
char *fix_statement(struct shell *shell, const char *original);

#endif
