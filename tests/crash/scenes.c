/* Every scene starts from the database of scene_set_up, or from none. */
#include "tests/crash/scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECKED(call) TRY(described(player, call))

/* A failure must be in the diagnostics too. */
static int described(struct player *player, int code)
{
    const mx_condition *error = mx_condition_at(player->conn, 0);
    if (code < 0 && player->conn != NULL &&
        (error == NULL || error->code != code || error->message[0] == '\0'))
        crew_fail("a call gave %d, and its diagnostics say: %s", code, mx_error_message(player->conn));
    if (code < 0)
        snprintf(player->message, sizeof player->message, "%s", mx_error_message(player->conn));
    return code;
}

static void add(struct player *player, const char *text, char end)
{
    size_t length = strlen(player->answer);
    if ((size_t)snprintf(player->answer + length, ANSWER_SIZE - length, "%s%c", text, end) >=
        ANSWER_SIZE - length)
        crew_fail("the answer is too long");
}

static int add_row(struct player *player, mx_stmt *stmt)
{
    for (int i = 0; i < mx_column_count(stmt); i++) {
        const char *text = mx_column_is_null(stmt, i) ? "NULL" : mx_column_text(stmt, i, NULL);
        if (text == NULL)
            return described(player, MX_NO_MEMORY);
        add(player, text, i + 1 < mx_column_count(stmt) ? ',' : ';');
    }
    return MX_OK;
}

static int prepare(struct player *player, const char *sql)
{
    mx_free(player->stmt);
    return described(player, mx_prepare(player->conn, sql, 0, &player->stmt));
}

static int add_all_rows(struct player *player)
{
    CHECKED(mx_execute(player->stmt));
    int code;
    while ((code = described(player, mx_fetch(player->stmt))) == MX_OK)
        TRY(add_row(player, player->stmt));
    return end_is_ok(code);
}

int play_connect(struct player *player, const char *options)
{
    player->message[0] = '\0';
    TRY(play_close(player, NULL));
    int code = mx_open("db", options, &player->conn);
    if (described(player, code) != MX_OK && play_close(player, NULL) != MX_OK)
        crew_fail("a connection that failed to open cannot be closed");
    return code;
}

int play_close(struct player *player, const char *unused)
{
    (void)unused;
    int code = mx_close(player->conn);
    player->conn = NULL;
    player->stmt = NULL;
    player->cursor = NULL;
    return code;
}

int play_exec(struct player *player, const char *sql)
{
    return described(player, mx_exec(player->conn, sql));
}

int play_query(struct player *player, const char *sql)
{
    TRY(prepare(player, sql));
    return add_all_rows(player);
}

static int play_bound(struct player *player, const char *sql)
{
    TRY(prepare(player, sql));
    CHECKED(mx_bind_int64(player->stmt, 0, 7));
    CHECKED(mx_bind_text(player->stmt, 1, "2.50", 4));
    CHECKED(mx_bind_blob(player->stmt, 2, "\1\2", 2));
    return add_all_rows(player);
}

static int play_open(struct player *player, const char *sql)
{
    mx_free(player->cursor);
    CHECKED(mx_prepare(player->conn, sql, MX_WITH_HOLD, &player->cursor));
    CHECKED(mx_set_cursor_name(player->cursor, "c"));
    return described(player, mx_execute(player->cursor));
}

static int play_bind_cursor(struct player *player, const char *sql)
{
    mx_free(player->cursor);
    CHECKED(mx_prepare(player->conn, sql, 0, &player->cursor));
    return described(player, mx_bind_int64(player->cursor, 0, 2));
}

static int play_execute(struct player *player, const char *unused)
{
    (void)unused;
    return described(player, mx_execute(player->cursor));
}

static int play_fetch(struct player *player, const char *unused)
{
    (void)unused;
    CHECKED(mx_try_fetch(player->cursor));
    return add_row(player, player->cursor);
}

static int play_poll(struct player *player, const char *unused)
{
    (void)unused;
    int descriptor;
    return described(player, mx_poll_descriptor(player->conn, &descriptor));
}

static int play_insert_rows(struct player *player, const char *sql)
{
    int32_t numbers[] = { 7, 8, 9 };
    const char *texts[] = { "seven", "eight", "nine" };
    mx_array arrays[] = { { .kind = MX_ARRAY_INT32, .values = numbers },
                          { .kind = MX_ARRAY_TEXT, .values = texts } };
    TRY(prepare(player, sql));
    return described(player, mx_execute_rows(player->stmt, arrays, 2, 3));
}

