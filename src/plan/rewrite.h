/* Making expressions in the planner, and copying a predicate with other slots in place of its own. The
 * originals are never changed. */
#ifndef PLAN_REWRITE_H
#define PLAN_REWRITE_H

#include "plan/planner.h"

/* These give NULL if memory has run out, or an operand is NULL because it had. */
struct expr *rewrite_slot(struct planner *planner, int slot);
struct expr *rewrite_test(struct planner *planner, enum expr_kind kind, struct expr *operand);
struct expr *rewrite_equality(struct planner *planner, struct expr *left, struct expr *right);

/* Whether it reads no slot and no table, and so is the same for every row. */
bool expr_is_fixed(const struct expr *expr);

/* Whether a condition only compares bare slots, and so holds alike for values that are equal. A function
 * could tell 'a' from 'a ', or 1 from 1.0. */
bool expr_is_bare_test(const struct expr *expr);

/* Whether values of these types are equal to a third exactly when they are to each other. Floats round. */
static inline bool types_compare_exactly(const struct type *a, const struct type *b)
{
    return type_representation(a) == type_representation(b);
}

/* Slot first + i becomes to[i]. */
struct renaming {
    int first;
    int count;
    const int *to;
};

/* The condition holds no subquery. Unless it is a bare test, the new slots have the types of the old. */
int rewrite_slots(struct planner *planner, struct expr *condition, struct renaming renaming,
                  struct expr **renamed);

#endif
