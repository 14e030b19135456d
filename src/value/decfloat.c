/* Arithmetic in decimal floating point. Each operation finds its result in 256 bits, and then rounds it. */
#include "value/decfloat.h"

#include <sys/param.h>

#include "value/wide.h"

/* Drops up to *scale trailing zeros. The divisors are constants, which the compiler multiplies by instead. */
static inline uint64_t without_zeros(uint64_t digits, int *scale)
{
    if (digits % 10 != 0)
        return digits;
    for (; *scale >= 8 && digits % 100000000 == 0; *scale -= 8)
        digits /= 100000000;
    for (; *scale >= 3 && digits % 1000 == 0; *scale -= 3)
        digits /= 1000;
    for (; *scale >= 1 && digits % 10 == 0; *scale -= 1)
        digits /= 10;
    return digits;
}

struct decfloat decfloat_trim(struct decfloat number)
{
    while (number.scale > 0 && !exact_is_small(number.coefficient)) {
        if ((number.coefficient & 1) != 0 || number.coefficient % 10 != 0)
            return number;
        int count = number.scale >= 8 && number.coefficient % exact_powers_of_ten[8] == 0 ? 8 : 1;
        number.coefficient /= exact_powers_of_ten[count];
        number.scale -= count;
    }
    if (number.scale > 0) {
        int128 size = without_zeros((uint64_t)exact_absolute(number.coefficient), &number.scale);
        number.coefficient = number.coefficient < 0 ? -size : size;
    }
    return number;
}

int128 decfloat_split(struct decfloat number, int128 *fraction)
{
    *fraction = 0;
    if (number.scale == 0)
        return number.coefficient;
    int128 one = exact_powers_of_ten[number.scale];
    int128 whole = number.coefficient / one;
    int128 rest = number.coefficient - whole * one;
    *fraction = (rest < 0 ? rest + one : rest) * exact_powers_of_ten[TYPE_MAX_PRECISION - number.scale];
    return whole - (rest < 0);
}

/* Rounds size / 10^scale to 38 digits. Only the highest digit that is dropped decides which way. */
static bool round_to_fit(struct wide size, int scale, bool is_negative, struct decfloat *result)
{
    uint128 dropped = 0;
    for (; scale > 0 && (scale > TYPE_MAX_PRECISION || !wide_is_valid(size)); scale--)
        dropped = wide_divide(&size, 10);
    if (!wide_is_valid(size))
        return false;
    int128 rounded = (int128)size.low + (dropped >= 5);
    *result = decfloat_trim((struct decfloat){ is_negative ? -rounded : rounded, scale });
    return exact_is_valid(result->coefficient);
}

bool decfloat_add(struct decfloat a, struct decfloat b, struct decfloat *sum)
{
    if (a.scale == 0 && b.scale == 0) {
        sum->scale = 0;
        return exact_add(a.coefficient, b.coefficient, &sum->coefficient);
    }
    int scale = MAX(a.scale, b.scale);
    struct wide total =
        wide_sum(wide_shifted(a.coefficient, scale - a.scale), wide_shifted(b.coefficient, scale - b.scale));
    bool is_negative = wide_take_sign(&total);
    return round_to_fit(total, scale, is_negative, sum);
}

bool decfloat_multiply(struct decfloat a, struct decfloat b, struct decfloat *product)
{
    return round_to_fit(wide_product(exact_absolute(a.coefficient), exact_absolute(b.coefficient)),
                        a.scale + b.scale, (a.coefficient < 0) != (b.coefficient < 0), product);
}

/* Of a size of at most 38 digits; 0 has none. 1233 / 4096 is a little less than the logarithm of 2. */
static int digit_count(uint128 size)
{
    uint64_t high = (uint64_t)(size >> 64);
    int bits = high != 0 ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)size | 1);
    int count = bits * 1233 / 4096;
    return count + (size >= (uint128)exact_powers_of_ten[count]);
}

/* Goes on with a long division that has reached (size + remainder / by) / 10^scale: to `places` or to 16
 * significant digits, as far as 38 leave room. */
