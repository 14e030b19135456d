/* The precision and scale of exact results, and the dialect's final cut. */
#include "value/arithmetic.h"

#include <sys/param.h>

enum {
    DIALECT_DIGITS = 18,
    LARGEINT_DIGITS = 19,
    OPEN_SCALE = 6,
    SCALE_FLOOR = 10,    /* leaves 28 digits before the point, well past what the final cut lets through */
    MAX_MAGNITUDE = 100, /* beyond this no rule tells magnitudes apart */
};

/* A result's size, before it is fitted into 38 digits. */
struct shape {
    int whole_digits; /* the most that a value has before the point */
    int magnitude;    /* what the dialect reckons for that */
    int scale;
    int scale_floor; /* the scale does not give way below this */
    bool is_wide;
};

static int whole_digits(const struct type *type)
{
    return type_digits(type) - type->scale;
}

static int magnitude(const struct type *type)
{
    return type->is_computed ? type->magnitude : whole_digits(type);
}

static bool is_wide(const struct type *type)
{
    return !type->is_computed && !type_is_integer(type) && type->precision > DIALECT_DIGITS;
}

static struct type type_of_shape(struct shape shape)
{
    struct type type = { .kind = TYPE_NUMERIC };
    type.scale = MIN(shape.scale, MAX(TYPE_MAX_PRECISION - shape.magnitude, shape.scale_floor));
    type.precision = MIN(MAX(shape.whole_digits + type.scale, 1), TYPE_MAX_PRECISION);
    if (!shape.is_wide) {
        type.is_computed = true;
        type.magnitude = MIN(shape.magnitude, MAX_MAGNITUDE);
    }
    return type;
}

/* What holds the values of both. */
static struct shape covering_shape(const struct type *a, const struct type *b)
{
    return (struct shape){
        .whole_digits = MAX(whole_digits(a), whole_digits(b)),
        .magnitude = MAX(magnitude(a), magnitude(b)),
        .scale = MAX(a->scale, b->scale),
        .scale_floor = SCALE_FLOOR,
        .is_wide = is_wide(a) || is_wide(b),
    };
}

struct type arithmetic_sum_type(const struct type *a, const struct type *b)
{
    struct shape shape = covering_shape(a, b);
    /* A declared fraction digit is worth more than room for a carry. */
    if (shape.is_wide)
        shape.scale_floor = MAX(shape.scale_floor, TYPE_MAX_PRECISION - shape.magnitude);
    shape.whole_digits++;
    shape.magnitude++;
    return type_of_shape(shape);
}

struct type arithmetic_product_type(const struct type *a, const struct type *b)
{
    struct shape shape = covering_shape(a, b);
    if (shape.is_wide)
        shape.scale_floor = MAX(shape.scale_floor, MIN(shape.scale, DIALECT_DIGITS));
    shape.whole_digits = whole_digits(a) + whole_digits(b);
    shape.magnitude = magnitude(a) + magnitude(b);
    shape.scale = a->scale + b->scale;
    return type_of_shape(shape);
}

struct type arithmetic_quotient_type(const struct type *a, const struct type *b)
{
    struct shape shape = covering_shape(a, b);
    /* A wide dividend keeps its digits, and even the widest leaves room for a fraction: 7 / 2 is 3.5. */
    if (is_wide(a))
        shape.scale_floor = MAX(MIN(a->scale, DIALECT_DIGITS), OPEN_SCALE);
    shape.whole_digits = whole_digits(a) + b->scale;
    shape.magnitude = magnitude(a) + b->scale;
    shape.scale = a->scale + magnitude(b);
    return type_of_shape(shape);
}

struct type arithmetic_negation_type(const struct type *a)
{
    if (type_is_integer(a))
        return type_of_shape(covering_shape(a, a));
    struct type type = *a;
    type.is_unsigned = false;
    return type;
}

struct type arithmetic_rounded_type(const struct type *a, int scale)
{
    struct shape shape = covering_shape(a, a);
    shape.whole_digits++;
    shape.scale = scale;
    shape.scale_floor = scale;
    shape.magnitude++;
    shape.is_wide |= scale > 0; /* places that were asked for are not to be cut */
    return type_of_shape(shape);
}

struct type arithmetic_total_type(const struct type *a)
{
    struct type type = { .kind = TYPE_NUMERIC, .precision = TYPE_MAX_PRECISION, .scale = a->scale };
    if (!is_wide(a)) {
        type.is_computed = true;
        type.magnitude = MAX(magnitude(a), a->scale == 0 ? LARGEINT_DIGITS : DIALECT_DIGITS - a->scale);
    }
    return type;
}

/* Whether `a` holds every value of `b`. Neither is computed. */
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
    struct shape shape = covering_shape(a, b);
    if (a->is_computed || b->is_computed)
        return type_of_shape(shape);
    if (holds(a, b))
        return *a;
    if (holds(b, a))
        return *b;
    if (type_is_integer(a) && type_is_integer(b))
        return type_of(MAX(a->kind, b->kind) == TYPE_SMALLINT ? TYPE_INTEGER : TYPE_LARGEINT);
    shape.is_wide = true; /* nothing was computed, so nothing is to be cut */
    return type_of_shape(shape);
}

struct type arithmetic_open_type(int scale)
{
    scale = MIN(MAX(scale, OPEN_SCALE), DIALECT_DIGITS);
    return (struct type){
        .kind = TYPE_NUMERIC,
        .precision = TYPE_MAX_PRECISION,
        .scale = scale,
        .is_computed = true,
        .magnitude = DIALECT_DIGITS - scale,
    };
}

bool type_final(const struct type *computed, struct type *final)
{
    struct type type = *computed;
    bool is_cut = type.is_computed && MAX(type.precision, type.magnitude + type.scale) > DIALECT_DIGITS;
    if (is_cut) {
        type.scale = MIN(type.scale, MAX(DIALECT_DIGITS - type.magnitude, 0));
        type.precision = DIALECT_DIGITS;
        if (type.scale == 0)
            type = type_of(TYPE_LARGEINT);
    }
    type.is_computed = false;
    type.magnitude = 0;
    *final = type;
    return is_cut;
}
