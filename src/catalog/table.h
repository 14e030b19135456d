/* From a table's definition to what the binder, the planner and transactions work with. */
#ifndef CATALOG_TABLE_H
#define CATALOG_TABLE_H

#include "catalog/definition.h"

/* The table lives in `arena` and points into the definition. */
int table_build(struct arena *arena, const struct definition *definition, struct table *table);

#endif