static bool finish_division(struct wide size, uint128 remainder, uint128 by, int scale, int places,
                            bool is_negative, struct decfloat *quotient)
{
    if (!wide_is_valid(size))
        return round_to_fit(size, scale, is_negative, quotient);
    uint128 digits = size.low;
    while (remainder != 0) {
        int count = digit_count(digits);
        int wanted = MAX(places - scale, DECFLOAT_QUOTIENT_DIGITS - count);
        int more = MIN(wanted, TYPE_MAX_PRECISION - MAX(count, scale));
        if (more <= 0)
            break;
        struct wide next = wide_product(remainder, (uint128)exact_powers_of_ten[more]);
        remainder = wide_divide(&next, by);
        digits = digits * (uint128)exact_powers_of_ten[more] + next.low;
        scale += more;
    }
    digits += remainder >= by - remainder;
    size = wide_product(digits, (uint128)exact_powers_of_ten[MAX(-scale, 0)]);
    return round_to_fit(size, MAX(scale, 0), is_negative, quotient);
}

/* Of size / 10^scale. */
static bool divide(struct wide size, int scale, bool is_negative, struct decfloat divisor, int places,
                   struct decfloat *quotient)
{
    uint128 by = exact_absolute(divisor.coefficient);
    uint128 remainder = wide_divide(&size, by);
    return finish_division(size, remainder, by, scale - divisor.scale, places,
                           is_negative != (divisor.coefficient < 0), quotient);
}

bool decfloat_divide(struct decfloat a, struct decfloat b, struct decfloat *quotient)
{
    return divide((struct wide){ .low = exact_absolute(a.coefficient) }, a.scale, a.coefficient < 0, b,
                  MAX(a.scale, DECFLOAT_QUOTIENT_DIGITS), quotient);
}

bool decfloat_divide_small(int64_t a, int a_scale, int64_t b, int b_scale, struct value *quotient)
{
    enum {
        SMALL_DIGITS = 19
    };
    uint64_t size = (uint64_t)exact_absolute(a);
    uint64_t by = (uint64_t)exact_absolute(b);
    uint64_t whole = size / by;
    int scale = a_scale - b_scale;
    int more = DECFLOAT_QUOTIENT_DIGITS - (scale <= 1 ? scale : MIN(scale, digit_count(whole)));
    if (whole == 0 || a_scale >= DECFLOAT_QUOTIENT_DIGITS || more >= SMALL_DIGITS)
        return false;

    uint128 rest = (uint128)(size % by) * (uint64_t)exact_powers_of_ten[more] + by / 2;
    uint64_t fraction = rest <= UINT64_MAX ? (uint64_t)rest / by : (uint64_t)(rest / by);
    int places = more + MIN(scale, 0); /* those of the new digits that follow the point */
    fraction = without_zeros(fraction, &places);
    more = places - MIN(scale, 0);
    scale += more;
    uint128 digits = more == 0 ? without_zeros(whole + fraction, &scale)
                               : (uint128)whole * (uint64_t)exact_powers_of_ten[more] + fraction;
    quotient->exact = (a < 0) != (b < 0) ? -(int128)digits : (int128)digits;
    quotient->is_null = false;
    quotient->scale = (uint8_t)scale;
    return true;
}

struct decfloat decfloat_remainder(struct decfloat a, struct decfloat b)
{
    int scale = MAX(a.scale, b.scale);
    int128 divisor;
    if (!exact_shift(b.coefficient, scale - b.scale, &divisor))
        return decfloat_trim(a); /* which is the smaller */
    struct wide size =
        wide_product(exact_absolute(a.coefficient), (uint128)exact_powers_of_ten[scale - a.scale]);
    int128 remainder = (int128)wide_divide(&size, exact_absolute(divisor));
    return decfloat_trim((struct decfloat){ a.coefficient < 0 ? -remainder : remainder, scale });
}

