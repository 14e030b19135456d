/* A locking cursor beside a connection that moves, swaps and deletes keys at random between its fetches. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/connect.h"

enum {
    ROWS = 12,
    KEYS = 20,
    ROUNDS = 40
};

/* Each row has a number that never changes. A statement that collides with a key or a lock changes nothing.
 */
static void meddle(mx_conn *other, unsigned *seed, bool is_deleted[ROWS])
{
    char sql[128];
    int row = rand_r(seed) % ROWS;
    int kind = rand_r(seed) % 8;
    if (kind == 0)
        snprintf(sql, sizeof sql, "DELETE FROM t WHERE n = %d", row);
    else if (kind < 4)
        snprintf(sql, sizeof sql, "UPDATE t SET k = %d - k WHERE n IN (%d, %d)", KEYS, row,
                 rand_r(seed) % ROWS);
    else
        snprintf(sql, sizeof sql, "UPDATE t SET k = %d WHERE n = %d", rand_r(seed) % KEYS, row);
    int code = mx_exec(other, sql);
    CU_ASSERT(code == MX_OK || code == -8102 || code == -8551);
    is_deleted[row] |= kind == 0 && code == MX_OK;
}

static void run_round(mx_conn *conn, mx_conn *other, unsigned seed)
{
    must_run(conn, "DELETE FROM t; INSERT INTO t SELECT n, n FROM numbers");
    int times_returned[ROWS] = { 0 };
    bool is_deleted[ROWS] = { false };
    mx_stmt *cursor = must_open(conn, "SELECT n FROM t IN EXCLUSIVE MODE");
    int code = MX_OK;
    while (code == MX_OK) {
        for (int changes = rand_r(&seed) % 6; changes > 0; changes--)
            meddle(other, &seed, is_deleted);
        if ((code = mx_fetch(cursor)) == MX_OK)
            times_returned[mx_column_int64(cursor, 0)]++;
    }
    CU_ASSERT_EQUAL(code, MX_NO_DATA);
    for (int row = 0; row < ROWS; row++)
        CU_ASSERT_EQUAL(times_returned[row], is_deleted[row] ? 0 : 1);
    mx_free(cursor);
}

static void each_row_that_survives_is_returned_once(void)
{
    mx_conn *conn = connect_afresh(
        "CREATE TABLE t (k INT PRIMARY KEY, n INT); CREATE TABLE numbers (n INT);"
        "INSERT INTO numbers VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11)");
    mx_conn *other = connect_beside(conn);
    must_run(other, "SET TABLE * TIMEOUT 0; CONTROL QUERY DEFAULT DURABILITY 'WRITE'");
    for (unsigned seed = 1; seed <= ROUNDS; seed++)
        run_round(conn, other, seed);
    mx_close(other);
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(each_row_that_survives_is_returned_once))
