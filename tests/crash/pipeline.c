/* A worker fails the test by exiting, which it does on any error or on seeing anything impossible. */
#include "tests/crash/pipeline.h"

#include <unistd.h>

#include "base/clock.h"

#define DATABASE "ledger"

#define BACK_OFF (10 * MILLISECOND)
#define DUE_JOBS                                                                                             \
    "SELECT n FROM (DELETE FROM STREAM(jobs)"                                                                \
    " SET ON ROLLBACK attempts = attempts + 1, run_at = CURRENT_TIMESTAMP + INTERVAL '0.01' SECOND"          \
    " WHERE run_at <= CURRENT_TIMESTAMP AND attempts < 2 FOR SKIP CONFLICT ACCESS) AS j"
#define FIRST_ORDERS                                                                                         \
    "SELECT n, account, SYSKEY"                                                                              \
    " FROM (DELETE FROM STREAM(orders) FOR SKIP CONFLICT ACCESS ORDERED PER (account)) AS o"
#define CHANGED_ACCOUNTS "SELECT last_n FROM STREAM(accounts) SUBSCRIPTION changes"
#define UNBOOKED "(SELECT COUNT(*) FROM jobs) + (SELECT COUNT(*) FROM dead) + (SELECT COUNT(*) FROM orders)"

enum {
    ACCOUNTS = 4,
    MOST_UNBOOKED = 50,
    MOST_JOBS = 1 << 22,
    LONGEST_DELAY = 20 /* milliseconds */
};

struct job {
    atomic_bool is_acknowledged;
    _Atomic int64_t not_before; /* UTC */
};

static struct {
    uint64_t seed;
    _Atomic uint64_t turns[STAGE_COUNT];
    atomic_int jobs;
    atomic_int taken;
    atomic_int taken_early;
    atomic_int revived;
    atomic_int audits;
    atomic_int failed_audits;
    atomic_int copied;
    struct job each[MOST_JOBS];
} * notes;

void pipeline_create(uint64_t seed)
{
    notes = crew_share(sizeof *notes);
    notes->seed = seed;
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn,
            "CREATE TABLE scheduled (jobs INT NOT NULL); INSERT INTO scheduled VALUES (0);"
            "CREATE TABLE jobs (n INT NOT NULL, attempts INT NOT NULL, run_at TIMESTAMP NOT NULL);"
            "CREATE INDEX jobs_due ON jobs (run_at);"
            "CREATE TABLE dead (n INT NOT NULL, run_at TIMESTAMP NOT NULL);"
            "CREATE TABLE orders (n INT NOT NULL, account INT NOT NULL);"
            "CREATE INDEX orders_account ON orders (account);"
            "CREATE TABLE booked (n INT NOT NULL UNIQUE, account INT NOT NULL, place LARGEINT NOT NULL);"
            "CREATE TABLE accounts (account INT PRIMARY KEY, bookings INT NOT NULL, last_n INT);"
            "CREATE TABLE copies (n INT NOT NULL)");
    for (int account = 0; account < ACCOUNTS; account++)
        sql_run(conn, "INSERT INTO accounts VALUES (%d, 0, NULL)", account);
    sql_run(conn, "CREATE SUBSCRIPTION changes ON accounts");
    mx_close(conn);
}

static void schedule(mx_conn *conn, uint64_t *random)
{
    usleep(2000);
    if (sql_number(conn, "SELECT " UNBOOKED) > MOST_UNBOOKED)
        return;
    int n = notes->jobs++;
    if (n >= MOST_JOBS)
        crew_fail("too many jobs");
    unsigned delay = crew_random(random, LONGEST_DELAY);
    notes->each[n].not_before = clock_utc() + delay * MILLISECOND;
    sql_run(conn,
            "BEGIN WORK; INSERT INTO jobs VALUES (%d, 0, CURRENT_TIMESTAMP + INTERVAL '0.%03u' SECOND);"
            "UPDATE scheduled SET jobs = jobs + 1; COMMIT WORK",
            n, delay);
    notes->each[n].is_acknowledged = true;
}