bool decfloat_power(struct decfloat base, int128 exponent, struct decfloat *power)
{
    if (exponent < 0 && !divide((struct wide){ .low = 1 }, 0, false, base, TYPE_MAX_PRECISION, &base))
        return false;
    *power = (struct decfloat){ 1, 0 };
    for (uint128 rest = exact_absolute(exponent); rest != 0; rest /= 2) {
        if (rest % 2 != 0 && !decfloat_multiply(*power, base, power))
            return false;
        if (rest > 1 && !decfloat_multiply(base, base, &base))
            return false;
    }
    return true;
}

static void settle(struct decfloat_total *total)
{
    uint128 one = (uint128)exact_powers_of_ten[TYPE_MAX_PRECISION];
    int128 fraction;
    int128 whole = decfloat_split(total->recent, &fraction);
    total->recent = (struct decfloat){ 0 };
    total->fraction += (uint128)fraction;
    if (total->fraction >= one) {
        total->fraction -= one;
        whole++;
    }
    exact_total_add(&total->whole, whole);
}

void decfloat_total_add(struct decfloat_total *total, const struct value *number)
{
    struct decfloat *recent = &total->recent;
    int128 aligned;
    int128 sum;
    if (number->scale <= recent->scale &&
        exact_shift(number->exact, recent->scale - number->scale, &aligned) &&
        exact_add(recent->coefficient, aligned, &sum)) {
        recent->coefficient = sum;
        return;
    }
    settle(total);
    *recent = (struct decfloat){ number->exact, number->scale };
}

static struct decfloat total_fraction(const struct decfloat_total *total)
{
    return decfloat_trim((struct decfloat){ (int128)total->fraction, TYPE_MAX_PRECISION });
}

bool decfloat_total_sum(struct decfloat_total total, struct decfloat *sum)
{
    settle(&total);
    return total.whole.wraps == 0 &&
           decfloat_add((struct decfloat){ total.whole.low, 0 }, total_fraction(&total), sum);
}

/* In two's complement. */
static struct wide wide_total(const struct exact_total *total)
{
    return (struct wide){ .high = (uint128)((int128)total->wraps - (total->low < 0)),
                          .low = (uint128)total->low };
}

bool decfloat_fixed_mean(const struct exact_total *total, int scale, int64_t count, struct decfloat *mean)
{
    struct wide size = wide_total(total);
    bool is_negative = wide_take_sign(&size);
    return divide(size, scale, is_negative, (struct decfloat){ count, 0 },
                  MAX(scale, DECFLOAT_QUOTIENT_DIGITS), mean);
}

/* The total can have more than 256 bits, so its whole part is divided first, and then the rest. */
bool decfloat_total_mean(struct decfloat_total total, int64_t count, struct decfloat *mean)
{
    settle(&total);
    struct decfloat fraction = total_fraction(&total);
    int128 one = exact_powers_of_ten[fraction.scale];
    struct wide whole = wide_total(&total.whole);
    bool is_negative = wide_take_sign(&whole);
    if (is_negative && fraction.coefficient != 0) {
        whole = wide_sum(whole, wide_shifted(-1, 0));
        fraction.coefficient = one - fraction.coefficient;
    }
    uint128 by = (uint128)count;
    struct wide rest =
        wide_sum(wide_product(wide_divide(&whole, by), (uint128)one), wide_shifted(fraction.coefficient, 0));
    uint128 remainder = wide_divide(&rest, by);
    return finish_division(wide_sum(wide_product(whole.low, (uint128)one), rest), remainder, by,
                           fraction.scale, MAX(fraction.scale, DECFLOAT_QUOTIENT_DIGITS), is_negative, mean);
}

void decfloat_total_combine(struct decfloat_total *total, const struct decfloat_total *other)
{
    exact_total_combine(&total->whole, &other->whole);
    if (other->fraction != 0)
        decfloat_total_add(total,
                           &(struct value){ .exact = (int128)other->fraction, .scale = TYPE_MAX_PRECISION });
    decfloat_total_add(
        total, &(struct value){ .exact = other->recent.coefficient, .scale = (uint8_t)other->recent.scale });
}
