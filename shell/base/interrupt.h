/* Signals. Ctrl-C sets a flag and cancels the connection; the rest of the shell looks at the flag. */
#ifndef SHELL_BASE_INTERRUPT_H
#define SHELL_BASE_INTERRUPT_H

#include <signal.h>

#include "mxengine.h"

/* From here on SIGINT interrupts, and a closed pipe or a file size limit fails a write instead of killing. */
void interrupt_install(void);

/* Names the connection to cancel. Pass NULL before it is closed. */
void interrupt_watch(mx_conn *conn);

/* For a signal handler: as mx_defer_signal, on that connection. */
bool interrupt_defer(int number);

/* Holds Ctrl-Z back, or lets it through again. */
void interrupt_hold_suspension(bool holds);

sigset_t interrupt_block_all(void); /* gives the mask to restore */

bool interrupt_pending(void);
void interrupt_clear(void);

/* For a worker: from here on SIGTERM cancels the connection too, and sets a flag of its own. */
void interrupt_catch_termination(void);
bool interrupt_must_stop(void); /* either flag is set */

/* Sleeps until a read of `descriptor` will not block (true) or a signal comes (false). It misses none that
 * came just before: neither ours, nor one that `other_pending`, which may be NULL, tells of. */
bool interrupt_await_input(int descriptor, int (*other_pending)(void));

/* The same for at most this long, giving 1 for input, 0 when the time is up, and -1 for a signal. A
 * descriptor of -1 never has input. */
int interrupt_await_within(int descriptor, double seconds);

#endif
