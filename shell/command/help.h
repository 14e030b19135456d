/* The HELP command. */
#ifndef SHELL_COMMAND_HELP_H
#define SHELL_COMMAND_HELP_H

#include "shell/core/shell.h"

enum outcome help_run(struct shell *shell, const char *arguments);

const char *help_topic_name(int index); /* NULL past the last */

#endif
