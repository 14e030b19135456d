/* Ending other connections' transactions: that of a stopped process, and at random those of threads that move
 * numbered messages into a ledger. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "tests/crash/cue.h"

#define DATABASE "ending"
#define OPTIONS "durability=write stream_timeout=1"
#define DEQUEUE                                                                                              \
    "SELECT n, tries FROM (DELETE FROM STREAM(inbox) SET ON ROLLBACK tries = tries + 1"                      \
    " FOR SKIP CONFLICT ACCESS) AS m"
#define ACTIVITY "FROM information_schema.table_activity WHERE table_name = 'INBOX'"

enum {
    WORKERS = 4,
    LEAST_ENDINGS = 300,
    LEAST_MESSAGES = 600,
    MOST_MESSAGES = 1000000,
    BATCH = 10,
    ABORTED = -ERR_ABORTED
};

struct worker {
    mx_conn *conn;
    mx_stmt *queue;
    pthread_t thread;
    int64_t id;
    int endings_heard;
    int endings_made;
};

static atomic_int deliveries[MOST_MESSAGES];
static atomic_int consumed;
static atomic_bool is_over;

static int64_t own_id(mx_conn *conn)
{
    return sql_number(conn,
                      "SELECT connection_id FROM information_schema.connections WHERE is_current = 'YES'");
}

static void take_and_stop(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(DATABASE, OPTIONS);
    mx_stmt *queue = sql_cursor(conn, DEQUEUE);
    sql_run(conn, "BEGIN WORK");
    if (!sql_fetch(conn, queue))
        crew_fail("there was no row to take");
    (void)raise(SIGSTOP);
    if (mx_exec(conn, "COMMIT WORK") != ABORTED)
        crew_fail("an ended transaction committed");
    mx_close(conn);
}

static void end_a_stopped_process(mx_conn *conn)
{
    sql_run(conn, "INSERT INTO inbox (n) VALUES (-1)");
    int status;
    pid_t pid = crew_spawn(take_and_stop, 0);
    waitpid(pid, &status, WUNTRACED);
    int64_t id = sql_number(
        conn, "SELECT connection_id FROM information_schema.connections WHERE process_id = %d", pid);
    sql_run(conn, "ROLLBACK WORK FOR CONNECTION %lld", (long long)id);
    tap_case(sql_number(conn, "SELECT tries FROM inbox") == 1,
             "the row of a stopped process comes back, with its failure counted");
    sql_run(conn, "DELETE FROM inbox");
    kill(pid, SIGCONT);
    waitpid(pid, &status, 0);
    tap_case(status == 0, "its commit fails when it goes on");
}

static void show_a_long_statement(mx_conn *conn)
{
    char sql[2000] = "VALUES ('a";
    for (size_t at = strlen(sql); at < sizeof sql - 10; at += 2)
        memcpy(sql + at, "é')", sizeof "é')");
    mx_conn *other = sql_open(DATABASE, NULL);
    sql_check(other, mx_exec(other, sql), "a long statement");
    tap_case(sql_number(conn, "SELECT OCTET_LENGTH(sql_text) FROM information_schema.connections"
                              " WHERE sql_text LIKE 'VALUES%%é?'") == 1023,
             "a statement that is cut inside a character is still UTF-8");
    mx_close(other);
}

/* Each message is taken twice, so that endings also meet the undoing of steps. */
static int move_one(struct worker *self)
{
    TRY(mx_exec(self->conn, "BEGIN WORK; SAVEPOINT s"));
    TRY(mx_fetch(self->queue));
    deliveries[mx_column_int64(self->queue, 0)]++;
    TRY(mx_exec(self->conn, "ROLLBACK TO SAVEPOINT s"));
    TRY(mx_fetch(self->queue));
    int n = (int)mx_column_int64(self->queue, 0);
    int64_t tries = mx_column_int64(self->queue, 1);
    deliveries[n]++;
    char sql[128];
    snprintf(sql, sizeof sql, "INSERT INTO ledger VALUES (%d); UPDATE total SET n = n + 1; COMMIT WORK", n);
    TRY(mx_exec(self->conn, sql));
    if (tries + 1 < deliveries[n])
        crew_fail("message %d came back without its failure having been counted", n);
    consumed++;
    return MX_OK;
}

