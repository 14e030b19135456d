/* Our engine, through its public calls: a prepared INSERT, and a held cursor on the stream. */
#include "tests/bench/queues/driver.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

static struct mode mode;
static mx_conn *conn;
static mx_stmt *insert;
static mx_stmt *cursor;
static mx_stmt *begin;
static mx_stmt *commit;

static void create(struct mode wanted)
{
    (void)wanted;
    conn = sql_open(mxengine_driver.name, NULL);
    sql_run(conn, "CREATE TABLE q (body BLOB NOT NULL)");
    mx_close(conn);
}

static void destroy(void)
{
    scratch_remove(mxengine_driver.name);
}

static mx_stmt *prepare(const char *sql)
{
    mx_stmt *statement;
    sql_check(conn, mx_prepare(conn, sql, 0, &statement), sql);
    return statement;
}

static void open_connection(struct mode wanted, enum role role)
{
    static const char subscribe[] = "SELECT body FROM STREAM(q)";
    static const char dequeue[] =
        "SELECT body FROM (DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS) AS taken";
    mode = wanted;
    conn = sql_open(mxengine_driver.name, mode.syncs ? "durability=sync" : "durability=write");
    insert = prepare("INSERT INTO q VALUES (?)");
    begin = prepare("BEGIN WORK");
    commit = prepare("COMMIT WORK");
    if (role & ROLE_CONSUMER)
        cursor = sql_cursor(conn, mode.is_channel ? subscribe : dequeue);
}

static void close_connection(void)
{
    if (mx_close(conn) != MX_OK)
        crew_fail("mx_close failed");
}

static void send_rowset(const struct message *messages)
{
    const void *bodies[ROWSET];
    size_t lengths[ROWSET];
    for (int i = 0; i < ROWSET; i++) {
        bodies[i] = &messages[i];
        lengths[i] = MESSAGE_BYTES;
    }
    mx_array column = { .kind = MX_ARRAY_BLOB, .values = bodies, .lengths = lengths };
    sql_check(conn, mx_execute_rows(insert, &column, 1, ROWSET), "mx_execute_rows");
}

static void send_messages(const struct message *messages)
{
    if (mode.is_rowset) {
        send_rowset(messages);
        return;
    }
    sql_check(conn, mx_bind_blob(insert, 0, messages, MESSAGE_BYTES), "mx_bind_blob");
    sql_check(conn, mx_execute(insert), "INSERT");
}

static int receive_rowset(struct message *messages)
{
    const void *bodies[ROWSET];
    size_t lengths[ROWSET];
    mx_array column = { .kind = MX_ARRAY_BLOB, .values = bodies, .lengths = lengths };
    int count;
    sql_check(conn, mx_fetch_rows(cursor, &column, 1, ROWSET, &count), "mx_fetch_rows");
    for (int i = 0; i < count; i++)
        message_read(&messages[i], bodies[i], lengths[i]);
    return count;
}

static int receive(struct message *messages)
{
    if (!mode.is_channel)
        sql_check(conn, mx_execute(begin), "BEGIN WORK");
    if (mode_capacity(mode) > 1)
        return receive_rowset(messages);
    sql_check(conn, mx_fetch(cursor), "mx_fetch");
    size_t length = 0;
    const void *body = mx_column_blob(cursor, 0, &length);
    message_read(messages, body, length);
    return 1;
}

static void acknowledge(void)
{
    if (!mode.is_channel)
        sql_check(conn, mx_execute(commit), "COMMIT WORK");
}

const struct driver mxengine_driver = {
    .name = "mxengine",
    .has_channels = true,
    .create = create,
    .destroy = destroy,
    .connect = open_connection,
    .disconnect = close_connection,
    .send = send_messages,
    .receive = receive,
    .acknowledge = acknowledge,
};
