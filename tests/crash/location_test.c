/* A database is moved, removed or restored over under a connection, which must then fail, and leave alone
 * whatever has taken its place. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "storage/os/crash_point.h"
#include "tests/crash/cue.h"
#include "tests/crash/disk.h"

#define GONE "moved, removed or replaced"
#define FINGERPRINT "cksum db/format db/tree.* db/control && ls db"

/* "backup" is made while the connection is open, "closed" before it was, and "live" by cp while it is idle.
 */
static const struct way {
    const char *command;
    bool keeps_directory;
} ways[] = {
    { "mv db old && mv backup db", false },
    { "rm -r db && cp -r backup db", false },
    { "rm -r db && cp -a live db", false },
    { "rm db/* && cp backup/* db", true },
    { "cp backup/* db", true },
    { "cp -a closed/. db", true },
    { "mv backup/* db", true },
};

static const char *command_in_commit;

static void shell(const char *command)
{
    if (system(command) != 0) /* NOLINT(cert-env33-c): the commands are what users type */
        crew_fail("this failed: %s", command);
}

void crash_point(const char *name)
{
    if (command_in_commit != NULL && strcmp(name, "commit.numbered") == 0) {
        shell(command_in_commit);
        command_in_commit = NULL;
    }
}

/* Each copy has row 1 alone. */
static mx_conn *set_up(void)
{
    shell("rm -rf db old backup closed live another");
    mx_conn *conn = sql_open("db", NULL);
    sql_run(conn, "CREATE TABLE t (n INT PRIMARY KEY, body TEXT); INSERT INTO t VALUES (1, 'x')");
    mx_close(conn);
    shell("cp -a db closed");
    conn = sql_open("db", NULL);
    sql_check(conn, mx_backup(conn, "backup"), "mx_backup");
    shell("cp -a db live");
    sql_run(conn, "INSERT INTO t VALUES (2, 'x')");
    return conn;
}

static bool is_gone(mx_conn *conn, int code)
{
    return cue_is_error(conn, code, -ERR_DATABASE_GONE, GONE);
}

static bool is_whole(const char *directory, int sum)
{
    mx_conn *conn = sql_open(directory, NULL);
    bool is_right = sql_number(conn, "SELECT SUM(n) FROM t") == sum && mx_check(conn, NULL, NULL) == MX_OK;
    return mx_close(conn) == MX_OK && is_right;
}

static void test_restore(const struct way *way, bool only_closes)
{
    mx_conn *conn = set_up();
    sql_run(conn, "BEGIN WORK; INSERT INTO t VALUES (4, 'x')");
    shell(way->command);
    shell("(" FINGERPRINT ") >before");
    bool fails =
        only_closes ||
        (is_gone(conn, mx_exec(conn, "DELETE FROM t")) && mx_exec(conn, "COMMIT WORK") < 0 &&
         mx_exec(conn, "ROLLBACK WORK") == MX_OK && is_gone(conn, mx_exec(conn, "SELECT * FROM t")) &&
         is_gone(conn, mx_exec(conn, "CREATE TABLE u (n INT)")) && is_gone(conn, mx_backup(conn, "another")));
    mx_close(conn);
    shell("(" FINGERPRINT ") | diff before -");
    tap_case(fails && is_whole("db", 1), "after `%s`, %s, and the copy is whole", way->command,
             only_closes ? "the connection closes" : "each call fails");
}

static void test_newcomer(const struct way *way)
{
    mx_conn *stale = set_up();
    mx_conn *fresh;
    shell(way->command);
    int code = mx_open("db", NULL, &fresh);
    if (way->keeps_directory) {
        tap_case(cue_is_error(fresh, code, -ERR_CANNOT_OPEN, "Close the programs"),
                 "after `%s`, nobody gets in until the old connection is closed", way->command);
        mx_close(stale);
    } else {
        sql_run(fresh, "INSERT INTO t VALUES (10, 'x')");
        mx_close(stale);
        sql_run(fresh, "INSERT INTO t VALUES (100, 'x')");
        tap_case(is_whole("db", 111), "after `%s`, a new connection works beside the old", way->command);
    }
    mx_close(fresh);
}

static void test_move(void)
{
    mx_conn *stale = set_up();
    sql_run(stale, "BEGIN WORK; DELETE FROM t WHERE n = 1");
    shell("mv db old");
    mx_conn *fresh = sql_open("old", NULL);
    bool fails = is_gone(stale, mx_exec(stale, "COMMIT WORK"));
    mx_close(stale);
    sql_run(fresh, "UPDATE t SET n = n * 10");
    mx_close(fresh);
    shell("test ! -e db");
    tap_case(fails && is_whole("old", 30), "a database that was moved has all its commits in its new place");
}

/* The commit has a sorted run, and the merge after it would make and remove files. */
static void test_swap_in_commit(void)
{
    mx_conn *conn = set_up();
    command_in_commit = "mv db old && mv backup db && (" FINGERPRINT ") >before";
    sql_run(conn, "INSERT INTO t VALUES (4, REPEAT('x', 10000000))");
    mx_close(conn);
    shell("(" FINGERPRINT ") | diff before -");
    tap_case(is_whole("db", 1) && is_whole("old", 7), "a commit that has begun stays in the old directory");
}

static void *remove_once_asleep(void *conn)
{
    cue_await_sleep(conn);
    shell("rm -r db");
    return NULL;
}

static void test_waiting_stream(void)
{
    mx_conn *conn = set_up();
    mx_stmt *cursor = sql_cursor(conn, "SELECT n FROM STREAM(t) WHERE n > 2");
    pthread_t remover = cue_start_thread(remove_once_asleep, conn);
    bool fails = is_gone(conn, mx_fetch(cursor));
    pthread_join(remover, NULL);
    mx_close(conn);
    shell("test ! -e db");
    tap_case(fails, "a fetch that waits fails when the database is removed");
}

static void test_harmless_changes(void)
{
    mx_conn *conn = set_up();
    shell("chmod -R g+rwX db && chown -R $(id -u) db && cp -al db old");
    sql_run(conn, "INSERT INTO t VALUES (4, 'x')");
    tap_case(is_whole("db", 7), "chmod, chown and hard links disturb nobody");
    mx_close(conn);
}

int main(void)
{
    disk_skip_syncs();
    for (const struct way *way = ways; way < ways + COUNT_OF(ways); way++) {
        test_restore(way, false);
        test_restore(way, true);
        test_newcomer(way);
    }
    test_move();
    test_swap_in_commit();
    test_waiting_stream();
    test_harmless_changes();
    return tap_end();
}
