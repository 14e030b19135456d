/* The pass over the C text: it follows the blocks, and hands on declarations and EXEC SQL statements. */
#ifndef ESQL_MXSQLC_C_WALK_H
#define ESQL_MXSQLC_C_WALK_H

#include "esql/c_source/unit.h"

/* Fails only if memory runs out; unit->error_count tells the rest. */
int c_walk(struct unit *unit);

#endif
