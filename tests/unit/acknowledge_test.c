/* mx_set_acknowledgement. */
#include "tests/unit/connect.h"

#define QUEUE "CREATE TABLE q (n INT); INSERT INTO q VALUES (1), (2), (3)"
#define TAKE_STREAM "SELECT n FROM (DELETE FROM STREAM(q)) AS d"

/* Agrees as many times as the count says. */
static bool count_down(void *count)
{
    return (*(int *)count)-- > 0;
}

static void rows_are_confirmed_at_the_count_and_before_a_wait(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    mx_conn *other = connect_beside(conn);
    mx_stmt *cursor = must_open(conn, TAKE_STREAM);
    int left = 2;
    CU_ASSERT_EQUAL(mx_set_acknowledgement(cursor, -1, NULL, NULL), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_set_acknowledgement(cursor, 2, count_down, &left), MX_OK);
    static const char *const committed[] = { "1; 2; 3", "1; 2; 3", "3" };
    for (int i = 0; i < 3; i++) {
        CU_ASSERT_EQUAL(mx_try_fetch(cursor), MX_OK);
        CU_ASSERT_STRING_EQUAL(rows_of(other, "SELECT n FROM q"), committed[i]);
    }
    for (int i = 0; i < 2; i++)
        CU_ASSERT_EQUAL(mx_try_fetch(cursor), MX_WOULD_WAIT);
    CU_ASSERT_EQUAL(left, 0);
    CU_ASSERT_STRING_EQUAL(rows_of(other, "SELECT COUNT(*) FROM q"), "0");
    mx_close(other);
    mx_close(conn);
}

static void rows_that_are_not_confirmed_go_back(void)
{
    static const char *const queries[] = { TAKE_STREAM, "SELECT n FROM (DELETE FROM q) AS d" };
    for (int i = 0; i < 2; i++) {
        mx_conn *conn = connect_afresh(QUEUE);
        mx_stmt *cursor = must_open(conn, queries[i]);
        int left = 1;
        CU_ASSERT_EQUAL(mx_set_acknowledgement(cursor, 2, count_down, &left), MX_OK);
        for (int row = 0; row < 3; row++)
            CU_ASSERT_EQUAL(mx_try_fetch(cursor), MX_OK);
        CU_ASSERT_EQUAL(mx_try_fetch(cursor), MX_CANCELLED);
        CU_ASSERT_EQUAL(mx_transaction_state(conn), MX_TRANSACTION_NONE);
        CU_ASSERT_EQUAL(mx_rows_returned(conn), 1);
        CU_ASSERT_STRING_EQUAL(rows_of(conn, "SELECT n FROM q"), "3");
        mx_close(conn);
    }
}

static void returning_is_confirmed_as_a_whole(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    mx_stmt *change = must_prepare(conn, "DELETE FROM q WHERE n < 3 RETURNING n");
    for (int agrees = 0; agrees < 2; agrees++) {
        int left = agrees;
        CU_ASSERT_EQUAL(mx_set_acknowledgement(change, 1, count_down, &left), MX_OK);
        CU_ASSERT(mx_execute(change) == MX_OK && mx_fetch(change) == MX_OK && mx_fetch(change) == MX_OK);
        CU_ASSERT_EQUAL(mx_fetch(change), agrees ? MX_NO_DATA : MX_CANCELLED);
        CU_ASSERT_EQUAL(mx_transaction_state(conn), MX_TRANSACTION_NONE);
        CU_ASSERT_STRING_EQUAL(rows_of(conn, "SELECT n FROM q"), agrees ? "3" : "1; 2; 3");
    }
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(returning_is_confirmed_as_a_whole),
           UNIT_CASE(rows_are_confirmed_at_the_count_and_before_a_wait),
           UNIT_CASE(rows_that_are_not_confirmed_go_back))
