/* Backups, the archive, checks and VACUUM beside the ledger's workers, while any of them are killed and
 * the power is cut. MX_KILLS sets the least number of kills, MX_CUTS the number of cuts, and MX_SEED the
 * choices made. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/os/crash_point.h"
#include "tests/crash/disk.h"
#include "tests/crash/ledger.h"

#define DATABASE "ledger"

enum task {
    TASK_VACUUM = ROLE_COUNT,
    TASK_CHECK,
    TASK_BACKUP,
    WORKER_COUNT
};

static struct {
    atomic_int done[WORKER_COUNT];
    atomic_int backups_begun;
    atomic_bool kills_in_latch; /* the next mortal worker to commit dies with the latch */
} * tally;

static bool is_mortal;
static pid_t workers[WORKER_COUNT];

void crash_point(const char *name)
{
    if (is_mortal && strcmp(name, "commit.applying") == 0 && atomic_exchange(&tally->kills_in_latch, false))
        raise(SIGKILL);
}

static void print_fault(void *context, const mx_condition *fault)
{
    (void)context;
    printf("# %s\n", fault->message);
}

static void check(mx_conn *conn)
{
    sql_check(conn, mx_check(conn, print_fault, NULL), mx_directory(conn));
    if (sql_number(conn, "SELECT (SELECT COUNT(body) FROM inbox) - (SELECT SUM(messages) FROM totals)") != 0)
        crew_fail("%s has part of a transaction", mx_directory(conn));
}

static void dawdle(void *context, const char *activity, double fraction)
{
    (void)context;
    (void)activity;
    (void)fraction;
    usleep(2000);
}

/* The ledger only grows, so the copy's lies between the one before and the one after. */
static void back_up(mx_conn *conn)
{
    char directory[32];
    snprintf(directory, sizeof directory, "copy.%d", tally->backups_begun++);
    int64_t before = sql_number(conn, "SELECT COUNT(*) FROM ledger");
    sql_check(conn, mx_backup(conn, directory), "mx_backup");
    mx_conn *copy = sql_open(directory, NULL);
    check(copy);
    int64_t copied = sql_number(copy, "SELECT COUNT(*) FROM ledger");
    if (copied < before || copied > sql_number(conn, "SELECT COUNT(*) FROM ledger"))
        crew_fail("%s is of no moment during its backup", directory);
    mx_close(copy);
}

static void work(int role)
{
    is_mortal = role < FIRST_SURVIVOR;
    if (role < ROLE_COUNT)
        ledger_work(role);
    mx_conn *conn = sql_open(DATABASE, NULL);
    if (role == TASK_BACKUP)
        mx_set_progress(conn, dawdle, NULL);
    for (;; tally->done[role]++) {
        if (role == TASK_VACUUM)
            sql_run(conn, "VACUUM");
        else if (role == TASK_CHECK)
            check(conn);
        else
            back_up(conn);
        usleep(5000);
    }
}

static void replace_the_dead(void)
{
    for (int role = 0; role < WORKER_COUNT; role++) {
        int status;
        if (workers[role] == 0 || waitpid(workers[role], &status, WNOHANG) == 0)
            continue;
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
            crew_fail("worker %d, which was not killed, ended with status %#x", role, (unsigned)status);
        workers[role] = crew_spawn(work, role);
    }
}

static void await_one_more(int role)
{
    int64_t since = clock_steady();
    for (int done = tally->done[role]; tally->done[role] == done; replace_the_dead())
        crew_be_patient(since, "a backup, a check or a VACUUM");
}

static void start_workers(int count)
{
    for (int role = 0; role < count; role++)
        workers[role] = role == ROLE_VISITOR ? 0 : crew_spawn(work, role);
}

static void kill_everyone(void)
{
    replace_the_dead();
    for (int role = 0; role < WORKER_COUNT; role++) {
        if (workers[role] != 0)
            crew_kill(workers[role]);
        workers[role] = 0;
    }
}

static void kill_at_random(long kills, uint64_t *random)
{
    start_workers(WORKER_COUNT);
    for (long kill_count = 0; kill_count < kills; kill_count += 2) {
        int role = TASK_VACUUM + (int)(kill_count / 2 % 3);
        usleep(crew_random(random, 80000));
        kill(workers[role], SIGKILL);
        usleep(crew_random(random, 30000));
        replace_the_dead();
        tally->kills_in_latch = true;
        await_one_more(role);
    }
    kill_everyone();
}

/* A backup that was killed is whole, or does not open. */
static void check_copies(void)
{
    int whole = 0;
    for (int i = 0; i < tally->backups_begun; i++) {
        char directory[32];
        mx_conn *copy;
        snprintf(directory, sizeof directory, "copy.%d", i);
        int code = mx_open_existing(directory, NULL, &copy);
        if (code != -ERR_CANNOT_OPEN) {
            sql_check(copy, code, directory);
            check(copy);
            whole++;
        }
        mx_close(copy);
    }
    tap_case(whole > 0 && whole >= tally->done[TASK_BACKUP], "%d of %d backups were finished, and are whole",
             whole, tally->backups_begun);
}

