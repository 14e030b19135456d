/* Random tables, their keys and indexes, and the statements that fill and change them. */
#include <stdio.h>

#include "tests/unit/random_sql.h"

/* Floats are halves and quarters, so that their sums do not depend on the order of adding. */
static const struct random_type types[] = {
    { "INT", RANDOM_NUMBER, "0|1|2|3" },
    { "INT", RANDOM_NUMBER, "-3|-2|-1|0|1|2|3|4|5|6|7|8|9|10|11|12|255|256" },
    { "SMALLINT", RANDOM_NUMBER, "-32768|-1|0|1|2|3|4|5|32767" },
    { "INT UNSIGNED", RANDOM_NUMBER, "0|1|2|3|4|5|6|7|4294967295" },
    { "LARGEINT", RANDOM_NUMBER, "-5000000000|-2|0|1|2|3|5|8|5000000000" },
    { "NUMERIC(6,2)", RANDOM_NUMBER, "-1.5|-1|0|0.25|1|1.5|2|2.75|3" },
    { "NUMERIC(24,1)", RANDOM_NUMBER, "-2|-0.5|0|1|1.5|2|3|4" },
    { "NUMERIC", RANDOM_NUMBER, "-1.25|-1|0|0.1|0.125|1|1.5|2.75|10|15" },
    { "DOUBLE PRECISION", RANDOM_NUMBER, "-1.5e0|0e0|0.25e0|1e0|1.5e0|2e0|3e0" },
    { "CHAR(3)", RANDOM_TEXT, "''|'a'|'ab'|'abc'|'b'|'ba'|'B'|'a%'|'é'" },
    { "VARCHAR(4)", RANDOM_TEXT, "''|' '|'a'|'a '|'a b'|'ab'|'abcd'|'b'|'a_'|'éa'" },
    { "TEXT", RANDOM_TEXT, "''|'a'|'ab '|'ab'|'abc'|'abcde'|'ac'|'b'|'c'" },
    { "DATE", RANDOM_DATE, "DATE '1969-12-31'|DATE '2024-02-29'|DATE '2024-03-01'|DATE '9999-12-31'" },
    { "TIMESTAMP(0)", RANDOM_TIMESTAMP,
      "TIMESTAMP '1960-01-01 00:00:00'|TIMESTAMP '2024-02-29 23:59:59'|TIMESTAMP '2024-03-01 00:00:00'" },
    { "TIMESTAMP(3)", RANDOM_TIMESTAMP,
      "TIMESTAMP '2024-02-29 23:59:59'|TIMESTAMP '2024-02-29 23:59:59.5'|TIMESTAMP '2024-03-01 00:00:00'" },
    { "INTERVAL DAY", RANDOM_INTERVAL, "INTERVAL -'1' DAY|INTERVAL '0' DAY|INTERVAL '2' DAY" },
    { "INTERVAL DAY(3)", RANDOM_INTERVAL, "INTERVAL '1' DAY|INTERVAL '2' DAY|INTERVAL '100' DAY(3)" },
    { "BOOLEAN", RANDOM_BOOLEAN, "FALSE|TRUE" },
};

static const struct random_type *draw_type(struct random_sql *sql)
{
    int among = random_chance(sql, 30) ? 2 : (int)COUNT_OF(types);
    return &types[random_below(sql, among)];
}

enum random_family random_family(struct random_sql *sql)
{
    const struct random_table *table = &sql->tables[random_below(sql, RANDOM_TABLES)];
    return table->types[random_below(sql, RANDOM_COLUMNS)]->family;
}

/* Of any type of the family, so it need not fit the column that it is compared with. */
void random_literal(struct random_sql *sql, enum random_family family)
{
    const struct random_type *type = draw_type(sql);
    while (type->family != family)
        type = draw_type(sql);
    random_write_choice(sql, type->values);
}

static void draw_key(struct random_sql *sql, struct random_key *key, int parts)
{
    key->parts = parts;
    random_shuffle(sql, key->columns, RANDOM_COLUMNS);
    for (int part = 0; part < RANDOM_COLUMNS; part++)
        key->is_descending[part] = random_chance(sql, 35);
}

