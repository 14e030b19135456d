/* Rowsets, blobs and the SYSKEY of a commit, through the public calls. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/connect.h"

#define QUEUE "CREATE TABLE q (n INT, tries INT DEFAULT 0); INSERT INTO q (n) VALUES (1), (2), (3), (4), (5)"
#define DEQUEUE "SELECT n FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS t"

static int32_t numbers[8];
static const mx_array number_array = { .kind = MX_ARRAY_INT32, .values = numbers };

/* The number of rows, or else the code. */
static int fetch_numbers(mx_stmt *stmt, int capacity)
{
    int count = -1;
    int code = mx_fetch_rows(stmt, &number_array, 1, capacity, &count);
    CU_ASSERT_EQUAL(code == MX_OK, count > 0);
    return code == MX_OK ? count : code;
}

static void every_kind_of_array_goes_in_and_comes_back(void)
{
    mx_conn *conn =
        connect_afresh("CREATE TABLE t (a INT, b LARGEINT, c FLOAT, d VARCHAR(9), e BLOB, f DATE)");
    int32_t a[3] = { INT32_MIN, 2 };
    int64_t b[3] = { INT64_MAX, 0 };
    double c[3] = { 0.25, -1 };
    const char *d[3] = { "é", "" };
    const void *e[3] = { "\0\xFF", NULL };
    size_t lengths[3] = { 2, 0 };
    bool nulls[3] = { false, true };
    mx_array arrays[] = { { MX_ARRAY_INT32, a, NULL, NULL },   { MX_ARRAY_INT64, b, NULL, nulls },
                          { MX_ARRAY_DOUBLE, c, NULL, NULL },  { MX_ARRAY_TEXT, d, NULL, NULL },
                          { MX_ARRAY_BLOB, e, lengths, NULL }, { MX_ARRAY_NONE, NULL, NULL, NULL } };
    mx_stmt *insert = must_prepare(conn, "INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)");
    CU_ASSERT_EQUAL(mx_bind_text(insert, 5, "2026-01-31", 10), MX_OK);
    CU_ASSERT_EQUAL(mx_execute_rows(insert, arrays, 6, 2), MX_OK);
    CU_ASSERT_EQUAL(mx_row_count(conn), 2);
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT * FROM t"),
                     "-2147483648,9223372036854775807,0.25,é,00FF,2026-01-31; 2,NULL,-1,,,2026-01-31");

    int count;
    mx_stmt *select = must_open(conn, "SELECT * FROM t ORDER BY SYSKEY DESC");
    CU_ASSERT_EQUAL_FATAL(mx_fetch_rows(select, arrays, 6, 3, &count), MX_OK);
    CU_ASSERT_EQUAL(count, 2);
    CU_ASSERT(a[0] == 2 && nulls[0] && c[0] == -1 && lengths[0] == 0 && e[0] != NULL);
    CU_ASSERT(a[1] == INT32_MIN && !nulls[1] && b[1] == INT64_MAX && c[1] == 0.25);
    CU_ASSERT(lengths[1] == 2 && memcmp(e[1], "\0\xFF", 2) == 0);
    UNIT_ASSERT_TEXT(d[0], "");
    UNIT_ASSERT_TEXT(d[1], "é");
    CU_ASSERT_PTR_NULL(mx_column_text(select, 0, NULL));
    CU_ASSERT_EQUAL(mx_fetch_rows(select, arrays, 6, 3, &count), MX_NO_DATA);
    mx_close(conn);
}

