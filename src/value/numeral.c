/* Converting between decimal text, exact numbers and floats. strtod_l and snprintf round the floats. Exact
 * numbers have up to 38 digits, more than the C library reads, so they are read here.
 *
 * The host program may have chosen any locale, so the decimal point that snprintf prints is skipped. */
#include "value/numeral.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/c_locale.h"
#include "value/exact.h"
#include "value/scan.h"

enum {
    MAX_EXPONENT = 1000000000, /* larger ones mean the same, as no text has this many digits */
    DECIDING_DIGITS = 770,     /* a point halfway between two doubles has fewer */
    MAX_EXACT_POWER = 22,      /* of ten, in a double */
    LEAST_PLAIN_EXPONENT = -4,
    GREATEST_PLAIN_EXPONENT = 15,
};

static const double exact_powers[MAX_EXACT_POWER + 1] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

static bool read_exponent(struct slice *in, int64_t *exponent)
{
    bool is_negative = scan_sign(in);
    struct slice digits = scan_digits(in);
    int64_t size = 0;
    for (size_t i = 0; i < digits.length && size < MAX_EXPONENT; i++)
        size = size * 10 + (digits.data[i] - '0');
    *exponent = is_negative ? -size : size;
    return digits.length > 0;
}

bool numeral_read(struct slice text, struct numeral *numeral)
{
    struct slice in = scan_trim(text);
    *numeral = (struct numeral){ .is_negative = scan_sign(&in) };
    numeral->whole = scan_digits(&in);
    if (scan_byte(&in, '.'))
        numeral->fraction = scan_digits(&in);
    numeral->has_exponent = scan_word(&in, "e");
    if (numeral->has_exponent && !read_exponent(&in, &numeral->exponent))
        return false;
    return in.length == 0 && numeral->whole.length + numeral->fraction.length > 0;
}

static int64_t digit_count(const struct numeral *numeral)
{
    return (int64_t)(numeral->whole.length + numeral->fraction.length);
}

static int digit_at(const struct numeral *numeral, int64_t position)
{
    size_t at = (size_t)position;
    if (at < numeral->whole.length)
        return numeral->whole.data[at] - '0';
    return numeral->fraction.data[at - numeral->whole.length] - '0';
}

enum numeral_fit numeral_to_exact(const struct numeral *numeral, int scale, int128 *exact)
{
    int64_t count = digit_count(numeral);
    int64_t kept = (int64_t)numeral->whole.length + numeral->exponent + scale;
    int128 size = 0;
    int64_t at = 0;
    for (; at < kept && (at < count || size != 0); at++) {
        if (size >= exact_powers_of_ten[TYPE_MAX_PRECISION - 1])
            return NUMERAL_TOO_LARGE;
        size = size * 10 + (at < count ? digit_at(numeral, at) : 0);
    }
    *exact = numeral->is_negative ? -size : size;
    for (; at < count; at++) {
        if (digit_at(numeral, at) != 0)
            return NUMERAL_TRUNCATED;
    }
    return NUMERAL_WHOLE;
}

bool numeral_round(const struct numeral *numeral, int scale, int128 *exact)
{
    enum numeral_fit fit = numeral_to_exact(numeral, scale, exact);
    if (fit != NUMERAL_TRUNCATED)
        return fit == NUMERAL_WHOLE;
    int64_t first_dropped = (int64_t)numeral->whole.length + numeral->exponent + scale;
    if (first_dropped >= 0 && digit_at(numeral, first_dropped) >= 5)
        *exact += numeral->is_negative ? -1 : 1;
    return exact_is_valid(*exact);
}

bool numeral_to_decfloat(const struct numeral *numeral, struct decfloat *number)
{
    int64_t places = (int64_t)numeral->fraction.length - numeral->exponent;
    for (number->scale = (int)MAX(MIN(places, TYPE_MAX_PRECISION), 0); number->scale >= 0; number->scale--) {
        if (numeral_round(numeral, number->scale, &number->coefficient)) {
            *number = decfloat_trim(*number);
            return true;
        }
    }
    return false;
}

double numeral_to_real(const struct numeral *numeral)
{
    char text[DECIDING_DIGITS + 32];
    size_t length = 0;
    int64_t exponent = numeral->exponent - (int64_t)numeral->fraction.length;
    for (int64_t at = 0; at < digit_count(numeral); at++) {
        int digit = digit_at(numeral, at);
        if (length == DECIDING_DIGITS) {
            exponent++;
            if (digit != 0)
                text[length - 1] = '1'; /* it is enough to know that the rest is not zero */
        } else if (length > 0 || digit != 0) {
            text[length++] = (char)('0' + digit);
        }
    }
    if (length == 0)
        return 0;
    snprintf(text + length, sizeof text - length, "e%lld", (long long)exponent);
    double size = strtod_l(text, NULL, c_locale());
    return numeral->is_negative ? -size : size;
}

double numeral_exact_to_real(int128 exact, int scale)
{
    /* One operation on exact operands rounds once. */
    if (exact_absolute(exact) <= UINT64_C(1) << DBL_MANT_DIG && scale >= 0 && scale <= MAX_EXACT_POWER)
        return (double)(int64_t)exact / exact_powers[scale];

    char text[EXACT_TEXT_SIZE + 16];
    size_t length = exact_format(text, exact, 0);
    snprintf(text + length, sizeof text - length, "e%d", -scale);
    return strtod_l(text, NULL, c_locale());
}

