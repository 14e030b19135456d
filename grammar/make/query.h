/* Constructors of queries and their clauses. */
#ifndef GRAMMAR_MAKE_QUERY_H
#define GRAMMAR_MAKE_QUERY_H

#include "grammar/parser.h"

/* An access option or a lock mode. */
struct query_option {
    enum ast_access access;
    enum ast_lock_mode lock_mode;
    const struct ast_cursor *cursor;
};

/* LIMIT or OFFSET; neither for LIMIT ALL. */
struct row_limit {
    struct ast_expr *count;
    struct ast_expr *offset;
};

struct with_clause {
    struct span span;
    int depth; /* of a query that has nothing deeper */
    struct ast_named_queries queries;
};

int make_item(struct parser *parser, struct ast_expr *expr, struct ast_name alias, struct ast_item **item);
int make_star(struct parser *parser, struct span from, struct ast_names table, struct ast_item **item);
int make_items(struct parser *parser, struct ast_items *items, const struct ast_item *item);

/* As parser_deepen, for each of the items. */
int make_deeper_than_items(struct parser *parser, int *depth, struct ast_items items);

/* SELECT up to its list; make_select_clauses adds the rest. */
int make_select(struct parser *parser, struct span from, struct ast_expr *first, bool distinct,
                struct ast_query **query);
int make_select_clauses(struct parser *parser, struct ast_query *query, struct ast_items items,
                        struct ast_table *from, struct ast_expr *where, struct ast_exprs group_by,
                        struct ast_expr *having);

/* SELECT * FROM table. */
int make_whole_table(struct parser *parser, struct span from, struct ast_table *table,
                     struct ast_query **query);

int make_values(struct parser *parser, struct span from, struct ast_exprs row, struct ast_query **query);
int make_values_row(struct parser *parser, struct ast_query *query, struct ast_exprs row);

/* Makes *left the combination of itself and `right`. */
int make_set(struct parser *parser, enum ast_set_kind kind, bool all, struct ast_query **left,
             struct ast_query *right);

/* For a query whose closing parenthesis has just been read. */
int make_enclosed(struct parser *parser, struct span from, struct ast_query *query);

int make_option_of(struct parser *parser, enum ast_access *access, enum ast_lock_mode *lock_mode,
                   struct query_option option);
int make_query_option(struct parser *parser, struct ast_query *query, struct query_option option);

/* ORDER BY, LIMIT and OFFSET gather in *tail, which starts as NULL; make_ordered gives them to the query. */
int make_order(struct parser *parser, struct ast_query **tail, struct ast_expr *expr, bool descending,
               enum ast_nulls nulls);
int make_row_limit(struct parser *parser, struct ast_query **tail, struct row_limit limit);
int make_ordered(struct parser *parser, struct ast_query **query, const struct ast_query *tail);

/* *with starts as NULL. */
int make_with(struct parser *parser, struct with_clause **with, struct span from, struct ast_name name,
              struct ast_names columns, struct ast_query *query);
int make_query_with(struct parser *parser, const struct with_clause *with, struct ast_query **query);

int make_cursor_option(struct parser *parser, struct ast_cursor cursor, struct query_option *option);
int make_distinct_on(struct parser *parser, struct ast_query *query, struct ast_exprs keys);

#endif
