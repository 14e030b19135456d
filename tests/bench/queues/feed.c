/* What a change feed that nobody reads costs its table's writers, and how fast its backlog is read beside
 * PostgreSQL's logical decoding. */
#include <stdio.h>

#include "base/clock.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

enum {
    DRAINED = 300000,
    COLUMNS = 8,
    STORED = 1000000
};

#define TABLE "CREATE TABLE t (k INT PRIMARY KEY, v INT, body VARCHAR(100))"

#define INSERT_ONE "INSERT INTO t VALUES (?k, 0, REPEAT('x', 100))"
#define INSERT_MANY "INSERT INTO t SELECT CAST(?k AS INT) + i, 0, REPEAT('x', 100) FROM numbers"
#define SCATTERED "MOD(CAST(?k AS LARGEINT) * 7919, 999900)"

static const char *const database = "feed";

/* Each statement is a transaction. They run in turn, and then ?k goes up by the batch. */
static const struct load {
    const char *title;
    int batch;
    int stored; /* rows in the table at the start */
    const char *statements[3];
} loads[] = {
    { "insert, update and delete 100",
      ROWSET,
      0,
      { INSERT_MANY, "UPDATE t SET v = 1 WHERE k >= ?k", "DELETE FROM t WHERE k >= ?k" } },
    { "insert, update and delete 1",
      1,
      0,
      { INSERT_ONE, "UPDATE t SET v = 1 WHERE k = ?k", "DELETE FROM t WHERE k = ?k" } },
    { "insert 100", ROWSET, 0, { INSERT_MANY } },
    { "insert 1", 1, 0, { INSERT_ONE } },
    { "update 1 of a million", 1, STORED, { "UPDATE t SET v = v + 1 WHERE k = " SCATTERED } },
};

static mx_conn *create(const struct load *load, bool has_feed, bool syncs)
{
    mx_conn *conn = sql_open(database, "durability=write");
    sql_run(conn, TABLE "; CREATE TABLE numbers (i INT)");
    for (int i = 0; i < ROWSET; i++)
        sql_run(conn, "INSERT INTO numbers VALUES (%d)", i);
    sql_run(conn,
            "INSERT INTO t SELECT a.i * 10000 + b.i * 100 + c.i, 0, REPEAT('x', 100) FROM numbers a, numbers "
            "b, numbers c WHERE a.i < %d",
            load->stored / 10000);
    if (has_feed)
        sql_run(conn, "CREATE SUBSCRIPTION s ON CHANGES OF t");
    mx_close(conn);
    scratch_settle();
    return sql_open(database, syncs ? NULL : "durability=write");
}

/* Until so many rows have changed, or the time is up. Gives rows a second. */
static double change_rows(mx_conn *conn, const struct load *load, int64_t most, int64_t microseconds)
{
    mx_stmt *statements[COUNT_OF(load->statements)];
    size_t count = 0;
    for (; count < COUNT_OF(statements) && load->statements[count] != NULL; count++)
        sql_check(conn, mx_prepare(conn, load->statements[count], 0, &statements[count]), "mx_prepare");
    int64_t since = clock_steady();
    int64_t changed = 0;
    for (int64_t key = 0; changed < most && clock_steady() - since < microseconds; key += load->batch) {
        for (size_t i = 0; i < count; i++) {
            sql_check(conn, mx_bind_int64(statements[i], 0, key), "mx_bind_int64");
            sql_check(conn, mx_execute(statements[i]), "a change");
            changed += mx_row_count(conn);
        }
    }
    return (double)changed * SECOND / (double)(clock_steady() - since);
}

static void compare_writes(struct effort effort, const struct load *load, bool syncs)
{
    double rates[2][MOST_RUNS];
    for (int run = 0; run < 2 * effort.runs; run++) {
        mx_conn *conn = create(load, run % 2 == 1, syncs);
        rates[run % 2][run / 2] = change_rows(conn, load, INT64_MAX, 4 * effort.microseconds);
        mx_close(conn);
        scratch_remove(database);
    }
    double plain = trial_quantile(rates[0], effort.runs, 0.5);
    double fed = trial_quantile(rates[1], effort.runs, 0.5);
    printf("  %-32s%12.0f%12.0f%11.0f%%\n", load->title, plain, fed, 100 * fed / plain);
}

/* Every column comes as text, as PostgreSQL's do. */
static double drain_ours(void)
{
    mx_conn *conn = create(&loads[0], true, false);
    change_rows(conn, &loads[0], DRAINED, INT64_MAX);
    mx_close(conn);
    conn = sql_open(database, NULL);
    static const char *cells[COLUMNS][ROWSET];
    static bool nulls[COLUMNS][ROWSET];
    mx_array arrays[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        arrays[i] = (mx_array){ .kind = MX_ARRAY_TEXT, .values = cells[i], .is_null = nulls[i] };
    int64_t since = clock_steady();
    mx_stmt *feed = sql_cursor(
        conn, "SELECT CHANGE_KIND, COMMIT_NUMBER, *, OLD.* FROM STREAM(CHANGES OF t) SUBSCRIPTION s");
    for (int read = 0, count = 0; read < DRAINED; read += count)
        sql_check(conn, mx_fetch_rows(feed, arrays, COLUMNS, ROWSET, &count), "mx_fetch_rows");
    sql_run(conn, "COMMIT");
    double rate = (double)DRAINED * SECOND / (double)(clock_steady() - since);
    if (sql_number(conn, "SELECT rows_behind FROM information_schema.subscriptions") != 0)
        crew_fail("the subscription was not read to its end");
    mx_close(conn);
    scratch_remove(database);
    return rate;
}

void feed_measure(struct effort effort)
{
    for (int syncs = 1; syncs >= 0; syncs--) {
        printf("\n%-34s%12s%12s%12s\n", syncs ? "Rows changed a second, sync" : "Rows changed a second",
               "no feed", "a feed", "kept");
        for (size_t i = 0; i < COUNT_OF(loads); i++)
            compare_writes(effort, &loads[i], syncs);
    }

    const char *missing = postgres_start_logical();
    double rates[2][MOST_RUNS];
    for (int run = 0; run < effort.runs; run++) {
        rates[0][run] = drain_ours();
        rates[1][run] =
            missing != NULL ? 0 : (double)DRAINED * SECOND / (double)postgres_time_decoding(TABLE, DRAINED);
    }
    double ours = trial_quantile(rates[0], effort.runs, 0.5);
    double theirs = trial_quantile(rates[1], effort.runs, 0.5);
    printf("A backlog of %d changes is read at %.0f a second", DRAINED, ours);
    if (missing == NULL) {
        printf(", and by PostgreSQL at %.0f: %.1fx\n", theirs, ours / theirs);
        postgres_driver.stop();
    } else {
        printf(". Debian's package %s is not installed.\n", missing);
    }
}
