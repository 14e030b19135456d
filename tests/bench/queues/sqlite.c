/* SQLite in WAL mode, with prepared statements and DELETE ... RETURNING. It cannot wake a consumer, so one
 * that finds nothing polls with a query, which takes no lock from the producers. */
#include "tests/bench/queues/driver.h"

#if __has_include(<sqlite3.h>)

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

static struct mode mode;
static sqlite3 *db;
static sqlite3_stmt *insert;
static sqlite3_stmt *dequeue;
static sqlite3_stmt *peek;

static void check(int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
        crew_fail("SQLite: %s", sqlite3_errmsg(db));
}

static void open_file(void)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int keeps_log = 1;
    check(sqlite3_open_v2("sqlite/queue.db", &db, flags, NULL));
    check(sqlite3_busy_timeout(db, 60000));
    check(sqlite3_file_control(db, "main", SQLITE_FCNTL_PERSIST_WAL, &keeps_log));
}

static void close_connection(void)
{
    for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(db, NULL)) != NULL;)
        sqlite3_finalize(statement);
    check(sqlite3_close(db));
}

/* The log is grown to its lasting size first, since a file that grows is slower to sync. */
static void create(struct mode wanted)
{
    (void)wanted;
    if (mkdir(sqlite_driver.name, 0700) != 0)
        crew_fail("cannot make SQLite's directory");
    open_file();
    check(sqlite3_exec(db,
                       "PRAGMA journal_mode = WAL;"
                       "CREATE TABLE q (id INTEGER PRIMARY KEY, body BLOB NOT NULL);"
                       "CREATE TABLE padding AS SELECT zeroblob(4200000)",
                       NULL, NULL, NULL));
    close_connection();
}

static void destroy(void)
{
    scratch_remove(sqlite_driver.name);
}

static sqlite3_stmt *prepare(const char *sql)
{
    sqlite3_stmt *statement;
    check(sqlite3_prepare_v3(db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL));
    return statement;
}

/* NORMAL promises what DURABILITY 'WRITE' does: a power cut may lose commits but damages nothing, which OFF
 * does not promise. Debian's build overwrites what is deleted, unless it is told not to. */
static void open_connection(struct mode wanted, enum role role)
{
    (void)role;
    mode = wanted;
    open_file();
    check(sqlite3_exec(db, mode.syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL", NULL,
                       NULL, NULL));
    check(sqlite3_exec(db, "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY", NULL, NULL, NULL));
    insert = prepare(driver_insert_sql(mode));
    if (mode.is_rowset) {
        dequeue = prepare("DELETE FROM q WHERE id < (SELECT min(id) FROM q) + ? RETURNING body");
        check(sqlite3_bind_int(dequeue, 1, ROWSET));
    } else {
        dequeue = prepare("DELETE FROM q WHERE id = (SELECT min(id) FROM q) RETURNING body");
    }
    peek = prepare("SELECT 1 FROM q LIMIT 1");
}

/* Whether it gave a row. */
static bool run(sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);
    check(code);
    check(sqlite3_reset(statement));
    return code == SQLITE_ROW;
}

static void send_messages(const struct message *messages)
{
    for (int i = 0; i < mode_batch(mode); i++)
        check(sqlite3_bind_blob(insert, i + 1, &messages[i], MESSAGE_BYTES, SQLITE_STATIC));
    run(insert);
}

static int take(struct message *messages)
{
    int count = 0;
    while (sqlite3_step(dequeue) == SQLITE_ROW) {
        const void *body = sqlite3_column_blob(dequeue, 0);
        message_read(&messages[count++], body, (size_t)sqlite3_column_bytes(dequeue, 0));
    }
    check(sqlite3_reset(dequeue));
    return count;
}

static int receive(struct message *messages)
{
    int count;
    while ((count = take(messages)) == 0) {
        while (!run(peek))
            usleep(POLL_MICROSECONDS);
    }
    return count;
}

const struct driver sqlite_driver = {
    .name = "sqlite",
    .create = create,
    .destroy = destroy,
    .connect = open_connection,
    .disconnect = close_connection,
    .send = send_messages,
    .receive = receive,
};

#else
const struct driver sqlite_driver = { .name = "sqlite", .missing = "libsqlite3-dev" };
#endif
