/* The commands that keep no state of their own, for the table in session/dispatch.c. */
#ifndef SHELL_COMMAND_COMMANDS_H
#define SHELL_COMMAND_COMMANDS_H

#include "shell/core/shell.h"

/* The commands that show what the database holds. In a format without a transcript they give rows. */
enum outcome describe_get(struct shell *shell, const char *arguments);
enum outcome describe_invoke(struct shell *shell, const char *arguments);
enum outcome describe_ddl(struct shell *shell, const char *arguments);
enum outcome describe_schema(struct shell *shell, const char *arguments);
enum outcome describe_tables(struct shell *shell, const char *arguments);
enum outcome describe_columns(struct shell *shell, const char *arguments);
enum outcome describe_relation(struct shell *shell, const char *arguments);

/* The commands that change or show how the session works. */
enum outcome settings_set_param(struct shell *shell, const char *arguments);
enum outcome settings_reset_param(struct shell *shell, const char *arguments);
enum outcome settings_show_param(struct shell *shell, const char *arguments);

enum outcome settings_set_format(struct shell *shell, const char *arguments);
enum outcome settings_set_list_count(struct shell *shell, const char *arguments);
enum outcome settings_set_warnings(struct shell *shell, const char *arguments);

enum outcome settings_show(struct shell *shell, const char *arguments);
enum outcome settings_show_control(struct shell *shell, const char *arguments);
enum outcome settings_show_error(struct shell *shell, const char *arguments);

/* The commands that go to the operating system. */
enum outcome system_shell(struct shell *shell, const char *arguments);
enum outcome system_list(struct shell *shell, const char *arguments);
enum outcome system_change_directory(struct shell *shell, const char *arguments);

/* TOP: the depth and rates of every table, again and again. */
enum outcome top_command(struct shell *shell, const char *arguments);

/* The HELP command. */
enum outcome help_run(struct shell *shell, const char *arguments);

const char *help_topic_name(int index); /* NULL past the last */

#endif
