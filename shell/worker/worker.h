/* --each: a worker that hands each row of a queue to a command, in a transaction of its own. */
#ifndef SHELL_WORKER_WORKER_H
#define SHELL_WORKER_WORKER_H

#include "shell/core/shell.h"

/* A whole session on an open connection. The last statement of `text` is the query. */
enum exit_status worker_run(struct shell *shell, const char *text, const char *command);

#endif
