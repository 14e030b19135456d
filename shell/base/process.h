/* Running a command line in sh(1). These return 0 or an errno value. */
#ifndef SHELL_BASE_PROCESS_H
#define SHELL_BASE_PROCESS_H

#include <signal.h>
#include <stdbool.h>

struct process {
    const char *command;
    int input;
    int output;
    int errors;           /* 0 for ours */
    bool only_parses;     /* as sh -n does */
    pid_t group;          /* to join; 0 for ours */
    const sigset_t *mask; /* of blocked signals; NULL for ours */
};

int process_start(const struct process *process, pid_t *child);

/* Also waits for it, and gives its wait status. */
int process_run(const struct process *process, int *status);

#endif
