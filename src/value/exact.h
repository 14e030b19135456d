/* Checked arithmetic on integers of up to 38 digits. A function that returns bool is false if its result has
 * more. Digits that are dropped are truncated towards zero. */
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

/* number * 10^shift, for a shift from -38 to 38. */
bool exact_shift(int128 number, int shift, int128 *result);

/* number / 10^count without dividing. False unless that leaves no remainder and fits 64 bits, as 10^count
 * must. */
bool exact_drop_zeros(int128 number, int count, int128 *quotient);

/* (a * 10^a_shift + b * 10^b_shift) / 10^drop, for shifts and a drop from 0 to 38. */
bool exact_add_shifted(int128 a, int a_shift, int128 b, int b_shift, int drop, int128 *sum);

/* a * b / 10^drop, for a drop from 0 to 76. */
bool exact_multiply(int128 a, int128 b, int drop, int128 *product);

/* a * 10^shift / b, for a shift from -38 to 76 and b other than 0. */
bool exact_divide(int128 a, int128 b, int shift, int128 *quotient);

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

/* `divisor` is positive. */
bool exact_total_divide(const struct exact_total *total, int64_t divisor, int128 *quotient);

/* Writes a number in plain notation with a NUL, and returns its length. */
enum {
    EXACT_TEXT_SIZE = 44
};
size_t exact_format(char out[EXACT_TEXT_SIZE], int128 number, int scale);

#endif
