/* The rate of AT MOST n PER beside that of a plain dequeue from the same table, when the first tenant of many
 * has a million rows waiting. */
#include <stdio.h>

#include "base/clock.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

#define PLAIN "SELECT tenant FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS j"
#define LIMITED                                                                                              \
    "SELECT tenant FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS AT MOST 2 PER (tenant)) AS j"

enum {
    TENANTS = 10000,
    TAKEN = 10 * TENANTS
};

static const char *const database = "tenants";

/* The time includes the opening of the cursor, and so its first search. */
static double time_takes(const char *query, bool passes_first_tenant)
{
    mx_conn *holder = sql_open(database, "durability=write");
    sql_run(
        holder,
        "DELETE FROM q WHERE tenant > 0; INSERT INTO q SELECT 1 + MOD(a.i * 1000 + b.i, %d), REPEAT('x', 100)"
        " FROM k a, k b WHERE a.i < %d ORDER BY a.i, b.i",
        TENANTS, TAKEN / 1000);
    mx_stmt *held = sql_cursor(holder, query);
    for (int place = 0; passes_first_tenant && place < 2; place++)
        sql_fetch(holder, held);
    mx_conn *conn = sql_open(database, "durability=write");
    mx_stmt *commit;
    sql_check(conn, mx_prepare(conn, "COMMIT", 0, &commit), "mx_prepare");
    int64_t since = clock_steady();
    mx_stmt *queue = sql_cursor(conn, query);
    for (int taken = 0; taken < TAKEN; taken++) {
        if (!sql_fetch(conn, queue) || (mx_column_int64(queue, 0) > 0) != passes_first_tenant)
            crew_fail("a row of the wrong tenant was taken");
        sql_check(conn, mx_execute(commit), "COMMIT");
    }
    double rate = (double)TAKEN * SECOND / (double)(clock_steady() - since);
    mx_close(holder);
    mx_close(conn);
    return rate;
}

void tenants_measure(struct effort effort)
{
    double rates[3][MOST_RUNS];
    for (int run = 0; run < effort.runs; run++) {
        mx_conn *conn = sql_open(database, "durability=write");
        sql_run(conn, "CREATE TABLE q (tenant INT, body VARCHAR(100)); CREATE INDEX per ON q (tenant); "
                      "CREATE TABLE k (i INT)");
        for (int i = 0; i < 1000; i++)
            sql_run(conn, "INSERT INTO k VALUES (%d)", i);
        sql_run(conn, "INSERT INTO q SELECT 0, REPEAT('x', 100) FROM k a, k b");
        mx_close(conn);
        rates[2][run] = time_takes(LIMITED, true);
        rates[0][run] = time_takes(PLAIN, false);
        rates[1][run] = time_takes(LIMITED, false);
        scratch_remove(database);
    }
    static const char *const titles[] = { "a plain dequeue", "AT MOST 2, with room in the large tenant",
                                          "AT MOST 2, behind it when it is full" };
    printf("\nRows taken a second from %d tenants, one with a million rows, no sync\n", TENANTS + 1);
    for (int i = 0; i < 3; i++) {
        double rate = trial_quantile(rates[i], effort.runs, 0.5);
        printf("  %-42s%10.0f%6.0f%%\n", titles[i], rate,
               100 * rate / trial_quantile(rates[0], effort.runs, 0.5));
    }
}
