/* ErrorResponse and NoticeResponse, with PostgreSQL's SQLSTATEs. */
#ifndef SERVER_WIRE_REPORT_H
#define SERVER_WIRE_REPORT_H

#include "mxengine.h"
#include "server/wire/wire.h"

/* The severity is FATAL, ERROR or WARNING. Always false. */
bool report(struct wire *wire, const char *severity, const char *sqlstate, const char *format, ...)
    PRINTF_LIKE(4);

/* The connection's diagnostics. `sql` is what their places count from, or NULL. */
void report_conditions(struct wire *wire, const mx_conn *conn, const char *error_severity, const char *sql);

/* A name as PostgreSQL would have stored it: in lower case, if it is regular. With its NUL. */
void put_name(struct bytes *bytes, const char *name);

/* The error for a prepared statement whose columns DDL has changed. Always false. */
bool report_changed_columns(struct wire *wire);

#endif
