/* A real disk that fills up: a tmpfs in a mount namespace of the test's own. MX_SMALL_DISK names an empty
 * file system of about 32 MiB to use in its place. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/crash/cue.h"

#define OPTIONS "durability=write"
#define PUBLISH "INSERT INTO jobs (body) VALUES (REPEAT('x', 20000))"
#define FULL "the disk is full"

enum {
    MOST_ROWS = 100000,
    EXTRA_TABLES = 12
};

static bool write_text(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY);
    bool is_written = fd >= 0 && write(fd, text, strlen(text)) > 0;
    close(fd);
    return is_written;
}

static bool enter_namespace(void)
{
    char users[32];
    char groups[32];
    snprintf(users, sizeof users, "0 %u 1", geteuid());
    snprintf(groups, sizeof groups, "0 %u 1", getegid());
    return unshare(CLONE_NEWNS) == 0 ||
           (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_text("/proc/self/setgroups", "deny") &&
            write_text("/proc/self/uid_map", users) && write_text("/proc/self/gid_map", groups));
}

static bool mount_small_disk(void)
{
    return enter_namespace() && mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mkdir("small", 0700) == 0 && mount("small", "small", "tmpfs", 0, "size=32m") == 0;
}

static void fill_disk(void)
{
    static const char block[1024];
    int fd = open("filler", O_WRONLY | O_CREAT | O_APPEND, 0600);
    do {
        while (write(fd, block, sizeof block) > 0)
            continue;
    } while (fsync(fd) == 0 && write(fd, block, sizeof block) > 0);
    if (errno != ENOSPC)
        crew_fail("cannot fill the disk: %s", strerror(errno));
    close(fd);
}

static int64_t count_jobs(mx_conn *conn)
{
    return sql_number(conn, "SELECT COUNT(*) FROM jobs");
}

/* Adds to *rows those that were acknowledged. */
static bool publish_until_full(mx_conn *conn, int64_t *rows)
{
    int code;
    while ((code = mx_exec(conn, PUBLISH)) == MX_OK && *rows < MOST_ROWS)
        ++*rows;
    return cue_is_error(conn, code, -ERR_DISK_FULL, FULL);
}

static int64_t drain(mx_conn *conn)
{
    int64_t taken = 0;
    mx_stmt *cursor =
        sql_cursor(conn, "SELECT tries FROM (DELETE FROM jobs SET ON ROLLBACK tries = tries + 1) AS j");
    for (sql_run(conn, "BEGIN"); sql_fetch(conn, cursor); taken++)
        sql_run(conn, "COMMIT; BEGIN");
    mx_free(cursor);
    sql_run(conn, "COMMIT");
    return taken;
}

static void die_in_database(int unused)
{
    (void)unused;
    sql_run(sql_open("db", OPTIONS), "BEGIN; DELETE FROM jobs SET ON ROLLBACK tries = 1 WHERE SYSKEY = 1");
}

static void test_filled_by_database(void)
{
    int64_t rows = 0;
    mx_conn *conn = sql_open("db", OPTIONS);
    sql_run(conn, "CREATE TABLE jobs (body TEXT, tries INT DEFAULT 0)");
    bool is_refused = publish_until_full(conn, &rows);
    tap_case(is_refused && rows > 100 && count_jobs(conn) == rows,
             "a queue that fills the disk is refused more, and can be read");
    tap_case(
        cue_is_error(conn, mx_exec(conn, "CREATE TABLE copy AS SELECT * FROM jobs"), -ERR_DISK_FULL, FULL),
        "a large commit is refused too");
    sql_check(NULL, mx_close(conn), "mx_close");
    bool has_died = crew_succeeds(die_in_database, 0);
    conn = sql_open("db", OPTIONS);
    tap_case(has_died && count_jobs(conn) == rows && sql_number(conn, "SELECT SUM(tries) FROM jobs") == 1,
             "it can be closed, opened and recovered");
    tap_case(drain(conn) == rows, "a consumer can drain it");
    int64_t more = 0;
    tap_case(publish_until_full(conn, &more) && more > rows / 2, "which makes room for new rows");
    drain(conn);
    sql_run(conn, "DROP TABLE jobs; CREATE TABLE jobs (body TEXT, tries INT DEFAULT 0)");
    sql_check(NULL, mx_close(conn), "mx_close");
}

