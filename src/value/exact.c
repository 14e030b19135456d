/* Exact arithmetic: in 64 bits where the operands allow, in 128 where the intermediate does, else in 256. */
#include "value/exact.h"

#include "value/wide.h"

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

static int128 plain_divide(int128 number, int128 divisor)
{
    if (exact_is_small(number) && exact_is_small(divisor))
        return (int64_t)number / (int64_t)divisor;
    return number / divisor;
}

int128 exact_divide_rounded(int128 number, int128 divisor)
{
    uint128 size = exact_absolute(number) + (uint128)divisor / 2;
    int128 quotient = (int128)((size | (uint128)divisor) <= UINT64_MAX ? (uint64_t)size / (uint64_t)divisor
                                                                       : size / (uint128)divisor);
    return number < 0 ? -quotient : quotient;
}

bool exact_multiply(int128 a, int128 b, int128 *product)
{
    if (exact_is_small(a) && exact_is_small(b)) {
        *product = (int128)(int64_t)a * (int64_t)b; /* at most 2^126, which has 38 digits */
        return true;
    }
    struct wide size = wide_product(exact_absolute(a), exact_absolute(b));
    if (!wide_is_valid(size))
        return false;
    *product = (a < 0) != (b < 0) ? -(int128)size.low : (int128)size.low;
    return true;
}

bool exact_shift(int128 number, int shift, int128 *result)
{
    if (shift > 0)
        return exact_multiply(number, exact_powers_of_ten[shift], result);
    *result = shift == 0 ? number : plain_divide(number, exact_powers_of_ten[-shift]);
    return true;
}

bool exact_shift_rounded(int128 number, int shift, int128 *result)
{
    if (shift >= 0)
        return exact_shift(number, shift, result);
    *result = exact_divide_rounded(number, exact_powers_of_ten[-shift]);
    return true;
}

bool exact_add_shifted(int128 a, int a_shift, int128 b, int b_shift, int128 *sum)
{
    int128 first;
    int128 second;
    if (exact_shift(a, a_shift, &first) && exact_shift(b, b_shift, &second))
        return exact_add(first, second, sum);

    struct wide size = wide_sum(wide_shifted(a, a_shift), wide_shifted(b, b_shift));
    bool is_negative = wide_take_sign(&size);
    if (!wide_is_valid(size))
        return false;
    *sum = is_negative ? -(int128)size.low : (int128)size.low;
    return true;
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
