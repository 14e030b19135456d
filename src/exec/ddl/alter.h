/* The forms of ALTER TABLE that have files of their own. */
#ifndef EXEC_DDL_ALTER_H
#define EXEC_DDL_ALTER_H

#include "exec/ddl/statements.h"

ddl_change_fn alter_add; /* a column or a constraint */
ddl_change_fn alter_drop_column;
ddl_change_fn alter_drop_constraint;
ddl_change_fn alter_restart;

/* The position of the column that is to be dropped or renamed. */
int alter_find_column(const struct ddl *ddl, const struct definition *table, const struct ast_name *name,
                      int *column);

/* Ends the table's streams, waits to have the table to itself, and raises the draft's shape. */
int alter_seize(const struct ddl *ddl, struct definition *draft);

#endif
