/* A query gives the same rows whether it reads a table plainly or in a lock mode, however often a holder that
 * moves from row to row makes its fetches give up. */
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/status.h"
#include "tests/unit/connect.h"

enum {
    HOLDS = 8
};

static const char setup[] =
    "CONTROL QUERY DEFAULT DURABILITY 'WRITE'; SET TABLE * STREAM TIMEOUT 0; SET TABLE * TIMEOUT 100;"
    "CREATE TABLE q (id INT PRIMARY KEY, lane INT, tag VARCHAR(9)); CREATE INDEX by_lane ON q (lane);"
    "CREATE TABLE lines (id INT, n INT, PRIMARY KEY (id, n)); CREATE SUBSCRIPTION s ON q;"
    "INSERT INTO q VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'c'), (4, 2, 'd'), (5, 1, 'e');"
    "INSERT INTO lines SELECT id, n FROM q, (VALUES (1), (2), (3)) v (n) WHERE id <> 3 AND n <= id;"
    "CREATE VIEW plain AS SELECT * FROM lines; CREATE VIEW locked AS SELECT * FROM lines IN SHARE MODE";

static const char nested_union[] =
    "(SELECT * FROM (SELECT * FROM q UNION ALL SELECT * FROM STREAM(q)) u WHERE id > 1"
    " UNION ALL (SELECT * FROM STREAM(q) LIMIT 2))";

/* In both lists, @ stands for one of the two views. */
static const char *const drivers[] = {
    "(DELETE FROM STREAM(q))",
    "(UPDATE q SET tag = tag || '+')",
    "(DELETE FROM STREAM(q) FOR SKIP CONFLICT ACCESS ORDERED PER (lane))",
    "(DELETE FROM q WHERE EXISTS (SELECT 1 FROM @ l WHERE l.id = q.id AND n > 1))",
    "STREAM(q)",
    "STREAM(q) SUBSCRIPTION s",
    "(SELECT * FROM STREAM(q) LIMIT 3 OFFSET 1)",
    "(SELECT * FROM STREAM(q) SUBSCRIPTION s UNION ALL SELECT * FROM q UNION ALL SELECT * FROM STREAM(q))",
    nested_union,
};

static const char *const inner_sides[] = {
    "JOIN @ x ON x.id = d.id",
    "LEFT JOIN @ x ON x.id = d.id + 1",
    "JOIN @ x ON x.id = d.id OR x.n = d.lane",
    "JOIN (SELECT id, SUM(n) AS total FROM @ GROUP BY id) x ON x.id = d.id",
    "JOIN (SELECT id FROM @ UNION ALL SELECT n FROM @) x ON x.id = d.id",
    "JOIN lines x ON x.n = d.id LEFT JOIN @ y ON y.id = x.id",
    "CROSS JOIN (VALUES (0)) v (zero) WHERE d.lane + zero < (SELECT MAX(n) FROM @ x WHERE x.id = d.id)",
};

struct outcome {
    int rows;
    uint64_t digest; /* of the rows, in any order */
    int delays;      /* times that rows came only once the holder had let go */
};

static mx_stmt *open_on(mx_conn *conn, const char *pattern, const char *view)
{
    char sql[1024] = "";
    for (size_t length = 0; *pattern != '\0'; pattern++, length = strlen(sql))
        (void)snprintf(sql + length, sizeof sql - length, *pattern == '@' ? "%s" : "%.1s",
                       *pattern == '@' ? view : pattern);
    return must_open(conn, sql);
}

static void add_row(struct outcome *outcome, mx_stmt *cursor)
{
    uint64_t hash = 0;
    for (int i = 0; i < mx_column_count(cursor); i++) {
        const char *text = mx_column_text(cursor, i, NULL);
        hash = text == NULL ? hash + 1 : hash_bytes(hash, slice_of(text, strlen(text)));
    }
    outcome->digest += hash;
    outcome->rows++;
}

static void hold_a_line(mx_conn *holder, uint64_t *seed)
{
    char sql[128];
    *seed = hash_bytes(*seed, slice_of("next", 4));
    (void)snprintf(sql, sizeof sql,
                   "BEGIN; DELETE FROM lines WHERE id = %d AND n = %d FOR SKIP CONFLICT ACCESS",
                   (int)(*seed % 5) + 1, (int)(*seed / 5 % 2) + 1);
    must_run(holder, sql);
}

static void fetch_what_is_there(struct outcome *outcome, mx_stmt *cursor, bool by_timeout)
{
    int code;
    while ((code = by_timeout ? mx_fetch(cursor) : mx_try_fetch(cursor)) == MX_OK)
        add_row(outcome, cursor);
    CU_ASSERT(code == MX_NO_DATA || code == (by_timeout ? MX_STREAM_TIMEOUT : MX_WOULD_WAIT));
}

static struct outcome play(mx_conn *conn, mx_conn *holder, const char *pattern, const char *view,
                           uint64_t *seed)
{
    struct outcome outcome = { 0 };
    must_run(conn, "BEGIN");
    mx_stmt *cursor = open_on(conn, pattern, view);
    bool is_stream = (mx_statement_traits(cursor) & MX_STREAMS) != 0;
    hold_a_line(holder, seed);
    for (int hold = 0; hold <= HOLDS; hold++) {
        int earlier_rows = outcome.rows;
        fetch_what_is_there(&outcome, cursor, is_stream && *seed % 2 == 0);
        outcome.delays += hold > 0 && outcome.rows > earlier_rows;
        must_run(holder, "ROLLBACK");
        if (hold + 1 < HOLDS)
            hold_a_line(holder, seed);
    }
    mx_free(cursor);
    must_run(conn, "ROLLBACK");
    return outcome;
}

static void locks_that_come_and_go_change_no_result(void)
{
    mx_conn *conn = connect_afresh(setup);
    mx_conn *holder = connect_beside(conn);
    uint64_t seed = 1;
    for (size_t driver = 0; driver < COUNT_OF(drivers); driver++) {
        int delays = 0;
        for (size_t inner = 0; inner < COUNT_OF(inner_sides); inner++) {
            char pattern[512];
            (void)snprintf(pattern, sizeof pattern, "SELECT * FROM %s d %s", drivers[driver],
                           inner_sides[inner]);
            struct outcome plain = play(conn, holder, pattern, "plain", &seed);
            struct outcome locked = play(conn, holder, pattern, "locked", &seed);
            bool is_same = plain.rows > 0 && locked.rows == plain.rows && locked.digest == plain.digest;
            if (!is_same)
                printf("# %d rows, not %d: %s\n", locked.rows, plain.rows, pattern);
            CU_ASSERT_TRUE(is_same);
            delays += locked.delays;
        }
        CU_ASSERT(delays > 0);
    }
    mx_close(holder);
    mx_close(conn);
}

UNIT_SUITE(UNIT_CASE(locks_that_come_and_go_change_no_result))
