/* Cursors: cursor.c opens and closes them, and fetch.c moves them. */
#ifndef SESSION_CURSOR_H
#define SESSION_CURSOR_H

#include "session/statement.h"

int cursor_open(mx_stmt *stmt);
void cursor_register(mx_stmt *stmt); /* the last part of opening */
int cursor_fetch(mx_stmt *stmt, bool may_wait);

/* mx_close_cursor, as part of a call. */
int cursor_close(mx_stmt *stmt);

/* Closes the cursor and leaves the transaction alone. */
void cursor_release(mx_stmt *stmt);

/* Closes the cursor without acknowledging its rows. */
int cursor_abandon(mx_stmt *stmt);

#endif
