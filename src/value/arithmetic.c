/* The precision and scale of exact results. */
#include "value/arithmetic.h"

#include <sys/param.h>

enum {
    ROW_COUNT_DIGITS = 19,
    MODEST_SCALE = 10, /* leaves 28 digits before the point */
};

static int whole_digits(const struct type *type)
{
    return type->kind == TYPE_DECFLOAT ? TYPE_MAX_PRECISION : type_digits(type) - type->scale;
}

static struct type fixed_type(int whole, int scale)
{
    return (struct type){ .kind = TYPE_NUMERIC,
                          .precision = MIN(MAX(whole + scale, 1), TYPE_MAX_PRECISION),
                          .scale = scale };
}

/* Values seldom fill their types, so a modest scale stays fixed even where the digits pass 38. A greater one
 * would crowd out the whole part, and is left to each value. */
static struct type result_type(int whole, int scale)
{
    if (whole + scale <= TYPE_MAX_PRECISION || scale <= MODEST_SCALE)
        return fixed_type(whole, scale);
    return type_of(TYPE_DECFLOAT);
}

static struct type covering_type(const struct type *a, const struct type *b)
{
    return result_type(MAX(whole_digits(a), whole_digits(b)), MAX(a->scale, b->scale));
}

struct type arithmetic_sum_type(const struct type *a, const struct type *b)
{
    struct type type = covering_type(a, b);
    type.precision = MIN(type.precision + 1, TYPE_MAX_PRECISION);
    return type;
}

struct type arithmetic_product_type(const struct type *a, const struct type *b)
{
    return result_type(whole_digits(a) + whole_digits(b), a->scale + b->scale);
}

struct type arithmetic_negation_type(const struct type *a)
{
    struct type type = type_is_integer(a) ? fixed_type(whole_digits(a), 0) : *a;
    type.is_unsigned = false;
    return type;
}

struct type arithmetic_rounded_type(const struct type *a, int scale)
{
    return result_type(whole_digits(a) + 1, scale);
}

struct type arithmetic_total_type(const struct type *a)
{
    if (a->kind == TYPE_DECFLOAT)
        return type_of(TYPE_DECFLOAT);
    if (a->kind == TYPE_SMALLINT || a->kind == TYPE_INTEGER)
        return type_of(TYPE_LARGEINT);
    return fixed_type(whole_digits(a) + ROW_COUNT_DIGITS, a->scale);
}

/* Whether `a` holds every value of `b`. */
static bool holds(const struct type *a, const struct type *b)
{
    if (a->scale < b->scale || (a->is_unsigned && !b->is_unsigned))
        return false;
    if (type_is_integer(a))
        return type_equal(a, b) || whole_digits(a) > whole_digits(b);
    return whole_digits(a) >= whole_digits(b);
}

struct type arithmetic_common_type(const struct type *a, const struct type *b)
{
    if (holds(a, b))
        return *a;
    if (holds(b, a))
        return *b;
    if (type_is_integer(a) && type_is_integer(b))
        return type_of(MAX(a->kind, b->kind) == TYPE_SMALLINT ? TYPE_INTEGER : TYPE_LARGEINT);
    return covering_type(a, b);
}