static int play_fetch_rows(struct player *player, const char *unused)
{
    (void)unused;
    const char *texts[8];
    int count;
    CHECKED(mx_try_fetch_rows(player->cursor, &(mx_array){ .kind = MX_ARRAY_TEXT, .values = texts }, 1, 8,
                              &count));
    for (int i = 0; i < count; i++)
        add(player, texts[i], ';');
    return MX_OK;
}

const char scene_set_up[] =
    "CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL UNIQUE, city VARCHAR(9) DEFAULT "
    "'Rome');"
    "CREATE TABLE orders (id INT PRIMARY KEY, who INT REFERENCES people ON DELETE CASCADE,"
    " price NUMERIC(6,2) CHECK (price > 0), seal BLOB);"
    "CREATE INDEX by_who ON orders (who);"
    "CREATE TABLE jobs (n INT, body TEXT, tries INT DEFAULT 0);"
    "CREATE VIEW romans AS SELECT * FROM people WHERE city = 'Rome' WITH CHECK OPTION;"
    "CREATE TABLE news (n INT); CREATE SUBSCRIPTION wire ON news; INSERT INTO news VALUES (1), (2);"
    "INSERT INTO people VALUES (1, 'ann', 'Oslo'), (2, 'bob', 'Rome'), (3, 'cy', 'Oslo');"
    "INSERT INTO orders (id, who, price) VALUES (1, 1, 10), (2, 1, 20), (3, 2, 5), (4, NULL, 1);"
    "INSERT INTO jobs (n, body) VALUES (1, 'one'), (2, 'two')";

struct fault {
    int code;
    char message[DIAG_MESSAGE_SIZE];
};

static void keep_fault(void *first, const mx_condition *fault)
{
    struct fault *kept = first;
    if (kept->code != 0)
        return;
    kept->code = fault->code;
    snprintf(kept->message, sizeof kept->message, "%s", fault->message);
}

/* A file that cannot be read is one of the faults that a check lists. */
static int play_check(struct player *player, const char *unused)
{
    (void)unused;
    struct fault first = { 0 };
    int code = described(player, mx_check(player->conn, keep_fault, &first));
    if (code != MX_DAMAGED)
        return code;
    memcpy(player->message, first.message, sizeof first.message);
    return first.code;
}

#define CONNECT(options)                                                                                     \
    {                                                                                                        \
        .play = play_connect, .sql = (options)                                                               \
    }
static char backup[sizeof "backup.XXXXXX"];
static char archive[sizeof backup];

static const char *make_directory(char name[sizeof backup])
{
    memcpy(name, "backup.XXXXXX", sizeof backup);
    if (mkdtemp(name) == NULL)
        crew_fail("cannot make a directory");
    return name;
}

static int play_backup(struct player *player, const char *unused)
{
    (void)unused;
    return described(player, mx_backup(player->conn, make_directory(backup)));
}

static int play_set_archive(struct player *player, const char *unused)
{
    (void)unused;
    char sql[64];
    snprintf(sql, sizeof sql, "ALTER DATABASE SET ARCHIVE '%s'", make_directory(archive));
    return play_exec(player, sql);
}

static int play_restore(struct player *player, const char *unused)
{
    (void)unused;
    char directory[sizeof backup];
    mx_conn *original = player->conn;
    int code = mx_exec(original, "SELECT * FROM information_schema.database_status");
    if (code < 0)
        return described(player, code);
    code = mx_restore(make_directory(directory),
                      &(mx_restore_request){ .backup = backup, .archive = archive }, &player->conn);
    code = code == MX_OK ? play_query(player, "SELECT COUNT(*) FROM jobs") : described(player, code);
    mx_free(player->stmt);
    player->stmt = NULL;
    mx_close(player->conn);
    player->conn = original;
    return code;
}

#define EXEC(text)                                                                                           \
    {                                                                                                        \
        .play = play_exec, .sql = (text)                                                                     \
    }
#define LAND(text)                                                                                           \
    {                                                                                                        \
        .play = play_exec, .sql = (text), .lands = true                                                      \
    }
