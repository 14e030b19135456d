/* A worker fails the test by exiting, which it does on any error or on seeing anything impossible. */
#include "tests/crash/ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DATABASE "ledger"
#define OPTIONS "stream_timeout=2 memtable_size=64K"

enum {
    LONGEST_QUEUE = 200
};

struct ledger_notes *notes;

void ledger_create(void)
{
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "CREATE TABLE inbox (n INT NOT NULL, attempts INT DEFAULT 0 NOT NULL, body TEXT);"
                  "CREATE UNIQUE INDEX inbox_n ON inbox (n);"
                  "CREATE INDEX inbox_attempts ON inbox (attempts);"
                  "CREATE TABLE ledger (n INT NOT NULL, attempts INT NOT NULL);"
                  "CREATE UNIQUE INDEX ledger_n ON ledger (n);"
                  "CREATE TABLE totals (worker INT PRIMARY KEY, messages INT NOT NULL)");
    for (int role = 0; role < ROLE_COUNT; role++)
        sql_run(conn, "INSERT INTO totals VALUES (%d, 0)", role);
    mx_close(conn);
}

/* Bodies reach overflow pages, fill the memtable fast, and make some commits large. */
static void produce(mx_conn *conn, int role, uint64_t *random)
{
    if (notes->messages - notes->consumed > LONGEST_QUEUE &&
        sql_number(conn, "SELECT COUNT(*) FROM inbox") > LONGEST_QUEUE) {
        usleep(1000);
        return;
    }
    int count = 1 + (int)crew_random(random, 3);
    int first = atomic_fetch_add(&notes->messages, count);
    if (first + count > MOST_MESSAGES)
        crew_fail("too many messages");
    sql_run(conn, "BEGIN WORK; UPDATE totals SET messages = messages + %d WHERE worker = %d", count, role);
    for (int n = first; n < first + count; n++)
        sql_run(conn, "INSERT INTO inbox (n, body) VALUES (%d, REPEAT('x', %u))", n,
                crew_random(random, 4000));
    sql_run(conn, "COMMIT WORK");
    for (int n = first; n < first + count; n++)
        notes->each[n].is_acknowledged = true;
}

static mx_stmt *open_queue(mx_conn *conn)
{
    return sql_cursor(
        conn, "SELECT n, attempts FROM (DELETE FROM STREAM(inbox) SET ON ROLLBACK attempts = attempts + 1"
              " FOR SKIP CONFLICT ACCESS) AS m");
}

/* False if the queue was empty. */
static bool consume(mx_conn *conn, mx_stmt *queue, int role, bool commits)
{
    sql_run(conn, "BEGIN WORK");
    if (!sql_fetch(conn, queue)) {
        sql_run(conn, "COMMIT WORK");
        return false;
    }
    int n = (int)mx_column_int64(queue, 0);
    int attempts = (int)mx_column_int64(queue, 1);
    struct message *message = &notes->each[n];
    if (message->is_consumed)
        crew_fail("message %d came again after it was consumed", n);
    if (attempts < message->deliveries++)
        crew_fail("message %d came back without its failure having been counted", n);
    sql_run(
        conn,
        "INSERT INTO ledger VALUES (%d, %d); UPDATE totals SET messages = messages - 1 WHERE worker = %d; %s",
        n, attempts, role, commits ? "COMMIT" : "ROLLBACK");
    if (commits) {
        message->is_consumed = true;
        notes->consumed++;
    }
    return true;
}

/* One statement sees one state, so the queue always holds what the totals say. */
static void audit(mx_conn *conn)
{
    int64_t surplus =
        sql_number(conn, "SELECT (SELECT COUNT(body) FROM inbox) - (SELECT SUM(messages) FROM totals)");
    if (surplus != 0)
        crew_fail("a snapshot's queue was off by %lld", (long long)surplus);
    usleep(1000);
}

static void define(mx_conn *conn)
{
    sql_run(conn, "BEGIN WORK; DROP TABLE IF EXISTS scratch; CREATE TABLE scratch (n INT UNIQUE);"
                  "INSERT INTO scratch VALUES (1); COMMIT WORK");
    usleep(10000);
}

/* Whatever a kill left of the last visit must open, or be made again. */
static void visit(void)
{
    char directory[32];
    snprintf(directory, sizeof directory, "visited.%d", (int)(notes->turns[ROLE_VISITOR] / 4));
    mx_conn *conn = sql_open(directory, NULL);
    sql_run(conn, "CREATE TABLE IF NOT EXISTS visits (n INT); INSERT INTO visits VALUES (1)");
    sql_check(NULL, mx_close(conn), "mx_close");
    usleep(20000);
}

