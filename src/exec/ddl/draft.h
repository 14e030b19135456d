/* Editing the draft of a table as the syntax tree says. Each call refuses what would make the draft invalid,
 * with the place in the statement. None touches the database. */
#ifndef EXEC_DDL_DRAFT_H
#define EXEC_DDL_DRAFT_H

#include "exec/ddl/statements.h"

/* Adds columns and constraints. A new key has no tree yet, and comes after the table key. */
int draft_add_elements(const struct ddl *ddl, struct definition *draft, const struct ast_elements *elements);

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

/* An error if the draft has more indexes than a table may. */
int draft_check_index_count(const struct ddl *ddl, const struct definition *draft);

#endif
