/* Connections with held dequeue cursors write, take, commit and undo at random. Each fetch must give the row
 * that plain queries of the table say is first, so no cursor can have lost sight of one. MX_STEPS sets the
 * length of each case, and MX_SEED the choices made. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "tests/crash/crew.h"

#define DUE "WHERE ready = 1 AND run_at <= CURRENT_TIMESTAMP FOR SKIP CONFLICT ACCESS"
#define BACK_OFF "SET ON ROLLBACK run_at = CURRENT_TIMESTAMP + INTERVAL '0.002' SECOND "
#define BY_SYSKEY "(id INT, k INT, ready INT, run_at TIMESTAMP)"
#define BY_ID "(id INT PRIMARY KEY, k INT, ready INT, run_at TIMESTAMP)"

enum {
    CONNECTIONS = 3,
    KEYS = 5,
    MOST_ROWS = 24
};

static const struct scene {
    const char *title;
    const char *columns;
    const char *index;
    const char *dequeue;
    const char *order; /* of the cursor, if not that of the table */
    bool has_groups;
} scenes[] = {
    { "due times with no index", BY_SYSKEY, "k", "DELETE FROM STREAM(q) " BACK_OFF DUE, NULL, false },
    { "due times by an index", BY_SYSKEY, "run_at", "DELETE FROM STREAM(q) " BACK_OFF DUE, NULL, false },
    { "due times by a descending index, in a view", BY_ID, "ready, run_at DESC", "DELETE FROM STREAM(v) " DUE,
      NULL, false },
    { "due times in their own order", BY_ID, "run_at", "DELETE FROM STREAM(q) " BACK_OFF DUE, "run_at",
      false },
    { "order per key", BY_SYSKEY, "k", "DELETE FROM STREAM(q) " BACK_OFF DUE " ORDERED PER (k)", NULL, true },
    { "order per key by a longer index, in a view", BY_ID, "k, run_at",
      "DELETE FROM STREAM(v) " DUE " ORDERED PER (k)", NULL, true },
    { "order per key for an update", BY_ID, "k", "UPDATE STREAM(q) SET ready = 0 " DUE " ORDERED PER (k)",
      NULL, true },
};

struct row {
    int id;
    int key;
    bool is_ready;
    int64_t due; /* UTC */
    bool is_free;
};

struct sight {
    int count;
    struct row rows[4 * MOST_ROWS];
};

struct actor {
    mx_conn *conn;
    mx_stmt *queue;
    bool has_savepoint;
};

static const struct scene *scene;
static uint64_t random_state;
static int last_id;
static int takes;
static int mistakes;

static unsigned choose(unsigned limit)
{
    return crew_random(&random_state, limit);
}

static void look(mx_conn *conn, struct sight *sight)
{
    char sql[200];
    snprintf(sql, sizeof sql,
             "SELECT id, k, ready, JULIANTIMESTAMP(run_at) - JULIANTIMESTAMP(TIMESTAMP '1970-01-01 00:00:00')"
             " FROM q ORDER BY %s%s%s",
             scene->order != NULL ? scene->order : "", scene->order != NULL ? ", " : "",
             strcmp(scene->columns, BY_ID) == 0 ? "id" : "SYSKEY");
    mx_stmt *rows = sql_cursor(conn, sql);
    for (sight->count = 0; sql_fetch(conn, rows); sight->count++) {
        if (sight->count == (int)COUNT_OF(sight->rows))
            crew_fail("too many rows");
        sight->rows[sight->count] =
            (struct row){ (int)mx_column_int64(rows, 0), (int)mx_column_int64(rows, 1),
                          mx_column_int64(rows, 2) == 1, mx_column_int64(rows, 3), false };
    }
    mx_free(rows);
    rows = sql_cursor(conn, "SELECT id FROM q FOR SKIP CONFLICT ACCESS");
    while (sql_fetch(conn, rows)) {
        for (int i = 0; i < sight->count; i++)
            sight->rows[i].is_free |= sight->rows[i].id == mx_column_int64(rows, 0);
    }
    mx_free(rows);
}

static bool can_take(const struct sight *sight, int index, int64_t time)
{
    const struct row *row = &sight->rows[index];
    for (int i = 0; scene->has_groups && i < sight->count; i++) {
        if (sight->rows[i].key == row->key && (i < index || !sight->rows[i].is_free))
            return false;
    }
    return row->is_free && row->is_ready && row->due <= time;
}

