/* How long the latest SQL statement took. */
#ifndef SHELL_SQL_STATISTICS_H
#define SHELL_SQL_STATISTICS_H

#include "shell/core/shell.h"

void statistics_start(struct statistics *statistics);

/* Each counts the time since the step before it. */
void statistics_compiled(struct statistics *statistics);
void statistics_executed(struct statistics *statistics);

void statistics_print(struct shell *shell);

enum outcome statistics_set(struct shell *shell, const char *arguments);
enum outcome statistics_display(struct shell *shell, const char *arguments);

#endif
