/* TOP: the depth and rates of every table, again and again. */
#ifndef SHELL_COMMAND_TOP_H
#define SHELL_COMMAND_TOP_H

#include "shell/core/shell.h"

enum outcome top_command(struct shell *shell, const char *arguments);

#endif
