/* The FC (fix command) editor of NonStop SQL/MX, which changes an earlier statement line by line. */
#ifndef SHELL_TERMINAL_FC_H
#define SHELL_TERMINAL_FC_H

#include "shell/core/shell.h"

/* The changed statement, from malloc. NULL if the user gives up. */
char *fc_edit(struct shell *shell, const char *original);

#endif