void random_draw_tables(struct random_sql *sql)
{
    static const int most_rows[RANDOM_TABLES] = { 4, 15, 40, 120 };
    for (int i = 0; i < RANDOM_TABLES; i++) {
        struct random_table *table = &sql->tables[i];
        table->rows = random_below(sql, most_rows[i] + 1);
        for (int column = 0; column < RANDOM_COLUMNS; column++) {
            table->types[column] = draw_type(sql);
            table->is_required[column] = random_chance(sql, 20);
        }
        for (int key = 0; key < RANDOM_KEYS; key++)
            draw_key(sql, &table->keys[key], key == 0 ? random_below(sql, 4) : 1 + random_below(sql, 3));
        for (int part = 0; part < table->keys[0].parts; part++)
            table->is_required[table->keys[0].columns[part]] = true;
    }
}

static void write_key(struct random_sql *sql, const struct random_key *key)
{
    for (int part = 0; part < key->parts; part++)
        random_write(sql, "%sc%d%s", part == 0 ? "(" : ", ", key->columns[part],
                     key->is_descending[part] ? " DESC" : "");
    random_write(sql, ")");
}

void random_create_table(struct random_sql *sql, int table, bool with_keys)
{
    const struct random_table *drawn = &sql->tables[table];
    random_write(sql, "CREATE TABLE t%d (", table);
    for (int column = 0; column < RANDOM_COLUMNS; column++)
        random_write(sql, "%sc%d %s%s", column == 0 ? "" : ", ", column, drawn->types[column]->sql,
                     with_keys && drawn->is_required[column] ? " NOT NULL" : "");
    bool has_key = with_keys && drawn->keys[0].parts > 0;
    bool is_unique = has_key && random_chance(sql, 70);
    if (has_key) {
        random_write(sql, "%s", is_unique ? ", PRIMARY KEY " : ") STORE BY ");
        write_key(sql, &drawn->keys[0]);
    }
    if (is_unique || !has_key)
        random_write(sql, ")");
}

void random_create_index(struct random_sql *sql, int table, int key)
{
    bool is_unique = random_chance(sql, 15);
    random_write(sql, "CREATE %sINDEX i%d ON t%d ", is_unique ? "UNIQUE " : "", sql->names_used++, table);
    write_key(sql, &sql->tables[table].keys[key]);
}

static void write_value(struct random_sql *sql, const struct random_table *table, int column)
{
    bool is_null = !table->is_required[column] && random_chance(sql, 15);
    random_write_choice(sql, is_null ? "NULL" : table->types[column]->values);
}

void random_insert(struct random_sql *sql, int table, int rows)
{
    random_write(sql, "INSERT INTO t%d VALUES ", table);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < RANDOM_COLUMNS; column++) {
            random_write(sql, "%s", column > 0 ? ", " : "(");
            write_value(sql, &sql->tables[table], column);
        }
        random_write(sql, "%s", row + 1 < rows ? "), " : ")");
    }
}

static void write_update(struct random_sql *sql, int table)
{
    const struct random_table *drawn = &sql->tables[table];
    int columns[RANDOM_COLUMNS];
    random_shuffle(sql, columns, RANDOM_COLUMNS);
    random_write(sql, "UPDATE t%d SET ", table);
    for (int i = random_below(sql, 2); i >= 0; i--) {
        random_write(sql, "c%d = ", columns[i]);
        /* Rows that move along a key meet each other, and the scan that finds them. */
        if (drawn->types[columns[i]] < &types[2] && random_chance(sql, 60))
            random_write(sql, "%s c%d", random_chance(sql, 50) ? "1 +" : "3 -", columns[i]);
        else
            write_value(sql, drawn, columns[i]);
        random_write(sql, "%s", i > 0 ? ", " : "");
    }
}

void random_change(struct random_sql *sql, int table)
{
    int kind = random_below(sql, 10);
    if (kind < 4) {
        random_insert(sql, table, 1 + random_below(sql, 3));
        return;
    }
    if (kind < 8)
        write_update(sql, table);
    else
        random_write(sql, "DELETE FROM t%d", table);

    char name[16];
    snprintf(name, sizeof name, "t%d", table);
    struct random_scope scope = { .work = sql->tables[table].rows + 1 };
    random_add_table(&scope, name, &sql->tables[table]);
    random_write(sql, " WHERE ");
    random_predicate(sql, &scope);
    if (kind >= 8) {
        random_write(sql, " AND ");
        random_predicate(sql, &scope);
    }
}