#define FAIL(text, number)                                                                                   \
    {                                                                                                        \
        .play = play_exec, .sql = (text), .error = -(number)                                                 \
    }
#define QUERY(text, rows)                                                                                    \
    {                                                                                                        \
        .play = play_query, .sql = (text), .answer = (rows)                                                  \
    }
#define OPEN(text)                                                                                           \
    {                                                                                                        \
        .play = play_open, .sql = (text)                                                                     \
    }
#define FETCH(row)                                                                                           \
    {                                                                                                        \
        .play = play_fetch, .answer = (row)                                                                  \
    }

/* clang-format off */
static const struct scene scenes[] = {
    { "creating a database", .has_no_database = true, .steps = {
        CONNECT("cache_size=1M") } },
    { "opening and closing", .steps = {
        LAND("INSERT INTO jobs (n) VALUES (3)"),
        CONNECT("cache_size=1M timeout=500 schema=public"),
        QUERY("SELECT COUNT(*) FROM jobs", "3;") } },
    { "recovery", .last_words = "INSERT INTO jobs (n) VALUES (3); BEGIN; DELETE FROM jobs SET ON ROLLBACK tries = 1", .steps = {
        CONNECT("cache_size=1M"),
        QUERY("SELECT SUM(tries) FROM jobs", "3;") } },
    { "creating tables", .steps = {
        EXEC("BEGIN"),
        EXEC("CREATE SCHEMA s"),
        EXEC("CREATE TABLE s.t (id INT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, who INT REFERENCES people,"
             " day DATE DEFAULT CURRENT_DATE, CHECK (id > 0))"),
        EXEC("INSERT INTO s.t (who) VALUES (1)"),
        EXEC("CREATE TABLE copy AS SELECT id, name FROM people"),
        EXEC("CREATE VIEW names AS SELECT name FROM copy"),
        LAND("COMMIT") } },
    { "altering and dropping", .steps = {
        EXEC("BEGIN"),
        EXEC("ALTER TABLE jobs ADD COLUMN rank INT DEFAULT 4 CHECK (rank > 0)"),
        EXEC("CREATE UNIQUE INDEX by_n ON jobs (n)"),
        EXEC("ALTER TABLE orders DROP COLUMN seal"),
        EXEC("DROP VIEW romans"),
        EXEC("DROP INDEX by_who"),
        LAND("COMMIT") } },
    { "changes under constraints", .steps = {
        EXEC("BEGIN"),
        EXEC("INSERT INTO romans (id, name) VALUES (4, 'di'), (5, 'ed')"),
        { play_bound, "INSERT INTO orders VALUES (?, 4, ?, ?) RETURNING price, seal", .answer = "2.50,0102;" },
        EXEC("INSERT INTO people VALUES (2, 'bo', 'Bern') ON CONFLICT (id) DO UPDATE SET name = excluded.name"),
        EXEC("UPDATE orders SET id = id + 1, price = price * 2"),
        EXEC("DELETE FROM people WHERE id = 1"),
        LAND("COMMIT") } },
    { "a change that splits pages", .steps = {
        LAND("INSERT INTO jobs (n, body) SELECT a.id * 10 + b.id, REPEAT('x', 300 * a.id) FROM orders a, orders b") } },
    { "a value too large for the reserve", .steps = {
        LAND("INSERT INTO jobs (n, body) VALUES (3, REPEAT('x', 140000))"),
        QUERY("SELECT CHAR_LENGTH(body) FROM jobs WHERE n = 3", "140000;"),
        EXEC("BEGIN"),
        EXEC("UPDATE jobs SET tries = 1"),
        EXEC("ROLLBACK") } },
    { "errors", .steps = {
        FAIL("INSERT INTO people VALUES (9, 'ann', NULL)", 8102),
        FAIL("INSERT INTO orders VALUES (9, 9, 1, NULL)", 8103),
        FAIL("UPDATE orders SET price = price - 5", 8101),
        FAIL("UPDATE romans SET city = 'Oslo'", 8105),
        FAIL("SELECT nmae FROM people", 4001),
        FAIL("SELECT * FROM poeple", 4082),
        FAIL("SELECT 1 / (id - 2) FROM people", 8419),
        FAIL("SELECT FROM WHERE", 15001) } },
    { "joins, sorts and groups", .steps = {
        QUERY("SELECT name, SUM(price), COUNT(DISTINCT price) FROM people p LEFT JOIN orders o ON who = p.id"
              " GROUP BY name ORDER BY 1 DESC", "cy,NULL,0;bob,5.00,1;ann,30.00,2;"),
        QUERY("SELECT body, price FROM jobs JOIN orders ON price = n * 10 ORDER BY price LIMIT 5", "one,10.00;two,20.00;"),
        QUERY("SELECT DISTINCT UPPER(city) || '!' FROM people WHERE name LIKE '%n%' OR id IN (2, 3) ORDER BY 1", "OSLO!;ROME!;") } },
    { "subqueries and set operations", .steps = {
        QUERY("SELECT id, (SELECT MAX(price) FROM orders WHERE who = p.id) FROM people p"
              " WHERE EXISTS (SELECT 1 FROM jobs WHERE n = p.id) AND id NOT IN (SELECT n + 1 FROM jobs) ORDER BY 1", "1,20.00;"),
        QUERY("WITH w AS (SELECT id FROM orders EXCEPT SELECT n FROM jobs)"
              " SELECT id FROM w UNION SELECT CASE WHEN id > 1 THEN 9 END FROM romans ORDER BY 1", "3;4;9;"),
        QUERY("SELECT COUNT(*) FROM information_schema.columns WHERE table_name = 'JOBS' AND column_name = 'BODY'", "1;"),
        EXEC("EXPLAIN SELECT * FROM people p JOIN orders ON who = p.id WHERE price > 3") } },
    { "rows that overflow to files", .steps = {
        EXEC("CONTROL QUERY DEFAULT MEMORY_BUDGET '1M'"),
        QUERY("SELECT n FROM (SELECT a.id * 10 + b.id AS n, REPEAT(CAST(b.id AS CHAR(1)), 100000) AS pad"
              " FROM orders a, orders b) AS t ORDER BY pad DESC, n OFFSET 14", "31;41;"),
        QUERY("SELECT COUNT(*) FROM (SELECT DISTINCT a.id, REPEAT(CAST(b.id AS CHAR(1)), 100000) AS pad"
              " FROM orders a, orders b) AS t", "16;") } },
    { "savepoints and a positioned update", .steps = {
        EXEC("BEGIN"),
        OPEN("SELECT name FROM people FOR UPDATE"),
        FETCH("ann;"),
        EXEC("UPDATE people SET city = 'Bern' WHERE CURRENT OF c"),
        EXEC("SAVEPOINT s"),
        EXEC("DELETE FROM people"),
        EXEC("ROLLBACK TO SAVEPOINT s"),
        QUERY("SELECT COUNT(*) FROM orders", "4;"),
        LAND("COMMIT") } },
    { "a dequeue that commits", .steps = {
        EXEC("BEGIN"),
        OPEN("SELECT body, name FROM (DELETE FROM STREAM(jobs) FOR SKIP CONFLICT ACCESS) AS j, people WHERE id = n"),
        FETCH("one,ann;"),
        FETCH("two,bob;"),
        { play_fetch, .error = MX_WOULD_WAIT },
        LAND("COMMIT") } },
    { "a dequeue with SET ON ROLLBACK", .steps = {
        EXEC("BEGIN"),
        OPEN("SELECT body FROM (DELETE FROM STREAM(jobs) SET ON ROLLBACK tries = tries + 1) AS j"),
        { play_fetch, .answer = "one;", .lands = true, .may_land = true },
        EXEC("ROLLBACK"),
        QUERY("SELECT tries FROM jobs ORDER BY n", "1;0;") } },
    { "a dequeue of due rows, in order per key", .steps = {
        EXEC("BEGIN"),
        OPEN("SELECT id FROM (DELETE FROM STREAM(orders) WHERE TIMESTAMP '1020-01-01 00:00:00' +"
             " price * INTERVAL '36500' DAY(5) <= CURRENT_TIMESTAMP FOR SKIP CONFLICT ACCESS ORDERED PER (who)) AS o"),
        FETCH("1;"),
        FETCH("3;"),
        FETCH("4;"),
        { play_fetch, .error = MX_WOULD_WAIT },
        LAND("COMMIT") } },
    { "a subscription's reader that publishes", .steps = {
        EXEC("BEGIN"),
        OPEN("SELECT n FROM STREAM(news) SUBSCRIPTION wire"),
        FETCH("1;"),
        EXEC("INSERT INTO news VALUES (3)"),
        EXEC("CREATE SUBSCRIPTION second ON news"),
        LAND("COMMIT") } },
    { "a feed, a change of type and a restart", .steps = {
        EXEC("BEGIN"),
        EXEC("CREATE SUBSCRIPTION feed ON CHANGES OF jobs RETAIN INTERVAL '1' DAY"),
        EXEC("UPDATE jobs SET body = 'new' WHERE n = 1"),
        EXEC("ALTER TABLE news ADD m INT DEFAULT 1, ALTER n TYPE TEXT"),
        EXEC("ALTER SUBSCRIPTION wire RESTART"),
        LAND("COMMIT"),
        QUERY("SELECT CHANGE_KIND, body, OLD.body FROM HISTORY(feed)", "UPDATE,new,one;") } },
    { "a limit per key, and the reason for a rollback", .steps = {
        LAND("CREATE INDEX per ON jobs (n)"),
        OPEN("SELECT n FROM (DELETE FROM STREAM(jobs) SET ON ROLLBACK n = n FOR SKIP CONFLICT ACCESS AT MOST 1 PER (n)) j"),
        FETCH("1;"),
        QUERY("SELECT COUNT(*) FROM information_schema.held_rows", "1;"),
        EXEC("ROLLBACK BECAUSE 'no'") } },
    { "a channel", .steps = {
        { .play = play_poll },
        OPEN("SELECT body FROM STREAM(jobs) WHERE n > 1"),
        FETCH("two;"),
        { play_fetch, .error = MX_WOULD_WAIT },
        LAND("INSERT INTO jobs (n, body) VALUES (3, 'three')"),
        FETCH("three;") } },
    { "a statement that compiles itself again", .steps = {
        { .play = play_bind_cursor, .sql = "SELECT name FROM people WHERE CAST(id AS CHAR(3)) = ?" },
        LAND("CREATE TABLE more (n INT)"),
        { .play = play_execute, .can_repeat = true },
        FETCH("bob;") } },
    { "maintenance", .steps = {
        LAND("INSERT INTO jobs (n, body) VALUES (3, REPEAT('x', 9000))"),
        EXEC("VACUUM"),
        { .play = play_check },
        { .play = play_backup },
        QUERY("SELECT COUNT(*) FROM jobs", "3;") } },
    { "rowsets", .steps = {
        EXEC("BEGIN"),
        { .play = play_insert_rows, .sql = "INSERT INTO people (id, name) VALUES (?, ?)" },
        OPEN("SELECT body FROM (DELETE FROM STREAM(jobs)) AS j"),
        { play_fetch_rows, .answer = "one;two;" },
        LAND("COMMIT") } },
    { "a commit that is not synced", .is_for_files = true, .steps = {
        EXEC("CONTROL QUERY DEFAULT DURABILITY 'WRITE'"),
        LAND("INSERT INTO jobs (n) VALUES (3)"),
        CONNECT("cache_size=1M") } },
    { "a large commit for a subscription, under a snapshot", .steps = {
        CONNECT("cache_size=1M memtable_size=64K"),
        OPEN("SELECT n FROM news"),
        LAND("INSERT INTO news SELECT -(a.id * 64 + b.id * 16 + c.id * 4 + d.id) FROM orders a, orders b, orders c, orders d, jobs"),
        QUERY("SELECT COUNT(*) FROM BACKLOG(wire) WHERE n < 0", "512;") } },
    { "the archive and a restore", .steps = {
        { .play = play_set_archive },
        { .play = play_backup },
        LAND("INSERT INTO jobs (n) VALUES (3)"),
        { .play = play_restore, .answer = "3;" } } },
    { "a spilled commit and its merge", .is_for_files = true, .steps = {
        EXEC("CONTROL QUERY DEFAULT MEMORY_BUDGET '1M'"),
        LAND("INSERT INTO jobs (n, body) SELECT a.id * 10 + b.id, REPEAT('x', 530000) FROM orders a, orders b"),
        QUERY("SELECT COUNT(*) FROM jobs WHERE tries = 0", "18;") } },
};
/* clang-format on */

const struct scene *scene_at(size_t index)
{
    return index < COUNT_OF(scenes) ? &scenes[index] : NULL;
}
