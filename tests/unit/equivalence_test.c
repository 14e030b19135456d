/* However a query is run, it gives the same rows, in the order that it asks for.
 *
 * Two databases get the same random rows. The plain one has no keys, indexes or transactions, and is read
 * with no optimization. The keyed one has all of those, and is read with each optimization off in turn.
 *
 *     MX_TEST_SEED     the first round's seed; the next rounds count on from it
 *     MX_TEST_ROUNDS   how many rounds each case runs
 *     MX_TEST_TRACE    if set, prints what is run on the keyed database, as a script for mxci */
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/errors.h"
#include "plan/optimization.h"
#include "tests/unit/answer.h"
#include "tests/unit/unit.h"

enum {
    SAVEPOINTS = 4
};

struct round {
    uint64_t seed;
    struct random_sql sql;
    char directory[32];
    mx_conn *plain;
    mx_conn *keyed;
    struct buffer changes;    /* those in force, as a script; the plain database undoes by replaying it */
    size_t marks[SAVEPOINTS]; /* its length at BEGIN, then at each savepoint */
    int mark_count;
    bool has_failed;
};

static void trace(const struct round *round, const mx_conn *conn, const char *text)
{
    if (conn == round->keyed && getenv("MX_TEST_TRACE") != NULL)
        printf("%s;\n", text);
}

static void fail(struct round *round, const char *what, const char *text)
{
    printf("# MX_TEST_SEED=%" PRIu64 " MX_TEST_ROUNDS=1: %s\n# %s\n", round->seed, what, text);
    round->has_failed = true;
}

/* False if a unique key refused it. */
static bool attempt(struct round *round, mx_conn *conn, const char *text)
{
    trace(round, conn, text);
    int code = mx_exec(conn, text);
    if (code != MX_OK && code != -ERR_DUPLICATE_KEY && code != -ERR_INDEX_NOT_UNIQUE)
        fail(round, mx_error_message(conn), text);
    return code == MX_OK;
}

static void run(struct round *round, mx_conn *conn, const char *text)
{
    trace(round, conn, text);
    if (mx_exec(conn, text) != MX_OK)
        fail(round, mx_error_message(conn), text);
}

static void set(struct round *round, const char *name, const char *value)
{
    char text[128];
    snprintf(text, sizeof text, "CONTROL QUERY DEFAULT %s '%s'", name, value);
    run(round, round->keyed, text);
}

static void change_both(struct round *round, const char *text)
{
    if (!attempt(round, round->keyed, text))
        return;
    run(round, round->plain, text);
    if (mx_row_count(round->keyed) != mx_row_count(round->plain))
        fail(round, "the numbers of rows changed differ", text);
    CU_ASSERT_FATAL(buffer_printf(&round->changes, "%s;", text) == STATUS_OK);
}

static void expect(struct round *round, const struct answer *wanted, const char *query,
                   const struct random_shape *shape, const char *how)
{
    if (round->has_failed)
        return;
    trace(round, round->keyed, query);
    struct answer got = answer_to(round->keyed, query, shape);
    if (answers_agree(&got, wanted))
        return;
    fail(round, how, query);
    answer_show("plain", wanted);
    answer_show("keyed", &got);
}

static void check_query(struct round *round, const char *query, const struct random_shape *shape)
{
    struct answer wanted = answer_to(round->plain, query, shape);
    for (int i = 0; optimization_at(i) != NULL; i++) {
        char how[64];
        snprintf(how, sizeof how, "without %s", optimization_at(i)->name);
        set(round, "DISABLED_OPTIMIZATIONS", optimization_at(i)->name);
        expect(round, &wanted, query, shape, how);
    }
    set(round, "DISABLED_OPTIMIZATIONS", "");
    expect(round, &wanted, query, shape, "with every optimization");
    set(round, "MEMORY_BUDGET", "1M");
    expect(round, &wanted, query, shape, "within the least memory");
    set(round, "MEMORY_BUDGET", "256M");
}

static void check_random_queries(struct round *round, int count)
{
    for (int i = 0; i < count && !round->has_failed; i++) {
        struct random_shape shape;
        random_clear(&round->sql);
        random_query(&round->sql, &shape);
        check_query(round, round->sql.text.data, &shape);
    }
}

static void check_tables(struct round *round)
{
    const struct random_shape shape = { .count = RANDOM_COLUMNS };
    for (int table = 0; table < RANDOM_TABLES; table++) {
        random_clear(&round->sql);
        random_write(&round->sql, "SELECT * FROM t%d", table);
        check_query(round, round->sql.text.data, &shape);
    }
}

