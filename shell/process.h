/* Running a command of the system's shell. */
#ifndef SHELL_PROCESS_H
#define SHELL_PROCESS_H

/* Runs it with these descriptors as its standard input and output, and waits for it whatever signals come.
 * Returns 0 and its wait status, or an errno value. */
int process_run(const char *command, int input, int output, int *status);

#endif
