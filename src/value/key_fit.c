/* Converting a search value to the type of a key column. It need not be a value of that type: 2.5 falls
 * between two integers, and the search must know on which side. */
#include <float.h>
#include <math.h>

#include "value/decfloat.h"
#include "value/key.h"
#include "value/numeral.h"

/* The greatest number at `scale` that is not above the value; or, if that would have more than 38 digits,
 * one that lies outside every type on the same side. */
static int128 floor_at_scale(const struct type *from, const struct value *value, int scale, bool *is_equal)
{
    int128 beyond = exact_powers_of_ten[TYPE_MAX_PRECISION];
    int128 result = 0;
    if (type_representation(from) == AS_REAL) {
        enum numeral_fit fit = numeral_real_to_exact(value->real, scale, &result);
        *is_equal = fit == NUMERAL_WHOLE;
        if (fit == NUMERAL_TOO_LARGE)
            return value->real < 0 ? -beyond : beyond;
        return result - (fit == NUMERAL_TRUNCATED && value->real < 0);
    }
    int shift = scale - decfloat_of(from, value).scale;
    if (shift < 0) {
        exact_shift(value->exact, shift, &result);
        *is_equal = result * exact_powers_of_ten[-shift] == value->exact;
        return result - (!*is_equal && value->exact < 0);
    }
    *is_equal = exact_shift(value->exact, shift, &result);
    if (!*is_equal)
        return value->exact < 0 ? -beyond : beyond;
    return result;
}

struct value_range key_search_range(const struct type *type)
{
    struct value_range range = value_range(type);
    if (type_is_fixed(type) && range.greatest < INT64_MAX)
        return (struct value_range){ INT64_MIN, INT64_MAX, 1 };
    return range;
}

static enum key_fit fit_exact(const struct type *from, const struct value *value, const struct type *to,
                              struct value *fitted)
{
    struct value_range range = key_search_range(to);
    bool is_equal;
    int128 floor;
    if (type_is_exact(to)) {
        floor = floor_at_scale(from, value, to->scale, &is_equal);
    } else {
        floor = exact_floor(value->exact, range.step);
        is_equal = floor == value->exact;
    }
    if (floor < range.least)
        return FIT_BELOW_ALL;
    *fitted = value_exact(floor > range.greatest ? range.greatest : floor);
    return is_equal && floor <= range.greatest ? FIT_EXACT : FIT_BETWEEN;
}

/* A float has too few digits to be rounded anywhere but at the 38th place. */
static enum key_fit fit_decfloat(const struct type *from, const struct value *value, struct value *fitted)
{
    struct decfloat number;
    bool is_equal = true;
    if (type_is_exact(from)) {
        number = decfloat_of(from, value);
    } else if (!numeral_real_to_decfloat(value->real, &number)) {
        *fitted = value_exact(exact_powers_of_ten[TYPE_MAX_PRECISION] - 1);
        return value->real < 0 ? FIT_BELOW_ALL : FIT_BETWEEN;
    } else if (fabs(value->real) < 1) {
        number.scale = TYPE_MAX_PRECISION;
        number.coefficient = floor_at_scale(from, value, number.scale, &is_equal);
    }
    *fitted = decfloat_value(decfloat_trim(number));
    return is_equal ? FIT_EXACT : FIT_BETWEEN;
}

static enum key_fit fit_real(const struct type *from, const struct value *value, const struct type *to,
                             struct value *fitted)
{
    double real = type_is_exact(from) ? numeral_exact_to_real(value->exact, decfloat_of(from, value).scale)
                                      : value->real;
    float single = (float)fmax(fmin(real, FLT_MAX), -FLT_MAX);
    struct value nearest = value_real(to->kind == TYPE_REAL ? numeral_widen(single) : real);
    int order = value_comparator(from, to)(from, value, to, &nearest);
    if (order < 0 && to->kind == TYPE_REAL && single == -FLT_MAX)
        return FIT_BELOW_ALL;
    if (order < 0)
        nearest.real =
            to->kind == TYPE_REAL ? numeral_widen(nextafterf(single, -FLT_MAX)) : nextafter(real, -DBL_MAX);
    *fitted = nearest;
    return order == 0 ? FIT_EXACT : FIT_BETWEEN;
}

enum key_fit key_fit(const struct type *from, const struct value *value, const struct type *to,
                     struct value *fitted)
{
    switch (type_representation(to)) {
    case AS_EXACT:
        return fit_exact(from, value, to, fitted);
    case AS_REAL:
        return fit_real(from, value, to, fitted);
    case AS_DECFLOAT:
        return fit_decfloat(from, value, fitted);
    default:
        *fitted = *value; /* a key takes text of any length */
        return FIT_EXACT;
    }
}