static void add_index(struct round *round, int table, int key)
{
    random_clear(&round->sql);
    random_create_index(&round->sql, table, key);
    attempt(round, round->keyed, round->sql.text.data);
}

static void make_tables(struct round *round)
{
    struct random_sql *sql = &round->sql;
    random_draw_tables(sql);
    run(round, round->plain, "CONTROL QUERY DEFAULT DISABLED_OPTIMIZATIONS 'ALL'");
    for (int table = 0; table < RANDOM_TABLES; table++) {
        for (int with_keys = 0; with_keys < 2; with_keys++) {
            random_clear(sql);
            random_create_table(sql, table, with_keys);
            run(round, with_keys ? round->keyed : round->plain, sql->text.data);
        }
        add_index(round, table, 1);
        for (int row = 0; row < sql->tables[table].rows; row++) {
            random_clear(sql);
            random_insert(sql, table, 1);
            change_both(round, sql->text.data);
        }
        if (random_chance(sql, 80))
            add_index(round, table, 2);
    }
}

static void replay(struct round *round, size_t length)
{
    random_clear(&round->sql);
    for (int table = 0; table < RANDOM_TABLES; table++)
        random_write(&round->sql, "DELETE FROM t%d;", table);
    run(round, round->plain, round->sql.text.data);
    round->changes.length = length;
    CU_ASSERT_FATAL(buffer_append_text(&round->changes, "") == STATUS_OK);
    run(round, round->plain, round->changes.data);
}

/* Sets a savepoint, or goes back to one. */
static void use_savepoint(struct round *round)
{
    struct random_sql *sql = &round->sql;
    bool goes_back = round->mark_count == SAVEPOINTS || (round->mark_count > 1 && random_chance(sql, 50));
    if (goes_back) {
        round->mark_count = 2 + random_below(sql, round->mark_count - 1);
        replay(round, round->marks[round->mark_count - 1]);
    } else {
        round->marks[round->mark_count++] = round->changes.length;
    }
    random_clear(sql);
    random_write(sql, "%sSAVEPOINT s%d", goes_back ? "ROLLBACK TO " : "", round->mark_count - 1);
    run(round, round->keyed, sql->text.data);
}

static void play_transaction(struct round *round)
{
    struct random_sql *sql = &round->sql;
    run(round, round->keyed, "BEGIN");
    add_index(round, random_below(sql, RANDOM_TABLES), 3);
    check_random_queries(round, 10);
    round->marks[0] = round->changes.length;
    round->mark_count = 1;
    for (int step = 0; step < 30 && !round->has_failed; step++) {
        if (random_chance(sql, 15))
            use_savepoint(round);
        if (random_chance(sql, 5))
            add_index(round, random_below(sql, RANDOM_TABLES), 3);
        random_clear(sql);
        random_change(sql, random_below(sql, RANDOM_TABLES));
        change_both(round, sql->text.data);
        check_random_queries(round, step % 2);
    }
    check_tables(round);
    bool commits = random_chance(sql, 70);
    run(round, round->keyed, commits ? "COMMIT" : "ROLLBACK");
    if (!commits)
        replay(round, round->marks[0]);
    check_tables(round);
}

static void play_small_tables(struct round *round)
{
    make_tables(round);
    check_random_queries(round, 100);
    play_transaction(round);
    play_transaction(round);
    check_random_queries(round, 20);
}

/* Each gives a number and a text, and keeps more than a megabyte of rows on the way. */
static const char *const large_queries[] = {
    "SELECT k, pad FROM big",
    "SELECT DISTINCT k, pad FROM big",
    "SELECT SUM(id), pad FROM big GROUP BY pad",
    "SELECT COUNT(DISTINCT pad), MAX(pad) FROM big GROUP BY MOD(id, 3)",
    "SELECT k, MIN(pad) FROM big GROUP BY k",
    "SELECT a.id, b.pad FROM big a JOIN big b ON a.k = b.k + 1 AND a.pad <> b.pad",
    "SELECT a.id, b.pad FROM big a LEFT JOIN big b ON a.pad = b.pad AND a.id < b.id",
    "SELECT a.id, b.pad FROM big a FULL JOIN big b ON a.k + 7 = b.k * 2 AND a.pad > b.pad",
    "SELECT id, pad FROM big WHERE pad IN (SELECT pad FROM big WHERE MOD(id, 5) > 0)",
    "SELECT id, pad FROM big WHERE pad NOT IN (SELECT pad FROM big WHERE MOD(id, 5) > 0 AND pad > '')",
    "SELECT k, pad FROM big UNION SELECT id, pad FROM big",
    "SELECT k, pad FROM big EXCEPT ALL SELECT k, pad FROM big WHERE MOD(id, 4) > 0",
    "SELECT k, pad FROM big INTERSECT SELECT k, pad FROM big WHERE MOD(id, 4) > 0",
};

