/* Exact arithmetic: in 64 bits where the operands allow, in 128 where the intermediate does, else in 256. */
#include "value/exact.h"

#define E19 ((int128)UINT64_C(10000000000000000000))

const int128 exact_powers_of_ten[TYPE_MAX_PRECISION + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
    E19 * 1,
    E19 * 10,
    E19 * 100,
    E19 * 1000,
    E19 * 10000,
    E19 * 100000,
    E19 * 1000000,
    E19 * 10000000,
    E19 * 100000000,
    E19 * 1000000000,
    E19 * 10000000000,
    E19 * 100000000000,
    E19 * 1000000000000,
    E19 * 10000000000000,
    E19 * 100000000000000,
    E19 * 1000000000000000,
    E19 * 10000000000000000,
    E19 * 100000000000000000,
    E19 * 1000000000000000000,
    (E19) * (E19),
};

struct wide {
    uint128 high;
    uint128 low;
};

static struct wide wide_product(uint128 a, uint128 b)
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

/* Long division, a bit at a time. The divisor is below 2^127, so the doubled remainder fits. */
static bool wide_divide(struct wide number, uint128 divisor, int128 *quotient, uint128 *remainder)
{
    if (number.high >= divisor)
        return false;
    if (number.high == 0) {
        number = (struct wide){ .high = number.low % divisor, .low = number.low / divisor };
    } else {
        for (int bit = 0; bit < 128; bit++) {
            number.high = number.high << 1 | number.low >> 127;
            number.low <<= 1;
            if (number.high >= divisor) {
                number.high -= divisor;
                number.low |= 1;
            }
        }
    }
    *quotient = (int128)number.low;
    *remainder = number.high;
    return number.low < (uint128)exact_powers_of_ten[TYPE_MAX_PRECISION];
}

static struct wide wide_negation(struct wide number)
{
    return (struct wide){ .high = ~number.high + (number.low == 0), .low = -number.low };
}

/* In two's complement. */
static struct wide wide_shifted(int128 number, int shift)
{
    struct wide size = wide_product(exact_absolute(number), (uint128)exact_powers_of_ten[shift]);
    return number < 0 ? wide_negation(size) : size;
}

/* `number` is in two's complement. */
static bool wide_divide_signed(struct wide number, uint128 divisor, int128 *quotient)
{
    bool is_negative = number.high >> 127 != 0;
    uint128 remainder;
    if (!wide_divide(is_negative ? wide_negation(number) : number, divisor, quotient, &remainder))
        return false;
    if (is_negative)
        *quotient = -*quotient;
    return true;
}

static int128 plain_divide(int128 number, int128 divisor)
{
    if (exact_is_small(number) && exact_is_small(divisor) && divisor != -1)
        return (int64_t)number / (int64_t)divisor;
    return number / divisor;
}

static bool plain_multiply(int128 a, int128 b, int128 *product)
{
    if (exact_is_small(a) && exact_is_small(b)) {
        *product = (int128)(int64_t)a * (int64_t)b; /* at most 2^126, which has 38 digits */
        return true;
    }
    struct wide wide = wide_product(exact_absolute(a), exact_absolute(b));
    if (wide.high != 0 || wide.low >= (uint128)exact_powers_of_ten[TYPE_MAX_PRECISION])
        return false;
    *product = (a < 0) != (b < 0) ? -(int128)wide.low : (int128)wide.low;
    return true;
}

bool exact_shift(int128 number, int shift, int128 *result)
{
    if (shift > 0)
        return plain_multiply(number, exact_powers_of_ten[shift], result);
    *result = shift == 0 ? number : plain_divide(number, exact_powers_of_ten[-shift]);
    return true;
}

