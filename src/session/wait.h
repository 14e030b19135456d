/* The wait loop. An operator that has no row yet gives STATUS_WAIT, and this is the only place that then
 * sleeps, until a commit or a rollback of another connection wakes it. (A wait for a lock that a row needs
 * is made in txn/lock.) */
#ifndef SESSION_WAIT_H
#define SESSION_WAIT_H

#include "exec/program/program.h"

/* Gives the next row, STATUS_END or an error; or STATUS_WAIT, if the run's fetch_limits allow no more sleep.
 * `wake_count`, unless NULL, gets the connection's count of wake-ups from before the last look. */
int wait_for_row(struct program *program, uint32_t *wake_count);

/* Runs a change to its end, and discards its rows. */
int wait_for_end(struct program *program);

#endif
