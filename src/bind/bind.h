/* Binding: a syntax tree in, a bound statement out. Everything that can be refused without knowing the keys
 * and indexes is refused here. */
#ifndef BIND_BIND_H
#define BIND_BIND_H

#include "bind/tree.h"

struct ast_statement;
struct ast_create_view;

struct bind_context {
    struct arena *arena; /* the statement's */
    struct diag *diag;
    const struct catalog *catalog;
    const struct client *client;
    const char *default_catalog;
    const char *default_schema;
    int64_t restore_syskeys; /* if not 0, this is a restore, which may write SYSKEYs up to it */
    bool keeps_view; /* the view being defined exists, or did when dumped: a refusal can wait until it is read
                      */
    const struct type *param_types; /* or NULL; one of TYPE_UNKNOWN takes its type from its place */
};

/* For a query, INSERT, UPDATE or DELETE, or for the EXPLAIN of one, which lists its parameters. The result
 * points into the tree and the catalog. */
int bind_statement(const struct bind_context *context, const struct ast_statement *ast,
                   struct bound_statement **statement);

/* For DDL: checks that column->default_sql is a constant or a clock, and that it fits the column. */
int bind_check_default(const struct bind_context *context, const struct column *column);

/* A table or a view that a query names, and a flag for each of its columns that the query names. */
struct dependency {
    const struct definition *object;
    bool *columns;
};

struct bound_view {
    int column_count;
    struct column *columns;       /* name, type, not_null and heading; the name is NULL if there is none */
    const char *read_only_reason; /* NULL if it is updatable; else a clause such as "it has a join" */
    int dependency_count;
    struct dependency *dependencies; /* not those of the views among them, nor system views */
    const char *sql;                 /* names are fully qualified, and * is written out */
};

/* For DDL: binds the query of CREATE VIEW, and applies the list of names if there is one. */
int bind_view_definition(const struct bind_context *context, const struct ast_create_view *ast,
                         struct bound_view *view);

/* The same for a view that exists. */
int bind_stored_view(const struct bind_context *context, const struct definition *view,
                     struct bound_view *bound);

/* For DDL: checks that `sql` is a condition that depends on nothing but one row of the draft, and sets
 * reads[i] for each column i that it names. *stored, if asked for, is the text without qualifiers, which
 * stays valid when the table is renamed. An error has no place. */
int bind_check_condition(const struct bind_context *context, const struct definition *draft, const char *sql,
                         bool *reads, const char **stored);

/* The names that are called like functions but bound in ways of their own, such as COALESCE; then NULL. */
const char *bind_form_name(int index);

#endif
