/* The session's numbered statements, and the commands that list, repeat and edit them. */
#ifndef SHELL_SESSION_RECALL_H
#define SHELL_SESSION_RECALL_H

#include "shell/core/shell.h"

/* Keeps a copy as the latest. If it is very long, or memory runs out, its number stays empty. */
void recall_add(struct recall *recall, const char *text);
void recall_free(struct recall *recall);

enum outcome recall_history(struct shell *shell, const char *arguments);
enum outcome recall_repeat(struct shell *shell, const char *arguments);
enum outcome recall_fix(struct shell *shell, const char *arguments);

#endif
