/* Measures that rows which cannot be taken yet do not slow those that can: rows due tomorrow, and one key's
 * backlog under ORDERED PER. Each comparison is of medians of alternating runs. The arguments name the parts
 * to run. Databases are made in the working directory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/gauge.h"
#include "tests/crash/crew.h"

#define OPTIONS "durability=write"
#define DUE_ROWS                                                                                             \
    "SELECT n FROM (DELETE FROM STREAM(q) WHERE run_at <= CURRENT_TIMESTAMP FOR SKIP CONFLICT ACCESS) AS m"
#define FIRST_PER_KEY "SELECT k, n FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS ORDERED PER (k)) AS m"

enum {
    RUNS = 5,
    BACKLOG = 200000,
    TIMED_FETCHES = 4000,
    WAKES = 200,
    WAKE_DELAY = 10, /* milliseconds */
    KEYS = 30,
    BIG_KEY = KEYS,
    WORKERS = 8,
    ROWS_PER_KEY = 500,
};

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *samples, int count, int percent)
{
    qsort(samples, (size_t)count, sizeof *samples, compare_doubles);
    return samples[count * percent / 100];
}

/* Inserts the columns, which may use n, for each n from 0 to count - 1. */
static void insert_rows(mx_conn *conn, const char *columns, int count)
{
    sql_run(conn, "INSERT INTO q SELECT %s FROM numbers WHERE n < %d ORDER BY n", columns, count);
}

static mx_conn *create(const char *database, const char *definitions)
{
    mx_conn *conn = sql_open(database, OPTIONS);
    sql_run(conn, "%s; CREATE TABLE numbers (n INT PRIMARY KEY); INSERT INTO numbers VALUES (0)",
            definitions);
    for (int count = 1; count < BACKLOG; count *= 2)
        sql_run(conn, "INSERT INTO numbers SELECT n + %d FROM numbers", count);
    return conn;
}

/* ---- Due times ---- */

/* Microseconds of CPU for each row's transaction. Rows are published `depth` at a time. */
static double time_takes(mx_conn *conn, const char *query, bool reopens, int depth)
{
    mx_stmt *queue = sql_cursor(conn, query);
    int64_t spent = 0;
    int taken = 0;
    for (; taken < TIMED_FETCHES; taken += depth) {
        insert_rows(conn, "n, CURRENT_TIMESTAMP", depth);
        spent -= clock_read(CLOCK_PROCESS_CPUTIME_ID);
        for (int i = 0; i < depth; i++) {
            if (reopens)
                sql_check(conn, mx_execute(queue), query);
            sql_run(conn, "BEGIN WORK");
            sql_fetch(conn, queue);
            sql_run(conn, "COMMIT WORK");
        }
        spent += clock_read(CLOCK_PROCESS_CPUTIME_ID);
    }
    mx_free(queue);
    return (double)spent / taken;
}

static void compare_takes(mx_conn *conns[2], bool is_ordered, bool reopens, int depth)
{
    double costs[2][RUNS];
    for (int run = 0; run < 2 * RUNS; run++)
        costs[run % 2][run / 2] =
            time_takes(conns[run % 2], is_ordered ? DUE_ROWS " ORDER BY run_at" : DUE_ROWS, reopens, depth);
    printf("%-12s %-9s %8d %10.1f %10.1f\n", reopens ? "re-executed" : "held", is_ordered ? "run_at" : "none",
           depth, percentile(costs[0], RUNS, 50), percentile(costs[1], RUNS, 50));
}

