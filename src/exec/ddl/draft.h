/* Editing a draft, the definition of a table that is not yet stored, as the syntax tree says. Each call
 * refuses what would make the draft invalid, with the place in the statement. None touches the database. */
#ifndef EXEC_DDL_DRAFT_H
#define EXEC_DDL_DRAFT_H

#include "exec/ddl/statements.h"

/* Adds columns, and constraints other than foreign keys. A new key has no tree yet, and comes after the table
 * key. Constraints that were given no name have none yet. */
int draft_add_elements(const struct ddl *ddl, struct definition *draft, const struct ast_elements *elements);

/* Adds the foreign keys among the constraints to a draft that has its id and its trees. */
int draft_add_foreign_keys(const struct ddl *ddl, struct definition *draft,
                           const struct ast_constraints *constraints);

/* An error unless the draft can have one more column, or rename one, with this name. */
int draft_check_column_name(const struct ddl *ddl, const struct definition *draft,
                            const struct ast_name *name);

/* An error, placed at `span`, unless the column's default is a valid one for it. The names in it are made
 * whole. */
int draft_check_default(const struct ddl *ddl, struct column *column, struct span span);

/* The values of an identity column or a sequence, which messages call `owner`. */
int draft_complete_values(const struct ddl *ddl, const struct ast_identity *ast, const struct type *type,
                          const char *owner, struct identity *identity);

/* Makes `column`, which is about to be added, the draft's identity column. */
int draft_make_identity(const struct ddl *ddl, const struct definition *draft, const struct ast_identity *ast,
                        struct column *column);

/* The columns and primary key of CREATE TABLE ... LIKE, and other constraints if asked. *storage becomes the
 * model's unless the statement has its own. */
int draft_copy_model(const struct ddl *ddl, struct definition *draft, const struct ast_create_table *ast,
                     struct ast_storage *storage);

/* The columns and constraints of CREATE TABLE ... AS. */
int draft_add_query_columns(const struct ddl *ddl, struct definition *draft,
                            const struct ast_create_table *ast);

/* Adds the next column of a query's result to a table or a view. Its name is NULL if it has none. */
int draft_add_result_column(const struct ddl *ddl, struct definition *draft, const struct column *result);

struct check_reads {
    int count;
    bool *columns; /* a flag for each of the draft's */
    const char *stored_sql;
};

/* Checks the condition of a CHECK, and finds the columns that it reads. */
int draft_check_reads(const struct ddl *ddl, const struct definition *draft, const char *sql,
                      struct check_reads *reads);

int draft_bind_expression(const struct ddl *ddl, const struct definition *draft,
                          struct row_expression *expression);

/* Checks the expressions and the condition of an index, and works out their types and what the index reads.
 */
int draft_compute_key(const struct ddl *ddl, const struct definition *draft, struct key_definition *key);

/* The position of a column that a key or a constraint names. */
int draft_find_column(const struct ddl *ddl, const struct definition *draft, const struct ast_name *name,
                      int *column);

/* Sets the parts of `key` to the columns listed, whose number the parser has limited. */
int draft_resolve_key(const struct ddl *ddl, const struct definition *draft, const struct ast_key *columns,
                      struct key_definition *key);

/* The position of the primary key, or -1. */
int draft_primary_key(const struct definition *draft);

/* Decides the table key of a new table, whose keys[0] is still a storage key without parts. */
int draft_choose_table_key(const struct ddl *ddl, struct definition *draft,
                           const struct ast_storage *storage);

/* Partitioning changes nothing, but the columns that it names must exist. */
int draft_check_partitioning(const struct ddl *ddl, const struct definition *draft,
                             const struct ast_storage *storage);

/* An error if the draft can take no further CHECK or foreign key. */
int draft_check_constraint_room(const struct ddl *ddl, const struct definition *draft, struct span span);

/* An error if the draft has more indexes than a table may. */
int draft_check_index_count(const struct ddl *ddl, const struct definition *draft);

#endif
