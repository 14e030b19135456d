/* The pass over the C text: it follows the blocks, and hands on declarations and EXEC SQL statements. */
#ifndef MXSQLC_WALK_H
#define MXSQLC_WALK_H

#include "esql/mxsqlc/unit.h"

/* Fails only if memory runs out; unit->error_count tells the rest. */
int c_walk(struct unit *unit);

#endif
