/* Keeping views true while what they read changes; triggers count as views here. A view is stored as text and
 * bound at each use, so a change that would alter the meaning of that text must be refused. */
#ifndef EXEC_DDL_VIEW_H
#define EXEC_DDL_VIEW_H

#include "exec/ddl/statements.h"

/* Whether a view of ddl->catalog names this column of a table. */
int view_reads_column(const struct ddl *ddl, const struct definition *view, const struct definition *table,
                      int column, bool *reads);

/* After a table or a view was changed and stored: ERR_DEPENDENT_VIEW unless each view that names it still
 * reads the same columns, gives the same types, and is as updatable as it was. */
int view_check_dependents(const struct ddl *ddl, const struct definition *changed);

/* The same after a column's type or its NOT NULL has changed, but the columns of the views above it change
 * with it. */
int view_follow_types(const struct ddl *ddl, const struct definition *table);

#endif
