/* How long a queue is held up by others' work. A prober sends one message at a time to a waiting consumer,
 * and each is timed from before the send until the consumer has it. Meanwhile a third process does one piece
 * of work after another on another table. A message's delay is put down to the piece that it overlaps, or
 * that ended just before. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

#define AFTERMATH (500 * MILLISECOND)

enum {
    ROWS = 1000000
};

static void insert_singly(mx_conn *conn)
{
    mx_stmt *insert;
    sql_check(conn, mx_prepare(conn, "INSERT INTO big VALUES (?, 0, REPEAT('x', 60))", 0, &insert), "INSERT");
    for (int64_t i = 0; i < ROWS; i++) {
        sql_check(conn, mx_bind_int64(insert, 0, i * 7919 % ROWS), "mx_bind_int64");
        sql_check(conn, mx_execute(insert), "INSERT");
    }
    mx_free(insert);
}

/* The group's head is then behind a million deleted rows. */
static void delete_under_consumer(mx_conn *conn)
{
    sql_run(conn, "CREATE INDEX by_s ON big (s)");
    pid_t consumer = fork();
    if (consumer == 0) {
        conn = sql_open(mxengine_driver.name, "durability=write");
        sql_fetch(conn,
                  sql_cursor(conn,
                             "SELECT n FROM (DELETE FROM STREAM(big) WHERE v < 0 FOR SKIP CONFLICT ACCESS "
                             "ORDERED PER (s)) AS q"));
        _exit(mx_close(conn) != MX_OK);
    }
    sql_run(conn, "BEGIN; DELETE FROM big WHERE n < %d; UPDATE big SET v = -1; COMMIT", ROWS - 1);
    if (waitpid(consumer, NULL, 0) != consumer)
        crew_fail("the consumer was lost");
    sql_run(conn, "DROP INDEX by_s");
}

static void dequeue_all(mx_conn *conn)
{
    mx_stmt *cursor = sql_cursor(conn, "SELECT n FROM (UPDATE big SET v = v + 1) AS q");
    while (sql_fetch(conn, cursor))
        continue;
    mx_free(cursor);
}

static void back_up(mx_conn *conn)
{
    sql_check(conn, mx_backup(conn, "backup"), "mx_backup");
}

static void search_at_length(mx_conn *conn)
{
    mx_stmt *cursor =
        sql_cursor(conn, "SELECT * FROM (DELETE FROM k WHERE REPEAT('x', 900000 + i) LIKE '%xy%') AS q");
    if (sql_fetch(conn, cursor))
        crew_fail("a row qualified");
    mx_free(cursor);
}

static const struct piece {
    const char *title;
    const char *sql;
    void (*call)(mx_conn *conn);
} pieces[] = {
    { "nothing", "COMMIT", NULL },
    { "INSERT of a million rows",
      "INSERT INTO big SELECT a.i * 1000 + b.i, b.i, REPEAT('x', 60) FROM k a, k b", NULL },
    { "CREATE INDEX", "CREATE INDEX by_v ON big (v)", NULL },
    { "UPDATE", "UPDATE big SET v = v + 1", NULL },
    { "an embedded UPDATE", NULL, dequeue_all },
    { "ALTER COLUMN that rewrites each row", "ALTER TABLE big ALTER v TYPE NUMERIC(12, 2)", NULL },
    { "a backup", NULL, back_up },
    { "VACUUM", "VACUUM", NULL },
    { "a dequeue with a costly WHERE", NULL, search_at_length },
    { "UPDATE with SET ON ROLLBACK, undone",
      "BEGIN; UPDATE big SET v = 0 SET ON ROLLBACK v = 1 WHERE n < 200000; ROLLBACK", NULL },
    { "DELETE", "DELETE FROM big", NULL },
    { "a million commits, and their merges", NULL, insert_singly },
    { "DELETE in one group of ORDERED PER", NULL, delete_under_consumer },
    { "DROP TABLE", "DROP TABLE big", NULL },
};

static struct {
    atomic_int piece; /* past the last when all is over */
    _Atomic int64_t arrived;
    int64_t longest[COUNT_OF(pieces) + 1];
    int64_t taken[COUNT_OF(pieces)];
} * results;

static const struct driver *const driver = &mxengine_driver;
static struct mode mode = { .is_paced = true };

static void consume(int unused)
{
    (void)unused;
    alarm(HANG_SECONDS * 10);
    driver->connect(mode, ROLE_CONSUMER);
    for (struct message message = { 0 }; message.number != MESSAGE_FAREWELL; results->arrived++) {
        driver->receive(&message);
        driver->acknowledge();
        int64_t delay = clock_steady() - message.sent_at;
        if (message.number != results->arrived && message.number != MESSAGE_FAREWELL)
            crew_fail("message %lld arrived out of turn", (long long)message.number);
        /* The first may have waited for the consumer to connect. */
        if (message.number > 0 && delay > results->longest[results->piece])
            results->longest[results->piece] = delay;
    }
    driver->disconnect();
}

static void probe(int unused)
{
    (void)unused;
    struct message message;
    driver->connect(mode, ROLE_PRODUCER);
    for (int64_t sent = 0; results->piece < (int)COUNT_OF(pieces); sent++) {
        message_make(&message, sent, clock_steady());
        driver->send(&message);
        do {
            crew_be_patient(message.sent_at, "a message");
        } while (results->arrived <= sent);
    }
    message_make(&message, MESSAGE_FAREWELL, 0);
    driver->send(&message);
    driver->disconnect();
}

static void disturb(int unused)
{
    (void)unused;
    alarm(HANG_SECONDS * 10);
    mx_conn *conn = sql_open(driver->name, "durability=write");
    for (int64_t since = clock_steady(); results->arrived == 0;)
        crew_be_patient(since, "the first message");
    for (const struct piece *piece = pieces; piece < pieces + COUNT_OF(pieces); piece++, results->piece++) {
        int64_t since = clock_steady();
        if (piece->call != NULL)
            piece->call(conn);
        else
            sql_run(conn, "%s", piece->sql);
        results->taken[results->piece] = clock_steady() - since;
        usleep(AFTERMATH);
    }
    mx_close(conn);
}

static void measure(bool syncs)
{
    mode.syncs = syncs;
    driver->create(mode);
    mx_conn *conn = sql_open(driver->name, "durability=write");
    sql_run(conn, "CREATE TABLE big (n INT PRIMARY KEY, v INT, s VARCHAR(80)); CREATE TABLE k (i INT)");
    for (int i = 0; i < 1000; i++)
        sql_run(conn, "INSERT INTO k VALUES (%d)", i);
    mx_close(conn);
    scratch_settle();
    results = crew_share(sizeof *results);
    crew_spawn(consume, 0);
    crew_spawn(probe, 0);
    crew_spawn(disturb, 0);
    scratch_await(3);
    driver->destroy();
    scratch_remove("backup");
    printf("\n%-42s%10s%24s\n",
           syncs ? "Work beside a queue that syncs" : "Work beside a queue that does not", "its ms",
           "the queue's longest, ms");
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        printf("  %-40s%10.0f%24.1f\n", pieces[i].title, (double)results->taken[i] / MILLISECOND,
               (double)results->longest[i] / MILLISECOND);
    munmap(results, sizeof *results);
}

void stalls_measure(struct effort effort)
{
    (void)effort;
    measure(false);
    measure(true);
}
