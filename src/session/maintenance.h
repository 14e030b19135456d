/* Backups, integrity checks and VACUUM: the long tasks, which report their progress to conn->progress. */
#ifndef SESSION_MAINTENANCE_H
#define SESSION_MAINTENANCE_H

#include "session/session.h"

int session_back_up(mx_conn *conn, const char *directory);

/* During each call of `on_fault`, the fault is the session's first condition. */
int session_check(mx_conn *conn, void (*on_fault)(void *context), void *fault_context);

/* A NULL table is the whole database. */
int session_vacuum(mx_conn *conn, const struct table *table);

/* `directory` is NULL for none. */
int session_set_archive(mx_conn *conn, const char *directory);

/* As mx_restore, on a session that has yet to open its database. */
int session_restore(mx_conn *conn, const char *directory, mx_restore_request *request);

#endif
