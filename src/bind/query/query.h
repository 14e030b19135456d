/* Binding queries and what they read. The parts recurse into each other, so they share this header. */
#ifndef BIND_QUERY_QUERY_H
#define BIND_QUERY_QUERY_H

#include "bind/core/scope.h"
#include "catalog/system/view.h"

/* query.c. A column of an adapting query that is only a string literal, a parameter or NULL takes the type
 * that its reader converts it to, up to relation_settle. */
int bind_query(struct binder *binder, const struct ast_query *ast, struct relation *relation);
int bind_adapting_query(struct binder *binder, const struct ast_query *ast, struct relation *relation);
int relation_settle(struct binder *binder, struct relation *relation);

/* An expression for each column, and the way to make the columns hold those after they were changed. */
int relation_values(struct binder *binder, const struct relation *relation, struct expr_list *values);
int relation_replace_values(struct binder *binder, struct relation *relation, struct expr_list values);

/* An error if a list of `what` is longer than a row can be. */
int check_column_count(struct binder *binder, struct span span, const char *what, int count);

/* values.c */
int bind_values(struct binder *binder, const struct ast_query *ast, struct relation *relation);

/* A REL_VALUES whose cells are yet to be filled, if the rows are all of one length. */
int values_begin(struct binder *binder, const struct ast_query *ast, struct rel **rel);

static inline struct expr **values_cell(const struct rel *rel, int row, int column)
{
    return &rel->values.cells[(size_t)row * (size_t)rel->values.column_count + (size_t)column];
}

/* Gives the filled cells their slots. Those of a column are all of one type. */
int values_finish(struct binder *binder, struct rel *rel);

/* set_operation.c */
int bind_set_operation(struct binder *binder, const struct ast_query *ast, struct relation *relation);

/* select.c. It binds the ORDER BY too, which can read more than is selected. */
int bind_select(struct binder *binder, const struct ast_query *ast, struct relation *relation);

/* The list after RETURN, over the innermost block, whose rows are those of relation->rel. */
int bind_return_list(struct binder *binder, const struct ast_items *items, struct relation *relation);

/* order.c */
/* What ORDER BY sorts: the columns, and the values that were computed for them. */
struct selection {
    struct column_list columns;
    struct computed_list computed;
    bool is_distinct;
};

/* *position is the select list's column, from 0, that `ast` stands for, or -1 if it is not a whole number. */
int find_position(struct binder *binder, const struct ast_expr *ast, int column_count, int *position);

/* Binds the keys in the innermost block. */
int bind_ordering(struct binder *binder, const struct ast_orders *ast, const struct selection *selection,
                  struct ordering *ordering);
int ordering_apply(struct binder *binder, const struct ordering *ordering, struct relation *relation);

/* Makes the keys of DISTINCT ON the window's partition, and sees to it that the ordering sorts by them first.
 */
int bind_distinct_on(struct binder *binder, struct ast_exprs ast, const struct selection *selection,
                     struct ordering *ordering, struct window *window);

/* ORDER BY over a query that is not a SELECT, and so can name only its own columns. */
int bind_result_order(struct binder *binder, const struct ast_orders *ast, int first_slot,
                      struct relation *relation);

/* [FIRST n], [ANY n], LIMIT and OFFSET. */
int bind_limit(struct binder *binder, const struct ast_query *ast, struct relation *relation);

/* A query that WITH has named. */
struct with_scope {
    const struct ast_named_query *definition;
    struct with_scope *outer; /* those defined before it */
    struct block *block;
    bool is_mentioned;
    bool is_self;                  /* the name as its own recursive query sees it */
    struct work_table *work_table; /* what it then stands for; NULL where it cannot be used */
};

/* recursive.c. The query is bound as any other unless it names itself. */
int bind_recursive_query(struct binder *binder, const struct ast_named_query *definition,
                         struct relation *relation);
int bind_work_table(struct binder *binder, struct with_scope *self, struct span span,
                    struct relation *relation);

/* with.c. The names are in sight until with_close, which checks the queries that were never mentioned. */
int with_open(struct binder *binder, const struct ast_named_queries *ast);
int with_close(struct binder *binder, const struct ast_named_queries *ast);

/* Takes back the sources and the subqueries of a binding that is thrown away. The privileges on what it
 * names are still needed, but no longer through those sources. */
void statement_forget_since(struct bound_statement *statement, const struct bound_statement *before);

/* The named query that a table's name stands for, or NULL. */
struct with_scope *with_find(const struct binder *binder, const struct ast_object_name *name);
int bind_named_query(struct binder *binder, struct with_scope *named, struct span span,
                     struct relation *relation);

/* from.c */
int bind_table(struct binder *binder, const struct ast_table *ast, struct relation *relation);

/* What a name in the catalog stands for: exactly one of these. */
struct object {
    const struct table *table;
    const struct definition *view;
    const struct system_view *system;
    const struct object_name *name;
};

int find_object(struct binder *binder, const struct ast_object_name *ast, struct object *object);

/* A mention of a stored table, with the access options in force. */
int bind_source(struct binder *binder, const struct ast_table *ast, const struct table *table,
                struct source **source);

/* Slots for a row of the table, which are named after `qualifier`. */
int table_add_slots(struct binder *binder, const struct table *table, const char *qualifier, int *first_slot);
int table_columns(struct binder *binder, const struct table *table, int first_slot,
                  struct column_list *columns);

/* Renames the columns as the mention says, and lets them be qualified by its alias or else by `name`. */
int relation_expose(struct binder *binder, const struct ast_table *ast, const struct object_name *name,
                    struct relation *relation);

/* mining.c. SAMPLE, TRANSPOSE and SEQUENCE BY of the innermost block, whose columns are those of `from`. */
int bind_mining(struct binder *binder, const struct ast_mining *ast, struct relation *from, struct rel **rel);

/* locking.c. FOR UPDATE and FOR SHARE. */
int bind_locking(struct binder *binder, const struct ast_query *ast, const struct relation *relation);

/* The table of which each row of `rel` is one row, or NULL. */
struct source *rel_only_source(const struct rel *rel);

/* Whether its alias, or else its table's name, is among them. */
bool source_goes_by(const struct source *source, struct ast_names names);

/* index.c. Gives a source its key_expressions and key_conditions. */
int bind_source_keys(struct binder *binder, struct source *source);

/* As bind_index_key. */
int bind_lone_key(struct binder *binder, const struct layout *layout, int key, struct bound_key *bound);

/* An expression over a row as an index has it: in UTC, with nothing else in sight. */
int bind_as_indexed(struct binder *binder, const struct derivation *derivation, bool is_condition,
                    struct expr **expr);

/* join.c */
int bind_join(struct binder *binder, const struct ast_table *ast, struct relation *relation);

#endif