/* Each of these three takes one row in the transaction that is open. False if there was none. */
typedef bool step_fn(mx_conn *conn, mx_stmt *cursor);

/* A job that comes again was not committed, so its back-off began no sooner than this fetch. */
static bool run_job(mx_conn *conn, mx_stmt *jobs)
{
    int64_t asked_at = clock_utc();
    if (!sql_fetch(conn, jobs))
        return false;
    int n = (int)mx_column_int64(jobs, 0);
    struct job *job = &notes->each[n];
    notes->taken++;
    notes->taken_early += clock_utc() < job->not_before;
    job->not_before = (asked_at > job->not_before ? asked_at : job->not_before) + BACK_OFF;
    sql_run(conn, "INSERT INTO orders VALUES (%d, %d)", n, n % ACCOUNTS);
    return true;
}

/* The pause lets the other booker come by while the order is held. */
static bool book(mx_conn *conn, mx_stmt *orders)
{
    if (!sql_fetch(conn, orders))
        return false;
    int n = (int)mx_column_int64(orders, 0);
    int account = (int)mx_column_int64(orders, 1);
    usleep(500);
    sql_run(conn,
            "INSERT INTO booked VALUES (%d, %d, %lld);"
            "UPDATE accounts SET bookings = bookings + 1, last_n = %d WHERE account = %d",
            n, account, (long long)mx_column_int64(orders, 2), n, account);
    return true;
}

static bool copy(mx_conn *conn, mx_stmt *changes)
{
    if (!sql_fetch(conn, changes))
        return false;
    sql_run(conn, "INSERT INTO copies VALUES (%d)", (int)mx_column_int64(changes, 0));
    notes->copied++;
    return true;
}

static bool transact(mx_conn *conn, step_fn *step, mx_stmt *cursor, bool commits)
{
    sql_run(conn, "BEGIN WORK");
    bool had_row = step(conn, cursor);
    sql_run(conn, "%s WORK", commits ? "COMMIT" : "ROLLBACK");
    return had_row;
}

/* One statement sees one state, in which every job is in exactly one table. */
static void audit(mx_conn *conn)
{
    notes->failed_audits += sql_number(conn, "SELECT (SELECT jobs FROM scheduled) - (" UNBOOKED
                                             ") - (SELECT SUM(bookings) FROM accounts)") != 0;
    notes->audits++;
}

static void move(mx_conn *conn)
{
    audit(conn);
    sql_run(conn, "INSERT INTO dead SELECT n, run_at"
                  " FROM (DELETE FROM jobs WHERE attempts >= 2 FOR SKIP CONFLICT ACCESS) AS j");
    audit(conn);
    int buried = (int)sql_number(conn, "SELECT COUNT(*) FROM dead");
    sql_run(conn, "INSERT INTO jobs SELECT n, 0, run_at FROM (DELETE FROM dead) AS d");
    notes->revived += buried;
    usleep(3000);
}

void pipeline_work(int stage)
{
    static const struct {
        step_fn *step;
        const char *query;
    } takers[STAGE_COUNT] = {
        [STAGE_RUNNER] = { run_job, DUE_JOBS },      [STAGE_OTHER_RUNNER] = { run_job, DUE_JOBS },
        [STAGE_BOOKER] = { book, FIRST_ORDERS },     [STAGE_OTHER_BOOKER] = { book, FIRST_ORDERS },
        [STAGE_COPIER] = { copy, CHANGED_ACCOUNTS },
    };
    uint64_t random = notes->seed + notes->turns[stage] * STAGE_COUNT + (uint64_t)stage;
    mx_conn *conn = sql_open(DATABASE, stage == STAGE_OTHER_BOOKER ? "stream_timeout=2"
                                                                   : "stream_timeout=2 durability=write");
    mx_stmt *cursor = takers[stage].query != NULL ? sql_cursor(conn, takers[stage].query) : NULL;
    for (;; notes->turns[stage]++) {
        if (takers[stage].step != NULL)
            transact(conn, takers[stage].step, cursor, crew_random(&random, 4) != 0);
        else if (stage == STAGE_MOVER)
            move(conn);
        else
            schedule(conn, &random);
    }
}