static void *work(void *worker)
{
    struct worker *self = worker;
    while (!is_over) {
        int code = move_one(self);
        if (code == ABORTED && strstr(mx_error_message(self->conn), "ended by connection") != NULL)
            self->endings_heard++;
        else if (code != MX_STREAM_TIMEOUT)
            sql_check(self->conn, code, "moving a message");
        sql_run(self->conn, "ROLLBACK WORK");
        if (code == ABORTED)
            sql_check(self->conn, mx_execute(self->queue), "opening the queue again");
    }
    return NULL;
}

static bool try_to_end(mx_conn *conn, mx_stmt *ending, struct worker *victim)
{
    sql_check(conn, mx_bind_int64(ending, 0, victim->id), "binding an id");
    int code = mx_execute(ending);
    if (code != -ERR_NOTHING_TO_END)
        sql_check(conn, code, "ending a transaction");
    victim->endings_made += code == MX_OK;
    return code == MX_OK;
}

/* Gives the number of messages. The views are read all along, for ThreadSanitizer's sake. */
static int publish_and_end(mx_conn *conn, struct worker *workers)
{
    uint64_t random = (uint64_t)crew_setting("MX_SEED", 1);
    mx_stmt *ending;
    sql_check(conn, mx_prepare(conn, "ROLLBACK WORK FOR CONNECTION ?", 0, &ending), "preparing");
    int messages = 0;
    int64_t since = clock_steady();
    for (int endings = 0; endings < LEAST_ENDINGS || messages < LEAST_MESSAGES;) {
        for (int i = 0; i < BATCH && messages - consumed < 5 * BATCH && messages < MOST_MESSAGES; i++)
            sql_run(conn, "INSERT INTO inbox (n) VALUES (%d)", messages++);
        if (sql_number(conn, "SELECT COUNT(*) FROM information_schema.connections") != WORKERS + 1)
            crew_fail("a connection was missing");
        endings += try_to_end(conn, ending, &workers[crew_random(&random, WORKERS)]);
        crew_be_patient(since, "enough endings");
    }
    mx_free(ending);
    return messages;
}

static void end_at_random(mx_conn *conn)
{
    struct worker workers[WORKERS] = { 0 };
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        worker->conn = sql_open(DATABASE, OPTIONS);
        worker->id = own_id(worker->conn);
        worker->queue = sql_cursor(worker->conn, DEQUEUE);
        worker->thread = cue_start_thread(work, worker);
    }
    int messages = publish_and_end(conn, workers);
    for (int64_t since = clock_steady(); sql_number(conn, "SELECT row_count " ACTIVITY) != 0;)
        crew_be_patient(since, "the queue to drain");
    is_over = true;
    int made = 0;
    int heard = 0;
    for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
        pthread_join(worker->thread, NULL);
        made += worker->endings_made;
        heard += worker->endings_heard;
        mx_close(worker->conn);
    }
    tap_case(heard > 0 && heard <= made, "workers heard of %d of %d endings", heard, made);
    tap_case(sql_number(conn, "SELECT COUNT(*) FROM ledger") == messages &&
                 sql_number(conn, "SELECT COUNT(DISTINCT n) FROM ledger") == messages,
             "each of %d messages is in the ledger once", messages);
    tap_case(consumed == messages && sql_number(conn, "SELECT n FROM total") == messages,
             "just the commits that succeeded took effect");
    tap_case(sql_number(conn, "SELECT rows_consumed " ACTIVITY) == messages &&
                 sql_number(conn, "SELECT COUNT(*) FROM information_schema.locks") == 0,
             "the views agree");
}

int main(void)
{
    mx_conn *conn = sql_open(DATABASE, OPTIONS);
    sql_run(conn, "CREATE TABLE inbox (n INT NOT NULL, tries INT DEFAULT 0 NOT NULL);"
                  "CREATE TABLE ledger (n INT NOT NULL);"
                  "CREATE TABLE total (n INT NOT NULL); INSERT INTO total VALUES (0)");
    end_a_stopped_process(conn);
    show_a_long_statement(conn);
    end_at_random(conn);
    mx_close(conn);
    return tap_end();
}
