/* Commits share syncs of the log, and a sync that fails is never taken for one that worked. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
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
    atomic_int checkpoints;
    int syncs_by_release;
    int successes_by_release;
} * group;

static bool is_committing;
static int syncs_to_failure;

void crash_point(const char *name)
{
    if (is_committing && strcmp(name, "commit.released") == 0)
        group->logged++;
    if (is_committing && strcmp(name, "merge.checkpointed") == 0)
        group->checkpoints++;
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

/* No later sync of the log can be trusted, so the commits are merged into the trees instead. */
static void test_shared_failure(mx_conn *conn)
{
    play_round(conn, EIO);
    tap_case(group->succeeded == COMMITTERS && group->checkpoints > 0,
             "after a failed sync, those who waited for it make a checkpoint");
}

static int fail_sync(void)
{
    return EIO;
}

static bool works_again(mx_conn *conn)
{
    sql_run(conn, "INSERT INTO marks VALUES (300)");
    return sql_number(conn, "SELECT SUM(n) FROM marks WHERE n IN (100, 300)") == 400;
}

static void test_lasting_failure(mx_conn *conn)
{
    sql_run(conn, "DELETE FROM marks; INSERT INTO marks VALUES (100)");
    disk_intercept(fail_sync);
    int code = mx_exec(conn, "INSERT INTO marks VALUES (200)");
    tap_case(is_in_doubt(conn, code) && cue_is_error(conn, code, MX_OUTCOME_UNKNOWN, strerror(EIO)),
             "a commit gives 8617, 40003 and the cause when every sync fails");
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

static struct {
    int code;
    bool names_cause;
    bool met_failure;
} * large;

static void commit_large_row(int failing_sync)
{
    mx_conn *conn = sql_open("large", NULL);
    sql_run(conn, "CREATE TABLE bulk (pad TEXT)");
    syncs_to_failure = failing_sync;
    disk_intercept(fail_one_sync);
    large->code = mx_exec(conn, "INSERT INTO bulk VALUES (REPEAT('x', 1100000))");
    large->names_cause = strstr(mx_error_message(conn), strerror(EIO)) != NULL;
    large->met_failure = syncs_to_failure <= 0;
}

static void count_large_rows(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open("large", NULL);
    if (sql_number(conn, "SELECT COUNT(*) FROM bulk") != (large->code == MX_OK))
        crew_fail("the commit gave %d, which is not what became of it", large->code);
}

/* The commit has a sorted run, and brings on a merge. */
static void test_each_sync_of_large_commit(void)
{
    uint64_t random = 1;
    int failed = 0;
    int acknowledged = 0;
    bool is_right = true;
    large = crew_share(sizeof *large);
    for (int sync = 1; sync == 1 || large->met_failure; sync++) {
        crew_copy_files(NULL, "large");
        mkdir("large", 0700);
        disk_watch("large");
        is_right &= crew_succeeds(commit_large_row, sync) && (large->code == MX_OK || large->names_cause);
        disk_cut_power(0, &random);
        is_right &= crew_succeeds(count_large_rows, 0);
        failed += large->code != MX_OK;
        acknowledged += large->code == MX_OK;
    }
    tap_case(is_right && failed >= 1 && acknowledged >= 4,
             "whichever sync of a large commit fails, it outlasts a power cut just if it succeeded");
}

int main(void)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "CREATE TABLE marks (n INT PRIMARY KEY)");
    test_group_commit(conn);
    test_shared_failure(conn);
    test_lasting_failure(conn);
    sql_check(NULL, mx_close(conn), "mx_close");
    conn = sql_open(DATABASE, NULL);
    tap_case(sql_number(conn, "SELECT SUM(n) FROM marks WHERE n IN (100, 300)") == 400,
             "and so has the database when it is opened again");
    mx_close(conn);
    test_each_sync_of_large_commit();
    return tap_end();
}
