/* Integers of 256 bits, for the steps of exact arithmetic whose results are brought back to 38 digits. */
#ifndef VALUE_WIDE_H
#define VALUE_WIDE_H

#include "value/exact.h"

/* Unsigned, unless a function says that it is in two's complement. */
struct wide {
    uint128 high;
    uint128 low;
};

static inline struct wide wide_product(uint128 a, uint128 b)
{
    uint128 a_low = (uint64_t)a;
    uint128 b_low = (uint64_t)b;
    uint128 lowest = a_low * b_low;
    uint128 first_cross = (a >> 64) * b_low + (lowest >> 64);
    uint128 second_cross = a_low * (b >> 64) + (uint64_t)first_cross;
    return (struct wide){
        .high = (a >> 64) * (b >> 64) + (first_cross >> 64) + (second_cross >> 64),
        .low = second_cross << 64 | (uint64_t)lowest,
    };
}

static inline struct wide wide_negation(struct wide number)
{
    return (struct wide){ .high = ~number.high + (number.low == 0), .low = -number.low };
}

/* Replaces a number in two's complement by its size. True if it was negative. */
static inline bool wide_take_sign(struct wide *number)
{
    bool is_negative = number->high >> 127 != 0;
    if (is_negative)
        *number = wide_negation(*number);
    return is_negative;
}

/* number * 10^shift, in two's complement. */
static inline struct wide wide_shifted(int128 number, int shift)
{
    struct wide size = wide_product(exact_absolute(number), (uint128)exact_powers_of_ten[shift]);
    return number < 0 ? wide_negation(size) : size;
}

static inline struct wide wide_sum(struct wide a, struct wide b)
{
    uint128 low = a.low + b.low;
    return (struct wide){ .high = a.high + b.high + (low < a.low), .low = low };
}

/* Whether it has at most 38 digits. */
static inline bool wide_is_valid(struct wide number)
{
    return number.high == 0 && number.low < (uint128)exact_powers_of_ten[TYPE_MAX_PRECISION];
}

/* Divides in place, by a number from 1 to 2^127, and returns the remainder. */
static inline uint128 wide_divide(struct wide *number, uint128 divisor)
{
    uint128 low = number->low;
    if (number->high == 0) {
        number->low = low / divisor;
        return low - number->low * divisor;
    }

    /* Long division of the low half: 64 bits at a time if the shifted remainder has room, else one. */
    uint128 remainder = number->high % divisor;
    number->high /= divisor;
    int step = divisor <= UINT64_MAX ? 64 : 1;
    for (int done = 0; done < 128; done += step) {
        remainder = remainder << step | low >> (128 - step);
        uint128 digit = step == 1 ? remainder >= divisor : remainder / divisor;
        remainder -= digit * divisor;
        low = low << step | digit;
    }
    number->low = low;
    return remainder;
}

#endif