/* `real` rounded to `count` digits, one of them before the point. The digits are kept in `text`. */
static struct numeral rounded(char text[REAL_TEXT_SIZE], double real, int count)
{
    snprintf(text, REAL_TEXT_SIZE, "%.*e", count - 1, fabs(real));
    const char *mark = strrchr(text, 'e');
    struct numeral numeral = {
        .whole = slice_of(text, 1),
        .fraction = slice_of(mark - (count - 1), (size_t)count - 1),
        .exponent = strtol(mark + 1, NULL, 10),
        .is_negative = real < 0,
    };
    while (numeral.fraction.length > 0 && numeral.fraction.data[numeral.fraction.length - 1] == '0')
        numeral.fraction.length--;
    return numeral;
}

static struct numeral shortest(char text[REAL_TEXT_SIZE], double real, enum type_kind kind)
{
    bool is_single = kind == TYPE_REAL;
    int enough = is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;

    /* Of a normal number, any shorter form shows as trailing zeros at this count. */
    int count = is_single ? FLT_DIG : DBL_DIG;
    if (fabs(real) < (is_single ? FLT_MIN : DBL_MIN))
        count = 1;
    for (; count < enough; count++) {
        struct numeral numeral = rounded(text, real, count);
        double read_back = numeral_to_real(&numeral);
        if (is_single ? (float)read_back == (float)real : read_back == real)
            return numeral;
    }
    return rounded(text, real, enough);
}

/* The least scale that gives a number `count` digits, if one from 0 to MAX_EXACT_POWER does. */
static int scale_for_digits(double size, int count)
{
    int scale = 0;
    while (scale <= MAX_EXACT_POWER && size * exact_powers[scale] < exact_powers[count - 1])
        scale++;
    return scale;
}

double numeral_widen(float single)
{
    double size = fabs((double)single);
    if (size < 1 << FLT_MANT_DIG && size == (double)(int32_t)size)
        return single;

    /* One operation on exact operands rounds once, so this gives what the digits would read as. */
    if (size < 1 << FLT_MANT_DIG) {
        for (int scale = scale_for_digits(size, FLT_DIG); scale <= MAX_EXACT_POWER; scale++) {
            double decimal = rint(single * exact_powers[scale]) / exact_powers[scale];
            if ((float)decimal == single)
                return decimal;
        }
    }
    char text[REAL_TEXT_SIZE];
    struct numeral numeral = shortest(text, single, TYPE_REAL);
    bool is_long_whole = size >= 1 && size <= 0x1p63 && digit_count(&numeral) > FLT_DIG;
    return is_long_whole ? single : numeral_to_real(&numeral);
}

double numeral_round_real(double real, int places)
{
    char text[REAL_TEXT_SIZE];
    struct numeral numeral = shortest(text, fabs(real), TYPE_DOUBLE);
    int128 tenths = 0;
    enum numeral_fit fit = numeral_to_exact(&numeral, places + 1, &tenths);
    if (fit == NUMERAL_TOO_LARGE)
        return real;
    int128 kept = tenths / 10;
    bool is_half = tenths % 10 == 5 && fit == NUMERAL_WHOLE;
    kept += is_half ? kept % 2 : tenths % 10 >= 5;
    return numeral_exact_to_real(real < 0 ? -kept : kept, places);
}

enum numeral_fit numeral_real_to_exact(double real, int scale, int128 *exact)
{
    if (fabs(real) <= 0x1p63) {
        int128 whole = (int128)real;
        bool is_whole = (double)whole == real;
        if (is_whole || scale == 0) {
            if (!exact_shift(whole, scale, exact))
                return NUMERAL_TOO_LARGE;
            return is_whole ? NUMERAL_WHOLE : NUMERAL_TRUNCATED;
        }
    }
    char text[REAL_TEXT_SIZE];
    struct numeral numeral = shortest(text, real, TYPE_DOUBLE);
    return numeral_to_exact(&numeral, scale, exact);
}

bool numeral_real_to_decfloat(double real, struct decfloat *number)
{
    if (fabs(real) <= 0x1p63 && real == trunc(real)) {
        *number = (struct decfloat){ (int128)real, 0 };
        return true;
    }
    char text[REAL_TEXT_SIZE];
    struct numeral numeral = shortest(text, real, TYPE_DOUBLE);
    return numeral_to_decfloat(&numeral, number);
}

size_t numeral_format_real(char out[REAL_TEXT_SIZE], double real, enum type_kind kind)
{
    char text[REAL_TEXT_SIZE];
    struct numeral numeral = shortest(text, real, kind);
    int exponent = (int)numeral.exponent;
    bool is_plain = exponent >= LEAST_PLAIN_EXPONENT && exponent <= GREATEST_PLAIN_EXPONENT;
    if (!is_plain)
        numeral.exponent = 0;

    int64_t places = (int64_t)numeral.fraction.length - numeral.exponent;
    int scale = places > 0 ? (int)places : 0;
    int128 digits = 0;
    numeral_to_exact(&numeral, scale, &digits);
    char plain[EXACT_TEXT_SIZE];
    size_t length = exact_format(plain, digits, scale);
    memcpy(out, plain, length + 1);
    if (!is_plain)
        length += (size_t)snprintf(out + length, REAL_TEXT_SIZE - length, "e%+03d", exponent);
    return length;
}
