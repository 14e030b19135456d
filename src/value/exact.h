/* Checked arithmetic on integers of up to 38 digits. A function that returns bool is false if its result has
 * more. */
#ifndef VALUE_EXACT_H
#define VALUE_EXACT_H

#include "value/value.h"

extern const int128 exact_powers_of_ten[TYPE_MAX_PRECISION + 1];

static inline bool exact_is_valid(int128 number)
{
    int128 limit = exact_powers_of_ten[TYPE_MAX_PRECISION];
    return number < limit && number > -limit;
}

static inline bool exact_is_small(int128 number)
{
    return number == (int64_t)number;
}

static inline uint128 exact_absolute(int128 number)
{
    return number < 0 ? -(uint128)number : (uint128)number;
}

static inline int exact_order(int128 a, int128 b)
{
    return (a > b) - (a < b);
}

/* The greatest multiple of `step` that is not above `number`. */
static inline int128 exact_floor(int128 number, int128 step)
{
    int128 excess = number % step;
    return number - (excess < 0 ? excess + step : excess);
}

static inline bool exact_add(int128 a, int128 b, int128 *sum)
{
    return !__builtin_add_overflow(a, b, sum) && exact_is_valid(*sum);
}

/* number / divisor, for a positive divisor. A half goes away from zero. */
int128 exact_divide_rounded(int128 number, int128 divisor);

bool exact_multiply(int128 a, int128 b, int128 *product);

/* number * 10^shift, for a shift from -38 to 38. The first truncates the digits that it drops. */
bool exact_shift(int128 number, int shift, int128 *result);
bool exact_shift_rounded(int128 number, int shift, int128 *result);

/* a * 10^a_shift + b * 10^b_shift, for shifts from 0 to 38. */
bool exact_add_shifted(int128 a, int a_shift, int128 b, int b_shift, int128 *sum);

/* A running total that cannot overflow on the way: wraps * 2^128 + low. It starts zeroed. */
struct exact_total {
    int128 low;
    int64_t wraps;
};

static inline void exact_total_add(struct exact_total *total, int128 number)
{
    if (__builtin_add_overflow(total->low, number, &total->low))
        total->wraps += number < 0 ? -1 : 1;
}

static inline void exact_total_combine(struct exact_total *total, const struct exact_total *other)
{
    exact_total_add(total, other->low);
    total->wraps += other->wraps;
}

/* Writes a number in plain notation with a NUL, and returns its length. */
enum {
    EXACT_TEXT_SIZE = 44
};
size_t exact_format(char out[EXACT_TEXT_SIZE], int128 number, int scale);

#endif
