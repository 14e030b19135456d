/* The forms of ALTER TABLE that have files of their own. */
#ifndef EXEC_DDL_ALTER_H
#define EXEC_DDL_ALTER_H

#include "exec/ddl/statements.h"

typedef int alter_fn(const struct ddl *ddl, const struct ast_alter_table *clause,
                     const struct definition *table);

alter_fn alter_add; /* a column or a constraint */
alter_fn alter_drop_column;
alter_fn alter_drop_constraint;
alter_fn alter_restart;
alter_fn alter_set_not_null;
alter_fn alter_drop_not_null;
alter_fn alter_set_default;
alter_fn alter_retype;

/* The position of the column that is to be dropped or altered. */
int alter_find_column(const struct ddl *ddl, const struct definition *table, const struct ast_name *name,
                      int *column);

/* Waits to have the table to itself, and raises the draft's shape. */
int alter_lock_table(const struct ddl *ddl, struct definition *draft);

/* Stores a draft whose views must mean what they did, though their columns follow its types. */
int alter_store(const struct ddl *ddl, struct definition *draft);

/* An error if the draft has used up the fields that a row can have. */
int alter_check_fields(const struct ddl *ddl, const struct definition *draft);

/* Makes a column nullable, unless a key or an identity needs it not to be. */
int alter_make_nullable(const struct ddl *ddl, struct definition *draft, int position);

#endif
