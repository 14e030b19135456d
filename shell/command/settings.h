/* The commands that change or show how the session works. */
#ifndef SHELL_COMMAND_SETTINGS_H
#define SHELL_COMMAND_SETTINGS_H

#include "shell/core/shell.h"

enum outcome settings_set_param(struct shell *shell, const char *arguments);
enum outcome settings_reset_param(struct shell *shell, const char *arguments);
enum outcome settings_show_param(struct shell *shell, const char *arguments);

enum outcome settings_set_format(struct shell *shell, const char *arguments);
enum outcome settings_set_list_count(struct shell *shell, const char *arguments);
enum outcome settings_set_warnings(struct shell *shell, const char *arguments);

enum outcome settings_show(struct shell *shell, const char *arguments);
enum outcome settings_show_control(struct shell *shell, const char *arguments);
enum outcome settings_show_error(struct shell *shell, const char *arguments);

#endif
