/* How often a busy process is under the latch when SIGSTOP finds it, which holds up all others until it goes
 * on. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "session/session.h"
#include "tests/bench/queues/parts.h"
#include "tests/crash/crew.h"
#include "txn/shm/backend.h"
#include "txn/txn.h"

enum {
    STOPS = 1000
};

static const struct driver *const driver = &mxengine_driver;
static atomic_bool *is_going;

static void pass_messages(bool syncs)
{
    struct message message;
    driver->connect((struct mode){ .syncs = syncs }, ROLE_BOTH);
    for (int64_t number = 0;; number++) {
        message_make(&message, number, 0);
        driver->send(&message);
        driver->receive(&message);
        driver->acknowledge();
        *is_going = true;
    }
}

static const struct {
    const char *title;
    bool syncs;
    const char *sql; /* or NULL, for the part `one` */
} activities[] = {
    { "one-sync", true, NULL },
    { "one", false, NULL },
    { "statements as text, sync", true, "INSERT INTO q VALUES (X'00'); DELETE FROM q" },
    { "statements as text", false, "INSERT INTO q VALUES (X'00'); DELETE FROM q" },
    { "statements of 10,000 rows, sync", true, "INSERT INTO q SELECT X'00' FROM k a, k b; DELETE FROM q" },
    { "statements of 10,000 rows", false, "INSERT INTO q SELECT X'00' FROM k a, k b; DELETE FROM q" },
    { "a query", false, "INSERT INTO q SELECT X'00' FROM k a, k b, k c WHERE a.i + b.i + c.i < 0" },
};

static void keep_busy(int activity)
{
    if (activities[activity].sql == NULL)
        pass_messages(activities[activity].syncs);
    mx_conn *conn =
        sql_open(driver->name, activities[activity].syncs ? "durability=sync" : "durability=write");
    for (;; *is_going = true)
        sql_run(conn, "%s", activities[activity].sql);
}

static int count_stops_under_latch(int activity)
{
    uint64_t random = 1;
    int caught = 0;
    driver->create((struct mode){ 0 });
    mx_conn *conn = sql_open(driver->name, "durability=write");
    sql_run(conn, "CREATE TABLE k (i INT)");
    for (int i = 0; i < 100; i++)
        sql_run(conn, "INSERT INTO k VALUES (%d)", i);
    *is_going = false;
    pid_t busy = crew_spawn(keep_busy, activity);
    for (int64_t since = clock_steady(); !*is_going;)
        crew_be_patient(since, "the busy process");
    for (int i = 0; i < STOPS; i++) {
        usleep(1000 + crew_random(&random, 2000));
        kill(busy, SIGSTOP);
        waitpid(busy, NULL, WUNTRACED);
        caught += txn_backend(conn->txn)->store.region->header->latch.word != 0;
        kill(busy, SIGCONT);
    }
    crew_kill(busy);
    mx_close(conn);
    driver->destroy();
    return caught;
}

void stops_measure(struct effort effort)
{
    (void)effort;
    is_going = crew_share(sizeof *is_going);
    printf("\nOf %d SIGSTOPs of a process that never pauses, those that found it under the latch:\n", STOPS);
    for (int i = 0; i < (int)COUNT_OF(activities); i++)
        printf("  %-40s%10d\n", activities[i].title, count_stops_under_latch(i));
}
