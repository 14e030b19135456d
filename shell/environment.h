/* The commands that change or show how the session works. */
#ifndef SHELL_ENVIRONMENT_H
#define SHELL_ENVIRONMENT_H

#include "shell/shell.h"

enum outcome environment_set_param(struct shell *shell, const char *arguments);
enum outcome environment_reset_param(struct shell *shell, const char *arguments);
enum outcome environment_show_param(struct shell *shell, const char *arguments);

enum outcome environment_set_format(struct shell *shell, const char *arguments);
enum outcome environment_set_list_count(struct shell *shell, const char *arguments);
enum outcome environment_set_warnings(struct shell *shell, const char *arguments);

enum outcome environment_show(struct shell *shell, const char *arguments);
enum outcome environment_show_control(struct shell *shell, const char *arguments);
enum outcome environment_show_error(struct shell *shell, const char *arguments);

#endif
