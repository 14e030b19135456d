/* Both engines get the same definitions. INTEGER PRIMARY KEY makes the key SQLite's rowid, its fastest. */
#include "tests/bench/queries/data.h"

#include <stdio.h>

#include "tests/crash/crew.h"

enum {
    LINES_PER_ORDER = 4,
    LINES_PER_CUSTOMER = 50,
    LINES_PER_PRODUCT = 20,
    REGIONS = 25,
};

static const char schema[] =
    "CREATE TABLE customers (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(30) NOT NULL,"
    "    region VARCHAR(12) NOT NULL);"
    "CREATE TABLE orders (id INTEGER NOT NULL PRIMARY KEY, customer_id INTEGER NOT NULL,"
    "    priority INTEGER NOT NULL);"
    "CREATE TABLE lines (id INTEGER NOT NULL PRIMARY KEY, order_id INTEGER NOT NULL, product INTEGER NOT "
    "NULL,"
    "    quantity INTEGER NOT NULL, cents INTEGER NOT NULL, note VARCHAR(40) NOT NULL)";

static const char *random_word(uint64_t *seed)
{
    static const char *const words[] = { "blue",   "boxed", "bulk",  "fragile", "gift", "green",
                                         "heavy",  "large", "loose", "plain",   "red",  "repeat",
                                         "sample", "small", "spare", "urgent" };
    return words[crew_random(seed, sizeof words / sizeof words[0])];
}

static FILE *begin_file(const char *name, const char *heading)
{
    FILE *file = fopen(name, "w");
    if (file == NULL)
        crew_fail("cannot write %s", name);
    fprintf(file, "%s\n", heading);
    return file;
}

static void end_file(FILE *file)
{
    if (ferror(file) || fclose(file) != 0)
        crew_fail("cannot write the data");
}

static void write_lines(unsigned count, uint64_t *seed)
{
    FILE *file = begin_file("lines.csv", "id,order_id,product,quantity,cents,note");
    unsigned order = 1;
    for (unsigned id = 1; id <= count; id++) {
        fprintf(file, "%u,%u,", id, order);
        fprintf(file, "%u,", 1 + crew_random(seed, count / LINES_PER_PRODUCT));
        fprintf(file, "%u,", 1 + crew_random(seed, 50));
        fprintf(file, "%u,", 100 + crew_random(seed, 100000));
        for (int word = 0; word < 4; word++)
            fprintf(file, "%s%c", random_word(seed), word < 3 ? ' ' : '\n');
        order += crew_random(seed, LINES_PER_ORDER) == 0 && order < count / LINES_PER_ORDER;
    }
    end_file(file);
}

void data_write(int line_count)
{
    uint64_t seed = 1;
    unsigned customers = (unsigned)line_count / LINES_PER_CUSTOMER;
    FILE *file = begin_file("customers.csv", "id,name,region");
    for (unsigned id = 1; id <= customers; id++)
        fprintf(file, "%u,Customer %u,Region %02u\n", id, id, crew_random(&seed, REGIONS));
    end_file(file);

    file = begin_file("orders.csv", "id,customer_id,priority");
    for (int id = 1; id <= line_count / LINES_PER_ORDER; id++) {
        fprintf(file, "%d,%u,", id, 1 + crew_random(&seed, customers));
        fprintf(file, "%u\n", 1 + crew_random(&seed, 5));
    }
    end_file(file);
    write_lines((unsigned)line_count, &seed);
}

void data_create(const struct engine *engine, const char *database)
{
    program_run((const char *[]){ "rm", "-rf", database, NULL });
    void *connection = engine->open(database);
    engine->exec(connection, schema);
    engine->close(connection);
}

int64_t data_import_lines(const struct engine *engine, const char *database)
{
    return engine->import(database, "lines.csv", "lines");
}

void data_complete(const struct engine *engine, const char *database)
{
    engine->import(database, "orders.csv", "orders");
    engine->import(database, "customers.csv", "customers");
    if (engine->after_load == NULL)
        return;
    void *connection = engine->open(database);
    engine->exec(connection, engine->after_load);
    engine->close(connection);
}

void data_add_events(const struct engine *engine, const char *database)
{
    void *connection = engine->open(database);
    engine->exec(
        connection,
        "CREATE TABLE events (id INTEGER NOT NULL PRIMARY KEY, cause INTEGER, is_open BOOLEAN, body JSON);"
        "INSERT INTO events SELECT id, CAST((id + 2) / 4 AS INTEGER), quantity > 25,"
        "    JSON_OBJECT('cents', cents, 'note', note, 'state', CASE WHEN quantity < 5 THEN 'late' ELSE "
        "'sent' END, 'units', quantity) FROM lines;"
        "CREATE INDEX by_cause ON events (cause); CREATE INDEX by_openness ON events (is_open)");
    engine->close(connection);
}