static bool is_done_or_full(mx_conn *conn, int code)
{
    return code >= 0 || cue_is_error(conn, code, -ERR_DISK_FULL, FULL);
}

/* Each of these wants more of the shared file, or of the cache. */
static bool survives_new_work(mx_conn *conn)
{
    bool survives = true;
    mx_conn *others[EXTRA_TABLES];
    for (int i = 0; i < EXTRA_TABLES; i++) {
        char sql[128];
        snprintf(sql, sizeof sql, "SELECT * FROM (DELETE FROM STREAM(queue%d)) AS q", i);
        mx_stmt *cursor = NULL;
        int code = mx_prepare(conn, sql, 0, &cursor);
        if (code == MX_OK && (code = mx_execute(cursor)) == MX_OK)
            code = mx_try_fetch(cursor);
        survives &= code == MX_WOULD_WAIT || is_done_or_full(conn, code);
        code = mx_open("db", OPTIONS, &others[i]);
        survives &= is_done_or_full(others[i], code);
    }
    survives &= is_done_or_full(conn, mx_exec(conn, "SELECT MAX(CHAR_LENGTH(body)) FROM jobs"));
    survives &= is_done_or_full(conn, mx_exec(conn, "SELECT COUNT(*) FROM information_schema.connections"));
    survives &= is_done_or_full(conn, mx_exec(conn, "BEGIN; DELETE FROM jobs"));
    sql_run(conn, "ROLLBACK");
    for (int i = 0; i < EXTRA_TABLES; i++)
        mx_close(others[i]);
    return survives;
}

static void test_filled_by_another(const char *options)
{
    int64_t rows = 0;
    mx_conn *conn = sql_open("db", OPTIONS);
    for (int i = 0; i < EXTRA_TABLES; i++)
        sql_run(conn, "CREATE TABLE IF NOT EXISTS queue%d (n INT)", i);
    for (drain(conn); rows < 100; rows++)
        sql_run(conn, PUBLISH);
    sql_check(NULL, mx_close(conn), "mx_close");

    conn = sql_open("db", options);
    fill_disk();
    bool is_refused = publish_until_full(conn, &rows);
    tap_case(is_refused && count_jobs(conn) == rows,
             "%s: when another fills the disk, commits fail and reading goes on", options);
    tap_case(survives_new_work(conn), "what needs more shared memory is refused, and raises no SIGBUS");
    unlink("filler");
    sql_run(conn, PUBLISH);
    tap_case(count_jobs(conn) == ++rows, "with room again, the same connection goes on");

    fill_disk();
    mx_close(conn);
    fill_disk();
    int code = mx_open("db", options, &conn);
    tap_case(code == MX_OK ? count_jobs(conn) == rows : cue_is_error(conn, code, -ERR_DISK_FULL, FULL),
             "with no room at all, opening reuses the old shared memory, or says so");
    mx_close(conn);
    unlink("filler");
    conn = sql_open("db", options);
    tap_case(count_jobs(conn) == rows && mx_check(conn, NULL, NULL) == MX_OK, "and nothing is lost");
    mx_close(conn);
}

static void test_read_only(void)
{
    mx_conn *conn;
    if (mount(NULL, ".", NULL, MS_REMOUNT | MS_RDONLY, NULL) != 0)
        crew_fail("cannot make the disk read-only: %s", strerror(errno));
    int code = mx_open("db", OPTIONS, &conn);
    tap_case(cue_is_error(conn, code, -ERR_CANNOT_OPEN, strerror(EROFS)), "a read-only file system is named");
    mx_close(conn);
}

int main(void)
{
    const char *disk = getenv("MX_SMALL_DISK");
    if (disk == NULL && !mount_small_disk()) {
        tap_skip("a full disk", "the kernel refuses a mount");
        return tap_end();
    }
    if (chdir(disk == NULL ? "small" : disk) != 0)
        crew_fail("cannot enter the small disk");
    test_filled_by_database();
    test_filled_by_another("durability=write");
    test_filled_by_another("durability=sync");
    if (disk == NULL)
        test_read_only();
    return tap_end();
}
