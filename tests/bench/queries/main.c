/* Queries, side by side with SQLite: medians of alternating runs, whose answers must agree. It works in the
 * current directory, with a database that bears the name of each engine.
 *
 * Arguments pick the parts: compare, scripts, reports, growth. MX_ROWS is the number of order lines, and
 * MX_RUNS of runs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/bench/gauge.h"
#include "tests/bench/queries/data.h"
#include "tests/crash/crew.h"

enum {
    MOST_RUNS = 99,
    LOOKUPS = 200000,
    STARTS_PER_RUN = 5,
    GROWTH = 10,
    SCRIPT_SHARE = 2, /* of the rows */
};

static const struct query {
    const char *title;
    const char *columns;
    const char *sql;
} queries[] = {
    { "filter and sum", "ii",
      "SELECT COUNT(*), SUM(quantity * cents) FROM lines WHERE quantity < 25 AND cents > 20000" },
    { "LIKE", "i", "SELECT COUNT(*) FROM lines WHERE note LIKE '%fragile%gift%'" },
    { "group", "iiii",
      "SELECT product, COUNT(*), SUM(quantity), MAX(cents) FROM lines GROUP BY product ORDER BY product" },
    { "count distinct", "i", "SELECT COUNT(DISTINCT cents) FROM lines" },
    { "three-way join", "tii",
      "SELECT c.region, COUNT(*), SUM(l.quantity * l.cents) FROM lines l JOIN orders o ON o.id = l.order_id "
      "JOIN customers c ON c.id = o.customer_id WHERE o.priority <= 3 GROUP BY c.region ORDER BY c.region" },
    { "NOT IN", "i",
      "SELECT COUNT(*) FROM orders WHERE id NOT IN (SELECT order_id FROM lines WHERE quantity > 25)" },
    { "top 10", "iit", "SELECT id, cents, note FROM lines ORDER BY cents DESC, id LIMIT 10" },
    { "full sort", "iit", "SELECT id, cents, note FROM lines ORDER BY cents, id" },
};
enum {
    QUERY_COUNT = sizeof queries / sizeof queries[0]
};

static const struct query reports[] = {
    { "ranking", "ii",
      "SELECT COUNT(*), SUM(id) FROM (SELECT id, RANK() OVER (PARTITION BY product ORDER BY cents DESC) AS "
      "place FROM lines) AS ranked WHERE place <= 3" },
    { "moving sum of 10", "i",
      "SELECT MAX(total) FROM (SELECT SUM(cents) OVER (ORDER BY id ROWS 9 PRECEDING) AS total FROM lines) AS "
      "moving" },
    { "JSON filter", "ii", "SELECT COUNT(*), SUM(id) FROM events WHERE body ->> 'state' = 'late'" },
    { "recursive walk", "ii",
      "WITH RECURSIVE below (id, depth) AS (SELECT id, 0 FROM events WHERE id = 1 UNION ALL SELECT e.id, "
      "depth + 1 FROM below JOIN events e ON e.cause = below.id) SELECT COUNT(*), MAX(depth) FROM below" },
};

/* These are no part of the mean. */
static const struct query further_reports[] = {
    { "moving sum of 100,000", "i",
      "SELECT MAX(total) FROM (SELECT SUM(cents) OVER (ORDER BY id ROWS 99999 PRECEDING) AS total FROM "
      "lines) AS moving" },
    { "IN beside a BOOLEAN", "i",
      "SELECT COUNT(*) FROM events a WHERE a.id <= 5000 AND a.id IN (SELECT b.cause FROM events b WHERE "
      "b.is_open AND b.is_open = a.is_open AND b.cause = a.id)" },
};

static const struct query lookup = { "lookup by key", "iit",
                                     "SELECT quantity, cents, note FROM lines WHERE id = ?" };

static const struct engine *engines[2];
static int engine_count;
static int row_count;
static int run_count;

struct trial {
    int runs;
    double milliseconds[2][MOST_RUNS * STARTS_PER_RUN];
};

static double milliseconds_since(int64_t start)
{
    return (double)(clock_steady() - start) / MILLISECOND;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *figures, int count)
{
    qsort(figures, (size_t)count, sizeof *figures, compare_doubles);
    return (figures[(count - 1) / 2] + figures[count / 2]) / 2;
}

static void print_verdict(double ratio, double target)
{
    printf(" %7.2fx %6.1fx  %s\n", ratio, target, ratio >= target ? "met" : "MISSED");
}

/* Gives how many times faster than SQLite we were. */
static double report(const char *title, struct trial *trial, double target)
{
    double ours = median(trial->milliseconds[0], trial->runs);
    printf("%-24s %10.1f", title, ours);
    if (engine_count == 1) {
        printf("\n");
        return 1;
    }
    double theirs = median(trial->milliseconds[1], trial->runs);
    printf(" %10.1f", theirs);
    print_verdict(theirs / ours, target);
    return theirs / ours;
}

