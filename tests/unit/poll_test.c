/* The descriptor for event loops. A commit rings it before it returns, so these cases never wait for it, and
 * its timer could only make a missed ring look right, never the other way round. */
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/connect.h"

#define TABLES "CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TABLE c (n INT)"
#define TAKE_A "SELECT n FROM (DELETE FROM STREAM(a) FOR SKIP CONFLICT ACCESS) AS t"

static bool is_readable_within(mx_conn *conn, int milliseconds)
{
    struct pollfd watched = { .events = POLLIN };
    CU_ASSERT_EQUAL_FATAL(mx_poll_descriptor(conn, &watched.fd), MX_OK);
    return poll(&watched, 1, milliseconds) == 1;
}

static bool is_readable(mx_conn *conn)
{
    return is_readable_within(conn, 0);
}

/* Tries again if the timer happens to run out on the way. `second` may be NULL. */
static bool comes_to_rest(mx_conn *conn, mx_stmt *first, mx_stmt *second)
{
    for (int tries = 0; tries < 20; tries++) {
        CU_ASSERT_EQUAL(mx_try_fetch(first), MX_WOULD_WAIT);
        CU_ASSERT(second == NULL || mx_try_fetch(second) == MX_WOULD_WAIT);
        if (!is_readable(conn))
            return true;
    }
    return false;
}

static int64_t next_number(mx_stmt *cursor)
{
    return mx_try_fetch(cursor) == MX_OK ? mx_column_int64(cursor, 0) : -1;
}

static void it_is_readable_until_every_cursor_would_wait(void)
{
    mx_conn *conn = connect_afresh(TABLES);
    mx_conn *other = connect_beside(conn);
    CU_ASSERT_FALSE(is_readable(conn));
    mx_stmt *queue = must_open(conn, TAKE_A);
    mx_stmt *channel = must_open(conn, "SELECT n FROM STREAM(b)");
    CU_ASSERT_EQUAL(mx_try_fetch(queue), MX_WOULD_WAIT);
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_TRUE(comes_to_rest(conn, queue, channel));

    must_run(other, "INSERT INTO b VALUES (1), (2)");
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_EQUAL(next_number(channel), 1);
    CU_ASSERT_EQUAL(mx_try_fetch(queue), MX_WOULD_WAIT);
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_EQUAL(next_number(channel), 2);
    CU_ASSERT_TRUE(comes_to_rest(conn, queue, channel));

    must_run(other, "INSERT INTO a VALUES (3)");
    CU_ASSERT_TRUE(is_readable(conn));
    mx_free(queue);
    mx_free(channel);
    CU_ASSERT_FALSE(is_readable(conn));
    mx_close(other);
    mx_close(conn);
}

static void its_own_insert_and_rollback_ring_it(void)
{
    mx_conn *conn = connect_afresh(TABLES "; INSERT INTO a VALUES (1); BEGIN WORK");
    mx_stmt *queue = must_open(conn, TAKE_A);
    CU_ASSERT_EQUAL(next_number(queue), 1);
    CU_ASSERT_TRUE(comes_to_rest(conn, queue, NULL));
    must_run(conn, "INSERT INTO a VALUES (2)");
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_EQUAL(next_number(queue), 2);
    CU_ASSERT_TRUE(comes_to_rest(conn, queue, NULL));
    must_run(conn, "ROLLBACK WORK");
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_EQUAL(next_number(queue), 1);
    mx_close(conn);
}