uint64_t pipeline_turns(int stage)
{
    return notes->turns[stage];
}

bool pipeline_has_flowed(void)
{
    return notes->revived > 0 && notes->copied > 0;
}

static void drain(mx_conn *conn, step_fn *step, const char *query)
{
    mx_stmt *cursor = sql_cursor(conn, query);
    while (transact(conn, step, cursor, true))
        continue;
    mx_free(cursor);
}

static void verify_jobs(mx_conn *conn)
{
    int acknowledged = 0;
    int lost = 0;
    for (int n = 0; n < notes->jobs; n++) {
        acknowledged += notes->each[n].is_acknowledged;
        lost += notes->each[n].is_acknowledged &&
                sql_number(conn, "SELECT COUNT(*) FROM booked WHERE n = %d", n) != 1;
    }
    tap_case(acknowledged > 0 && lost == 0, "each of %d delayed jobs was booked once: %d lost", acknowledged,
             lost);
    tap_case(notes->taken > acknowledged && notes->taken_early == 0,
             "of %d takes, %d came before the job's delay or back-off was over", notes->taken,
             notes->taken_early);
    tap_case(notes->revived > 0 && notes->failed_audits == 0,
             "%d jobs moved to the dead letters and back; %d of %d snapshots had a job too few or too many",
             notes->revived, notes->failed_audits, notes->audits);
}

/* SYSKEY order is commit order, in orders and in booked. */
static void verify_order(mx_conn *conn)
{
    int64_t last_place[ACCOUNTS] = { 0 };
    int overtaken = 0;
    mx_stmt *booked = sql_cursor(conn, "SELECT account, place FROM booked ORDER BY SYSKEY");
    while (sql_fetch(conn, booked)) {
        int64_t *last = &last_place[mx_column_int64(booked, 0)];
        overtaken += mx_column_int64(booked, 1) <= *last;
        *last = mx_column_int64(booked, 1);
    }
    mx_free(booked);
    tap_case(overtaken == 0, "each account's orders were committed in order: %d overtaken", overtaken);
}

static int64_t rows_behind(mx_conn *conn)
{
    return sql_number(conn, "SELECT rows_behind FROM information_schema.subscriptions");
}

static void verify_copies(mx_conn *conn)
{
    int64_t uncopied =
        sql_number(conn, "SELECT (SELECT COUNT(*) FROM booked) - (SELECT COUNT(*) FROM copies)");
    int64_t behind = rows_behind(conn);
    drain(conn, copy, CHANGED_ACCOUNTS);
    tap_case(uncopied > 0 && behind == uncopied && rows_behind(conn) == 0,
             "the subscription said that it was %lld rows behind, and was %lld", (long long)behind,
             (long long)uncopied);

    mx_stmt *booked = sql_cursor(conn, "SELECT n FROM booked ORDER BY SYSKEY");
    mx_stmt *copies = sql_cursor(conn, "SELECT n FROM copies ORDER BY SYSKEY");
    int rows = 0;
    int wrong = 0;
    for (; wrong == 0 && sql_fetch(conn, booked); rows++)
        wrong += !sql_fetch(conn, copies) || mx_column_int64(copies, 0) != mx_column_int64(booked, 0);
    tap_case(wrong == 0 && !sql_fetch(conn, copies), "its reader copied %d updates once each, in order",
             rows);
    mx_free(booked);
    mx_free(copies);
}

/* One more job makes sure that the subscription is behind. */
void pipeline_verify(void)
{
    mx_conn *conn = sql_open(DATABASE, "stream_timeout=0 durability=write");
    uint64_t random = notes->seed;
    schedule(conn, &random);
    for (int64_t since = clock_steady(); sql_number(conn, "SELECT " UNBOOKED) > 0;) {
        crew_be_patient(since, "the last jobs");
        move(conn);
        drain(conn, run_job, DUE_JOBS);
        drain(conn, book, FIRST_ORDERS);
    }
    audit(conn);
    verify_jobs(conn);
    verify_order(conn);
    verify_copies(conn);
    mx_close(conn);
}
