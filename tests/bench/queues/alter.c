/* How long ALTER TABLE takes on ten rows and on ten million. */
#include <stdio.h>

#include "base/clock.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

void alter_measure(struct effort effort)
{
    static const char *const tables[] = { "few", "many" };
    mx_conn *conn = sql_open("alter", NULL);
    sql_run(conn,
            "CREATE TABLE k (i INT); INSERT INTO k VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"
            "CREATE TABLE few (c0 INT, s VARCHAR(9)); INSERT INTO few SELECT i, 'x' FROM k; CREATE TABLE "
            "many LIKE few;"
            "INSERT INTO many SELECT a.i, 'x' FROM k a, k b, k c, k d, k e, k f, k g");
    double times[3][2][MOST_RUNS];
    for (int run = 0; run < 2 * effort.runs; run++) {
        char clauses[3][40];
        snprintf(clauses[0], sizeof clauses[0], "ADD COLUMN c%d INT DEFAULT 7", run / 2 + 1);
        snprintf(clauses[1], sizeof clauses[1], "DROP COLUMN c%d", run / 2);
        snprintf(clauses[2], sizeof clauses[2], "ALTER s TYPE VARCHAR(%d)", run / 2 + 10);
        for (int i = 0; i < 3; i++) {
            int64_t since = clock_steady();
            sql_run(conn, "ALTER TABLE %s %s", tables[run % 2], clauses[i]);
            times[i][run % 2][run / 2] = (double)(clock_steady() - since) / MILLISECOND;
        }
    }
    mx_close(conn);
    scratch_remove("alter");
    static const char *const titles[] = { "add a column", "drop one", "widen a VARCHAR" };
    printf("\n%-30s%12s%12s\n", "Milliseconds, with sync, to", "10 rows", "10,000,000");
    for (int i = 0; i < 3; i++)
        printf("  %-28s%12.2f%12.2f\n", titles[i], trial_quantile(times[i][0], effort.runs, 0.5),
               trial_quantile(times[i][1], effort.runs, 0.5));
}