static struct answer ask(const struct engine *engine, void *connection, void *statement,
                         const struct query *query)
{
    struct answer answer = { 0 };
    uint64_t seed = 2;
    for (int i = 0; i < (query == &lookup ? LOOKUPS : 1); i++) {
        if (query == &lookup)
            engine->bind(statement, 1 + crew_random(&seed, (unsigned)row_count));
        engine->run(connection, statement, query->columns, &answer);
    }
    return answer;
}

static struct trial time_query(void **connections, const struct query *query)
{
    struct trial trial = { .runs = run_count };
    void *statements[2] = { 0 };
    for (int side = 0; side < engine_count; side++)
        statements[side] = engines[side]->prepare(connections[side], query->sql);
    struct answer first = ask(engines[0], connections[0], statements[0], query);
    for (int run = 0; run < trial.runs; run++) {
        for (int side = 0; side < engine_count; side++) {
            int64_t start = clock_steady();
            struct answer answer = ask(engines[side], connections[side], statements[side], query);
            trial.milliseconds[side][run] = milliseconds_since(start);
            if (answer.rows == 0 || answer.rows != first.rows || answer.digest != first.digest)
                crew_fail("%s: %s has another answer, or none", query->title, engines[side]->name);
        }
    }
    for (int side = 0; side < engine_count; side++)
        engines[side]->free(statements[side]);
    return trial;
}

/* Leaves the databases loaded. The queries are the check of what was imported. */
static struct trial time_import(void)
{
    struct trial trial = { .runs = (run_count + 1) / 2 };
    for (int run = 0; run < trial.runs; run++) {
        for (int side = 0; side < engine_count; side++) {
            data_create(engines[side], engines[side]->name);
            int64_t start = clock_steady();
            data_import_lines(engines[side], engines[side]->name);
            trial.milliseconds[side][run] = milliseconds_since(start);
        }
    }
    for (int side = 0; side < engine_count; side++)
        data_complete(engines[side], engines[side]->name);
    return trial;
}

/* The shells differ in what they quote, and in how they end a line. */
static struct answer read_output(void)
{
    struct answer answer = { 0 };
    FILE *file = fopen(PROGRAM_OUTPUT, "r");
    if (file == NULL)
        crew_fail("a shell printed nothing");
    for (int byte; (byte = getc_unlocked(file)) != EOF;) {
        answer.rows += byte == '\n';
        if (byte != '"' && byte != '\r')
            answer_add(&answer, (uint64_t)byte);
    }
    fclose(file);
    return answer;
}

static struct trial time_shells(const char *sql, int runs)
{
    struct trial trial = { .runs = runs };
    struct answer first = { 0 };
    for (int run = 0; run < runs; run++) {
        for (int side = 0; side < engine_count; side++) {
            int64_t start = clock_steady();
            engines[side]->shell(engines[side]->name, sql);
            trial.milliseconds[side][run] = milliseconds_since(start);
            struct answer answer = read_output();
            first = first.rows == 0 ? answer : first;
            if (answer.rows == 0 || answer.rows != first.rows || answer.digest != first.digest)
                crew_fail("%s: the shell of %s has another answer, or none", sql, engines[side]->name);
        }
    }
    return trial;
}

static void print_heading(const char *title, int rows)
{
    printf("\n%s on %d order lines: median milliseconds\n", title, rows);
    printf(engine_count == 1 ? "%-24s %10s\n" : "%-24s %10s %10s %8s %7s\n", "", "mxengine", "SQLite",
           "ratio", "target");
}

static void print_mean(double product, int count)
{
    if (engine_count > 1) {
        printf("%-46s", "geometric mean");
        print_verdict(pow(product, 1.0 / count), 1.5);
    }
}

/* What a script sees: the whole of a process for each query. */
static void compare_scripts(void)
{
    print_heading("A whole shell for each query,", row_count / SCRIPT_SHARE);
    data_write(row_count / SCRIPT_SHARE);
    struct trial trial = time_import();
    double product = report("CSV import", &trial, 1);
    for (const struct query *query = queries; query < queries + QUERY_COUNT; query++) {
        trial = time_shells(query->sql, run_count);
        product *= report(query->title, &trial, 0.8);
    }
    print_mean(product, QUERY_COUNT + 1);
    trial = time_shells("SELECT id FROM customers WHERE id = 7", run_count * STARTS_PER_RUN);
    report("one lookup by key", &trial, 0.5);
}