static void a_failed_row_undoes_its_rowset_and_is_named(void)
{
    mx_conn *conn = connect_afresh("CREATE TABLE t (n INT PRIMARY KEY)");
    mx_stmt *insert = must_prepare(conn, "INSERT INTO t VALUES (?)");
    mx_array array = { .kind = MX_ARRAY_INT64, .values = (int64_t[]){ 1, 2, 1 } };
    CU_ASSERT_EQUAL(mx_execute_rows(insert, &array, 1, 3), MX_DUPLICATE_KEY);
    CU_ASSERT_EQUAL(mx_condition_at(conn, 0)->row, 2);
    CU_ASSERT_EQUAL(mx_row_count(conn), 0);

    must_run(conn, "BEGIN WORK; INSERT INTO t VALUES (9)");
    array.values = (int64_t[]){ 1, INT64_MAX };
    CU_ASSERT_EQUAL(mx_execute_rows(insert, &array, 1, 2), -8411);
    CU_ASSERT_EQUAL(mx_condition_at(conn, 0)->row, 1);
    CU_ASSERT_EQUAL(mx_execute_rows(insert, &array, 1, 0), MX_OK);
    must_run(conn, "COMMIT WORK");
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT * FROM t"), "9");
    mx_close(conn);
}

static void each_row_sees_the_ones_before(void)
{
    mx_conn *conn = connect_afresh("CREATE TABLE t (n INT); INSERT INTO t VALUES (0)");
    mx_array array = { .kind = MX_ARRAY_INT32, .values = (int32_t[]){ 1, 2, 3 } };
    CU_ASSERT_EQUAL(mx_execute_rows(must_prepare(conn, "UPDATE t SET n = n * 10 + ?"), &array, 1, 3), MX_OK);
    CU_ASSERT_EQUAL(mx_row_count(conn), 3);
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT * FROM t"), "123");
    CU_ASSERT_EQUAL(mx_execute_rows(must_prepare(conn, "SELECT n + ? FROM t"), &array, 1, 3), MX_MISUSE);
    mx_close(conn);
}

static void a_stream_gives_what_is_there_and_takes_no_more(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    mx_conn *other = connect_beside(conn);
    mx_stmt *taker = must_open(conn, DEQUEUE);
    CU_ASSERT_EQUAL(fetch_numbers(taker, 2), 2);
    CU_ASSERT_EQUAL(mx_rows_taken(conn), 2);
    UNIT_ASSERT_TEXT(rows_of(other, "SELECT n FROM q FOR SKIP CONFLICT ACCESS"), "3; 4; 5");
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), 3);
    CU_ASSERT(numbers[0] == 3 && numbers[2] == 5);
    int count;
    CU_ASSERT_EQUAL(mx_try_fetch_rows(taker, &number_array, 1, 8, &count), MX_WOULD_WAIT);
    CU_ASSERT_EQUAL(fetch_numbers(must_open(other, "SELECT n FROM STREAM(q)"), 8), 5);
    mx_close(other);
    mx_close(conn);
}

static void a_held_row_ends_a_strict_rowset(void)
{
    mx_conn *conn = connect_afresh(QUEUE "; CONTROL QUERY DEFAULT TIMEOUT '0'");
    mx_conn *other = connect_beside(conn);
    must_run(other, "BEGIN WORK; DELETE FROM q WHERE n = 3");
    mx_stmt *taker = must_open(conn, "SELECT n FROM (DELETE FROM STREAM(q)) AS t");
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), 2);
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), MX_LOCK_TIMEOUT);
    mx_close(other);
    mx_close(conn);
}

static void a_held_match_ends_a_rowset_between_queue_rows(void)
{
    mx_conn *conn = connect_afresh(QUEUE "; CREATE TABLE lines (n INT, line INT, PRIMARY KEY (n, line))");
    mx_conn *other = connect_beside(conn);
    must_run(other, "INSERT INTO lines VALUES (1, 11), (1, 12), (2, 21), (2, 22)");
    must_run(other, "BEGIN WORK; DELETE FROM lines WHERE n = 2 AND line = 22");
    must_run(conn, "CONTROL QUERY DEFAULT TIMEOUT '0'");
    mx_stmt *taker =
        must_open(conn, "SELECT line FROM (DELETE FROM STREAM(q)) AS t NATURAL JOIN lines IN SHARE MODE");
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), 2);
    CU_ASSERT_EQUAL(numbers[1], 12);
    CU_ASSERT_EQUAL(mx_close_cursor(taker), MX_OK);
    UNIT_ASSERT_TEXT(rows_of(other, "SELECT MIN(n) FROM q"), "2");
    mx_close(other);
    mx_close(conn);
}

