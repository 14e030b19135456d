/* Holds a step of compiling a statement to LIMIT_COMPILED_BYTES of its arena. To the step, meeting the limit
 * is running out of memory, so it needs no checks of its own. */
#ifndef BASE_COMPILE_LIMIT_H
#define BASE_COMPILE_LIMIT_H

#include "base/arena.h"
#include "base/diag.h"
#include "base/limits.h"

static inline void compile_limit_begin(struct arena *arena)
{
    arena->limit = arena->size + LIMIT_COMPILED_BYTES;
    arena->met_limit = false;
}

/* Passes the step's status on, or gives the error for the limit. */
static inline int compile_limit_end(struct arena *arena, struct diag *diag, int status)
{
    arena->limit = 0;
    if (status != STATUS_NO_MEMORY || !arena->met_limit)
        return status;
    return diag_error(
        diag, ERR_LIMIT,
        "The statement takes more than %d MiB to compile. Split it, or keep its values in a table.",
        LIMIT_COMPILED_BYTES / (1024 * 1024));
}

#endif
