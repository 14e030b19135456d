/* The memory that one connection's sorts, hash tables and write sets may use between them. Whoever is refused
 * more spills to a temporary file. */
#ifndef BASE_BUDGET_H
#define BASE_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

struct budget {
    size_t limit;
    size_t used;
    const char *home;      /* where temporary files go */
    const char *directory; /* what messages call that */
};

/* Moves a user's share from *held to `wanted` bytes. Returns false if the budget is then overdrawn; the
 * share is recorded all the same, and shrinks when the user has spilled and calls again. */
static inline bool budget_hold(struct budget *budget, size_t *held, size_t wanted)
{
    budget->used = budget->used - *held + wanted;
    *held = wanted;
    return budget->used <= budget->limit;
}

#endif