/* It resumes from its last SYSKEY when the test has killed everyone. */
static void subscribe(mx_conn *conn)
{
    char sql[100];
    snprintf(sql, sizeof sql, "SELECT SYSKEY FROM STREAM(ledger) WHERE SYSKEY > %lld",
             (long long)(notes->subscriber_place >> COUNT_BITS));
    mx_stmt *channel = sql_cursor(conn, sql);
    for (;; notes->turns[ROLE_SURVIVING_SUBSCRIBER]++) {
        if (!sql_fetch(conn, channel))
            continue;
        uint64_t syskey = (uint64_t)mx_column_int64(channel, 0);
        if (syskey <= notes->subscriber_place >> COUNT_BITS)
            crew_fail("the subscriber got SYSKEY %llu out of order", (unsigned long long)syskey);
        notes->subscriber_place = syskey << COUNT_BITS | ((notes->subscriber_place & MOST_MESSAGES) + 1);
    }
}

void ledger_work(int role)
{
    bool syncs = role == ROLE_SYNC_PRODUCER || role == ROLE_SYNC_CONSUMER;
    bool consumes = role == ROLE_SYNC_CONSUMER || role == ROLE_CONSUMER || role == ROLE_SURVIVING_CONSUMER;
    uint64_t random = notes->seed + notes->turns[role] * ROLE_COUNT + (uint64_t)role;
    mx_conn *conn = sql_open(DATABASE, syncs ? OPTIONS : OPTIONS " durability=write");
    mx_stmt *queue = consumes ? open_queue(conn) : NULL;
    if (role == ROLE_SURVIVING_SUBSCRIBER)
        subscribe(conn);
    for (;; notes->turns[role]++) {
        if (consumes)
            consume(conn, queue, role, crew_random(&random, 10) != 0);
        else if (role == ROLE_AUDITOR)
            audit(conn);
        else if (role == ROLE_DEFINER)
            define(conn);
        else if (role == ROLE_VISITOR)
            visit();
        else
            produce(conn, role, &random);
    }
}

static int64_t checksum(mx_conn *conn, const char *sql)
{
    int64_t sum = 0;
    mx_stmt *rows = sql_cursor(conn, sql);
    while (sql_fetch(conn, rows))
        sum += 1 + mx_column_int64(rows, 0) * 3;
    mx_free(rows);
    return sum;
}

/* A stream can have its order only from the index. */
static bool index_matches(mx_conn *conn, const char *table, const char *column)
{
    char by_index[100];
    char by_table[100];
    snprintf(by_index, sizeof by_index, "SELECT n FROM STREAM(%s) ORDER BY %s", table, column);
    snprintf(by_table, sizeof by_table, "SELECT n FROM STREAM(%s)", table);
    return checksum(conn, by_index) == checksum(conn, by_table);
}

static void verify_messages(mx_conn *conn)
{
    unsigned char *times = calloc((size_t)notes->messages + 1, 1);
    if (times == NULL)
        crew_fail("out of memory");
    mx_stmt *rows = sql_cursor(conn, "SELECT n FROM ledger");
    while (sql_fetch(conn, rows))
        times[mx_column_int64(rows, 0)]++;
    mx_free(rows);
    int acknowledged = 0;
    int lost = 0;
    int repeated = 0;
    for (int n = 0; n < notes->messages; n++) {
        acknowledged += notes->each[n].is_acknowledged;
        lost += times[n] == 0 && (notes->each[n].is_acknowledged || notes->each[n].deliveries > 0);
        repeated += times[n] > 1;
    }
    free(times);
    tap_case(acknowledged > 0 && lost == 0 && repeated == 0,
             "each of %d acknowledged messages is in the ledger once: %d lost, %d repeated", acknowledged,
             lost, repeated);
}

void ledger_verify(void)
{
    mx_conn *conn = sql_open(DATABASE, "stream_timeout=0 durability=write");
    tap_case(index_matches(conn, "inbox", "n") && index_matches(conn, "inbox", "attempts") &&
                 index_matches(conn, "ledger", "n"),
             "the indexes match their tables");
    int64_t before = sql_number(conn, "SELECT COUNT(*) FROM ledger WHERE SYSKEY <= %lld",
                                (long long)(notes->subscriber_place >> COUNT_BITS));
    tap_case(before > 0 && before == (int64_t)(notes->subscriber_place & MOST_MESSAGES),
             "the subscriber missed none of %lld rows", (long long)before);
    mx_stmt *queue = open_queue(conn);
    while (consume(conn, queue, ROLE_CONSUMER, true))
        continue;
    verify_messages(conn);
    tap_case(sql_number(conn, "SELECT SUM(messages) FROM totals") == 0,
             "every transaction is there whole or not at all");
    mx_close(conn);
}
