/* Commits share syncs of the log, and a sync that fails is never taken for one that worked. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "storage/crash_point.h"
#include "tests/crash/cue.h"
#include "tests/crash/disk.h"

#define DATABASE "sync"

enum {
    COMMITTERS = 8,
    ATTEMPTS = 50
};

/* One commit by each committer. The first one's sync is held back until all the others are in the log. */
static struct round {
    int first_sync_error;
    atomic_int ready;
    atomic_int logged;
    atomic_int syncs;
    atomic_int succeeded;
    atomic_int in_doubt;
    int syncs_by_release;
    int successes_by_release;
} * group;

static bool is_committing;
static int failures_to_come;
static int syncs_to_failure;
static int recoveries;

void crash_point(const char *name)
{
    if (is_committing && strcmp(name, "commit.released") == 0)
        group->logged++;
    recoveries += strcmp(name, "recovery.done") == 0;
}

static int hold_first_sync(void)
{
    if (group->syncs++ > 0)
        return 0;
    cue_await(&group->logged, COMMITTERS, "every commit to be logged");
    group->successes_by_release = group->succeeded;
    group->syncs_by_release = group->syncs;
    return group->first_sync_error;
}

static bool is_in_doubt(const mx_conn *conn, int code)
{
    return code == MX_OUTCOME_UNKNOWN && strcmp(mx_sqlstate(conn), "40003") == 0;
}

static void commit_in_group(int number)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "BEGIN WORK; INSERT INTO marks VALUES (%d)", number);
    group->ready++;
    cue_await(&group->ready, COMMITTERS, "every committer");
    cue_await(&group->syncs, number == 0 ? 0 : 1, "the first sync");
    is_committing = true;
    disk_intercept(hold_first_sync);
    int code = mx_exec(conn, "COMMIT WORK");
    disk_intercept(NULL);
    group->succeeded += code == MX_OK;
    group->in_doubt += is_in_doubt(conn, code);
    mx_close(conn);
}

static void play_round(mx_conn *conn, int first_sync_error)
{
    sql_run(conn, "DELETE FROM marks; INSERT INTO marks VALUES (-1)");
    group = crew_share(sizeof *group);
    group->first_sync_error = first_sync_error;
    pid_t committers[COMMITTERS];
    for (int i = 0; i < COMMITTERS; i++)
        committers[i] = crew_spawn(commit_in_group, i);
    for (int i = 0; i < COMMITTERS; i++) {
        if (!cue_await_exit(committers[i]))
            crew_fail("a committer failed");
    }
}

/* On a busy machine a follower rightly takes over from a leader that seems stuck. Such a round shows nothing
 * about sharing, and is played again. */
static void play_undisturbed_round(mx_conn *conn, int first_sync_error, int syncs_needed)
{
    for (int i = 0; i < ATTEMPTS; i++) {
        play_round(conn, first_sync_error);
        if (group->syncs_by_release == 1 && group->syncs <= syncs_needed)
            return;
    }
}

static void test_group_commit(mx_conn *conn)
{
    play_undisturbed_round(conn, 0, 2);
    tap_case(group->syncs == 2 && group->succeeded == COMMITTERS &&
                 sql_number(conn, "SELECT COUNT(*) FROM marks WHERE n >= 0") == COMMITTERS,
             "%d commits that arrive during a sync share the next one", COMMITTERS - 1);
    tap_case(group->successes_by_release == 0, "none returns before a sync has");
}

static void test_shared_failure(mx_conn *conn)
{
    play_undisturbed_round(conn, EIO, 1);
    tap_case(group->in_doubt == COMMITTERS, "a failed sync leaves every commit that waited for it in doubt");
}

static int fail_sync(void)
{
    return failures_to_come-- > 0 ? EIO : 0;
}

static bool works_again(mx_conn *conn)
{
    sql_run(conn, "INSERT INTO marks VALUES (300)");
    return sql_number(conn, "SELECT SUM(n) FROM marks WHERE n IN (100, 300)") == 400;
}

static void test_failure(mx_conn *conn, bool is_lasting)
{
    sql_run(conn, "DELETE FROM marks; INSERT INTO marks VALUES (100)");
    failures_to_come = is_lasting ? INT32_MAX : 1;
    disk_intercept(fail_sync);
    int code = mx_exec(conn, "INSERT INTO marks VALUES (200)");
    tap_case(is_in_doubt(conn, code) && cue_is_error(conn, code, MX_OUTCOME_UNKNOWN, strerror(EIO)),
             "a commit gives 8617, 40003 and the cause when %s",
             is_lasting ? "every sync fails" : "one sync fails");
    if (is_lasting)
        tap_case(mx_exec(conn, "INSERT INTO marks VALUES (201)") < 0 &&
                     mx_exec(conn, "INSERT INTO marks VALUES (202)") < 0,
                 "no later commit succeeds while syncs fail");
    disk_intercept(NULL);
    tap_case(works_again(conn), "afterwards the connection works, and has what was committed before");
}

static int fail_one_sync(void)
{
    return --syncs_to_failure == 0 ? EIO : 0;
}

/* The commit fills two log files and brings on a checkpoint. Berkeley DB makes most of those syncs, and would
 * try each again. */
static void test_each_sync_of_large_commit(void)
{
    int failed = 0;
    int acknowledged = 0;
    bool is_right = true;
    for (int sync = 1; syncs_to_failure <= 0; sync++) {
        crew_copy_files(NULL, "large");
        mx_conn *conn = sql_open("large", NULL);
        sql_run(conn, "CREATE TABLE bulk (pad TEXT)");
        recoveries = 0;
        syncs_to_failure = sync;
        disk_intercept(fail_one_sync);
        int code = mx_exec(conn, "INSERT INTO bulk VALUES (REPEAT('x', 8400000))");
        disk_intercept(NULL);
        is_right &= code == MX_OK || strstr(mx_error_message(conn), strerror(EIO)) != NULL;
        int64_t rows = sql_number(conn, "SELECT COUNT(*) FROM bulk");
        is_right &=
            recoveries == (syncs_to_failure <= 0) && (code == MX_OUTCOME_UNKNOWN || rows == (code == MX_OK));
        is_right &= code == MX_OK || acknowledged == 0;
        failed += code != MX_OK;
        acknowledged += code == MX_OK;
        mx_close(conn);
    }
    tap_case(is_right && failed >= 3 && acknowledged >= 2,
             "a sync that fails at a log switch fails the commit, and any is followed by a recovery");
}

int main(void)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "CREATE TABLE marks (n INT PRIMARY KEY)");
    test_group_commit(conn);
    test_shared_failure(conn);
    test_failure(conn, false);
    test_failure(conn, true);
    sql_check(NULL, mx_close(conn), "mx_close");
    conn = sql_open(DATABASE, NULL);
    tap_case(sql_number(conn, "SELECT SUM(n) FROM marks WHERE n IN (100, 300)") == 400,
             "and so has the database when it is opened again");
    mx_close(conn);
    disk_skip_syncs();
    test_each_sync_of_large_commit();
    return tap_end();
}
