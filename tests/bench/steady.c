/* Measures that waiting is free and that nothing grows: idle consumers, a long run under an old snapshot, a
 * subscriber that does not fetch, and a dequeue behind rows that do not qualify. The arguments name the parts
 * to run. Databases are made in the working directory. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/gauge.h"
#include "tests/crash/crew.h"

#define OPTIONS "durability=write"
#define DEQUEUE(where) "SELECT n FROM (DELETE FROM STREAM(q) " where " FOR SKIP CONFLICT ACCESS) AS m"

enum {
    IDLE_CONSUMERS = 64,
    IDLE_SECONDS = 10,
    SPACED_INSERTS = 1000,
    LONG_RUN = 5000000,
    LONG_RUN_SAMPLES = 5,
    LONGEST_QUEUE = 1000,
    BACKLOG = 1000000,
    UNWANTED_ROWS = 200000,
    TIMED_FETCHES = 50000,
    MESSAGE_BYTES = 100,
};

static const char *database;

static struct {
    atomic_int ready;
    _Atomic int64_t produced;
    _Atomic int64_t consumed;
    atomic_bool may_fetch;
} * progress;

struct publisher {
    mx_conn *conn;
    mx_stmt *insert;
};

static struct publisher publisher_open(void)
{
    struct publisher publisher = { sql_open(database, OPTIONS), NULL };
    char body[MESSAGE_BYTES];
    memset(body, 'x', sizeof body);
    sql_check(publisher.conn, mx_prepare(publisher.conn, "INSERT INTO q VALUES (?, ?)", 0, &publisher.insert),
              "prepare");
    sql_check(publisher.conn, mx_bind_text(publisher.insert, 1, body, sizeof body), "bind");
    return publisher;
}

static void publish(const struct publisher *publisher, int64_t n)
{
    sql_check(publisher->conn, mx_bind_int64(publisher->insert, 0, n), "bind");
    sql_check(publisher->conn, mx_execute(publisher->insert), "insert");
}

static void consume_one(mx_conn *conn, mx_stmt *queue)
{
    sql_run(conn, "BEGIN WORK");
    sql_fetch(conn, queue);
    sql_run(conn, "COMMIT WORK");
}

static void consume(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(database, OPTIONS);
    mx_stmt *queue = sql_cursor(conn, DEQUEUE(""));
    for (progress->ready++;; progress->consumed++)
        consume_one(conn, queue);
}

static void await_ready(int count)
{
    for (int64_t since = clock_steady(); progress->ready < count;)
        crew_be_patient(since, "the workers");
}

static void await_consumed(int64_t count)
{
    while (progress->consumed < count)
        usleep(1000);
}

static double sum_over(const pid_t *pids, int64_t (*gauge)(pid_t))
{
    int64_t sum = 0;
    for (int i = 0; i < IDLE_CONSUMERS; i++)
        sum += gauge(pids[i]);
    return (double)sum;
}

static double seconds_since(int64_t start)
{
    return (double)(clock_steady() - start) / (double)SECOND;
}

/* The sleeps that the consumers' own ticks account for are measured first, and taken off. */
static void measure_idle(void)
{
    pid_t consumers[IDLE_CONSUMERS];
    for (int i = 0; i < IDLE_CONSUMERS; i++)
        consumers[i] = crew_spawn(consume, 0);
    await_ready(IDLE_CONSUMERS);
    struct publisher publisher = publisher_open();

    int64_t start = clock_steady();
    double cpu = -sum_over(consumers, gauge_cpu_nanoseconds);
    double sleeps = -sum_over(consumers, gauge_sleeps);
    sleep(IDLE_SECONDS);
    cpu += sum_over(consumers, gauge_cpu_nanoseconds);
    double idle_sleeps = (sleeps + sum_over(consumers, gauge_sleeps)) / seconds_since(start);
    printf("%d idle consumers use %.2f%% of a core\n", IDLE_CONSUMERS, cpu / 1e7 / seconds_since(start));

    start = clock_steady();
    sleeps = -sum_over(consumers, gauge_sleeps);
    for (int n = 0; n < SPACED_INSERTS; n++) {
        publish(&publisher, n);
        usleep(500);
    }
    await_consumed(SPACED_INSERTS);
    sleeps += sum_over(consumers, gauge_sleeps);
    printf("an insert wakes %.2f of them, or %.2f less their idle rate\n", sleeps / SPACED_INSERTS,
           (sleeps - idle_sleeps * seconds_since(start)) / SPACED_INSERTS);
    for (int i = 0; i < IDLE_CONSUMERS; i++)
        crew_kill(consumers[i]);
    mx_close(publisher.conn);
}

static void produce(int count)
{
    struct publisher publisher = publisher_open();
    for (; progress->produced < count; progress->produced++) {
        while (progress->produced - progress->consumed > LONGEST_QUEUE)
            usleep(200);
        publish(&publisher, progress->produced);
    }
    pause();
}

