/* Cursors: cursor.c opens and closes them, and fetch.c moves them. */
#ifndef API_CURSOR_H
#define API_CURSOR_H

#include "api/statement.h"

int cursor_open(mx_stmt *stmt);
void cursor_enlist(mx_stmt *stmt); /* the last part of opening */
int cursor_fetch(mx_stmt *stmt, bool may_wait);

/* mx_close_cursor, as part of a call. */
int cursor_close(mx_stmt *stmt);

/* Closes the cursor and leaves the transaction alone. */
void cursor_shut(mx_stmt *stmt);

/* Closes the cursor without acknowledging its rows. */
int cursor_abandon(mx_stmt *stmt);

#endif
