/* Workers commit their jobs close to the moment of their HOLD_TIMEOUT, and are stopped and continued round
 * that moment and round the commit. Each job must be committed once. MX_STEPS sets the number of jobs, and
 * MX_SEED the choices made. */
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/crash/crew.h"

#define HOLD (20 * MILLISECOND)

enum {
    WORKERS = 3
};

static struct tally {
    _Atomic int64_t commits_at[WORKERS]; /* when each means to commit the job that it holds; else 0 */
    atomic_int committed;
    atomic_int timed_out;
    atomic_int never_seen; /* of those, in the fetch */
} * tally;

static uint64_t random_state;

static int64_t about(int64_t time, int64_t spread)
{
    return time - spread + crew_random(&random_state, (unsigned)(2 * spread));
}

static void sleep_until(int64_t time)
{
    usleep((useconds_t)MAX(0, time - clock_steady()));
}

static void work(int worker)
{
    random_state += (uint64_t)(worker + 1) << 24;
    mx_conn *conn = sql_open("db", worker == 0 ? "hold_timeout=2" : "hold_timeout=2 durability=write");
    mx_stmt *jobs =
        sql_cursor(conn, "SELECT n, tries FROM (DELETE FROM STREAM(jobs) SET ON ROLLBACK tries = tries + 1"
                         " FOR SKIP CONFLICT ACCESS) AS j");
    for (;;) {
        sql_run(conn, "BEGIN");
        int code = mx_fetch(jobs);
        tally->never_seen += code != MX_OK;
        if (code == MX_OK) {
            char sql[100];
            sprintf(sql, "INSERT INTO ledger VALUES (%ld, %ld)", mx_column_int64(jobs, 0),
                    mx_column_int64(jobs, 1));
            int64_t delay = crew_random(&random_state, 2) == 0 ? HOLD : 2 * MILLISECOND;
            tally->commits_at[worker] = about(clock_steady() + delay, MILLISECOND);
            code = mx_exec(conn, sql);
            sleep_until(tally->commits_at[worker]);
        }
        code = code == MX_OK ? mx_exec(conn, "COMMIT") : code;
        sql_check(conn, code == MX_ABORTED ? MX_OK : code, "a job");
        ++*(code == MX_OK ? &tally->committed : &tally->timed_out);
        tally->commits_at[worker] = 0;
        sql_run(conn, "ROLLBACK");
        sql_check(conn, mx_execute(jobs), "opening again");
    }
}

/* False if it holds no job. */
static bool stop_for_a_while(pid_t pid, int worker)
{
    int64_t commits_at = tally->commits_at[worker];
    if (commits_at == 0)
        return false;
    sleep_until(about(commits_at, 200));
    kill(pid, SIGSTOP);
    sleep_until(about(commits_at + crew_random(&random_state, 2) * (HOLD - 2 * MILLISECOND), MILLISECOND));
    kill(pid, SIGCONT);
    return true;
}

int main(void)
{
    int jobs = (int)crew_setting("MX_STEPS", 400);
    random_state = (uint64_t)crew_setting("MX_SEED", 1) << 32;
    tally = crew_share(sizeof *tally);
    mx_conn *conn = sql_open("db", "durability=write");
    sql_run(conn, "CREATE TABLE jobs (n INT, tries INT DEFAULT 0); CREATE TABLE ledger (n INT, tries INT)");
    for (int n = 0; n < jobs; n++)
        sql_run(conn, "INSERT INTO jobs (n) VALUES (%d)", n);
    pid_t pids[WORKERS];
    for (int worker = 0; worker < WORKERS; worker++)
        pids[worker] = crew_spawn(work, worker);
    int stops = 0;
    for (int64_t since = clock_steady(); tally->committed < jobs; crew_be_patient(since, "the jobs")) {
        int worker = (int)crew_random(&random_state, WORKERS);
        int before = tally->committed;
        stops += stop_for_a_while(pids[worker], worker);
        since = tally->committed > before ? clock_steady() : since;
    }
    int64_t tries = sql_number(conn, "SELECT SUM(tries) FROM ledger");
    for (int64_t since = clock_steady(); tally->timed_out < tries;)
        crew_be_patient(since, "the workers to hear of each timeout");
    for (int worker = 0; worker < WORKERS; worker++)
        crew_kill(pids[worker]);

    tap_case(sql_number(conn, "SELECT COUNT(*) FROM ledger") == jobs &&
                 sql_number(conn, "SELECT COUNT(DISTINCT n) FROM ledger") == jobs &&
                 sql_number(conn, "SELECT COUNT(*) FROM jobs") == 0 && tally->committed == jobs,
             "through %d stops, each of %d jobs was committed once", stops, jobs);
    int seen = tally->timed_out - tally->never_seen;
    tap_case(seen > 0 && tries >= seen, "%d jobs timed out in a worker's hands, and %ld tries were counted",
             seen, tries);
    mx_close(conn);
    return tap_end();
}
