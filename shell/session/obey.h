/* OBEY: running a script, or one section of it, in the middle of another source. */
#ifndef SHELL_SESSION_OBEY_H
#define SHELL_SESSION_OBEY_H

#include "shell/core/shell.h"

enum outcome obey_command(struct shell *shell, const char *arguments);

#endif