/* 10^count is 2^count * 5^count. A shift takes out the twos, and the inverse of 5 modulo 2^64 the fives. */
bool exact_drop_zeros(int128 number, int count, int128 *quotient)
{
    if (!exact_is_small(exact_powers_of_ten[count]))
        return false;
    uint64_t candidate = (uint64_t)((uint128)number >> count);
    uint64_t inverse = UINT64_C(0xCCCCCCCCCCCCCCCD);
    for (int rest = count; rest > 0; rest /= 2, inverse *= inverse) {
        if (rest % 2 != 0)
            candidate *= inverse;
    }
    *quotient = (int64_t)candidate;
    return *quotient * (int64_t)exact_powers_of_ten[count] == number;
}

bool exact_add_shifted(int128 a, int a_shift, int128 b, int b_shift, int drop, int128 *sum)
{
    int128 first;
    int128 second;
    if (exact_shift(a, a_shift, &first) && exact_shift(b, b_shift, &second) && exact_add(first, second, sum))
        return exact_shift(*sum, -drop, sum);

    struct wide total = wide_shifted(a, a_shift);
    struct wide term = wide_shifted(b, b_shift);
    total.low += term.low;
    total.high += term.high + (total.low < term.low);
    return wide_divide_signed(total, (uint128)exact_powers_of_ten[drop], sum);
}

bool exact_multiply(int128 a, int128 b, int drop, int128 *product)
{
    if (drop == 0)
        return plain_multiply(a, b, product);

    int first_drop = drop < TYPE_MAX_PRECISION ? drop : TYPE_MAX_PRECISION;
    struct wide wide = wide_product(exact_absolute(a), exact_absolute(b));
    int128 size;
    uint128 remainder;
    if (!wide_divide(wide, (uint128)exact_powers_of_ten[first_drop], &size, &remainder))
        return false;
    return exact_shift((a < 0) != (b < 0) ? -size : size, first_drop - drop, product);
}

/* The shift is made in two steps, as no power of ten above the 38th fits. */
static bool divide_sizes(uint128 a, uint128 b, int shift, int128 *quotient)
{
    int first_shift = shift < TYPE_MAX_PRECISION ? shift : TYPE_MAX_PRECISION;
    int second_shift = shift - first_shift;
    uint128 remainder;
    if (!wide_divide(wide_product(a, (uint128)exact_powers_of_ten[first_shift]), b, quotient, &remainder))
        return false;
    if (second_shift == 0)
        return true;

    struct wide rest = wide_product(remainder, (uint128)exact_powers_of_ten[second_shift]);
    int128 last_digits;
    return wide_divide(rest, b, &last_digits, &remainder) && exact_shift(*quotient, second_shift, quotient) &&
           exact_add(*quotient, last_digits, quotient);
}

bool exact_divide(int128 a, int128 b, int shift, int128 *quotient)
{
    int128 shifted;
    if (shift <= TYPE_MAX_PRECISION && exact_shift(a, shift, &shifted)) {
        *quotient = plain_divide(shifted, b);
        return true;
    }
    if (!divide_sizes(exact_absolute(a), exact_absolute(b), shift, quotient))
        return false;
    if ((a < 0) != (b < 0))
        *quotient = -*quotient;
    return true;
}

bool exact_total_divide(const struct exact_total *total, int64_t divisor, int128 *quotient)
{
    int128 high = (int128)total->wraps - (total->low < 0);
    struct wide number = { .high = (uint128)high, .low = (uint128)total->low };
    return wide_divide_signed(number, (uint128)divisor, quotient);
}

size_t exact_format(char out[EXACT_TEXT_SIZE], int128 number, int scale)
{
    char digits[EXACT_TEXT_SIZE]; /* lowest first */
    int count = 0;
    uint128 size = exact_absolute(number);
    for (; size > UINT64_MAX; size /= 10)
        digits[count++] = (char)('0' + (int)(size % 10));
    for (uint64_t rest = (uint64_t)size; rest != 0 || count <= scale; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);

    size_t length = 0;
    if (number < 0)
        out[length++] = '-';
    while (count > 0) {
        if (count == scale)
            out[length++] = '.';
        out[length++] = digits[--count];
    }
    out[length] = '\0';
    return length;
}
