/* Binding: a syntax tree in, a bound statement out. Everything that can be refused without knowing the keys
 * and indexes is refused here. */
#ifndef BIND_BIND_H
#define BIND_BIND_H

#include "bind/tree.h"

struct ast_create_view;
struct ast_statement;
struct catalog;
struct definition;

struct bind_context {
    struct arena *arena; /* the statement's */
    struct diag *diag;
    const struct catalog *catalog;
    const struct client *client;
    const char *default_catalog;
    const char *default_schema;
    uint16_t zone;
    int64_t restore_syskeys; /* if not 0, this is a restore, which may write SYSKEYs up to it */
    bool keeps_view; /* the view being defined exists, or did when dumped: a refusal can wait until it is read
                      */
    const struct type *param_types; /* or NULL; one of TYPE_UNKNOWN takes its type from its place */

    /* Or NULL. The statement is part of this trigger, and its first slots are the table's old row and then
     * its new, each with a SYSKEY. */
    const struct definition *trigger;

    bool is_in_routine; /* a trigger or a compound statement */
    uint64_t user;      /* whose privileges count; 0 if none do */
};

/* For a query or a change, or for the EXPLAIN of one, which lists its parameters. A routine's IF, SET or
 * SIGNAL is bound as a query of one row. The result points into the tree and the catalog. */
int bind_statement(const struct bind_context *context, const struct ast_statement *ast,
                   struct bound_statement **statement);

/* A table, a view or a sequence that a query names, and a flag for each of its columns that the query names.
 */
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

/* The same for a view that exists; or for a trigger, whose `query_sql` may be as it was written, and which
 * has no columns. */
int bind_stored_view(const struct bind_context *context, const struct definition *view,
                     struct bound_view *bound);

/* For DDL: checks that column->default_sql reads no table, and that it fits the column. Gives its text and
 * dependencies. */
int bind_check_default(const struct bind_context *context, const struct column *column,
                       struct bound_view *bound, bool *is_volatile);

/* An expression of a CHECK or an index. The first three members say what it is. */
struct row_expression {
    const char *sql;
    const char *owner; /* "A CHECK" or "An index" */
    bool is_condition;
    bool *reads;            /* a flag for each column, to be set if it is named */
    const char *stored_sql; /* without qualifiers, so that it stays valid when the table is renamed */
    struct type type;
};

/* For DDL: checks that it depends on nothing but one row of the draft. An error has no place. */
int bind_row_expression(const struct bind_context *context, const struct definition *draft,
                        struct row_expression *expression);

/* A computed index, to be evaluated. Its first slots are the columns that the key reads. */
struct bound_key {
    int slot_count;
    struct expr *condition; /* or NULL */
    struct expr *parts[LIMIT_KEY_PARTS];
};

/* It needs no catalog. */
int bind_index_key(const struct bind_context *context, const struct layout *layout, int key,
                   struct bound_key *bound);

/* The names that are called like functions but bound in ways of their own, such as COALESCE; then NULL. */
const char *bind_form_name(int index);

#endif
