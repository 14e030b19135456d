/* --each: a worker that hands each row of a queue to a command, in a transaction of its own. */
#ifndef SHELL_WORKER_WORKER_H
#define SHELL_WORKER_WORKER_H

#include "shell/core/shell.h"

struct worker_request {
    const char *text; /* its last statement is the query */
    const char *command;
    int jobs;
};

/* A whole session on an open connection. */
enum exit_status worker_run(struct shell *shell, const struct worker_request *request);

#endif