static void the_end_of_a_held_row_rings_it_and_is_no_deadlock(void)
{
    mx_conn *conn = connect_afresh(TABLES "; INSERT INTO a VALUES (1), (2); INSERT INTO c VALUES (0)");
    mx_conn *other = connect_beside(conn);
    must_run(other, "CONTROL QUERY DEFAULT TIMEOUT '0'; BEGIN WORK; DELETE FROM a WHERE n = 1");
    must_run(conn, "BEGIN WORK; UPDATE c SET n = 1");
    mx_stmt *strict = must_open(conn, "SELECT n FROM (DELETE FROM STREAM(a)) AS t");
    CU_ASSERT_TRUE(
        comes_to_rest(conn, strict, must_open(conn, "SELECT n FROM (DELETE FROM STREAM(b)) AS t")));
    CU_ASSERT_EQUAL(mx_exec(other, "UPDATE c SET n = 2"), MX_LOCK_TIMEOUT);
    must_run(other, "COMMIT WORK");
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_EQUAL(next_number(strict), 2);
    mx_close(other);
    mx_close(conn);
}

/* A try that takes the row and puts it back rings, so it must not be made again and again. */
static void check_rests_while_held(const char *blocker, const char *query, const char *second_query)
{
    mx_conn *conn = connect_afresh(TABLES "; CREATE TABLE keyed (n INT, u INT UNIQUE)");
    mx_conn *other = connect_beside(conn);
    must_run(other, "CREATE VIEW locked AS SELECT n FROM c IN SHARE MODE; CREATE SUBSCRIPTION s ON a");
    must_run(other, "INSERT INTO a VALUES (1); INSERT INTO c VALUES (1); INSERT INTO keyed VALUES (1, 1)");
    must_run(other, "BEGIN WORK");
    must_run(other, blocker);
    must_run(conn, "CONTROL QUERY DEFAULT TIMEOUT '0'");
    mx_stmt *cursor = must_open(conn, query);
    CU_ASSERT_TRUE(comes_to_rest(conn, cursor, must_open(conn, second_query)));
    must_run(other, "ROLLBACK WORK");
    CU_ASSERT_TRUE(is_readable(conn));
    CU_ASSERT_EQUAL(next_number(cursor), 1);
    mx_close(other);
    mx_close(conn);
}

static void it_rests_while_a_joined_row_or_a_key_is_held(void)
{
    const char *joined = "SELECT c.n FROM (DELETE FROM STREAM(a)) AS t JOIN c ON c.n = t.n IN SHARE MODE";
    const char *channel = "SELECT n FROM STREAM(a) NATURAL JOIN locked";
    const char *subscription = "SELECT n FROM STREAM(a) SUBSCRIPTION s NATURAL JOIN locked";
    const char *keyed = "SELECT n FROM (UPDATE STREAM(keyed) SET u = 2) AS t";
    const char *idle = "SELECT n FROM (DELETE FROM STREAM(b)) AS t";
    check_rests_while_held("DELETE FROM c", joined, idle);
    check_rests_while_held("DELETE FROM c", joined, joined);
    check_rests_while_held("DELETE FROM c", channel, joined);
    check_rests_while_held("DELETE FROM c", subscription, idle);
    check_rests_while_held("INSERT INTO keyed VALUES (2, 2)", keyed, idle);
    check_rests_while_held("INSERT INTO keyed VALUES (2, 2)", keyed, keyed);
}

static void loops_that_hold_each_other_up_rest_until_one_commits(void)
{
    mx_conn *one = connect_afresh(TABLES "; INSERT INTO a VALUES (1), (2); INSERT INTO b VALUES (2), (1)");
    mx_conn *other = connect_beside(one);
    must_run(one, "INSERT INTO c VALUES (1), (2)");
    mx_stmt *up = must_open(one, "SELECT n FROM (DELETE FROM STREAM(a)) t NATURAL JOIN c IN EXCLUSIVE MODE");
    mx_stmt *down =
        must_open(other, "SELECT n FROM (DELETE FROM STREAM(b)) t NATURAL JOIN c IN EXCLUSIVE MODE");
    CU_ASSERT_EQUAL(next_number(up), 1);
    CU_ASSERT_EQUAL(next_number(down), 2);
    int tries = 0;
    while (tries < 20 && (is_readable(one) || is_readable(other))) {
        CU_ASSERT_EQUAL(mx_try_fetch(up), MX_WOULD_WAIT);
        CU_ASSERT_EQUAL(mx_try_fetch(down), MX_WOULD_WAIT);
        tries++;
    }
    CU_ASSERT(tries < 20);
    must_run(other, "COMMIT WORK");
    CU_ASSERT_TRUE(is_readable(one));
    CU_ASSERT_EQUAL(next_number(up), 2);
    mx_close(other);
    mx_close(one);
}

