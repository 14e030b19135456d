/* Ends a process before each sync, rename and removal of a piece of work in turn, in each of several ways. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/crash/disk.h"

#define OPTIONS "durability=write cache_size=1M memtable_size=64K"
#define MOVE "BEGIN; DELETE FROM here WHERE n = 2; INSERT INTO there VALUES (2); COMMIT"

static const struct ending {
    const char *title;
    bool recovers_first;
    bool cuts_power;
    unsigned percent_kept; /* of what was not synced */
} endings[] = {
    { .title = "a kill", .cuts_power = false },
    { .title = "a power cut", .cuts_power = true },
    { .title = "a power cut that keeps half", .cuts_power = true, .percent_kept = 50 },
    { .title = "a kill, a recovery and a power cut", .recovers_first = true, .cuts_power = true },
};

static const struct work {
    const char *title;
    const char *last_words; /* of a process that died before it */
    const char *sql;
} works[] = {
    { "a recovery", MOVE, "COMMIT" },
    { "a commit and a close", NULL, MOVE },
    { "a large commit", NULL, "BEGIN; UPDATE here SET n = n; UPDATE spare SET body = body || 'y'; COMMIT" },
    { "DROP TABLE", NULL, "DROP TABLE spare" },
    { "VACUUM", NULL, "DELETE FROM spare; VACUUM spare" },
};

static const struct work *work;
static int64_t *moved; /* as the last recovery found it, or -1 */
static int calls_left; /* until the process dies; 0 for never */

static int die_if_due(void)
{
    if (calls_left > 0 && --calls_left == 0)
        raise(SIGKILL);
    return 0;
}

__attribute__((visibility("default"))) int
replace_renameat(int from_directory, const char *from, int to_directory, const char *to) __asm__("renameat");
int replace_renameat(int from_directory, const char *from, int to_directory, const char *to)
{
    die_if_due();
    return (int)syscall(SYS_renameat2, from_directory, from, to_directory, to, 0);
}

__attribute__((visibility("default"))) int replace_unlinkat(int directory, const char *path,
                                                            int flags) __asm__("unlinkat");
int replace_unlinkat(int directory, const char *path, int flags)
{
    die_if_due();
    return (int)syscall(SYS_unlinkat, directory, path, flags);
}

static void set_up(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open("original", OPTIONS);
    sql_run(conn, "CREATE TABLE here (n INT PRIMARY KEY); CREATE TABLE there (n INT PRIMARY KEY);"
                  "INSERT INTO here VALUES (1), (2), (3);"
                  "CREATE TABLE spare (body TEXT); INSERT INTO spare VALUES (REPEAT('x', 20000)), ('')");
    sql_check(NULL, mx_close(conn), "mx_close");
}

static void say_last_words(int unused)
{
    (void)unused;
    sql_run(sql_open("db", OPTIONS), "%s", work->last_words);
}

static void work_until(int call)
{
    calls_left = call;
    disk_intercept(die_if_due);
    disk_intercept_fsync(die_if_due);
    mx_conn *conn = sql_open("db", OPTIONS);
    sql_run(conn, "%s", work->sql);
    sql_check(NULL, mx_close(conn), "mx_close");
}

static void recover(int unused)
{
    (void)unused;
    *moved = sql_number(sql_open("db", OPTIONS), "SELECT COUNT(*) FROM there");
}

static mx_conn *open_sound(const char *directory)
{
    mx_conn *conn = sql_open(directory, OPTIONS);
    if (sql_number(conn, "SELECT (SELECT COUNT(*) FROM here) + (SELECT COUNT(*) FROM there)") != 3)
        crew_fail("%s has part of a commit", directory);
    if (*moved >= 0 && sql_number(conn, "SELECT COUNT(*) FROM there") != *moved)
        crew_fail("%s has lost what a recovery found", directory);
    sql_run(conn, "UPDATE here SET n = n; UPDATE there SET n = n");
    sql_check(conn, mx_check(conn, NULL, NULL), directory);
    return conn;
}

static void inspect(int unused)
{
    (void)unused;
    disk_skip_syncs();
    mx_conn *conn = open_sound("db");
    crew_copy_files(NULL, "copy");
    sql_check(conn, mx_backup(conn, "copy"), "mx_backup");
    mx_close(open_sound("copy"));
    mx_close(conn);
}

/* False once the work is over before that call. */
static bool end_at(int call, const struct ending *ending, uint64_t *random)
{
    *moved = -1;
    crew_copy_files("original", "db");
    if (ending->cuts_power)
        disk_watch("db");
    if (work->last_words != NULL && !crew_succeeds(say_last_words, 0))
        crew_fail("the last words failed");
    int status = 0;
    waitpid(crew_spawn(work_until, call), &status, 0);
    if (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        crew_fail("the work failed");
    if (ending->recovers_first && !crew_succeeds(recover, 0))
        crew_fail("the recovery failed");
    if (ending->cuts_power)
        disk_cut_power(ending->percent_kept, random);
    return status != 0;
}

static void walk(const struct ending *ending, uint64_t *random)
{
    int call = 0;
    int failures = 0;
    for (bool has_more = true; has_more;) {
        has_more = end_at(++call, ending, random);
        if (!crew_succeeds(inspect, 0)) {
            printf("# ... after an end at call %d\n", call);
            failures++;
        }
    }
    tap_case(failures == 0 && call > 2, "%s, ended at any of %d calls by %s", work->title, call - 1,
             ending->title);
}

int main(void)
{
    uint64_t random = (uint64_t)crew_setting("MX_SEED", 1);
    moved = crew_share(sizeof *moved);
    if (!crew_succeeds(set_up, 0))
        crew_fail("the set-up failed");
    for (work = works; work < works + COUNT_OF(works); work++) {
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            walk(&endings[i], &random);
    }
    return tap_end();
}