static void only_a_later_fetch_acknowledges(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    mx_conn *other = connect_beside(conn);
    mx_stmt *pass = must_open(conn, "SELECT n FROM (DELETE FROM q WHERE n > 3) AS t");
    CU_ASSERT_EQUAL(fetch_numbers(pass, 8), 2);
    UNIT_ASSERT_TEXT(rows_of(other, "SELECT COUNT(*) FROM q"), "5");
    CU_ASSERT_EQUAL(fetch_numbers(pass, 8), MX_NO_DATA);
    UNIT_ASSERT_TEXT(rows_of(other, "SELECT COUNT(*) FROM q"), "3");

    must_run(conn, "CONTROL QUERY DEFAULT STREAM_COMMIT_ROWS '2'");
    mx_stmt *taker = must_open(conn, DEQUEUE);
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), 2);
    UNIT_ASSERT_TEXT(rows_of(other, "SELECT COUNT(*) FROM q"), "3");
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), 1);
    UNIT_ASSERT_TEXT(rows_of(other, "SELECT n FROM q"), "3");
    mx_close(other);
    mx_close(conn);
}

static void a_row_that_cannot_be_stored_sends_its_rowset_back(void)
{
    mx_conn *conn = connect_afresh(QUEUE "; UPDATE q SET n = NULL WHERE n = 4; BEGIN WORK");
    mx_stmt *taker = must_open(conn, "SELECT n FROM (DELETE FROM STREAM(q) SET ON ROLLBACK tries = 1) AS t");
    CU_ASSERT_EQUAL(fetch_numbers(taker, 2), 2);
    CU_ASSERT_EQUAL(fetch_numbers(taker, 8), MX_NO_INDICATOR);
    CU_ASSERT_EQUAL(mx_condition_at(conn, 0)->row, 1);
    CU_ASSERT_EQUAL(mx_rows_taken(conn), 2);
    must_run(conn, "COMMIT WORK");
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT * FROM q"), "3,1; NULL,1; 5,0");
    mx_close(conn);
}

static void sorted_and_returned_rows_end_once(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    const char *queries[] = { "SELECT n FROM q GROUP BY n ORDER BY -n", "DELETE FROM q RETURNING n" };
    for (int i = 0; i < 2; i++) {
        mx_stmt *stmt = must_open(conn, queries[i]);
        CU_ASSERT_EQUAL(fetch_numbers(stmt, 3), 3);
        CU_ASSERT_EQUAL(fetch_numbers(stmt, 3), 2);
        CU_ASSERT_EQUAL(numbers[1], i == 0 ? 1 : 5);
        CU_ASSERT_EQUAL(fetch_numbers(stmt, 3), MX_NO_DATA);
    }
    mx_close(conn);
}

