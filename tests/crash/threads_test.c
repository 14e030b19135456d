/* Sixteen connections in one process, each in a thread with a role of its own, move numbered messages from a
 * queue to a ledger. It is also run under ThreadSanitizer, so the threads share as little as they can: what
 * the test synchronizes, the engine need not. */
#include <signal.h>
#include <stdio.h>

#include "base/bytes.h"
#include "tests/crash/cue.h"

#define DATABASE "threads"
#define DEQUEUE "SELECT n FROM (DELETE FROM STREAM(queue) FOR SKIP CONFLICT ACCESS) AS taken"

enum {
    PUBLISHERS = 4,
    EACH = 200, /* messages from each publisher */
    MESSAGES = PUBLISHERS * EACH,
    BATCH = 4,   /* messages to a transaction */
    CHORES = 20, /* turns of those who neither publish nor consume */
    CANCEL_EVERY = 10
};

struct member {
    void (*work)(struct member *self);
    const char *options;
    mx_conn *conn;
    mx_stmt *cursor;
    pthread_t thread;
    int number; /* among those of its role */
    int next;   /* a publisher's next message */
    int wrong;  /* things seen that must not be */
    atomic_int cancels;
};

static atomic_int consumed;
static atomic_int finished;
static atomic_bool is_over;
static mx_conn *_Atomic signalled;

static void insert_next(struct member *self)
{
    sql_run(self->conn, "INSERT INTO queue VALUES (%d)", self->number * EACH + self->next++);
}

static void produce(struct member *self)
{
    while (self->next < EACH) {
        sql_run(self->conn, "BEGIN WORK");
        for (int i = 0; i < BATCH; i++)
            insert_next(self);
        sql_run(self->conn, "UPDATE published SET total = total + %d; COMMIT WORK", BATCH);
    }
}

static void *insert_as_guest(void *member)
{
    insert_next(member);
    return NULL;
}

/* Each transaction is begun and ended here, but written by other threads. */
static void produce_on_the_move(struct member *self)
{
    while (self->next < EACH) {
        sql_run(self->conn, "BEGIN WORK");
        for (int i = 0; i < BATCH; i++)
            pthread_join(cue_start_thread(insert_as_guest, self), NULL);
        sql_run(self->conn, "UPDATE published SET total = total + %d; COMMIT WORK", BATCH);
    }
}

static int move_one(struct member *self, bool keep)
{
    TRY(mx_exec(self->conn, "BEGIN WORK"));
    TRY(mx_fetch(self->cursor));
    char sql[64];
    snprintf(sql, sizeof sql, "INSERT INTO ledger VALUES (%d)", (int)mx_column_int64(self->cursor, 0));
    TRY(mx_exec(self->conn, sql));
    sql_run(self->conn, keep ? "COMMIT WORK" : "ROLLBACK WORK");
    atomic_fetch_add_explicit(&consumed, keep, memory_order_relaxed);
    return MX_OK;
}

static void consume(struct member *self)
{
    uint64_t random = (uint64_t)self->number << 32;
    sql_check(self->conn, mx_prepare(self->conn, DEQUEUE, MX_WITH_HOLD, &self->cursor), DEQUEUE);
    while (!is_over) {
        int code = mx_execute(self->cursor);
        while (code == MX_OK)
            code = move_one(self, crew_random(&random, 8) != 0);
        if (code != MX_CANCELLED)
            crew_fail("a consumer got %d: %s", code, mx_error_message(self->conn));
        sql_run(self->conn, "ROLLBACK WORK");
        self->cancels++;
    }
}

/* Each publisher's messages must come in order, with none missing or repeated. */
static void subscribe(struct member *self)
{
    int64_t wanted[PUBLISHERS] = { 0 };
    for (int i = 0; i < MESSAGES && sql_fetch(self->conn, self->cursor); i++) {
        int64_t message = mx_column_int64(self->cursor, 0);
        self->wrong += message % EACH != wanted[message / EACH % PUBLISHERS]++;
    }
    for (int i = 0; i < PUBLISHERS; i++)
        self->wrong += wanted[i] != EACH;
}

static void audit(struct member *self)
{
    while (atomic_load_explicit(&consumed, memory_order_relaxed) < MESSAGES)
        self->wrong += sql_number(self->conn, "SELECT total - (SELECT COUNT(*) FROM queue) - "
                                              "(SELECT COUNT(*) FROM ledger) FROM published") != 0;
}

static void define(struct member *self)
{
    for (int i = 0; i < CHORES; i++) {
        sql_run(self->conn,
                "CREATE TABLE passing (a INT); INSERT INTO passing VALUES (1), (2); "
                "CREATE INDEX by_a ON passing (a); ALTER TABLE passing ADD COLUMN b INT DEFAULT 5");
        self->wrong += sql_number(self->conn, "SELECT SUM(a + b) FROM passing") != 13;
        sql_run(self->conn, "DROP TABLE passing");
    }
}

