/* Of many connections that wait for one row, one is woken; and a stop is put off until the latch has gone. */
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "session/session.h"
#include "storage/os/crash_point.h"
#include "tests/crash/crew.h"
#include "tests/crash/cue.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"

#define DATABASE "waking"

enum {
    WAITERS = 8
};

static mx_conn *waiters[WAITERS];
static pthread_t threads[WAITERS];
static atomic_int served;
static atomic_int may_commit;

static void start_waiters(void *(*work)(void *))
{
    served = 0;
    for (int i = 0; i < WAITERS; i++) {
        waiters[i] = sql_open(DATABASE, "durability=write");
        threads[i] = cue_start_thread(work, &waiters[i]);
        cue_await_sleep(waiters[i]);
    }
}

static void end_waiters(void)
{
    for (int i = 0; i < WAITERS; i++) {
        pthread_join(threads[i], NULL);
        mx_close(waiters[i]);
    }
}

/* How many times they have been woken by another connection. */
static uint32_t wake_ups(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < WAITERS; i++)
        sum += store_wake_count(&waiters[i]->backend->store);
    return sum;
}

static void *update(void *waiter)
{
    mx_conn *conn = *(mx_conn **)waiter;
    sql_run(conn, "BEGIN WORK; UPDATE hot SET n = n + 1");
    served++;
    cue_await(&may_commit, 1, "the wake-ups to be counted");
    sql_run(conn, "COMMIT WORK");
    return NULL;
}

static void test_contended_row(mx_conn *conn)
{
    sql_run(conn, "CREATE TABLE hot (n INT); INSERT INTO hot VALUES (0); BEGIN WORK; UPDATE hot SET n = 1");
    start_waiters(update);
    uint32_t before = wake_ups();
    sql_run(conn, "COMMIT WORK");
    cue_await(&served, 1, "an update");
    tap_case(wake_ups() - before == 1, "a commit wakes one of %d who wait for its row", WAITERS);
    may_commit = 1;
    cue_await(&served, WAITERS, "every update");
    uint32_t in_all = wake_ups() - before;
    end_waiters();
    tap_case(in_all <= WAITERS && sql_number(conn, "SELECT n FROM hot") == WAITERS + 1,
             "and each is woken once");
}

static void *take_when_due(void *waiter)
{
    mx_conn *conn = *(mx_conn **)waiter;
    mx_stmt *cursor = sql_cursor(conn, "SELECT * FROM (DELETE FROM STREAM(later) WHERE due <= "
                                       "CURRENT_TIMESTAMP FOR SKIP CONFLICT ACCESS) AS q");
    bool has_row = sql_fetch(conn, cursor);
    sql_run(conn, "COMMIT WORK");
    served += has_row;
    return NULL;
}

/* How many will wake by themselves when a row is due, once all that have not had a row are asleep. */
static int count_watchers(mx_conn *conn, int asleep)
{
    struct shared_state *shared = conn->backend->shared;
    for (int64_t since = clock_steady();; crew_be_patient(since, "consumers to sleep")) {
        int waiting = 0;
        int watching = 0;
        if (backend_latch(conn->backend) != STATUS_OK)
            crew_fail("the latch is stuck");
        for (const struct table_use *use = shared->uses + 1; use <= shared->uses + shared->use_limit; use++) {
            waiting += use->in_use && use->kind == USE_CONSUMER && use->consumer.is_waiting;
            watching += use->in_use && use->kind == USE_CONSUMER && use->consumer.watches_for != 0;
        }
        backend_unlatch(conn->backend);
        if (waiting == asleep)
            return watching;
    }
}

static void test_due_row(mx_conn *conn)
{
    sql_run(conn, "CREATE TABLE later (due TIMESTAMP)");
    start_waiters(take_when_due);
    uint32_t before = wake_ups();
    sql_run(conn, "INSERT INTO later VALUES (CURRENT_TIMESTAMP + INTERVAL '1' DAY)");
    tap_case(count_watchers(conn, WAITERS) == 1 && wake_ups() - before == 1,
             "a delayed row wakes one of %d consumers, and only that one will wake when it is due", WAITERS);
    for (int taken = 1; taken < WAITERS; taken++) {
        sql_run(conn, "INSERT INTO later VALUES (CURRENT_TIMESTAMP + INTERVAL '0.01' SECOND)");
        cue_await(&served, taken, "a row that is due");
        if (count_watchers(conn, WAITERS - taken) == 0)
            crew_fail("nobody is to wake for tomorrow's row");
    }
    sql_run(conn, "UPDATE later SET due = CURRENT_TIMESTAMP");
    end_waiters();
    tap_case(served == WAITERS, "when it takes a row, another takes its place");
}

static mx_conn *stopped;
static int deferrals;
static int stops_under_latch;
static int stops;

void crash_point(const char *name)
{
    if (stopped != NULL && strcmp(name, "commit.numbered") == 0)
        raise(SIGTSTP);
}

static void on_stop(int number)
{
    if (mx_defer_signal(stopped, number)) {
        deferrals++;
        return;
    }
    stops++;
    stops_under_latch += stopped->backend->store.region->header->latch.word != 0;
}

static void test_deferred_stop(mx_conn *conn)
{
    sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = on_stop }, NULL);
    stopped = conn;
    sql_run(conn, "INSERT INTO hot VALUES (0)");
    tap_case(deferrals == 1 && stops == 1 && stops_under_latch == 0,
             "a signal under the latch comes again after it");
    raise(SIGTSTP);
    tap_case(deferrals == 1 && stops == 2, "and one outside it is not put off");
    stopped = NULL;
}

int main(void)
{
    mx_conn *conn = sql_open(DATABASE, "durability=write");
    test_contended_row(conn);
    test_due_row(conn);
    test_deferred_stop(conn);
    mx_close(conn);
    return tap_end();
}
