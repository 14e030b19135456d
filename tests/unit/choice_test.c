/* Which row a fetch takes, against a model, under random work by several connections: with due times, with
 * groups, and with the keys and indexes that change how they are found. */
#include <stdio.h>

#include "base/status.h"
#include "tests/unit/connect.h"

enum {
    WORKERS = 3,
    NOBODY = -1,
    GROUPS = 5,
    STEPS = 600,
    BURST = 9000, /* more than a queue scan remembers to look at again */
    MOST_ROWS = STEPS + BURST
};

struct variant {
    const char *key; /* of the table */
    const char *indexes;
    bool has_due_times;
    bool has_groups;
    bool is_by_priority;
};

struct row {
    bool is_there;
    bool is_due;
    bool is_taken; /* else it is only held, by an UPDATE */
    int holder;
    int group;
    int priority;
    int key;
};

static const struct variant *variant;
static struct row rows[MOST_ROWS];
static int row_count;
static uint64_t state;
static mx_conn *publisher;
static mx_conn *workers[WORKERS];
static mx_stmt *cursors[WORKERS];

static int pick(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)limit);
}

#define RUN(conn, ...)                                                                                       \
    do {                                                                                                     \
        char sql[400];                                                                                       \
        (void)snprintf(sql, sizeof sql, __VA_ARGS__);                                                        \
        must_run(conn, sql);                                                                                 \
    } while (0)

static const char *time_of(const struct row *row)
{
    return row->is_due ? "'2001-01-01 00:00:00'" : "'2090-01-01 00:00:00'";
}

static bool sees(int worker, const struct row *row)
{
    return row->is_there && !(row->is_taken && row->holder == worker);
}

static bool comes_before(const struct row *a, const struct row *b)
{
    return variant->is_by_priority && a->priority != b->priority ? a->priority > b->priority
                                                                 : a->key < b->key;
}

static int expected_row(int worker)
{
    const struct row *heads[GROUPS] = { 0 };
    bool is_held[GROUPS] = { 0 };
    for (const struct row *row = rows; row < rows + row_count; row++) {
        if (!sees(worker, row))
            continue;
        is_held[row->group] |= row->holder != NOBODY && row->holder != worker;
        if (heads[row->group] == NULL || row->key < heads[row->group]->key)
            heads[row->group] = row;
    }
    int best = NOBODY;
    for (int n = 0; n < row_count; n++) {
        const struct row *row = &rows[n];
        if (sees(worker, row) && (row->holder == NOBODY || row->holder == worker) &&
            (row->is_due || !variant->has_due_times) &&
            (!variant->has_groups || (heads[row->group] == row && !is_held[row->group])) &&
            (best == NOBODY || comes_before(row, &rows[best])))
            best = n;
    }
    return best;
}

static void fetch(int worker)
{
    int expected = expected_row(worker);
    int code = mx_try_fetch(cursors[worker]);
    int taken = code == MX_OK ? (int)mx_column_int64(cursors[worker], 0) : NOBODY;
    if (taken != expected)
        printf("# with '%s' and '%s': took row %d, not %d (%d)\n", variant->key, variant->indexes, taken,
               expected, code);
    CU_ASSERT_FATAL(taken == expected && (code == MX_OK || code == MX_WOULD_WAIT));
    if (taken != NOBODY) {
        rows[taken].holder = worker;
        rows[taken].is_taken = true;
    }
}

static void end_work(int worker, bool commits)
{
    must_run(workers[worker], commits ? "COMMIT WORK; BEGIN WORK" : "ROLLBACK WORK; BEGIN WORK");
    for (struct row *row = rows; row < rows + row_count; row++) {
        if (row->holder != worker)
            continue;
        row->is_there &= !(commits && row->is_taken);
        row->is_taken = false;
        row->holder = NOBODY;
    }
}

/* With a primary key, rows do not arrive in key order. */
static void insert(bool is_due)
{
    int n = row_count++;
    int key = variant->key[0] == '\0' ? n : pick(1000) * MOST_ROWS + n;
    rows[n] = (struct row){ true, is_due, false, NOBODY, pick(GROUPS), pick(3), key };
    RUN(publisher, "INSERT INTO q VALUES (%d, %d, %d, %d, %s, 0)", n, key, rows[n].group, rows[n].priority,
        time_of(&rows[n]));
}

