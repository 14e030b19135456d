/* PostgreSQL, with prepared statements, binary values and SKIP LOCKED: one round trip to a transaction.
 * NOTIFY makes commits take turns, which costs a busy queue its group commit. So it wakes the consumer only
 * where the wake is what is measured; otherwise one that finds nothing polls. */
#include "base/clock.h"
#include "tests/bench/queues/driver.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

#if __has_include(<postgresql/libpq-fe.h>)

#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <postgresql/libpq-fe.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/queues/server.h"

static struct server server = { .name = "postgres", .stop_signal = SIGQUIT, .shuns_root = true };
static struct mode mode;
static PGconn *conn;

/* Variables such as PGHOSTADDR would lead to another server. */
static void forget_environment(void)
{
    for (char **entry = environ; *entry != NULL;) {
        char name[256];
        bool is_ours = strncmp(*entry, "PG", 2) == 0 && sscanf(*entry, "%255[^=]", name) == 1;
        const char *before = *entry;
        if (is_ours)
            unsetenv(name);
        if (*entry == before)
            entry++;
    }
}

/* Debian keeps each version's programs in a directory of its own. */
static bool find_programs(char directory[PATH_MAX])
{
    glob_t found;
    bool exists = glob("/usr/lib/postgresql/*/bin/initdb", 0, NULL, &found) == 0;
    if (exists) {
        snprintf(directory, PATH_MAX, "%s", found.gl_pathv[found.gl_pathc - 1]);
        *strrchr(directory, '/') = '\0';
    }
    globfree(&found);
    return exists;
}

static bool try_to_connect(void)
{
    const char *keys[] = { "host", "user", "dbname", NULL };
    const char *values[] = { server.directory, "bench", "postgres", NULL };
    conn = PQconnectdbParams(keys, values, 0);
    if (PQstatus(conn) == CONNECTION_OK)
        return true;
    PQfinish(conn);
    return false;
}

static void close_connection(void)
{
    PQfinish(conn);
}

static const char *start_with(const char *wal_level)
{
    char programs[PATH_MAX];
    char path[PATH_MAX + 16];
    if (!find_programs(programs))
        return "postgresql";
    forget_environment();
    if (server.directory[0] != '\0')
        scratch_remove(server.directory);
    server_make_directory(&server);
    snprintf(path, sizeof path, "%s/initdb", programs);
    server_run(&server,
               (const char *[]){ path, "-Ddata", "-Ubench", "-Atrust", "--no-locale", "--no-sync", NULL });
    snprintf(path, sizeof path, "%s/postgres", programs);
    /* A queue's statistics are always stale, so the planner is told to use the index. */
    server_start(&server,
                 (const char *[]){ path, "-Ddata", "-k", server.directory, "--listen_addresses=", "--jit=off",
                                   "--enable_seqscan=off", "--enable_sort=off", wal_level,
                                   "--max_wal_senders=0", "--plan_cache_mode=force_generic_plan", NULL },
                 try_to_connect);
    close_connection();
    return NULL;
}

static const char *start(void)
{
    return start_with("--wal_level=minimal");
}

const char *postgres_start_logical(void)
{
    return start_with("--wal_level=logical");
}

static void stop(void)
{
    server_stop(&server);
}

static PGresult *checked(PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK)
        crew_fail("PostgreSQL: %s", PQerrorMessage(conn));
    return result;
}

static void connect_and_run(const char *sql)
{
    if (!try_to_connect())
        crew_fail("cannot connect to PostgreSQL");
    PQclear(checked(PQexec(conn, sql)));
}

static void create(struct mode wanted)
{
    (void)wanted;
    connect_and_run("CREATE TABLE q (id bigserial PRIMARY KEY, body bytea NOT NULL)");
    close_connection();
}

static void destroy(void)
{
    connect_and_run("DROP TABLE q");
    close_connection();
}

static void open_connection(struct mode wanted, enum role role)
{
    mode = wanted;
    connect_and_run(mode.syncs ? "SET synchronous_commit = on" : "SET synchronous_commit = off");
    const char *notifying = "WITH sent AS (INSERT INTO q (body) VALUES ($1)) SELECT pg_notify('q', '')";
    PQclear(checked(PQprepare(conn, "insert", mode.is_paced ? notifying : driver_insert_sql(mode), 0, NULL)));
    char sql[256];
    snprintf(sql, sizeof sql,
             "DELETE FROM q WHERE ctid = ANY (ARRAY("
             "SELECT ctid FROM q ORDER BY id LIMIT %d FOR UPDATE SKIP LOCKED)) RETURNING body",
             mode_batch(mode));
    PQclear(checked(PQprepare(conn, "dequeue", sql, 0, NULL)));
    if (mode.is_paced && (role & ROLE_CONSUMER))
        PQclear(checked(PQexec(conn, "LISTEN q")));
}

