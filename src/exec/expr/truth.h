/* SQL's three truth values. In this order, AND is the least of its operands and OR the greatest. */
#ifndef EXEC_EXPR_TRUTH_H
#define EXEC_EXPR_TRUTH_H

#include "bind/tree.h"

enum truth {
    TRUTH_FALSE,
    TRUTH_UNKNOWN,
    TRUTH_TRUE
};

static inline enum truth truth_of(bool holds)
{
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

/* A comparison of two values, given their order: negative, zero or positive. */
static inline enum truth truth_of_order(enum comparison comparison, int order)
{
    return truth_of(comparison_holds(comparison, order));
}
#endif