static void meddle(int worker)
{
    int n = pick(row_count);
    struct row *row = &rows[n];
    if (!row->is_there || row->holder != NOBODY)
        return;
    int choice = pick(4);
    if (choice == 0) {
        RUN(publisher, "DELETE FROM q WHERE n = %d", n);
        row->is_there = false;
    } else if (choice == 1) {
        RUN(workers[worker], "UPDATE q SET touched = 1 WHERE n = %d", n);
        row->holder = worker;
    } else {
        *row = (struct row){ true, true, false, NOBODY, pick(GROUPS), pick(3), row->key };
        RUN(publisher, "UPDATE q SET g = %d, p = %d, due = %s WHERE n = %d", row->group, row->priority,
            time_of(row), n);
    }
}

static void step(void)
{
    int worker = pick(WORKERS);
    int choice = pick(20);
    if (choice < 5 || row_count == 0)
        insert(pick(4) > 0);
    else if (choice < 12)
        fetch(worker);
    else if (choice < 15)
        end_work(worker, pick(3) > 0);
    else if (choice < 19)
        meddle(worker);
    else
        CU_ASSERT_EQUAL_FATAL(mx_execute(cursors[worker]), MX_OK);
}

static void begin(void)
{
    publisher = connect_afresh("CONTROL QUERY DEFAULT TIMEOUT '0'");
    RUN(publisher,
        "CREATE TABLE q (n INT UNIQUE, k INT NOT NULL, g INT NOT NULL, p INT, due TIMESTAMP, touched INT%s); "
        "%s%s",
        variant->key, variant->indexes, variant->is_by_priority ? "; CREATE INDEX by_p ON q (p)" : "");
    char sql[300];
    (void)snprintf(
        sql, sizeof sql, "SELECT n FROM (DELETE FROM STREAM(q) %s FOR SKIP CONFLICT ACCESS %s) AS t %s",
        variant->has_due_times ? "WHERE due <= CURRENT_TIMESTAMP" : "",
        variant->has_groups ? "ORDERED PER (g)" : "", variant->is_by_priority ? "ORDER BY p DESC" : "");
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = connect_beside(publisher);
        must_run(workers[i], "CONTROL QUERY DEFAULT TIMEOUT '0'; BEGIN WORK");
        cursors[i] = must_open(workers[i], sql);
    }
    row_count = 0;
}

static void play(const struct variant *played, uint64_t seed, int burst)
{
    variant = played;
    state = seed;
    begin();
    for (int i = 0; i < STEPS; i++) {
        step();
        if (i != STEPS / 2)
            continue;
        must_run(publisher, "BEGIN WORK");
        for (int n = 0; n < burst; n++)
            insert(n > burst - 20);
        must_run(publisher, "COMMIT WORK");
    }
    for (int i = 0; i < WORKERS; i++)
        mx_close(workers[i]);
    mx_close(publisher);
}

static const struct variant variants[] = {
    { "", "CREATE INDEX i ON q (due)", true, false, false },
    { "", "CREATE INDEX i ON q (g)", false, true, false },
    { "", "", true, false, false },
    { ", PRIMARY KEY (k)", "CREATE INDEX i ON q (due DESC)", true, false, true },
    { ", PRIMARY KEY (k)", "CREATE INDEX i ON q (g DESC)", true, true, true },
    { ", PRIMARY KEY (k)", "CREATE INDEX i ON q (g, due)", true, true, false },
    { "", "CREATE INDEX i ON q (g, p)", false, true, false },
};

static void each_fetch_takes_the_first_row_that_it_may(void)
{
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        for (uint64_t seed = 1; seed <= 4; seed++)
            play(&variants[i], seed * 100 + i, 0);
    }
}

static void so_it_does_among_very_many(void)
{
    for (size_t i = 0; i < 3; i++)
        play(&variants[i], i, BURST);
}

UNIT_SUITE(UNIT_CASE(each_fetch_takes_the_first_row_that_it_may), UNIT_CASE(so_it_does_among_very_many))
