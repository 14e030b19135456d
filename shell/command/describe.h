/* The commands that show what the database holds. In a format without a transcript they give rows. */
#ifndef SHELL_COMMAND_DESCRIBE_H
#define SHELL_COMMAND_DESCRIBE_H

#include "shell/core/shell.h"

enum outcome describe_get(struct shell *shell, const char *arguments);
enum outcome describe_invoke(struct shell *shell, const char *arguments);
enum outcome describe_ddl(struct shell *shell, const char *arguments);

#endif
