/* Numbers with a decimal point or comma, and with their digits in groups. */
#include "shell/import/value.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct number {
    double digits;          /* all of them, as an integer */
    double length;          /* their number, less leading zeros */
    double exponent;        /* of ten, for those digits */
    const char *last_digit; /* before any E; set if there is a fraction or an E */
    bool negative;
    bool has_mark; /* a point or a comma, in either use */
};

static inline int take_digits(const char **text, struct number *number)
{
    const char *start = *text;
    for (; is_digit(**text); ++*text) {
        number->digits = number->digits * 10 + (**text - '0');
        number->length += number->digits != 0;
    }
    return (int)(*text - start);
}

static inline int take_group_mark(const char **text, char decimal_mark)
{
    if (skip(text, " ") || skip(text, "\u00A0") || skip(text, "\u202F"))
        return ' ';
    if (skip(text, "'") || skip(text, "\u2019"))
        return '\'';
    return (decimal_mark == '.' ? skip(text, ",") : skip(text, ".")) ? '.' : 0;
}

/* False if it is no number with this decimal mark. Groups are of three digits, or of two before the last, as
 * in India. */
static bool parse(struct span value, char decimal_mark, struct number *restrict number)
{
    const char *at = value.text;
    const char *end = at + value.length;
    *number = (struct number){ .last_digit = at };
    if (!is_digit(*at)) {
        bool bracketed = end[-1] == ')' && skip(&at, "(");
        end -= bracketed;
        number->negative = bracketed || (!skip(&at, "+") && (skip(&at, "-") || skip(&at, "\u2212")));
    }
    bool leading_zero = *at == '0';
    int digits = take_digits(&at, number);
    if (at == end)
        return digits > 0;
    int first = *at != decimal_mark ? take_group_mark(&at, decimal_mark) : 0;
    if (first != 0 && (leading_zero || digits < 1 || digits > 3))
        return false;
    for (int mark = first; mark != 0;) {
        digits = take_digits(&at, number);
        mark = at < end ? take_group_mark(&at, decimal_mark) : 0;
        if (mark == 0 ? digits != 3 : mark != first || digits < 2 || digits > 3)
            return false;
    }
    number->has_mark = *at == decimal_mark || first == '.';
    at += *at == decimal_mark;
    int places = take_digits(&at, number);
    number->exponent = -places;
    number->last_digit = at - 1;
    if (*at == 'e' || *at == 'E') {
        char *after;
        number->exponent += (double)strtol(at + 1, &after, 10);
        at = after > at + 1 ? after : at;
    }
    return digits + places > 0 && at == end;
}

static double power_of_ten(double exponent)
{
    static const double usual[] = { 1, 0.1, 0.01, 0.001 };
    return exponent <= 0 && exponent >= -3 ? usual[(int)-exponent] : exp10(exponent);
}

/* Most numbers are a few digits and nothing else, for which strtoll takes several times as long. */
static bool read_digits(struct span value, int64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < value.length; i++) {
        if (!is_digit(value.text[i]) || i == DBL_DIG)
            return false;
        *number = *number * 10 + (value.text[i] - '0');
    }
    return value.length > 0;
}

bool value_approximate(const struct notation *notation, struct span value, double readings[2])
{
    int64_t integer;
    if (read_digits(value, &integer)) {
        readings[0] = readings[1] = (double)integer;
        return true;
    }
    if ((value.text[0] >= 'A' && value.text[0] <= 'z') ||
        (value.length > 9 && value.text[4] == '-' && value.text[7] == '-') ||
        (value = span_trim(value)).length == 0)
        return false; /* most text and dates, at a glance */
    for (int i = 0; i < 2; i++) {
        struct number number;
        readings[i] = NAN;
        if (notation->decimal_mark != ",."[i] && parse(value, ".,"[i], &number))
            readings[i] = (number.negative ? -number.digits : number.digits) * power_of_ten(number.exponent);
    }
    return !isnan(readings[0]) || !isnan(readings[1]);
}

/* For a value that is no number with the file's decimal mark, or when that is not known yet. */
static bool learn_mark(struct notation *notation, struct span value, struct number *number)
{
    const char *text = notation->field->value.text;
    bool by_point = parse(value, '.', number);
    if (by_point && !number->has_mark)
        return true;
    bool by_comma = parse(value, ',', number);
    if (!by_point && !by_comma)
        return value_refuse(notation, ERROR_BAD_TEXT, "a number");
    if (notation->decimal_mark != '\0')
        return import_advise(notation->load, ERROR_BAD_TEXT,
                             by_point ? "Write all alike, or say --decimal point."
                                      : "Write all alike, or say --decimal comma.",
                             "'%s' is not a number with a decimal %s, which %s.", text,
                             by_point ? "comma" : "point",
                             notation->request->decimal_mark != '\0' ? "was asked for" : "other values have");
    notation->is_ambiguous = by_point && by_comma;
    if (notation->is_ambiguous)
        return import_advise(notation->load, ERROR_BAD_TEXT, "Say --decimal point or --decimal comma.",
                             "'%s' may have a decimal mark or a thousands separator.", text);
    notation->decimal_mark = by_point ? '.' : ',';
    return parse(value, notation->decimal_mark, number);
}

/* Zeros at the end do not count. Some digit is not zero. */
static bool has_more_places(const struct number *number, const mx_type *type)
{
    double surplus = -number->exponent - type->scale;
    if (type->scale_varies) /* each digit before the point takes a place */
        surplus += fmin(fmax(number->length + number->exponent, 0), type->scale);
    for (const char *at = number->last_digit; surplus > 0; at--) {
        if (is_digit(*at) && *at != '0')
            return true;
        surplus -= *at == '0';
    }
    return false;
}

bool value_read_number(struct notation *notation, const mx_type *type, struct value *value)
{
    struct number number;
    struct span text = value->span;
    const char *mark = notation->field->kind == FIELD_NUMBER ? "." : &notation->decimal_mark;
    bool is_exact = type->kind != MX_TYPE_REAL && type->kind != MX_TYPE_DOUBLE;
    value->is_integer = is_exact && read_digits(text, &value->integer);
    if (value->is_integer)
        return true;
    if ((*mark == '\0' || !parse(text, *mark, &number)) && !learn_mark(notation, text, &number))
        return false;
    if (is_exact && number.digits != 0 && has_more_places(&number, type))
        return value_refuse_precision(notation, ERROR_BAD_TEXT, type);
    if (is_exact && number.exponent == 0 && number.digits < 1e15) { /* a double holds all its digits */
        value->is_integer = true;
        value->integer = (int64_t)(number.negative ? -number.digits : number.digits);
        return true;
    }
    if (*mark == '.' && strspn(text.text, "-.0123456789") == text.length)
        return true;
    char *out = notation->scratch.data;
    if (number.negative)
        *out++ = '-';
    for (const char *at = text.text + number.negative; at < text.text + text.length; at++) {
        if (is_digit(*at) || *at == *mark || *at == 'e' || *at == 'E' || *at == '-')
            *out++ = (char)(*at == ',' ? '.' : *at);
    }
    value->span = (struct span){ notation->scratch.data, (size_t)(out - notation->scratch.data) };
    return true;
}