static void blobs_keep_every_byte(void)
{
    mx_conn *conn = connect_afresh("CREATE TABLE t (b BLOB, s TEXT)");
    unsigned char bytes[256];
    for (int i = 0; i < 256; i++)
        bytes[i] = (unsigned char)i;
    mx_stmt *insert = must_prepare(conn, "INSERT INTO t VALUES (?, ?)");
    CU_ASSERT_EQUAL(mx_bind_blob(insert, 0, bytes, sizeof bytes), MX_OK);
    CU_ASSERT_EQUAL(mx_bind_blob(insert, 1, bytes, sizeof bytes), -8433);
    CU_ASSERT_EQUAL(mx_bind_text(insert, 1, "a\0b", 3), MX_OK);
    CU_ASSERT_EQUAL(mx_execute(insert), MX_OK);

    size_t length;
    mx_stmt *select = must_open(conn, "SELECT b, s, 1, CAST(NULL AS BLOB) FROM t");
    CU_ASSERT_EQUAL_FATAL(mx_fetch(select), MX_OK);
    const void *blob = mx_column_blob(select, 0, &length);
    CU_ASSERT(length == sizeof bytes && memcmp(blob, bytes, length) == 0);
    blob = mx_column_blob(select, 1, &length);
    CU_ASSERT(length == 3 && memcmp(blob, "a\0b", length) == 0);
    CU_ASSERT(mx_column_blob(select, 3, &length) == NULL && mx_condition_count(conn) == 0);
    CU_ASSERT(mx_column_blob(select, 2, &length) == NULL && mx_condition_count(conn) == 1);
    mx_close(conn);
}

static void the_last_syskey_is_that_of_a_row(void)
{
    mx_conn *conn = connect_afresh("CREATE TABLE t (n INT); CREATE TABLE keyed (n INT PRIMARY KEY)");
    must_run(conn, "BEGIN WORK; INSERT INTO t VALUES (1), (2), (3); DELETE FROM t WHERE n = 3");
    must_run(conn, "SAVEPOINT s; INSERT INTO t VALUES (4); ROLLBACK TO SAVEPOINT s");
    CU_ASSERT_EQUAL(mx_last_syskey(conn), 0);
    must_run(conn, "COMMIT WORK");
    int64_t syskey = strtoll(rows_of(conn, "SELECT SYSKEY FROM t WHERE n = 2"), NULL, 10);
    CU_ASSERT_EQUAL(mx_last_syskey(conn), syskey);
    must_run(conn, "DELETE FROM t WHERE n = 7");
    CU_ASSERT_EQUAL(mx_last_syskey(conn), syskey);
    must_run(conn, "INSERT INTO keyed VALUES (1)");
    CU_ASSERT_EQUAL(mx_last_syskey(conn), 0);
    mx_close(conn);
}

static void a_failed_move_counts_its_rows_as_returned(void)
{
    mx_conn *conn = connect_afresh(QUEUE "; CREATE TABLE moved (n INT CHECK (n <> 3))");
    CU_ASSERT(mx_exec(conn, "INSERT INTO moved SELECT n FROM (DELETE FROM q) AS t") < 0);
    CU_ASSERT_EQUAL(mx_rows_returned(conn), 3);

    must_run(conn, "BEGIN WORK");
    mx_stmt *move = must_prepare(conn, "INSERT INTO moved SELECT n FROM (DELETE FROM q WHERE n = ?) AS t");
    numbers[0] = 1;
    numbers[1] = 3;
    CU_ASSERT(mx_execute_rows(move, &number_array, 1, 2) < 0);
    CU_ASSERT_EQUAL(mx_rows_returned(conn), 5);
    CU_ASSERT_EQUAL(mx_rows_taken(conn), 0);
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT COUNT(*) FROM q"), "5");
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(every_kind_of_array_goes_in_and_comes_back),
           UNIT_CASE(a_failed_row_undoes_its_rowset_and_is_named), UNIT_CASE(each_row_sees_the_ones_before),
           UNIT_CASE(a_stream_gives_what_is_there_and_takes_no_more),
           UNIT_CASE(a_held_row_ends_a_strict_rowset),
           UNIT_CASE(a_held_match_ends_a_rowset_between_queue_rows),
           UNIT_CASE(only_a_later_fetch_acknowledges),
           UNIT_CASE(a_row_that_cannot_be_stored_sends_its_rowset_back),
           UNIT_CASE(sorted_and_returned_rows_end_once), UNIT_CASE(blobs_keep_every_byte),
           UNIT_CASE(the_last_syskey_is_that_of_a_row), UNIT_CASE(a_failed_move_counts_its_rows_as_returned))