static void time_wakes(mx_conn *conn, const char *title)
{
    double lateness[WAKES];
    mx_stmt *queue = sql_cursor(conn, DUE_ROWS);
    for (int i = 0; i < WAKES; i++) {
        int64_t due = clock_utc() + WAKE_DELAY * MILLISECOND;
        sql_run(conn, "INSERT INTO q VALUES (0, CURRENT_TIMESTAMP + INTERVAL '0.%03d' SECOND); BEGIN WORK",
                WAKE_DELAY);
        sql_fetch(conn, queue);
        lateness[i] = (double)(clock_utc() - due) / MILLISECOND;
        sql_run(conn, "COMMIT WORK");
    }
    mx_free(queue);
    printf("%s, a waiting consumer has a row %.2f ms after it is due; 95%% within %.2f ms\n", title,
           percentile(lateness, WAKES, 50), percentile(lateness, WAKES, 95));
}

/* With no ORDER BY a cursor reads every due row to find the first, so one that is executed for each row is
 * not given the deepest queue. */
static void measure_due_times(void)
{
    const char *table = "CREATE TABLE q (n INT, run_at TIMESTAMP NOT NULL); CREATE INDEX due ON q (run_at)";
    mx_conn *conns[2] = { create("today", table), create("tomorrow", table) };
    insert_rows(conns[1], "n, CURRENT_TIMESTAMP + INTERVAL '1' DAY + n * INTERVAL '0.1' SECOND", BACKLOG);
    printf("microseconds of CPU to take a row and commit, behind none and %d that are due tomorrow\n",
           BACKLOG);
    printf("%-12s %-9s %8s %10s %10d\n", "cursor", "ORDER BY", "rows due", "none", BACKLOG);
    for (int reopens = 0; reopens < 2; reopens++) {
        for (int is_ordered = 0; is_ordered < 2; is_ordered++) {
            compare_takes(conns, is_ordered, reopens, 1);
            compare_takes(conns, is_ordered, reopens, 100);
            if (is_ordered || !reopens)
                compare_takes(conns, is_ordered, reopens, 20000);
        }
    }
    time_wakes(conns[0], "behind none");
    time_wakes(conns[1], "behind those");
    mx_close(conns[0]);
    mx_close(conns[1]);
}

/* ---- Order per key ---- */

static struct {
    const char *database;
    atomic_int ready;
    atomic_int rollbacks;
    atomic_int big_commits;
    atomic_int other_commits;
} * tally;

static void work_in_order(int worker)
{
    uint64_t random = (uint64_t)worker << 32;
    mx_conn *conn = sql_open(tally->database, OPTIONS);
    mx_stmt *queue = sql_cursor(conn, FIRST_PER_KEY);
    for (tally->ready++; tally->ready <= WORKERS;)
        usleep(1000);
    for (;;) {
        sql_run(conn, "BEGIN WORK");
        sql_fetch(conn, queue);
        int key = (int)mx_column_int64(queue, 0);
        bool commits = crew_random(&random, 10) != 0;
        sql_run(conn, "INSERT INTO done VALUES (%d, %d); %s", key, (int)mx_column_int64(queue, 1),
                commits ? "COMMIT" : "ROLLBACK");
        atomic_fetch_add(!commits         ? &tally->rollbacks
                         : key == BIG_KEY ? &tally->big_commits
                                          : &tally->other_commits,
                         1);
    }
}

/* SYSKEY order is commit order. */
static void check_order(mx_conn *conn)
{
    int64_t last[KEYS + 1];
    memset(last, -1, sizeof last);
    int others = 0;
    mx_stmt *done = sql_cursor(conn, "SELECT k, n FROM done ORDER BY SYSKEY");
    while (sql_fetch(conn, done)) {
        int64_t key = mx_column_int64(done, 0);
        if (mx_column_int64(done, 1) <= last[key])
            crew_fail("key %lld was committed out of order", (long long)key);
        last[key] = mx_column_int64(done, 1);
        others += key != BIG_KEY;
    }
    mx_free(done);
    if (others != KEYS * ROWS_PER_KEY)
        crew_fail("%d rows were committed, of %d", others, KEYS * ROWS_PER_KEY);
    sql_run(conn, "DELETE FROM done");
}

