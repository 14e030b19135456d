/* Running a worker's command so that neither it nor any of its descendants outlives the worker's hold on the
 * row, however the worker dies. */
#ifndef SHELL_WORKER_SUPERVISOR_H
#define SHELL_WORKER_SUPERVISOR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SUPERVISOR_CHILDREN "/proc/thread-self/children"

struct supervisor {
    pid_t pid;
    int socket;
    int other_children; /* that the worker had before, and that are not to be killed */
};

struct supervised {
    const char *command;
    int input;
    int errors;      /* -1 for ours */
    int64_t timeout; /* in microseconds, after which it is killed even if the worker is stopped; or 0 */
};

/* Starts `sh -c command`. The caller must have no other thread. Returns 0, after
 * which supervisor_end must follow, or an errno value. */
int supervisor_start(struct supervisor *supervisor, const struct supervised *work);

/* Waits a fraction of a second for the command to end, or for input on `other`. Returns 0 and its wait
 * status, ETIMEDOUT, or the errno value with which it could not be started. */
int supervisor_wait(const struct supervisor *supervisor, int other, int *status);

/* Returns when all that the command started is dead, or with `spare` set, has been left to itself. */
void supervisor_end(const struct supervisor *supervisor, bool spare);

#endif
