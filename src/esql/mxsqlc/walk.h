/* The pass over the C text, which follows its blocks and hands on its declarations and EXEC SQL statements.
 */
#ifndef MXSQLC_WALK_H
#define MXSQLC_WALK_H

#include "esql/mxsqlc/unit.h"

/* Fails only if memory runs out; unit->error_count tells the rest. */
int c_walk(struct unit *unit);

#endif
