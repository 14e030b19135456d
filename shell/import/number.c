/* Numbers with a decimal point or comma, and with their digits in groups. */
#include "shell/import/value.h"

#include <ctype.h>
#include <math.h>

struct number {
    bool negative;
    bool has_mark;   /* a point or a comma, in either use */
    double digits;   /* all of them, as an integer */
    double zeros;    /* at their end */
    double exponent; /* of ten, for those digits */
};

static size_t take_digits(struct span *rest, struct number *number)
{
    const char *start = rest->text;
    size_t count = 0;
    double digits = number->digits;
    for (; count < rest->length && is_digit(start[count]); count++)
        digits = digits * 10 + (start[count] - '0');
    size_t zeros = 0;
    while (zeros < count && start[count - 1 - zeros] == '0')
        zeros++;
    number->digits = digits;
    number->zeros = (zeros == count ? number->zeros : 0) + (double)zeros;
    *rest = (struct span){ start + count, rest->length - count };
    return count;
}

static bool take_minus(struct span *rest)
{
    return !span_take(rest, "+") && (span_take(rest, "-") || span_take(rest, "\u2212"));
}

static char take_group_mark(struct span *rest, char decimal_mark)
{
    if (span_take(rest, " ") || span_take(rest, "\u00A0") || span_take(rest, "\u202F"))
        return ' ';
    if (span_take(rest, "'") || span_take(rest, "\u2019"))
        return '\'';
    return (decimal_mark == '.' ? span_take(rest, ",") : span_take(rest, ".")) ? '.' : '\0';
}

/* False if it is no number with this decimal mark. Groups are of three digits, or of two before the last, as
 * in India. */
static bool parse(struct span rest, char decimal_mark, struct number *number)
{
    bool bracketed = rest.length > 2 && rest.text[rest.length - 1] == ')' && span_take(&rest, "(");
    rest.length -= bracketed;
    *number = (struct number){ .negative = bracketed || take_minus(&rest) };
    bool leading_zero = rest.length > 0 && rest.text[0] == '0';
    size_t digits = take_digits(&rest, number);
    if (rest.length == 0)
        return digits > 0;
    char first = take_group_mark(&rest, decimal_mark);
    if (first != '\0' && (leading_zero || digits < 1 || digits > 3))
        return false;
    for (char mark = first; mark != '\0';) {
        digits = take_digits(&rest, number);
        mark = take_group_mark(&rest, decimal_mark);
        if (mark == '\0' ? digits != 3 : mark != first || digits < 2 || digits > 3)
            return false;
    }
    bool has_fraction = decimal_mark == '.' ? span_take(&rest, ".") : span_take(&rest, ",");
    size_t places = has_fraction ? take_digits(&rest, number) : 0;
    struct number power = { 0 };
    if (span_take(&rest, "e")) {
        power.negative = take_minus(&rest);
        if (take_digits(&rest, &power) == 0)
            return false;
    }
    number->has_mark = has_fraction || first == '.';
    number->exponent = (power.negative ? -power.digits : power.digits) - (double)places;
    return digits + places > 0 && rest.length == 0;
}

bool value_is_plain(struct span value, struct plain_number *number)
{
    size_t point = 0;
    size_t i = 0;
    int64_t digits = 0;
    for (; i < value.length && i < 18; i++) {
        if (is_digit(value.text[i]))
            digits = digits * 10 + (value.text[i] - '0');
        else if (value.text[i] == '.' && point == 0 && i > 0 && i + 1 < value.length && i + 4 != value.length)
            point = i;
        else
            break;
    }
    *number = (struct plain_number){ digits, point > 0 ? (int)(i - point - 1) : 0 };
    return i > 0 && i == value.length;
}

bool value_approximate(struct span value, double readings[2])
{
    struct plain_number plain;
    readings[0] = readings[1] = NAN;
    if (value_is_plain(value, &plain)) {
        readings[0] = readings[plain.places == 0] = (double)plain.digits;
        for (int i = 0; i < plain.places; i++)
            readings[0] /= 10;
        return true;
    }
    if (value.length == 0 || isalpha((unsigned char)value.text[0]) ||
        (value.length > 7 && value.text[4] == '-' && value.text[7] == '-'))
        return false; /* most text and dates, at a glance */
    for (int i = 0; i < 2; i++) {
        struct number number;
        if (parse(span_trim(value), ".,"[i], &number))
            readings[i] = (number.negative ? -number.digits : number.digits) * exp10(number.exponent);
    }
    return !isnan(readings[0]) || !isnan(readings[1]);
}

/* For a value that is no number with the file's decimal mark, or when that is not known yet. */
static bool learn_mark(struct notation *notation, struct span value, struct number *number)
{
    bool by_point = parse(value, '.', number);
    if (by_point && !number->has_mark)
        return true;
    bool by_comma = parse(value, ',', number);
    if (!by_point && !by_comma)
        return value_refuse(notation, ERROR_BAD_TEXT, value, "a number");
    if (notation->decimal_mark != '\0')
        return fault_advise(notation->fault, ERROR_BAD_TEXT,
                            by_point ? "Write all alike, or say --decimal point."
                                     : "Write all alike, or say --decimal comma.",
                            "'%s' is not a number with a decimal %s, which %s.", span_excerpt(value).text,
                            by_point ? "comma" : "point",
                            notation->request->decimal_mark != '\0' ? "was asked for" : "other values have");
    if (by_point && by_comma) {
        (void)fault_advise(notation->fault, ERROR_BAD_TEXT, "Say --decimal point or --decimal comma.",
                           "'%s' may have a decimal mark or a thousands separator.",
                           span_excerpt(value).text);
        notation->fault->ambiguous = true;
        return false;
    }
    notation->decimal_mark = by_point ? '.' : ',';
    return parse(value, notation->decimal_mark, number);
}

bool value_read_number(struct notation *notation, const mx_type *type, bool is_json, struct span *value)
{
    struct number number;
    const char *mark = is_json ? "." : &notation->decimal_mark;
    if ((*mark == '\0' || !parse(*value, *mark, &number)) && !learn_mark(notation, *value, &number))
        return false;
    bool is_exact = type->kind != MX_TYPE_REAL && type->kind != MX_TYPE_DOUBLE;
    if (is_exact && number.digits != 0 && -number.exponent - number.zeros > type->scale)
        return fault_set(notation->fault, ERROR_BAD_TEXT, "'%s' has more decimal places than %s keeps.",
                         span_excerpt(*value).text, type->sql);
    char *out = notation->scratch.data;
    if (number.negative)
        *out++ = '-';
    for (size_t i = 0; i < value->length; i++) {
        char byte = value->text[i];
        if (is_digit(byte) || byte == *mark) {
            *out++ = (char)(byte == ',' ? '.' : byte);
        } else if (byte == 'e' || byte == 'E') {
            *out++ = 'E';
            if (take_minus(&(struct span){ value->text + i + 1, value->length - i - 1 }))
                *out++ = '-';
        }
    }
    *value = (struct span){ notation->scratch.data, (size_t)(out - notation->scratch.data) };
    return true;
}
