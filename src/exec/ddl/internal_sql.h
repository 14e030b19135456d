/* The SQL that DDL runs for itself. Each call starts a step, and sees the catalog as it was last stored.
 * Those that look at existing rows give ERR_ROWS_VIOLATE, with the values of one. */
#ifndef EXEC_DDL_INTERNAL_SQL_H
#define EXEC_DDL_INTERNAL_SQL_H

#include "exec/ddl/statements.h"

/* The column's default as of now, in ddl->arena. *value is NULL if that is NULL. */
int ddl_evaluate_default(const struct ddl *ddl, const struct column *column, const struct value **value);

/* Before a NOT NULL column with no default is added. */
int ddl_require_no_rows(const struct ddl *ddl, const struct definition *table, const struct column *column);

/* Before a column becomes NOT NULL: as part of the primary key `constraint`, unless that is NULL. */
int ddl_require_no_nulls(const struct ddl *ddl, const struct definition *table, const struct column *column,
                         const char *constraint);

/* After the table was stored with a new constraint. */
int ddl_validate_check(const struct ddl *ddl, const struct definition *table,
                       const struct check_definition *check);
int ddl_validate_foreign_key(const struct ddl *ddl, const struct definition *table,
                             const struct foreign_key *key);

#endif