/* Nobody stays in the other database, so each visit there may be the first in or the last out. */
static void come_and_go(struct member *self)
{
    for (int i = 0; i < 2 * CHORES; i++) {
        sql_check(NULL, mx_close(self->conn), "mx_close");
        self->conn = sql_open(i % 2 == 0 ? "other" : DATABASE, self->options);
        sql_run(self->conn, "INSERT INTO visits VALUES (%d)", self->number);
        self->wrong +=
            sql_number(self->conn, "SELECT COUNT(*) FROM visits WHERE who = %d", self->number) != i / 2 + 1;
    }
}

/* The first two are cancelled: by a thread, and by a signal. Consumers come before all others. */
static struct member members[] = {
    { .work = consume, .number = 0, .options = "durability=write" },
    { .work = consume, .number = 1, .options = "durability=write" },
    { .work = consume, .number = 2, .options = "durability=write" },
    { .work = consume, .number = 3 },
    { .work = consume, .number = 4 },
    { .work = produce, .number = 0, .options = "durability=write" },
    { .work = produce, .number = 1 },
    { .work = produce, .number = 2 },
    { .work = produce_on_the_move, .number = 3 },
    { .work = subscribe },
    { .work = subscribe },
    { .work = audit },
    { .work = audit },
    { .work = define },
    { .work = come_and_go, .number = 0, .options = "durability=write" },
    { .work = come_and_go, .number = 1 },
};

enum {
    MEMBERS = COUNT_OF(members),
    CONSUMERS = 5
};

static void *play_role(void *member)
{
    struct member *self = member;
    self->work(self);
    finished++;
    return NULL;
}

static void start(int from, int to)
{
    for (int i = from; i < to; i++)
        members[i].thread = cue_start_thread(play_role, &members[i]);
}

static void cancel_from_handler(int signal_number)
{
    (void)signal_number;
    mx_cancel(signalled);
}

static void cancel_two(void)
{
    mx_cancel(members[0].conn);
    pthread_kill(members[1].thread, SIGUSR1);
}

static void set_up(void)
{
    mx_conn *other = sql_open("other", NULL);
    sql_run(other, "CREATE TABLE visits (who INT)");
    mx_close(other);
    for (int i = 0; i < MEMBERS; i++)
        members[i].conn = sql_open(DATABASE, members[i].options);
    sql_run(members[0].conn,
            "CREATE TABLE queue (n INT); CREATE TABLE ledger (n INT); CREATE TABLE visits (who INT); "
            "CREATE TABLE published (total INT); INSERT INTO published VALUES (0)");
    for (int i = 0; i < MEMBERS; i++) {
        if (members[i].work == subscribe)
            members[i].cursor = sql_cursor(members[i].conn, "SELECT n FROM STREAM(queue)");
    }
    signalled = members[1].conn;
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = cancel_from_handler }, NULL);
}

static void cancel_sleepers(void)
{
    for (int i = 0; i < CONSUMERS; i++)
        cue_await_sleep(members[i].conn);
    cancel_two();
    cue_await(&members[0].cancels, 1, "a thread's cancel");
    cue_await(&members[1].cancels, 1, "a signal handler's cancel");
}

static void run_to_the_end(void)
{
    for (int count = CANCEL_EVERY; count <= MESSAGES; count += CANCEL_EVERY) {
        cue_await(&consumed, count, "messages to be consumed");
        cancel_two();
    }
    cue_await(&finished, MEMBERS - CONSUMERS, "all but the consumers to finish");
    for (int i = 0; i < CONSUMERS; i++)
        cue_await_sleep(members[i].conn);
    is_over = true;
    for (int i = 0; i < CONSUMERS; i++)
        mx_cancel(members[i].conn);
    cue_await(&finished, MEMBERS, "the consumers to finish");
    for (int i = 0; i < MEMBERS; i++)
        pthread_join(members[i].thread, NULL);
}

static bool saw_nothing_wrong(void (*work)(struct member *))
{
    int wrong = 0;
    for (int i = 0; i < MEMBERS; i++)
        wrong += members[i].work == work ? members[i].wrong : 0;
    return wrong == 0;
}

int main(void)
{
    set_up();
    start(0, CONSUMERS);
    cancel_sleepers();
    start(CONSUMERS, MEMBERS);
    run_to_the_end();

    mx_conn *conn = members[CONSUMERS].conn;
    tap_case(sql_number(conn, "SELECT COUNT(*) FROM queue") == 0 &&
                 sql_number(conn, "SELECT COUNT(*) FROM ledger") == MESSAGES &&
                 sql_number(conn, "SELECT COUNT(DISTINCT n) FROM ledger WHERE n < %d", MESSAGES) == MESSAGES,
             "%d connections consume each of %d messages once, through rollbacks and cancels", MEMBERS,
             MESSAGES);
    tap_case(saw_nothing_wrong(subscribe), "subscribers get each message once, in its publisher's order");
    tap_case(saw_nothing_wrong(audit), "readers always find each message in exactly one table");
    tap_case(saw_nothing_wrong(define), "tables are made, altered and dropped meanwhile");
    tap_case(saw_nothing_wrong(come_and_go), "connections to two databases are opened and closed meanwhile");
    tap_case(members[2].cancels == 1 && members[3].cancels == 1 && members[4].cancels == 1,
             "a cancel reaches only its own connection");
    for (int i = 0; i < MEMBERS; i++)
        sql_check(NULL, mx_close(members[i].conn), "mx_close");
    return tap_end();
}
