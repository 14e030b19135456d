/* The commands that go to the operating system. */
#ifndef SHELL_COMMAND_SYSTEM_H
#define SHELL_COMMAND_SYSTEM_H

#include "shell/core/shell.h"

enum outcome system_shell(struct shell *shell, const char *arguments);
enum outcome system_list(struct shell *shell, const char *arguments);
enum outcome system_change_directory(struct shell *shell, const char *arguments);

#endif
