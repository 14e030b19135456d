/* How long the first connection takes after the last one died with commits that were in the log alone. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

enum {
    TABLES = 3000,
    UNMERGED_MESSAGES = 100000
};

static const struct driver *const driver = &mxengine_driver;

static void make_tables_and_die(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(driver->name, "durability=write");
    for (int i = 0; i < TABLES; i++)
        sql_run(conn, "CREATE TABLE t%d (n INT PRIMARY KEY); INSERT INTO t%d VALUES (1)", i, i);
    mx_close(conn);
    conn = sql_open(driver->name, "durability=write");
    for (int i = 0; i < TABLES; i++)
        sql_run(conn, "INSERT INTO t%d VALUES (2)", i);
    _exit(0);
}

static void pass_messages_and_die(int unused)
{
    (void)unused;
    struct message message;
    driver->connect((struct mode){ 0 }, ROLE_PRODUCER);
    for (int64_t number = 0; number < UNMERGED_MESSAGES; number++) {
        message_make(&message, number, 0);
        driver->send(&message);
    }
    _exit(0);
}

static void time_recovery(const char *title, void (*die)(int))
{
    crew_spawn(die, 0);
    scratch_await(1);
    int64_t since = clock_steady();
    mx_conn *conn = sql_open(driver->name, NULL);
    sql_run(conn, "INSERT INTO q VALUES (X'00')");
    printf("  %-40s%10.0f\n", title, (double)(clock_steady() - since) / MILLISECOND);
    mx_close(conn);
}

void recovery_measure(struct effort effort)
{
    (void)effort;
    driver->create((struct mode){ 0 });
    printf("\nMilliseconds to open a database of %d tables and commit, after its last process died\n",
           TABLES);
    time_recovery("having written to each table", make_tables_and_die);
    time_recovery("having enqueued 100,000 messages", pass_messages_and_die);
    driver->destroy();
}