static void compare(void)
{
    print_heading("Queries in a process that stays,", row_count);
    data_write(row_count);
    struct trial trial = time_import();
    double product = report("CSV import", &trial, 1);
    void *connections[2] = { 0 };
    for (int side = 0; side < engine_count; side++)
        connections[side] = engines[side]->open(engines[side]->name);
    for (const struct query *query = queries; query < queries + QUERY_COUNT; query++) {
        trial = time_query(connections, query);
        product *= report(query->title, &trial, 0.8);
    }
    print_mean(product, QUERY_COUNT + 1);
    trial = time_query(connections, &lookup);
    char title[64];
    snprintf(title, sizeof title, "%d lookups by key", LOOKUPS);
    report(title, &trial, 1.5);
    for (int side = 0; side < engine_count; side++)
        engines[side]->close(connections[side]);
}

static double compare_each(void **connections, const struct query *list, size_t count)
{
    double product = 1;
    for (const struct query *query = list; query < list + count; query++) {
        struct trial trial = time_query(connections, query);
        product *= report(query->title, &trial, 1);
    }
    return product;
}

static void compare_reports(void)
{
    print_heading("Reports,", row_count);
    data_write(row_count);
    void *connections[2] = { 0 };
    for (int side = 0; side < engine_count; side++) {
        data_create(engines[side], engines[side]->name);
        data_import_lines(engines[side], engines[side]->name);
        data_add_events(engines[side], engines[side]->name);
        data_complete(engines[side], engines[side]->name);
        connections[side] = engines[side]->open(engines[side]->name);
    }
    print_mean(compare_each(connections, reports, COUNT_OF(reports)), COUNT_OF(reports));
    compare_each(connections, further_reports, COUNT_OF(further_reports));
    for (int side = 0; side < engine_count; side++)
        engines[side]->close(connections[side]);
}

/* ---- Growth: our engine alone, each query in a process of its own ---- */

struct cost {
    double milliseconds;
    int64_t kilobytes;
};

static struct cost *costs; /* shared: of each query, then of the import */

static void time_alone(int index)
{
    const struct engine *engine = engines[0];
    void *connection = engine->open(engine->name);
    engine_count = 1;
    struct trial trial = time_query((void *[]){ connection, NULL }, &queries[index]);
    costs[index].milliseconds = median(trial.milliseconds[0], trial.runs);
    engine->close(connection);
}

static struct cost *measure_costs(int rows)
{
    const struct engine *engine = engines[0];
    costs = crew_share((QUERY_COUNT + 1) * sizeof *costs);
    data_write(rows);
    data_create(engine, engine->name);
    int64_t start = clock_steady();
    costs[QUERY_COUNT].kilobytes = data_import_lines(engine, engine->name);
    costs[QUERY_COUNT].milliseconds = milliseconds_since(start);
    data_complete(engine, engine->name);
    for (int i = 0; i < QUERY_COUNT; i++)
        costs[i].kilobytes = program_await(crew_spawn(time_alone, i), queries[i].title);
    return costs;
}

static void show_growth(void)
{
    printf("\nGrowth from %d to %d order lines: milliseconds, and peak resident MiB with the cache\n",
           row_count / GROWTH, row_count);
    const struct cost *small = measure_costs(row_count / GROWTH);
    const struct cost *large = measure_costs(row_count);
    for (int i = 0; i <= QUERY_COUNT; i++)
        printf("%-24s %8.1f %8.1f %5.1fx   %6.1f %6.1f %5.1fx\n",
               i < QUERY_COUNT ? queries[i].title : "CSV import", small[i].milliseconds,
               large[i].milliseconds, large[i].milliseconds / small[i].milliseconds,
               (double)small[i].kilobytes / 1024, (double)large[i].kilobytes / 1024,
               (double)large[i].kilobytes / (double)small[i].kilobytes);
}

static int setting(const char *name, long usual, long least, long most)
{
    long value = crew_setting(name, usual);
    if (value < least || value > most)
        crew_fail("%s must be from %ld to %ld", name, least, most);
    return (int)value;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    row_count = setting("MX_ROWS", 1000000, 10000, 1000000000);
    run_count = setting("MX_RUNS", 5, 1, MOST_RUNS);
    engines[0] = engine_ours();
    engines[1] = engine_sqlite();
    engine_count = engines[1] == NULL ? 1 : 2;
    if (engines[1] == NULL)
        printf("SQLite is skipped: it needs the packages sqlite3 and libsqlite3-dev.\n");

    /* Growth goes first, since a child's peak memory starts from its parent's. */
    bool shows_growth = gauge_is_wanted("growth", argc, argv);
    bool compares = gauge_is_wanted("compare", argc, argv);
    bool runs_scripts = gauge_is_wanted("scripts", argc, argv);
    bool runs_reports = gauge_is_wanted("reports", argc, argv);
    if (shows_growth)
        show_growth();
    if (compares)
        compare();
    if (runs_scripts)
        compare_scripts();
    if (runs_reports)
        compare_reports();
    if (!shows_growth && !compares && !runs_scripts && !runs_reports)
        crew_fail("the parts are growth, compare, scripts and reports");
    return 0;
}