static void send_messages(const struct message *messages)
{
    const char *bodies[ROWSET];
    int lengths[ROWSET];
    int is_binary[ROWSET];
    for (int i = 0; i < mode_batch(mode); i++) {
        bodies[i] = (const char *)&messages[i];
        lengths[i] = MESSAGE_BYTES;
        is_binary[i] = 1;
    }
    PQclear(checked(PQexecPrepared(conn, "insert", mode_batch(mode), bodies, lengths, is_binary, 1)));
}

static int take(struct message *messages)
{
    PGresult *result = checked(PQexecPrepared(conn, "dequeue", 0, NULL, NULL, NULL, 1));
    int count = PQntuples(result);
    for (int i = 0; i < count; i++)
        message_read(&messages[i], PQgetvalue(result, i, 0), (size_t)PQgetlength(result, i, 0));
    PQclear(result);
    return count;
}

static void await_notification(void)
{
    PGnotify *notification;
    while ((notification = PQnotifies(conn)) == NULL) {
        struct pollfd input = { .fd = PQsocket(conn), .events = POLLIN };
        if (poll(&input, 1, -1) < 0 || !PQconsumeInput(conn))
            crew_fail("PostgreSQL, while listening: %s", PQerrorMessage(conn));
    }
    PQfreemem(notification);
}

static int receive(struct message *messages)
{
    int count;
    while ((count = take(messages)) == 0) {
        if (mode.is_paced)
            await_notification();
        else
            usleep(POLL_MICROSECONDS);
    }
    return count;
}

/* Old rows are logged whole, as ours are. Each transaction adds a BEGIN and a COMMIT to the result. */
int64_t postgres_time_decoding(const char *table, int changes)
{
    connect_and_run(table);
    PQclear(checked(PQexec(conn, "ALTER TABLE t REPLICA IDENTITY FULL; SET synchronous_commit = off")));
    PQclear(checked(PQexec(conn, "SELECT pg_create_logical_replication_slot('s', 'test_decoding')")));
    for (int key = 0; 3 * key < changes; key += ROWSET) {
        char sql[3][100];
        snprintf(sql[0], sizeof sql[0],
                 "INSERT INTO t SELECT %d + i, 0, repeat('x', 100) FROM generate_series(0, %d) i", key,
                 ROWSET - 1);
        snprintf(sql[1], sizeof sql[1], "UPDATE t SET v = 1 WHERE k >= %d", key);
        snprintf(sql[2], sizeof sql[2], "DELETE FROM t WHERE k >= %d", key);
        for (int i = 0; i < 3; i++)
            PQclear(checked(PQexec(conn, sql[i])));
    }
    PQclear(checked(PQexec(conn, "CHECKPOINT")));
    int64_t since = clock_steady();
    PGresult *result = checked(
        PQexec(conn, "SELECT * FROM pg_logical_slot_get_changes('s', NULL, NULL, 'skip-empty-xacts', '1')"));
    int64_t taken = clock_steady() - since;
    if (PQntuples(result) != changes + 2 * changes / ROWSET)
        crew_fail("PostgreSQL decoded %d rows", PQntuples(result));
    PQclear(result);
    PQclear(checked(PQexec(conn, "SELECT pg_drop_replication_slot('s'); DROP TABLE t")));
    close_connection();
    return taken;
}

const struct driver postgres_driver = {
    .name = "postgres",
    .start = start,
    .stop = stop,
    .create = create,
    .destroy = destroy,
    .connect = open_connection,
    .disconnect = close_connection,
    .send = send_messages,
    .receive = receive,
};

#else
const struct driver postgres_driver = { .name = "postgres", .missing = "libpq-dev" };

const char *postgres_start_logical(void)
{
    return postgres_driver.missing;
}

int64_t postgres_time_decoding(const char *table, int changes)
{
    crew_fail("%d changes of %s cannot be decoded without libpq", changes, table);
}
#endif
