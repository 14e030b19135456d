/* Cursors. This is the one place that sleeps for a stream, and so the home of timeouts and acknowledgement.
 */
#ifndef API_CURSOR_H
#define API_CURSOR_H

#include "api/statement.h"

int cursor_open(mx_stmt *stmt);
void cursor_enlist(mx_stmt *stmt); /* the last part of opening */
int cursor_fetch(mx_stmt *stmt, bool may_wait);

/* Closes the cursor and leaves the transaction alone. */
void cursor_shut(mx_stmt *stmt);

/* Closes the cursor without acknowledging its rows. */
int cursor_abandon(mx_stmt *stmt);

#endif