enum figure {
    FIGURE_OTHERS_RATE,
    FIGURE_BIG_RATE,
    FIGURE_CPU,
    FIGURE_ROLLBACKS,
    FIGURE_COUNT
};

/* The workers run until every key but the big one is done. */
static void time_workers(mx_conn *conn, const char *database, double figures[FIGURE_COUNT][RUNS], int run)
{
    char columns[32];
    snprintf(columns, sizeof columns, "MOD(n, %d), n", KEYS);
    insert_rows(conn, columns, KEYS * ROWS_PER_KEY);
    tally = crew_share(sizeof *tally);
    tally->database = database;
    pid_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        workers[i] = crew_spawn(work_in_order, run * WORKERS + i);
    for (int64_t since = clock_steady(); tally->ready < WORKERS;)
        crew_be_patient(since, "the workers to start");
    int64_t cpu = 0;
    for (int i = 0; i < WORKERS; i++)
        cpu -= gauge_cpu_nanoseconds(workers[i]);

    int64_t start = clock_steady();
    for (tally->ready++; tally->other_commits < KEYS * ROWS_PER_KEY; usleep(2000))
        crew_be_patient(start, "the workers to finish");
    double seconds = (double)(clock_steady() - start) / SECOND;
    for (int i = 0; i < WORKERS; i++)
        cpu += gauge_cpu_nanoseconds(workers[i]);
    int commits = tally->other_commits + tally->big_commits;
    figures[FIGURE_OTHERS_RATE][run] = tally->other_commits / seconds;
    figures[FIGURE_BIG_RATE][run] = tally->big_commits / seconds;
    figures[FIGURE_CPU][run] = (double)cpu / 1e3 / commits;
    figures[FIGURE_ROLLBACKS][run] = 100.0 * tally->rollbacks / (commits + tally->rollbacks);
    for (int i = 0; i < WORKERS; i++)
        crew_kill(workers[i]);
    check_order(conn);
}

static void measure_order_per_key(void)
{
    enum {
        NONE,
        HELD,
        WORKED_ON,
        CASES
    };
    static const char *const names[CASES] = { "none", "held", "worked-on" };
    char big_rows[32];
    snprintf(big_rows, sizeof big_rows, "%d, n", BIG_KEY);
    mx_conn *conns[CASES];
    for (int i = 0; i < CASES; i++) {
        conns[i] = create(names[i], "CREATE TABLE q (k INT, n INT); CREATE INDEX per_key ON q (k);"
                                    "CREATE TABLE done (k INT, n INT)");
        insert_rows(conns[i], big_rows, i == NONE ? 0 : BACKLOG);
    }
    mx_conn *holder = sql_open(names[HELD], OPTIONS);
    sql_fetch(holder, sql_cursor(holder, FIRST_PER_KEY));

    double figures[CASES][FIGURE_COUNT][RUNS];
    for (int run = 0; run < CASES * RUNS; run++)
        time_workers(conns[run % CASES], names[run % CASES], figures[run % CASES], run / CASES);
    printf("%d workers committed %d rows of each of %d keys in order, behind another key's %d\n", WORKERS,
           ROWS_PER_KEY, KEYS, BACKLOG);
    printf("%-10s %16s %16s %16s %16s\n", "backlog", "theirs a second", "its a second", "CPU us a commit",
           "% rolled back");
    mx_close(holder);
    for (int i = 0; i < CASES; i++) {
        printf("%-10s", names[i]);
        for (int figure = 0; figure < FIGURE_COUNT; figure++)
            printf(" %16.1f", percentile(figures[i][figure], RUNS, 50));
        printf("\n");
        mx_close(conns[i]);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*measure)(void);
    } parts[] = {
        { "due-times", measure_due_times },
        { "order-per-key", measure_order_per_key },
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!gauge_is_wanted(parts[i].name, argc, argv))
            continue;
        printf("== %s\n", parts[i].name);
        parts[i].measure();
    }
    return 0;
}
