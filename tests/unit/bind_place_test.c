/* An error that arises in a view or a CHECK is placed in the statement that was typed. */
#include <string.h>

#include "mxengine.h"
#include "tests/unit/unit.h"

static mx_conn *open_with_views(const char *directory)
{
    mx_conn *conn = NULL;
    CU_ASSERT_EQUAL_FATAL(mx_open(directory, NULL, &conn), MX_OK);
    CU_ASSERT_EQUAL_FATAL(mx_exec(conn,
                                  "CREATE TABLE t (n INT, CHECK (n IS NULL OR n < 99 AND 1 / (n - 5) < 9));"
                                  "INSERT INTO t VALUES (0);"
                                  "CREATE VIEW ratios AS SELECT n, n + n + n + n + 1 / n AS r FROM t;"
                                  "CREATE VIEW large AS SELECT n FROM ratios WHERE r > 1;"
                                  "CREATE VIEW feed AS SELECT n FROM STREAM(t)"),
                          MX_OK);
    return conn;
}

static void assert_fails_at(mx_conn *conn, const char *sql, int number, const char *place)
{
    CU_ASSERT_EQUAL_FATAL(mx_exec(conn, sql), -number);
    const mx_condition *error = mx_condition_at(conn, 0);
    CU_ASSERT_EQUAL(error->offset, strstr(sql, place) - sql);
    CU_ASSERT_EQUAL(error->length, (int)strlen(place));
}

static void a_failure_while_running_is_placed_at_the_mention(void)
{
    mx_conn *conn = open_with_views("running");
    assert_fails_at(conn, "INSERT INTO t SELECT r FROM ratios", 8419, "ratios");
    assert_fails_at(conn, "INSERT INTO t SELECT n FROM large", 8419, "large");
    assert_fails_at(conn, "DELETE FROM large", 8419, "large");
    assert_fails_at(conn, "UPDATE t SET n = 5", 8419, "t");
    CU_ASSERT_EQUAL(mx_close(conn), MX_OK);
}

static void a_refusal_is_placed_at_the_mention_and_names_the_view(void)
{
    mx_conn *conn = open_with_views("refusal");
    assert_fails_at(conn, "SELECT n FROM feed IN SHARE MODE", 3242, "feed");
    CU_ASSERT_PTR_NOT_NULL(strstr(mx_error_message(conn), "inside view MX.PUBLIC.FEED"));
    CU_ASSERT_EQUAL(mx_close(conn), MX_OK);
}

UNIT_SUITE(UNIT_CASE(a_failure_while_running_is_placed_at_the_mention),
           UNIT_CASE(a_refusal_is_placed_at_the_mention_and_names_the_view))