static void idle_on_another_table(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(database, OPTIONS);
    mx_stmt *channel = sql_cursor(conn, "SELECT * FROM STREAM(other)");
    progress->ready++;
    sql_fetch(conn, channel);
}

static void measure_long_run(void)
{
    struct publisher reader = publisher_open();
    for (; progress->produced < LONGEST_QUEUE; progress->produced++)
        publish(&reader, progress->produced);
    mx_stmt *old_rows = sql_cursor(reader.conn, "SELECT n FROM q");
    pid_t workers[] = { crew_spawn(produce, LONG_RUN), crew_spawn(consume, 0),
                        crew_spawn(idle_on_another_table, 0) };
    await_ready(2);

    printf("  messages   a second   producer KiB   consumer KiB   directory KiB\n");
    for (int64_t passed = 0, step = LONG_RUN / LONG_RUN_SAMPLES; passed < LONG_RUN;) {
        int64_t start = clock_steady();
        await_consumed(passed += step);
        printf("%10lld %10.0f %14lld %14lld %15lld\n", (long long)passed, (double)step / seconds_since(start),
               (long long)gauge_private_kilobytes(workers[0]), (long long)gauge_private_kilobytes(workers[1]),
               (long long)gauge_directory_kilobytes(database));
    }
    int seen = 0;
    while (sql_fetch(reader.conn, old_rows))
        seen++;
    printf("the old snapshot still had %d of its %d rows\n", seen, LONGEST_QUEUE);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        crew_kill(workers[i]);
    mx_close(reader.conn);
}

static void subscribe_late(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(database, OPTIONS);
    mx_stmt *channel = sql_cursor(conn, "SELECT n FROM STREAM(q)");
    for (progress->ready++; !progress->may_fetch;)
        usleep(10000);
    for (; sql_fetch(conn, channel); progress->consumed++) {
        if (mx_column_int64(channel, 0) != progress->consumed)
            crew_fail("the subscriber got its rows out of order");
    }
}

static void measure_backlog(void)
{
    pid_t subscriber = crew_spawn(subscribe_late, 0);
    await_ready(1);
    struct publisher publisher = publisher_open();
    printf("      rows   publisher KiB   subscriber KiB\n");
    for (int n = 0; n < BACKLOG;) {
        publish(&publisher, n++);
        if (n == BACKLOG / 1000 || n % (BACKLOG / 2) == 0)
            printf("%10d %15lld %16lld\n", n, (long long)gauge_private_kilobytes(getpid()),
                   (long long)gauge_private_kilobytes(subscriber));
    }
    int64_t start = clock_steady();
    progress->may_fetch = true;
    await_consumed(BACKLOG);
    printf("it then got all %d, in order, in %.1f s, and used %lld KiB\n", BACKLOG, seconds_since(start),
           (long long)gauge_private_kilobytes(subscriber));
    crew_kill(subscriber);
    mx_close(publisher.conn);
}

/* Only the fetch is timed. */
static double time_fetches(const struct publisher *publisher, mx_conn *conn, mx_stmt *queue)
{
    int64_t spent = 0;
    for (int n = -1; n < TIMED_FETCHES; n++) {
        publish(publisher, 1);
        sql_run(conn, "BEGIN WORK");
        int64_t start = clock_steady();
        sql_fetch(conn, queue);
        spent += n < 0 ? 0 : clock_steady() - start;
        sql_run(conn, "COMMIT WORK");
    }
    return (double)spent / TIMED_FETCHES;
}

static void measure_unwanted_rows(void)
{
    struct publisher publisher = publisher_open();
    mx_conn *conn = sql_open(database, OPTIONS);
    mx_stmt *queue = sql_cursor(conn, DEQUEUE("WHERE n = 1"));
    printf("a fetch behind no rows takes %.2f us\n", time_fetches(&publisher, conn, queue));
    for (int n = 0; n < UNWANTED_ROWS; n++)
        publish(&publisher, 0);
    printf("behind %d that do not qualify, %.2f us\n", UNWANTED_ROWS, time_fetches(&publisher, conn, queue));
    mx_close(conn);
    mx_close(publisher.conn);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*measure)(void);
    } parts[] = {
        { "idle", measure_idle },
        { "long-run", measure_long_run },
        { "backlog", measure_backlog },
        { "unwanted-rows", measure_unwanted_rows },
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!gauge_is_wanted(parts[i].name, argc, argv))
            continue;
        database = parts[i].name;
        progress = crew_share(sizeof *progress);
        mx_conn *conn = sql_open(database, OPTIONS);
        sql_run(conn, "CREATE TABLE q (n LARGEINT, body VARCHAR(%d)); CREATE TABLE other (n INT)",
                MESSAGE_BYTES);
        mx_close(conn);
        printf("== %s\n", parts[i].name);
        parts[i].measure();
    }
    return 0;
}
