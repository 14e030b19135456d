/* Random queries: joins, derived tables, grouping, set operations, ordering and limits. */
#include <stdio.h>

#include "tests/unit/random_sql.h"

static double write_query(struct random_sql *sql, const struct random_scope *outer,
                          struct random_shape *shape);

static void draw_shape(struct random_sql *sql, struct random_shape *shape)
{
    *shape = (struct random_shape){ .count = 1 + random_below(sql, 4) };
    for (int i = 0; i < shape->count; i++)
        shape->families[i] = random_family(sql);
}

/* A limit has one right answer only if every column is in the order. */
void random_order(struct random_sql *sql, struct random_shape *shape, bool is_total)
{
    random_shuffle(sql, shape->order, shape->count);
    shape->order_count = is_total ? shape->count : 1 + random_below(sql, shape->count);
    for (int i = 0; i < shape->order_count; i++) {
        shape->is_descending[i] = random_chance(sql, 40);
        random_write(sql, "%s%d%s", i == 0 ? " ORDER BY " : ", ", shape->order[i] + 1,
                     shape->is_descending[i] ? " DESC" : "");
    }
}

static void write_limit(struct random_sql *sql, struct random_shape *shape)
{
    random_order(sql, shape, true);
    random_write_choice(sql, " LIMIT 0| LIMIT 1| LIMIT 2| LIMIT 3| LIMIT 7| LIMIT 20");
    random_write_choice(sql, "||| OFFSET 1| OFFSET 4");
}

static void write_derived_table(struct random_sql *sql, struct random_scope *scope, const char *name)
{
    struct random_scope outer = *scope;
    outer.count = scope->first_own;
    outer.depth++;
    struct random_shape shape;
    draw_shape(sql, &shape);
    random_write(sql, "(");
    scope->work = write_query(sql, &outer, &shape);
    if (random_chance(sql, 20))
        write_limit(sql, &shape);
    random_write(sql, ") %s", name);
    for (int i = 0; i < shape.count; i++)
        random_add_column(scope, name, i, shape.families[i], false);
}

static void write_table(struct random_sql *sql, struct random_scope *scope)
{
    char name[16];
    snprintf(name, sizeof name, "a%d", sql->names_used++);
    if (scope->depth < 2 && scope->work < RANDOM_MOST_WORK && random_chance(sql, 15)) {
        write_derived_table(sql, scope, name);
        return;
    }
    int table = random_below(sql, RANDOM_TABLES);
    while (table > 0 && scope->work * sql->tables[table].rows > RANDOM_MOST_WORK)
        table--;
    random_write(sql, "t%d %s", table, name);
    random_add_table(scope, name, &sql->tables[table]);
    scope->work *= sql->tables[table].rows + 1;
}

/* An ON can name only the tables of its own join, and those of outer queries. */
static void write_on(struct random_sql *sql, const struct random_scope *scope, int first_left,
                     int first_right)
{
    struct random_scope visible = *scope;
    int hidden = first_left - scope->first_own;
    visible.count -= hidden;
    memcpy(&visible.columns[scope->first_own], &scope->columns[first_left],
           (size_t)(scope->count - first_left) * sizeof scope->columns[0]);
    random_write(sql, " ON ");
    if (random_chance(sql, 90))
        random_link(sql, &visible, first_right - hidden);
    else
        random_predicate(sql, &visible);
    if (random_chance(sql, 20)) {
        random_write_choice(sql, " AND | AND | AND | OR ");
        random_link(sql, &visible, first_right - hidden);
    }
    if (random_chance(sql, 30)) {
        random_write(sql, " AND ");
        random_predicate(sql, &visible);
    }
}

static void write_joins(struct random_sql *sql, struct random_scope *scope, int tables)
{
    int first_left = scope->count;
    write_table(sql, scope);
    for (int left = tables - 1; left > 0; left--) {
        int first_right = scope->count;
        bool is_cross = random_chance(sql, 10);
        random_write_choice(sql, is_cross ? " CROSS JOIN "
                                          : " JOIN | JOIN | LEFT JOIN | LEFT JOIN | RIGHT JOIN | FULL JOIN ");
        if (left > 1 && random_chance(sql, 30)) {
            random_write(sql, "(");
            write_joins(sql, scope, 2);
            random_write(sql, ")");
            left--;
        } else {
            write_table(sql, scope);
        }
        if (!is_cross)
            write_on(sql, scope, first_left, first_right);
    }
}

static void write_from_where(struct random_sql *sql, struct random_scope *scope)
{
    random_write(sql, " FROM ");
    bool joins = scope->work < RANDOM_MOST_WORK && random_chance(sql, 45);
    write_joins(sql, scope, joins ? 2 + random_below(sql, scope->depth == 0 ? 3 : 1) : 1);
    int first_linked = scope->first_own;
    if (scope->work < RANDOM_MOST_WORK && random_chance(sql, 15)) {
        first_linked = scope->count;
        random_write(sql, ", ");
        write_table(sql, scope);
    }
    const char *word = " WHERE ";
    for (int percent = 65; first_linked > 0 && random_chance(sql, percent); percent = 20) {
        random_write(sql, "%s", word);
        random_link(sql, scope, first_linked);
        word = " AND ";
    }
    for (int percent = 65; random_chance(sql, percent); percent = 25) {
        random_write(sql, "%s", word);
        random_predicate(sql, scope);
        word = " AND ";
    }
}

