/* Ends the migration of a format 1 database before each sync, rename and removal in turn, and at each of its
 * crash points, by a kill or a power cut. The database was left by a killed process that held a row. MX_KILLS
 * adds that many kills at random moments. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
#include "tests/crash/crew.h"
#include "tests/crash/cue.h"
#include "tests/crash/disk.h"

#define OPTIONS "catalog=shop schema=sales"

static int calls_left; /* until the process dies; 0 for never */

static int die_if_due(void)
{
    if (calls_left > 0 && --calls_left == 0)
        raise(SIGKILL);
    return 0;
}

void crash_point(const char *name)
{
    if (strncmp(name, "migration.", strlen("migration.")) == 0)
        die_if_due();
}

__attribute__((visibility("default"))) int replace_unlinkat(int directory, const char *path,
                                                            int flags) __asm__("unlinkat");
int replace_unlinkat(int directory, const char *path, int flags)
{
    die_if_due();
    return (int)syscall(SYS_unlinkat, directory, path, flags);
}

static void migrate_until(int call)
{
    calls_left = call;
    disk_intercept(die_if_due);
    disk_intercept_fsync(die_if_due);
    sql_check(NULL, mx_close(sql_open("db", OPTIONS)), "mx_close");
}

static void inspect(int unused)
{
    (void)unused;
    disk_skip_syncs();
    mx_conn *conn = sql_open("db", OPTIONS);
    sql_check(conn, mx_check(conn, NULL, NULL), "mx_check");
    if (sql_number(conn, "SELECT COUNT(*) FROM orders") != 600 ||
        sql_number(conn, "SELECT * FROM late") != 7 ||
        sql_number(conn, "SELECT SUM(attempts) FROM jobs") != 1 ||
        sql_number(conn, "SELECT COUNT(*) FROM BACKLOG(audit)") != 3)
        crew_fail("rows are missing or wrong");
}

/* `percent_kept` is -1 for a kill. */
static void walk(const char *title, int percent_kept, uint64_t *random)
{
    int call = 0;
    int failures = 0;
    for (int status = 1; status != 0;) {
        crew_copy_files("original/db", "db");
        if (percent_kept >= 0)
            disk_watch("db");
        waitpid(crew_spawn(migrate_until, ++call), &status, 0);
        if (status != 0 && !WIFSIGNALED(status))
            crew_fail("the migration failed");
        if (percent_kept >= 0)
            disk_cut_power((unsigned)percent_kept, random);
        if (!crew_succeeds(inspect, 0)) {
            printf("# ... after an end at call %d\n", call);
            failures++;
        }
    }
    tap_case(failures == 0 && call > 10, "a migration, ended at any of %d calls by %s", call - 1, title);
}

static void kill_at_random(long kills, uint64_t *random)
{
    int failures = 0;
    for (long done = 0; done < kills; done += 2) {
        crew_copy_files("original/db", "db");
        for (int i = 0; i < 2; i++) {
            pid_t pid = crew_spawn(migrate_until, 0);
            usleep(crew_random(random, 25000));
            kill(pid, SIGKILL);
            waitpid(pid, NULL, 0);
        }
        failures += !crew_succeeds(inspect, 0);
    }
    tap_case(failures == 0, "and by %ld kills at random moments, two in a row", kills);
}

/* A process of the older release holds a byte of the shared file, which begins with another version. */
static void test_old_process(void)
{
    mx_conn *conn;
    char format[64] = "";
    crew_copy_files("original/db", "db");
    int shared = open("db/shared", O_RDWR);
    bool is_held =
        fcntl(shared, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK, .l_start = 1, .l_len = 1 }) == 0;
    int code = mx_open("db", OPTIONS, &conn);
    int file = open("db/format", O_RDONLY);
    tap_case(is_held && cue_is_error(conn, code, -ERR_CANNOT_OPEN, "in use by another version") &&
                 read(file, format, sizeof format - 1) > 0 && strstr(format, "format 1") != NULL,
             "it is refused while an old process has the database open");
    mx_close(conn);
    close(file);
    close(shared);
}

int main(void)
{
    uint64_t random = (uint64_t)crew_setting("MX_SEED", 1);
    /* NOLINTNEXTLINE(cert-env33-c) */
    if (system("mkdir original && tar --no-same-owner -C original -xzf "
               "\"$TOP_SRCDIR/tests/project/format-1.tar.gz\"") != 0)
        crew_fail("cannot unpack the database");
    test_old_process();
    walk("a kill", -1, &random);
    walk("a power cut", 0, &random);
    kill_at_random(crew_setting("MX_KILLS", 10), &random);
    return tap_end();
}
