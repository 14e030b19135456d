/* Binding: a syntax tree in, a bound statement out. Everything that can be refused without knowing the keys
 * and indexes is refused here. */
#ifndef BIND_BIND_H
#define BIND_BIND_H

#include "bind/tree.h"

struct ast_statement;

struct bind_context {
    struct arena *arena; /* the statement's */
    struct diag *diag;
    const struct catalog *catalog;
    const char *default_catalog;
    const char *default_schema;
};

/* For a query, INSERT, UPDATE or DELETE, or for the EXPLAIN of one, which lists its parameters. The result
 * points into the tree and the catalog. */
int bind_statement(const struct bind_context *context, const struct ast_statement *ast,
                   struct bound_statement **statement);

/* For DDL: checks that column->default_sql is a constant or a clock, and that it fits the column. */
int bind_check_default(const struct bind_context *context, const struct column *column);

#endif