/* Gives the scope of what is grouped by, which has no columns of its own if nothing is. */
static void write_grouping(struct random_sql *sql, const struct random_scope *scope, int keys,
                           struct random_scope *grouped)
{
    *grouped = *scope;
    grouped->count = scope->first_own;
    for (int i = 0; i < keys; i++) {
        struct random_column *key = &grouped->columns[grouped->count++];
        *key = *random_own_column(sql, scope);
        key->is_stored = false;
        random_write(sql, "%s%s", i == 0 ? " GROUP BY " : ", ", key->name);
    }
    if (!random_chance(sql, 25))
        return;
    random_write(sql, " HAVING ");
    if (keys > 0 && random_chance(sql, 50)) {
        random_predicate(sql, grouped);
        return;
    }
    enum random_family family = random_own_column(sql, scope)->family;
    random_aggregate(sql, scope, family);
    random_write_choice(sql, " > | <= | <> ");
    random_literal(sql, family);
}

/* `keys` is how many columns it groups by, or -1 for no grouping. Returns the work that it can take. */
static double write_select(struct random_sql *sql, const struct random_scope *outer,
                           const struct random_shape *shape, int keys)
{
    struct random_scope scope = *outer;
    struct random_scope grouped;
    scope.first_own = scope.count;
    size_t start = sql->text.length;
    write_from_where(sql, &scope);
    if (keys >= 0)
        write_grouping(sql, &scope, keys, &grouped);

    size_t select_list = sql->text.length;
    random_write(sql, "SELECT %s", random_chance(sql, 15) ? "DISTINCT " : "");
    for (int i = 0; i < shape->count; i++) {
        if (keys < 0)
            random_expression(sql, &scope, shape->families[i]);
        else if (keys > 0 && random_chance(sql, 50))
            random_expression(sql, &grouped, shape->families[i]);
        else
            random_aggregate(sql, &scope, shape->families[i]);
        random_write(sql, " AS c%d%s", i, i + 1 < shape->count ? ", " : "");
    }
    random_move_back(sql, select_list, start);
    return scope.work;
}

static double write_query(struct random_sql *sql, const struct random_scope *outer,
                          struct random_shape *shape)
{
    double work = write_select(sql, outer, shape, random_chance(sql, 25) ? random_below(sql, 3) : -1);
    while (random_chance(sql, 13)) {
        random_write_choice(
            sql, " UNION | UNION ALL | UNION ALL | INTERSECT | INTERSECT ALL | EXCEPT | EXCEPT ALL ");
        work += write_select(sql, outer, shape, random_chance(sql, 15) ? random_below(sql, 3) : -1);
    }
    return work;
}

void random_subquery(struct random_sql *sql, const struct random_scope *outer, struct random_shape *shape,
                     bool one_row)
{
    struct random_scope visible = *outer;
    visible.depth++;
    if (random_chance(sql, 30))
        visible.count = 0;
    random_write(sql, "(");
    if (one_row && random_chance(sql, 70)) {
        write_select(sql, &visible, shape, 0);
    } else {
        write_query(sql, &visible, shape);
        if (one_row) {
            random_order(sql, shape, true);
            random_write(sql, " LIMIT 1");
        } else if (random_chance(sql, 10)) {
            write_limit(sql, shape);
        }
    }
    random_write(sql, ")");
}

static void write_key_order(struct random_sql *sql, const struct random_key *key, int first,
                            struct random_shape *shape)
{
    bool is_backward = random_chance(sql, 50);
    shape->order_count = 1 + random_below(sql, shape->count);
    for (int i = 0; i < shape->order_count; i++) {
        shape->order[i] = i;
        shape->is_descending[i] = (key->is_descending[first + i] != is_backward) != random_chance(sql, 15);
        random_write(sql, "%s%d%s", i == 0 ? " ORDER BY " : ", ", i + 1,
                     shape->is_descending[i] ? " DESC" : "");
    }
}

/* Confines a key's first columns, and orders by the next or takes an extreme: chance alone seldom does. */
static void write_key_query(struct random_sql *sql, struct random_shape *shape)
{
    int number = 1 + random_below(sql, RANDOM_TABLES - 1);
    const struct random_table *table = &sql->tables[number];
    const struct random_key *key = &table->keys[random_below(sql, RANDOM_KEYS)];
    int confined = random_below(sql, key->parts + 1);
    int first = random_below(sql, confined + 1);
    bool is_extreme = random_chance(sql, 15);
    *shape = (struct random_shape){ .count = is_extreme ? 1 : 1 + random_below(sql, RANDOM_COLUMNS - first) };
    random_write_choice(sql, is_extreme ? "SELECT MIN|SELECT MAX" : "SELECT |SELECT |SELECT DISTINCT ");
    for (int i = 0; i < shape->count; i++) {
        shape->families[i] = table->types[key->columns[first + i]]->family;
        random_write(sql, is_extreme ? "%s(c%d)" : "%sc%d", i == 0 ? "" : ", ", key->columns[first + i]);
    }

    struct random_scope scope = { .work = table->rows + 1 };
    random_add_table(&scope, "a", table);
    random_write(sql, " FROM t%d a", number);
    for (int part = 0; part < confined; part++) {
        random_write(sql, "%s", part == 0 ? " WHERE " : " AND ");
        random_range(sql, &scope, key->columns[part], random_chance(sql, part + 1 < confined ? 85 : 35));
    }
    if (is_extreme || random_chance(sql, 20))
        return;
    write_key_order(sql, key, first, shape);
    if (shape->order_count == shape->count)
        random_write_choice(sql, "| LIMIT 1| LIMIT 5| LIMIT 3 OFFSET 2");
}

void random_query(struct random_sql *sql, struct random_shape *shape)
{
    if (random_chance(sql, 40)) {
        write_key_query(sql, shape);
        return;
    }
    const struct random_scope nothing = { .work = 1 };
    draw_shape(sql, shape);
    write_query(sql, &nothing, shape);
    int ending = random_below(sql, 10);
    if (ending < 3)
        write_limit(sql, shape);
    else if (ending < 6)
        random_order(sql, shape, false);
}