/* A row that comes due during the fetch may be taken or not. */
static void take(const struct actor *actor)
{
    struct sight sight;
    look(actor->conn, &sight);
    int64_t before = clock_utc();
    int id = sql_fetch(actor->conn, actor->queue) ? (int)mx_column_int64(actor->queue, 0) : 0;
    int at = 0;
    while (at < sight.count && sight.rows[at].id != id && !can_take(&sight, at, before))
        at++;
    takes += id != 0;
    if (at == sight.count ? id == 0 : sight.rows[at].id == id && can_take(&sight, at, clock_utc()))
        return;
    if (mistakes++ == 0)
        printf("# take %d gave row %d; the search stopped at row %d\n", takes, id,
               at < sight.count ? sight.rows[at].id : 0);
}

static const char *any_time(void)
{
    static const char *const times[] = { "CURRENT_TIMESTAMP", "CURRENT_TIMESTAMP - INTERVAL '1' HOUR",
                                         "CURRENT_TIMESTAMP + INTERVAL '0.001' SECOND",
                                         "CURRENT_TIMESTAMP + INTERVAL '0.004' SECOND",
                                         "CURRENT_TIMESTAMP + INTERVAL '1' DAY" };
    return times[choose(COUNT_OF(times))];
}

static void change_any_row(mx_conn *conn)
{
    struct sight sight;
    look(conn, &sight);
    if (sight.count == 0)
        return;
    int id = sight.rows[choose((unsigned)sight.count)].id;
    if (choose(3) == 0)
        sql_run(conn, "DELETE FROM q WHERE id = %d FOR SKIP CONFLICT ACCESS", id);
    else
        sql_run(conn, "UPDATE q SET k = %u, ready = %d, run_at = %s WHERE id = %d FOR SKIP CONFLICT ACCESS",
                choose(KEYS), choose(5) != 0, any_time(), id);
}

/* Ids are never used twice, so no insert has to wait, and they do not come in order. */
static void insert_row(struct actor *actors, mx_conn *conn)
{
    int64_t rows = 0;
    for (int i = 0; i < CONNECTIONS; i++)
        rows += sql_number(actors[i].conn, "SELECT COUNT(*) FROM q");
    if (rows < MOST_ROWS)
        sql_run(conn, "INSERT INTO q VALUES (%d, %u, 1, %s)", (int)choose(1000) * 1000000 + ++last_id,
                choose(KEYS), any_time());
}

static void act(struct actor *actors)
{
    struct actor *actor = &actors[choose(CONNECTIONS)];
    unsigned choice = choose(20);
    if (choice < 6) {
        take(actor);
    } else if (choice < 10) {
        insert_row(actors, actor->conn);
    } else if (choice < 13) {
        change_any_row(actor->conn);
    } else if (choice < 15) {
        sql_run(actor->conn, "%sSAVEPOINT s", actor->has_savepoint ? "ROLLBACK TO " : "");
        actor->has_savepoint = true;
    } else {
        sql_run(actor->conn, "%s WORK; BEGIN WORK", choice < 19 ? "COMMIT" : "ROLLBACK");
        actor->has_savepoint = false;
    }
}

static void play(int number)
{
    char database[32];
    char query[400];
    struct actor actors[CONNECTIONS] = { 0 };
    scene = &scenes[number];
    last_id = takes = mistakes = 0;
    snprintf(database, sizeof database, "scene.%d", number);
    snprintf(query, sizeof query, "SELECT id FROM (%s) AS m%s%s", scene->dequeue,
             scene->order != NULL ? " ORDER BY " : "", scene->order != NULL ? scene->order : "");
    for (int i = 0; i < CONNECTIONS; i++) {
        actors[i].conn = sql_open(database, "stream_timeout=0 durability=write");
        if (i == 0)
            sql_run(actors[i].conn,
                    "CREATE TABLE q %s; CREATE INDEX i ON q (%s); CREATE VIEW v AS SELECT run_at, ready, k, "
                    "id FROM q",
                    scene->columns, scene->index);
        actors[i].queue = sql_cursor(actors[i].conn, query);
        sql_run(actors[i].conn, "BEGIN WORK");
    }
    for (long step = crew_setting("MX_STEPS", 2000); step > 0; step--)
        act(actors);
    tap_case(takes > 0 && mistakes == 0, "%s: %d rows taken, %d fetches wrong", scene->title, takes,
             mistakes);
    for (int i = 0; i < CONNECTIONS; i++)
        mx_close(actors[i].conn);
}

int main(void)
{
    random_state = (uint64_t)crew_setting("MX_SEED", 1) << 32;
    for (int i = 0; i < (int)COUNT_OF(scenes); i++)
        play(i);
    return tap_end();
}
