/* The order of JSON values, and their keys. Both go through the tokens of the canonical text. In a key, a
 * token is its enum json_kind, followed for a string by its escaped bytes and JSON_END, and for a number by
 *
 *     sign: 1 negative, 2 zero, 3 positive | exponent + 2^63, in 16 hexadecimal digits | digits | JSON_END
 *
 * with no zeros at either end of the digits, and all after the sign inverted if it is negative. */
#include <inttypes.h>
#include <sys/param.h>

#include "value/json.h"
#include "value/numeral.h"
#include "value/scan.h"

/* 0.digits * 10^exponent */
struct number {
    int sign;
    int64_t exponent;
    struct slice whole;
    struct slice fraction;
};

/* A scalar, or one bracket. */
static struct slice take_token(struct slice *in)
{
    while (in->length > 0 && (in->data[0] == ',' || in->data[0] == ':' || in->data[0] == ' '))
        *in = slice_from(*in, 1);
    enum json_kind kind = json_kind_of(*in);
    struct slice token = slice_of(in->data, MIN(in->length, 1));
    if (kind == JSON_END || kind >= JSON_ARRAY)
        *in = slice_from(*in, token.length);
    else
        json_take(in, &token);
    return token;
}

static void drop_last_zeros(struct slice *digits)
{
    while (digits->length > 0 && digits->data[digits->length - 1] == '0')
        digits->length--;
}

static struct number read_number(struct slice token)
{
    struct numeral numeral;
    if (!numeral_read(token, &numeral))
        return (struct number){ 0 };
    struct number number = { .whole = numeral.whole, .fraction = numeral.fraction };
    scan_byte(&number.whole, '0');
    number.exponent = numeral.exponent + (int64_t)number.whole.length;
    while (number.whole.length == 0 && scan_byte(&number.fraction, '0'))
        number.exponent--;
    drop_last_zeros(&number.fraction);
    if (number.fraction.length == 0)
        drop_last_zeros(&number.whole);
    if (number.whole.length + number.fraction.length > 0)
        number.sign = numeral.is_negative ? -1 : 1;
    return number;
}

/* JSON_END after the last. */
static char digit_at(const struct number *number, size_t at)
{
    if (at < number->whole.length)
        return number->whole.data[at];
    at -= number->whole.length;
    return (char)(at < number->fraction.length ? number->fraction.data[at] : JSON_END);
}

static int compare_numbers(struct number a, struct number b)
{
    if (a.sign != b.sign || a.sign == 0)
        return a.sign - b.sign;
    if (a.exponent != b.exponent)
        return a.exponent < b.exponent ? -a.sign : a.sign;
    size_t at = 0;
    while (digit_at(&a, at) == digit_at(&b, at) && digit_at(&a, at) != JSON_END)
        at++;
    return (digit_at(&a, at) - digit_at(&b, at)) * a.sign;
}

static struct slice without_last_quote(struct slice string)
{
    return slice_of(string.data, string.length - 1);
}

int json_compare(struct slice a, struct slice b)
{
    int order = 0;
    while (order == 0 && (a.length > 0 || b.length > 0)) {
        struct slice left = take_token(&a);
        struct slice right = take_token(&b);
        enum json_kind kind = json_kind_of(left);
        order = (int)kind - (int)json_kind_of(right);
        if (order == 0 && kind == JSON_STRING)
            order = slice_compare(without_last_quote(left), without_last_quote(right));
        if (order == 0 && kind == JSON_NUMBER)
            order = compare_numbers(read_number(left), read_number(right));
    }
    return order;
}

static int append_number(struct buffer *key, struct number number)
{
    TRY(buffer_append_byte(key, (char)(2 + number.sign)));
    if (number.sign == 0)
        return STATUS_OK;
    size_t start = key->length;
    TRY(buffer_printf(key, "%016" PRIX64, (uint64_t)number.exponent ^ UINT64_C(1) << 63));
    TRY(buffer_append_slice(key, number.whole));
    TRY(buffer_append_slice(key, number.fraction));
    TRY(buffer_append_byte(key, JSON_END));
    for (size_t at = start; number.sign < 0 && at < key->length; at++)
        key->data[at] = (char)~key->data[at];
    return STATUS_OK;
}

int json_append_key(struct buffer *key, struct slice json)
{
    while (json.length > 0) {
        struct slice token = take_token(&json);
        enum json_kind kind = json_kind_of(token);
        TRY(buffer_append_byte(key, (char)kind));
        if (kind == JSON_NUMBER)
            TRY(append_number(key, read_number(token)));
        if (kind == JSON_STRING) {
            TRY(buffer_append_slice(key, slice_from(token, 1)));
            key->data[key->length - 1] = JSON_END;
        }
    }
    return STATUS_OK;
}