static void check_large_queries(struct round *round)
{
    struct random_sql *sql = &round->sql;
    for (size_t i = 0; i < COUNT_OF(large_queries); i++) {
        struct random_shape shape = { .count = 2, .families = { RANDOM_NUMBER, RANDOM_TEXT } };
        random_clear(sql);
        random_write(sql, "%s", large_queries[i]);
        if (random_chance(sql, 50)) {
            random_order(sql, &shape, true);
            random_write_choice(sql, "|| LIMIT 5| LIMIT 2500 OFFSET 300");
        }
        struct answer wanted = answer_to(round->plain, sql->text.data, &shape);
        expect(round, &wanted, sql->text.data, &shape, "within the least memory");
    }
}

static void change_large_table(struct round *round, const char *change)
{
    random_clear(&round->sql);
    random_write(&round->sql, "%s WHERE MOD(id, 7) <> %d", change, random_below(&round->sql, 7));
    change_both(round, round->sql.text.data);
}

static void play_large_table(struct round *round)
{
    struct random_sql *sql = &round->sql;
    set(round, "MEMORY_BUDGET", "1M");
    run(round, round->plain, "CREATE TABLE big (id INT, k INT, pad VARCHAR(600))");
    run(round, round->keyed, "CREATE TABLE big (id INT PRIMARY KEY, k INT, pad VARCHAR(600))");
    run(round, round->keyed, "CREATE INDEX big_k ON big (k DESC)");
    random_clear(sql);
    random_write(sql, "INSERT INTO big SELECT id, NULLIF(k, 0), CAST(NULLIF(k, 1) AS VARCHAR(9)) || "
                      "CAST(MOD(id, 2) AS CHAR(500)) || 'x' FROM (VALUES (0, 0)");
    for (int id = 1; id < 4000; id++)
        random_write(sql, ", (%d, %d)", id, random_below(sql, 4000));
    random_write(sql, ") v (id, k)");
    change_both(round, sql->text.data);

    run(round, round->keyed, "BEGIN");
    change_large_table(round, "UPDATE big SET id = id + 7, k = k + 1");
    run(round, round->keyed, "SAVEPOINT s; DELETE FROM big WHERE k > 100; ROLLBACK TO SAVEPOINT s");
    change_large_table(round, "UPDATE big SET k = 4000 - k");
    check_large_queries(round);
    run(round, round->keyed, "COMMIT");
    check_large_queries(round);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static mx_conn *open_database(const struct round *round, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", round->directory, name);
    mx_conn *conn;
    CU_ASSERT_EQUAL_FATAL(mx_open(path, "durability=write cache_size=8M", &conn), MX_OK);
    return conn;
}

static void play_rounds(void (*play)(struct round *round), uint64_t usual_count)
{
    uint64_t first = unit_setting("MX_TEST_SEED", 1);
    uint64_t count = unit_setting("MX_TEST_ROUNDS", usual_count);
    for (uint64_t seed = first; seed - first < count; seed++) {
        struct round round = { .seed = seed, .sql.seed = seed, .directory = "round-XXXXXX" };
        CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(round.directory));
        round.plain = open_database(&round, "plain");
        round.keyed = open_database(&round, "keyed");
        play(&round);
        CU_ASSERT_FALSE(round.has_failed);
        CU_ASSERT_EQUAL(mx_close(round.plain), MX_OK);
        CU_ASSERT_EQUAL(mx_close(round.keyed), MX_OK);
        CU_ASSERT_EQUAL(nftw(round.directory, remove_file, 4, FTW_DEPTH | FTW_PHYS), 0);
        buffer_free(&round.sql.text);
        buffer_free(&round.changes);
    }
}

static void rows_do_not_depend_on_the_plan(void)
{
    play_rounds(play_small_tables, 6);
}

static void rows_do_not_depend_on_the_memory_budget(void)
{
    play_rounds(play_large_table, 1);
}

UNIT_SUITE(UNIT_CASE(rows_do_not_depend_on_the_plan), UNIT_CASE(rows_do_not_depend_on_the_memory_budget))
