/* Statements that have names: prepared ones, and cursors. */
#ifndef SHELL_COMMAND_PREPARED_H
#define SHELL_COMMAND_PREPARED_H

#include "shell/core/shell.h"

enum outcome prepared_prepare(struct shell *shell, const char *arguments);
enum outcome prepared_execute(struct shell *shell, const char *arguments);
enum outcome prepared_show(struct shell *shell, const char *arguments);
enum outcome prepared_explain(struct shell *shell, const char *arguments); /* of a name, or else as SQL */

enum outcome prepared_declare(struct shell *shell, const char *arguments);
enum outcome prepared_open(struct shell *shell, const char *arguments);
enum outcome prepared_fetch(struct shell *shell, const char *arguments);
enum outcome prepared_close(struct shell *shell, const char *arguments);

/* Rows that a cursor took, and has not acknowledged, go back. */
void prepared_free_all(struct shell *shell);

#endif
