/* How much of the session's MEMORY_BUDGET one sort or hash table may use before it spills to disk. */
#ifndef EXEC_SPILL_MEMORY_SHARE_H
#define EXEC_SPILL_MEMORY_SHARE_H

#include "base/budget.h"

/* Whether one that holds so many bytes must grow no more. Each may have half of what the others have left,
 * so there is room for the next one, and for an array to double. A small share is always granted, because
 * without it no work could be done. */
static inline bool memory_share_is_spent(const struct budget *budget, size_t held)
{
    const size_t smallest_share = 64;
    return budget->used + held > budget->limit && held > budget->limit / smallest_share;
}

#endif
