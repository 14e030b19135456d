/* The types of exact results. README gives the rules. All operands are exact. */
#ifndef VALUE_ARITHMETIC_H
#define VALUE_ARITHMETIC_H

#include "value/type.h"

struct type arithmetic_sum_type(const struct type *a, const struct type *b); /* and of a difference */
struct type arithmetic_product_type(const struct type *a, const struct type *b);
struct type arithmetic_negation_type(const struct type *a);
struct type arithmetic_total_type(const struct type *a);              /* SUM */
struct type arithmetic_rounded_type(const struct type *a, int scale); /* at most its own */

/* For type_common. */
struct type arithmetic_common_type(const struct type *a, const struct type *b);

#endif
