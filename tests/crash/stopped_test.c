/* A process that is stopped under the latch, or while it leads a flush, hangs nobody. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "storage/os/crash_point.h"
#include "tests/crash/cue.h"

#define DATABASE "stopped"
#define TAKE "BEGIN WORK; DELETE FROM queue WHERE n = %d"

static struct {
    atomic_int leaver_holds_row;
    atomic_int leaver_may_close;
} * cues;

static const char *const points[] = { "commit.applying", "flush.before-sync" };

enum place {
    IN_LATCH,
    IN_FLUSH
};

static const char *stop_at;

void crash_point(const char *name)
{
    if (stop_at != NULL && strcmp(name, stop_at) == 0) {
        stop_at = NULL;
        raise(SIGSTOP);
    }
}

static void stop_in_commit(int place)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "DELETE FROM marks; INSERT INTO marks VALUES (1)");
    stop_at = points[place];
    sql_run(conn, "INSERT INTO marks VALUES (10)");
    sql_check(NULL, mx_close(conn), "mx_close");
}

static pid_t start_stopped(enum place place)
{
    pid_t pid = crew_spawn(stop_in_commit, (int)place);
    cue_await_stop(pid);
    return pid;
}

/* It meets the stuck latch first in mx_close, of the last connection of its process. */
static void hold_and_leave(int row)
{
    mx_conn *conn = sql_open(DATABASE, "timeout=-1");
    sql_run(conn, TAKE, row);
    cues->leaver_holds_row = 1;
    cue_await(&cues->leaver_may_close, 1, "the latch to be stuck");
    int code = mx_close(conn);
    if (code != MX_OK && code != MX_LOCK_TIMEOUT)
        crew_fail("mx_close gave %d", code);
}

static void fail_to_open(int unused)
{
    (void)unused;
    mx_conn *conn;
    int code = mx_open(DATABASE, "timeout=1", &conn);
    if (!cue_is_error(conn, code, MX_LOCK_TIMEOUT, ""))
        crew_fail("mx_open did not time out");
}

static bool let_go(pid_t stopped, int signal_number)
{
    if (signal_number == SIGKILL) {
        crew_kill(stopped);
        return true;
    }
    kill(stopped, signal_number);
    return cue_await_exit(stopped);
}

static void test_latch(mx_conn *conn, int signal_number)
{
    mx_conn *hasty = sql_open(DATABASE, "timeout=1");
    mx_conn *patient = sql_open(DATABASE, "timeout=-1");
    sql_run(conn, "INSERT INTO queue VALUES (1), (2), (3)");
    sql_run(hasty, TAKE, 1);
    sql_run(patient, TAKE, 2);
    cues = crew_share(sizeof *cues);
    pid_t leaver = crew_spawn(hold_and_leave, 3);
    cue_await(&cues->leaver_holds_row, 1, "a row to be taken");
    pid_t stopped = start_stopped(IN_LATCH);
    cues->leaver_may_close = 1;
    pid_t newcomer = crew_spawn(fail_to_open, 0);

    char culprit[32];
    snprintf(culprit, sizeof culprit, "Process %d ", stopped);
    tap_case(cue_is_error(hasty, mx_exec(hasty, "INSERT INTO marks VALUES (1000)"), MX_LOCK_TIMEOUT, culprit),
             "a statement times out, and names the process that is stopped under the latch");
    mx_cancel(patient);
    tap_case(cue_is_error(patient, mx_exec(patient, "INSERT INTO marks VALUES (1000)"), MX_CANCELLED, ""),
             "one with no timeout can be cancelled");
    tap_case(mx_exec(hasty, "ROLLBACK WORK") == MX_OK && mx_close(patient) == MX_OK && cue_await_exit(leaver),
             "ROLLBACK and mx_close return meanwhile");
    tap_case(cue_await_exit(newcomer), "mx_open in a new process times out");

    bool ended_well = let_go(stopped, signal_number);
    sql_run(conn, "DELETE FROM queue");
    bool rows_came_back = mx_row_count(conn) == 3;
    sql_run(hasty, "INSERT INTO marks VALUES (100)");
    tap_case(ended_well && rows_came_back && sql_number(conn, "SELECT SUM(n) FROM marks") == 111,
             "once it is %s, the rows that were given up come back and all goes on",
             signal_number == SIGKILL ? "killed" : "continued");
    mx_close(hasty);
}

static void commit_mark(int mark)
{
    sql_run(sql_open(DATABASE, NULL), "INSERT INTO marks VALUES (%d)", mark);
}

static void test_flush(mx_conn *conn)
{
    pid_t stopped = start_stopped(IN_FLUSH);
    tap_case(cue_await_exit(crew_spawn(commit_mark, 100)) &&
                 sql_number(conn, "SELECT SUM(n) FROM marks") == 111,
             "a leader that is stopped in the flush holds up neither other commits nor the sight of its own");
    tap_case(let_go(stopped, SIGCONT), "its commit succeeds once it is continued");
}

int main(void)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "CREATE TABLE queue (n INT PRIMARY KEY); CREATE TABLE marks (n INT PRIMARY KEY)");
    test_latch(conn, SIGCONT);
    test_latch(conn, SIGKILL);
    test_flush(conn);
    mx_close(conn);
    return tap_end();
}
