/* What a worker needs of the system: running its command, pausing, and being told to stop. */
#ifndef SHELL_EACH_PROCESS_H
#define SHELL_EACH_PROCESS_H

#include "mxengine.h"

/* From here on SIGTERM sets a flag and cancels the connection. Pass NULL before that is closed. */
void each_watch(mx_conn *conn);

/* Whether SIGTERM or Ctrl-C has come. */
bool each_must_stop(void);

/* Ends early if it must stop. */
void each_pause(long milliseconds);

/* Runs the command with `input` as its standard input, and waits for it whatever signals come. Returns 0 and
 * its wait status, or an errno value. */
int each_spawn(const char *command, int input, int *status);

#endif
