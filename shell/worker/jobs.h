/* Running a function in several processes at once, for --jobs. */
#ifndef SHELL_WORKER_JOBS_H
#define SHELL_WORKER_JOBS_H

#include "shell/core/shell.h"

enum {
    MOST_JOBS = 1000
};

/* Gives the worst outcome. SIGINT and SIGTERM are passed on, a job that fails has the others sent SIGTERM,
 * and all die with this process. */
typedef enum outcome job_fn(void *context);
enum outcome jobs_run(struct shell *shell, int count, job_fn *job, void *context);

#endif
