/* Reading a change log's row that was written before ALTER TABLE changed a column's type. */
#ifndef CATALOG_FORMER_ROW_H
#define CATALOG_FORMER_ROW_H

struct arena;
struct diag;
struct slice;
struct table;

/* If the row is such a one, makes it what that change would have, in `arena`. An error if a value does not
 * fit. */
int former_row_upgrade(const struct table *table, struct diag *diag, struct arena *arena, struct slice *row);

#endif