static void die_in_backup(void *context, const char *activity, double fraction)
{
    (void)context;
    if (activity != NULL && fraction > 0)
        raise(SIGKILL);
}

static void back_up_and_die(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open("held", NULL);
    mx_set_progress(conn, die_in_backup, NULL);
    mx_backup(conn, "unfinished");
}

static void fill_log(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open("held", "durability=write memtable_size=1M");
    sql_run(conn, "CREATE TABLE t (body TEXT)");
    waitpid(crew_spawn(back_up_and_die, 0), NULL, 0);
    for (int i = 0; i < 40; i++)
        sql_run(conn, "INSERT INTO t VALUES (REPEAT('x', 500000))");
}

static void kill_a_backup(void)
{
    mx_conn *copy;
    waitpid(crew_spawn(fill_log, 0), NULL, 0);
    tap_case(mx_open("unfinished", NULL, &copy) == -ERR_CANNOT_OPEN &&
                 strstr(mx_error_message(copy), "not finished") != NULL,
             "a killed backup does not open");
    mx_close(copy);
    tap_case(access("held/tree.16", F_OK) == 0 && access("held/wal.1", F_OK) != 0,
             "nor does it keep the log");
}

static void die_in_large_commit(int unused)
{
    (void)unused;
    is_mortal = true;
    tally->kills_in_latch = true;
    sql_run(sql_open("recovered", NULL), "INSERT INTO t VALUES (REPEAT('x', 2000000))");
}

static void back_up_after_deaths(void)
{
    mx_conn *conn = sql_open("recovered", NULL);
    sql_run(conn, "CREATE TABLE t (body TEXT); INSERT INTO t VALUES ('kept')");
    mx_close(conn);
    waitpid(crew_spawn(die_in_large_commit, 0), NULL, 0);
    conn = sql_open("recovered", NULL);
    sql_run(conn, "INSERT INTO t VALUES ('also')");
    sql_check(conn, mx_backup(conn, "recovered.copy"), "mx_backup");
    mx_conn *copy = sql_open("recovered.copy", NULL);
    tap_case(sql_number(copy, "SELECT SUM(CHAR_LENGTH(body)) FROM t") == 2000008,
             "a backup has the large commit that a recovery found");
    mx_close(copy);
    mx_close(conn);
}

/* With workers whose commits are all synced, so that the ledger can be held to them. */
static void cut_power(long cuts, uint64_t *random)
{
    for (long cut = 0; cut < cuts; cut++) {
        disk_watch(DATABASE);
        const int roles[] = { ROLE_SYNC_PRODUCER, ROLE_SYNC_CONSUMER, TASK_VACUUM };
        for (size_t i = 0; i < COUNT_OF(roles); i++)
            workers[roles[i]] = crew_spawn(work, roles[i]);
        await_one_more(TASK_VACUUM);
        usleep(crew_random(random, 100000));
        kill_everyone();
        disk_cut_power(50 * (unsigned)(cut % 3), random);
        for (int n = 0; n < notes->messages; n++)
            notes->each[n].deliveries = 0; /* a cut may leave attempts uncounted */
        mx_conn *conn = sql_open(DATABASE, NULL);
        check(conn);
        mx_close(conn);
    }
}

/* The archive was set before any of the kills and the cuts. */
static void restore_to_the_end(void)
{
    static const char digest[] = "SELECT (SELECT SUM(SYSKEY * (n + 1)) + COUNT(*) FROM ledger) + (SELECT "
                                 "COALESCE(SUM(n + attempts), 0) FROM inbox)";
    mx_conn *restored;
    mx_conn *conn = sql_open(DATABASE, NULL);
    int code =
        mx_restore("restored", &(mx_restore_request){ .backup = "first", .archive = "archive" }, &restored);
    sql_check(restored, code, "mx_restore");
    check(restored);
    tap_case(sql_number(restored, digest) == sql_number(conn, digest),
             "the first backup and the archive give the database as it is now");
    mx_close(restored);
    mx_close(conn);
}

static void start_archive(void)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "ALTER DATABASE SET ARCHIVE 'archive'");
    sql_check(conn, mx_backup(conn, "first"), "mx_backup");
    mx_close(conn);
}

int main(void)
{
    tally = crew_share(sizeof *tally);
    notes = crew_share(sizeof *notes);
    notes->seed = (uint64_t)crew_setting("MX_SEED", 1);
    uint64_t random = notes->seed;
    kill_a_backup();
    back_up_after_deaths();
    ledger_create();
    start_archive();
    kill_at_random(crew_setting("MX_KILLS", 18), &random);
    check_copies();
    cut_power(crew_setting("MX_CUTS", 3), &random);
    printf("# %d vacuums, %d checks\n", tally->done[TASK_VACUUM], tally->done[TASK_CHECK]);
    restore_to_the_end();
    ledger_verify();
    return tap_end();
}