/* Whichever is woken for the row of `a`, the one that gets busy with `b` must not keep it from the other. */
static void a_busy_loop_passes_its_wake_ups_on(void)
{
    mx_conn *busy = connect_afresh(TABLES);
    mx_conn *idle = connect_beside(busy);
    mx_conn *publisher = connect_beside(busy);
    mx_stmt *idle_queue = must_open(idle, TAKE_A);
    mx_stmt *channel = must_open(busy, "SELECT n FROM STREAM(b)");
    CU_ASSERT_TRUE(comes_to_rest(idle, idle_queue, NULL));
    CU_ASSERT_TRUE(comes_to_rest(busy, must_open(busy, TAKE_A), channel));
    must_run(publisher, "INSERT INTO a VALUES (1); INSERT INTO b VALUES (2)");
    CU_ASSERT_EQUAL(next_number(channel), 2);
    CU_ASSERT_TRUE(is_readable(idle));
    CU_ASSERT_EQUAL(next_number(idle_queue), 1);
    mx_close(publisher);
    mx_close(idle);
    mx_close(busy);
}

static size_t count_fifos(const mx_conn *conn)
{
    char pattern[4096];
    glob_t found = { 0 };
    (void)snprintf(pattern, sizeof pattern, "%s/wake.*", mx_directory(conn));
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static _Noreturn void take_and_stop(const char *directory)
{
    mx_conn *conn;
    mx_stmt *stmt;
    int descriptor;
    if (mx_open(directory, NULL, &conn) == MX_OK && mx_poll_descriptor(conn, &descriptor) == MX_OK &&
        mx_prepare(conn, TAKE_A, 0, &stmt) == MX_OK && mx_execute(stmt) == MX_OK && mx_fetch(stmt) == MX_OK)
        (void)raise(SIGSTOP);
    _exit(1);
}

static void a_dead_process_gives_up_its_row_and_its_fifo(void)
{
    mx_conn *conn = connect_afresh(TABLES "; INSERT INTO a VALUES (1)");
    pid_t child = fork();
    if (child == 0)
        take_and_stop(mx_directory(conn));
    int status;
    CU_ASSERT_FATAL(child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    mx_stmt *queue = must_open(conn, TAKE_A);
    CU_ASSERT_TRUE(comes_to_rest(conn, queue, NULL));
    CU_ASSERT_EQUAL(count_fifos(conn), 2);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    CU_ASSERT_TRUE(is_readable_within(conn, 60000));
    CU_ASSERT_EQUAL(next_number(queue), 1);
    CU_ASSERT_EQUAL(count_fifos(conn), 1);

    mx_conn *other = connect_beside(conn);
    mx_close(conn);
    CU_ASSERT_EQUAL(count_fifos(other), 0);
    mx_close(other);
}

UNIT_SUITE(UNIT_CASE(it_is_readable_until_every_cursor_would_wait),
           UNIT_CASE(its_own_insert_and_rollback_ring_it),
           UNIT_CASE(the_end_of_a_held_row_rings_it_and_is_no_deadlock),
           UNIT_CASE(it_rests_while_a_joined_row_or_a_key_is_held),
           UNIT_CASE(loops_that_hold_each_other_up_rest_until_one_commits),
           UNIT_CASE(a_busy_loop_passes_its_wake_ups_on),
           UNIT_CASE(a_dead_process_gives_up_its_row_and_its_fifo))
