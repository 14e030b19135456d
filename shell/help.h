/* The HELP command. */
#ifndef SHELL_HELP_H
#define SHELL_HELP_H

#include "shell/shell.h"

enum outcome help_run(struct shell *shell, const char *arguments);

const char *help_topic_name(int index); /* NULL past the last */

#endif
