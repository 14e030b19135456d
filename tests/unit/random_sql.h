/* Random tables, changes and queries, as SQL text drawn from a seed.
 *
 * Every query is valid, raises no error, and has one right set of rows, trailing blanks aside. Values come
 * from small domains, so that they meet each other and the bounds of ranges. */
#ifndef TESTS_UNIT_RANDOM_SQL_H
#define TESTS_UNIT_RANDOM_SQL_H

#include "base/buffer.h"

enum {
    RANDOM_TABLES = 4,
    RANDOM_COLUMNS = 5, /* of a table; the most of a query */
    RANDOM_KEYS = 4,
    RANDOM_SCOPE_COLUMNS = 128,
    RANDOM_MOST_WORK = 600, /* about how many rounds plain nested loops may take */
};

/* Values of one family can be compared with each other. */
enum random_family {
    RANDOM_NUMBER,
    RANDOM_TEXT,
    RANDOM_DATE,
    RANDOM_TIMESTAMP,
    RANDOM_INTERVAL,
    RANDOM_BOOLEAN
};

struct random_type {
    const char *sql;
    enum random_family family;
    const char *values; /* literals that fit, apart by | */
};

struct random_key {
    int parts;
    int columns[RANDOM_COLUMNS]; /* the key's, then the others */
    bool is_descending[RANDOM_COLUMNS];
};

/* Table i is named ti, and its column j is cj. Table 0 has only a few rows. */
struct random_table {
    int rows;
    const struct random_type *types[RANDOM_COLUMNS];
    bool is_required[RANDOM_COLUMNS];
    struct random_key keys[RANDOM_KEYS]; /* the clustering key, which may have no parts, then indexes */
};

struct random_sql {
    uint64_t seed;
    struct buffer text; /* what has been written; always ends in a NUL */
    struct random_table tables[RANDOM_TABLES];
    int names_used;
};

/* The columns that an expression can name: those of its own query come after those of the outer ones. */
struct random_scope {
    struct random_column {
        char name[24];
        enum random_family family;
        bool is_stored; /* not chosen from among equals, so its trailing blanks are certain */
    } columns[RANDOM_SCOPE_COLUMNS];
    int count;
    int first_own;
    int depth;   /* of subqueries */
    double work; /* how often nested loops could come here */
};

/* A query's columns, named c0, c1 and so on, and its ORDER BY. */
struct random_shape {
    int count;
    enum random_family families[RANDOM_COLUMNS];
    int order_count;
    int order[RANDOM_COLUMNS];
    bool is_descending[RANDOM_COLUMNS];
};

/* random_text.c */
int random_below(struct random_sql *sql, int limit);
bool random_chance(struct random_sql *sql, int percent);
void random_shuffle(struct random_sql *sql, int *numbers, int count); /* fills it with 0 to count - 1 */
void random_clear(struct random_sql *sql);
void random_write(struct random_sql *sql, const char *format, ...) __attribute__((format(printf, 2, 3)));
struct slice random_choose(struct random_sql *sql, const char *choices); /* which stand apart by | */
void random_write_choice(struct random_sql *sql, const char *choices);
void random_move_back(struct random_sql *sql, size_t from,
                      size_t to); /* the text after `from` goes to `to` */

/* random_table.c */
void random_draw_tables(struct random_sql *sql);
enum random_family random_family(struct random_sql *sql);
void random_literal(struct random_sql *sql, enum random_family family);
void random_create_table(struct random_sql *sql, int table, bool with_keys);
void random_create_index(struct random_sql *sql, int table, int key);
void random_insert(struct random_sql *sql, int table, int rows);
void random_change(struct random_sql *sql, int table);

/* random_expr.c */
void random_add_column(struct random_scope *scope, const char *table, int column, enum random_family family,
                       bool is_stored);
void random_add_table(struct random_scope *scope, const char *name, const struct random_table *table);
const struct random_column *random_own_column(struct random_sql *sql, const struct random_scope *scope);
void random_expression(struct random_sql *sql, const struct random_scope *scope, enum random_family family);
void random_aggregate(struct random_sql *sql, const struct random_scope *scope, enum random_family family);
void random_predicate(struct random_sql *sql, const struct random_scope *scope);
void random_range(struct random_sql *sql, const struct random_scope *scope, int column, bool is_point);
void random_link(struct random_sql *sql, const struct random_scope *scope, int first_new);

/* random_query.c */
void random_subquery(struct random_sql *sql, const struct random_scope *outer, struct random_shape *shape,
                     bool one_row);
void random_order(struct random_sql *sql, struct random_shape *shape, bool is_total);
void random_query(struct random_sql *sql, struct random_shape *shape);

#endif
