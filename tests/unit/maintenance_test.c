/* Backups and VACUUM, with another connection's work done in the middle of them by the progress callback. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/connect.h"

#define QUEUE                                                                                                \
    "CREATE TABLE q (n INT PRIMARY KEY, body TEXT); CREATE INDEX q_body ON q (body);"                        \
    "CREATE TABLE d (n INT); INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"         \
    "INSERT INTO q SELECT n, REPEAT('x', 300) || CAST(n AS TEXT) FROM"                                       \
    " (SELECT 2 * (a.n * 1000 + b.n * 100 + c.n * 10 + e.n) AS n FROM d a, d b, d c, d e WHERE a.n < 3) AS " \
    "x"

/* Runs `sql` on the other connection at each call from the first to the last; no `sql` is a cancel. */
struct meddler {
    mx_conn *conn;
    mx_conn *other;
    const char *sql;
    int first;
    int last;
    int calls;
    bool has_ended;
};

static void meddle(void *context, const char *activity, double fraction)
{
    struct meddler *meddler = context;
    CU_ASSERT(fraction >= 0 && fraction <= 1);
    meddler->has_ended = activity == NULL;
    if (activity == NULL || ++meddler->calls < meddler->first || meddler->calls > meddler->last)
        return;
    if (meddler->sql == NULL)
        mx_cancel(meddler->conn);
    else
        must_run(meddler->other, meddler->sql);
}

static mx_conn *connect_with(struct meddler *meddler)
{
    meddler->conn = connect_afresh(QUEUE);
    meddler->other = connect_beside(meddler->conn);
    CU_ASSERT_EQUAL(mx_set_progress(meddler->conn, meddle, meddler), MX_OK);
    return meddler->conn;
}

static void check_and_close(struct meddler *meddler)
{
    CU_ASSERT(meddler->calls >= meddler->first && meddler->has_ended);
    CU_ASSERT_EQUAL(mx_check(meddler->other, NULL, NULL), MX_OK);
    mx_close(meddler->other);
    mx_close(meddler->conn);
}

struct usage {
    size_t files;
    off_t bytes;
};

static struct usage usage_of(const mx_conn *conn, const char *pattern)
{
    char path[4096];
    glob_t found;
    snprintf(path, sizeof path, "%s/%s", mx_directory(conn), pattern);
    CU_ASSERT_EQUAL_FATAL(glob(path, 0, NULL, &found), 0);
    struct usage usage = { .files = found.gl_pathc };
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        usage.bytes += stat(found.gl_pathv[i], &file) == 0 ? file.st_size : 0;
    }
    globfree(&found);
    return usage;
}

static void assert_copy_has(const char *directory, const char *sql, const char *rows)
{
    mx_conn *copy;
    CU_ASSERT_EQUAL_FATAL(mx_open_existing(directory, NULL, &copy), MX_OK);
    CU_ASSERT_EQUAL(mx_check(copy, NULL, NULL), MX_OK);
    UNIT_ASSERT_TEXT(rows_of(copy, sql), rows);
    mx_close(copy);
}

static void vacuum_shrinks_the_files_under_an_open_stream(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    mx_conn *other = connect_beside(conn);
    must_run(conn, "VACUUM; DELETE FROM q WHERE n > 0");
    mx_stmt *stream = must_open(other, "SELECT n FROM (DELETE FROM STREAM(q)) AS m");
    must_run(other, "BEGIN WORK");
    CU_ASSERT_EQUAL(mx_fetch(stream), MX_OK);
    struct usage before = usage_of(conn, "tree.*");
    must_run(conn, "VACUUM q; INSERT INTO q VALUES (7, 'after')");
    struct usage after = usage_of(conn, "tree.*");
    CU_ASSERT(before.bytes > 2000000 && after.bytes < 100000 && after.files == before.files);
    CU_ASSERT(mx_fetch(stream) == MX_OK && mx_column_int64(stream, 0) == 7);
    must_run(other, "ROLLBACK WORK");
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT n FROM q ORDER BY body"), "7; 0");
    must_run(conn, "DROP TABLE q");
    CU_ASSERT_EQUAL(usage_of(conn, "tree.*").files, before.files - 2);
    CU_ASSERT_EQUAL(mx_check(conn, NULL, NULL), MX_OK);
    mx_close(other);
    mx_close(conn);
}

static void the_files_of_a_dropped_table_go_with_its_last_query(void)
{
    mx_conn *conn = connect_afresh(QUEUE);
    mx_conn *other = connect_beside(conn);
    size_t files = usage_of(conn, "tree.*").files;
    mx_stmt *query = must_open(other, "SELECT COUNT(*) FROM q");
    must_run(conn, "DROP TABLE q");
    CU_ASSERT_EQUAL(usage_of(conn, "tree.*").files, files);
    CU_ASSERT_EQUAL(mx_check(conn, NULL, NULL), MX_OK);
    CU_ASSERT(mx_fetch(query) == MX_OK && mx_column_int64(query, 0) == 3000);
    mx_free(query);
    CU_ASSERT_EQUAL(usage_of(conn, "tree.*").files, files - 2);
    mx_close(other);
    mx_close(conn);
}

