/* For tests of the public calls: steps that must succeed, or the case stops. */
#ifndef TESTS_UNIT_CONNECT_H
#define TESTS_UNIT_CONNECT_H

#include "mxengine.h"
#include "tests/unit/unit.h"

/* A connection to a new database, on which `setup` has been run. */
mx_conn *connect_afresh(const char *setup);
mx_conn *connect_beside(const mx_conn *conn);

void must_run(mx_conn *conn, const char *sql);
mx_stmt *must_prepare(mx_conn *conn, const char *sql); /* WITH HOLD */
mx_stmt *must_open(mx_conn *conn, const char *sql);

/* The rows as "1,a; 2,NULL". Valid until the next call. */
const char *rows_of(mx_conn *conn, const char *sql);

#endif
