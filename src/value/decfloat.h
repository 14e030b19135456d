/* Decimal floating point: exact numbers that carry their own scale. They are the values of a NUMERIC with no
 * precision, which is also the type of a quotient.
 *
 * One has at most 38 digits, of which any number may follow the point. A result is exact if it fits, and is
 * otherwise rounded once, a half away from zero. It has no trailing zeros after the point, though an operand
 * may. A function that returns bool is false if the result's whole part has more than 38 digits. */
#ifndef VALUE_DECFLOAT_H
#define VALUE_DECFLOAT_H

#include "value/exact.h"

enum {
    DECFLOAT_QUOTIENT_DIGITS = 16
};

/* coefficient / 10^scale */
struct decfloat {
    int128 coefficient;
    int scale;
};

/* A value of any exact type, not NULL. */
static inline struct decfloat decfloat_of(const struct type *type, const struct value *value)
{
    return (struct decfloat){ value->exact, type->kind == TYPE_DECFLOAT ? value->scale : type->scale };
}

/* For a number without trailing zeros. */
static inline struct value decfloat_value(struct decfloat number)
{
    return (struct value){ .exact = number.coefficient, .scale = (uint8_t)number.scale };
}

static inline long double decfloat_long_real(struct decfloat number)
{
    return (long double)number.coefficient / (long double)exact_powers_of_ten[number.scale];
}

/* The same number without trailing zeros. */
struct decfloat decfloat_trim(struct decfloat number);

/* The greatest whole number that is not above it; *fraction is the rest, times 10^38. */
int128 decfloat_split(struct decfloat number, int128 *fraction);

bool decfloat_add(struct decfloat a, struct decfloat b, struct decfloat *sum);
bool decfloat_multiply(struct decfloat a, struct decfloat b, struct decfloat *product);

/* To 16 places, 16 significant digits or the places of `a`, whichever is finest. `b` is not 0. */
bool decfloat_divide(struct decfloat a, struct decfloat b, struct decfloat *quotient);

/* The same quotient, sooner, for coefficients of 64 bits. False if it has to be left to decfloat_divide. */
bool decfloat_divide_small(int64_t a, int a_scale, int64_t b, int b_scale, struct value *quotient);

/* With the sign of `a`. `b` is not 0. */
struct decfloat decfloat_remainder(struct decfloat a, struct decfloat b);

/* By repeated multiplication, so the last digits of a result that does not fit are approximate. If the
 * exponent is negative, the base is not 0. */
bool decfloat_power(struct decfloat base, int128 exponent, struct decfloat *power);

/* A running total that neither overflows nor rounds on the way. It starts zeroed. */
struct decfloat_total {
    struct exact_total whole;
    uint128 fraction;       /* times 10^38 */
    struct decfloat recent; /* the sum of the latest numbers, which is quicker to add to than those two */
};

void decfloat_total_add(struct decfloat_total *total, const struct value *number);
void decfloat_total_combine(struct decfloat_total *total, const struct decfloat_total *other);
bool decfloat_total_sum(struct decfloat_total total, struct decfloat *sum);
bool decfloat_total_mean(struct decfloat_total total, int64_t count, struct decfloat *mean);

/* The mean of `count` numbers of one scale. */
bool decfloat_fixed_mean(const struct exact_total *total, int scale, int64_t count, struct decfloat *mean);

#endif