static void vacuum_keeps_changes_on_both_sides_of_its_place(void)
{
    struct meddler meddler = { .first = 1,
                               .last = 1000,
                               .sql = "DELETE FROM q WHERE n = (SELECT MIN(n) FROM q WHERE n >= 0);"
                                      "INSERT INTO q SELECT -ABS(MIN(n)) - 1, 'low' FROM q;"
                                      "UPDATE q SET body = 'new' WHERE n = (SELECT MAX(n) FROM q)" };
    mx_conn *conn = connect_with(&meddler);
    must_run(conn, "VACUUM q");
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%d,%d", meddler.calls * 2, 3000 - meddler.calls);
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT MIN(n), COUNT(*) FROM q WHERE n >= 0"), wanted);
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT COUNT(*) FROM q"), "3000");
    CU_ASSERT(meddler.calls > 3);
    check_and_close(&meddler);
}

static void vacuum_and_check_pass_over_a_table_that_is_dropped(void)
{
    struct meddler meddler = { .first = 5, .last = 5, .sql = "DROP TABLE q" };
    must_run(connect_with(&meddler), "VACUUM");
    CU_ASSERT_EQUAL(usage_of(meddler.conn, "tree.*").files, 3);
    check_and_close(&meddler);
    for (int call = 11; call < 36; call += 6) {
        meddler = (struct meddler){ .first = call, .last = call, .sql = "DROP TABLE q" };
        CU_ASSERT_EQUAL(mx_check(connect_with(&meddler), NULL, NULL), MX_OK);
        check_and_close(&meddler);
    }
}

static void a_cancel_stops_each_and_leaves_nothing(void)
{
    struct meddler meddler = { .first = 3, .last = 3 };
    mx_conn *conn = connect_with(&meddler);
    size_t files = usage_of(conn, "tree.*").files;
    CU_ASSERT_EQUAL(mx_exec(conn, "VACUUM q"), MX_CANCELLED);
    CU_ASSERT_EQUAL(usage_of(conn, "tree.*").files, files);
    meddler.calls = 0;
    CU_ASSERT_EQUAL(mx_check(conn, NULL, NULL), MX_CANCELLED);
    meddler.calls = 0;
    CU_ASSERT_EQUAL(mx_backup(conn, "cancelled"), MX_CANCELLED);
    CU_ASSERT_NOT_EQUAL(access("cancelled", F_OK), 0);
    for (int i = 0; i < 6; i++)
        must_run(conn, "UPDATE q SET body = body || 'y'");
    CU_ASSERT(usage_of(conn, "wal.*").files <= 2);
    check_and_close(&meddler);
}

static void a_backup_follows_trees_that_come_go_and_move(void)
{
    for (int call = 1; call < 12; call += 3) {
        struct meddler meddler = {
            .first = call,
            .last = call,
            .sql = "CREATE TABLE r AS SELECT * FROM q; DROP TABLE d;"
                   "UPDATE q SET body = body || 'y'; DELETE FROM q WHERE n >= 10; VACUUM"
        };
        char directory[32];
        snprintf(directory, sizeof directory, "moved.%d", call);
        CU_ASSERT_EQUAL(mx_backup(connect_with(&meddler), directory), MX_OK);
        assert_copy_has(directory, "SELECT COUNT(*), (SELECT COUNT(*) FROM r) FROM q", "5,3000");
        check_and_close(&meddler);
    }
}

static void a_backup_has_held_rows_as_after_a_crash(void)
{
    mx_conn *conn = connect_afresh("CREATE TABLE t (tries INT); INSERT INTO t VALUES (0), (0), (0);"
                                   "DELETE FROM t WHERE SYSKEY = 1");
    must_run(conn, "BEGIN WORK; INSERT INTO t VALUES (9); CREATE TABLE unborn (n INT)");
    mx_stmt *queue = must_open(conn, "SELECT * FROM (DELETE FROM STREAM(t) SET ON ROLLBACK tries = 1) AS m");
    CU_ASSERT_EQUAL(mx_fetch(queue), MX_OK);
    CU_ASSERT_EQUAL(mx_backup(conn, "held"), MX_OK);
    must_run(conn, "COMMIT WORK");
    assert_copy_has("held", "SELECT SYSKEY, tries FROM t", "2,1; 3,0");
    mx_close(conn);
}

static void a_subscription_keeps_its_place_through_both(void)
{
    static const char *const next = "SELECT [FIRST 1] n FROM STREAM(t) SUBSCRIPTION s";
    mx_conn *conn = connect_afresh("CREATE TABLE t (n INT, body TEXT); CREATE SUBSCRIPTION s ON t;"
                                   "INSERT INTO t VALUES (1, 'x'), (2, REPEAT('x', 50000)); DELETE FROM t");
    UNIT_ASSERT_TEXT(rows_of(conn, next), "1");
    must_run(conn, "VACUUM");
    UNIT_ASSERT_TEXT(rows_of(conn, "SELECT bytes_on_disk FROM information_schema.table_activity"), "0");
    CU_ASSERT_EQUAL(mx_backup(conn, "subscribed"), MX_OK);
    assert_copy_has("subscribed", next, "2");
    UNIT_ASSERT_TEXT(rows_of(conn, next), "2");
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(vacuum_shrinks_the_files_under_an_open_stream),
           UNIT_CASE(the_files_of_a_dropped_table_go_with_its_last_query),
           UNIT_CASE(vacuum_keeps_changes_on_both_sides_of_its_place),
           UNIT_CASE(vacuum_and_check_pass_over_a_table_that_is_dropped),
           UNIT_CASE(a_cancel_stops_each_and_leaves_nothing),
           UNIT_CASE(a_backup_follows_trees_that_come_go_and_move),
           UNIT_CASE(a_backup_has_held_rows_as_after_a_crash),
           UNIT_CASE(a_subscription_keeps_its_place_through_both))
