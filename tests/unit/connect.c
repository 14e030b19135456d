/* Each database is a new directory under the test's own. */
#include "tests/unit/connect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const mx_conn *conn, int code)
{
    if (code < 0)
        printf("# %s\n", mx_error_message(conn));
    CU_ASSERT_FATAL(code >= 0);
}

static mx_conn *connect_to(const char *directory)
{
    mx_conn *conn;
    int code = mx_open(directory, "durability=write cache_size=1M", &conn);
    check(conn, code);
    return conn;
}

mx_conn *connect_afresh(const char *setup)
{
    char directory[] = "db.XXXXXX";
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(directory));
    mx_conn *conn = connect_to(directory);
    must_run(conn, setup);
    return conn;
}

mx_conn *connect_beside(const mx_conn *conn)
{
    return connect_to(mx_directory(conn));
}

void must_run(mx_conn *conn, const char *sql)
{
    check(conn, mx_exec(conn, sql));
}

mx_stmt *must_prepare(mx_conn *conn, const char *sql)
{
    mx_stmt *stmt;
    check(conn, mx_prepare(conn, sql, MX_WITH_HOLD, &stmt));
    return stmt;
}

mx_stmt *must_open(mx_conn *conn, const char *sql)
{
    mx_stmt *stmt = must_prepare(conn, sql);
    check(conn, mx_execute(stmt));
    return stmt;
}

const char *rows_of(mx_conn *conn, const char *sql)
{
    static char text[4096];
    mx_stmt *stmt = must_open(conn, sql);
    text[0] = '\0';
    int code;
    for (const char *gap = ""; (code = mx_fetch(stmt)) == MX_OK; gap = "; ") {
        for (int i = 0; i < mx_column_count(stmt); i++) {
            const char *cell = mx_column_text(stmt, i, NULL);
            size_t used = strlen(text);
            (void)snprintf(text + used, sizeof text - used, "%s%s", i == 0 ? gap : ",", cell ? cell : "NULL");
        }
    }
    check(conn, code);
    mx_free(stmt);
    return text;
}
