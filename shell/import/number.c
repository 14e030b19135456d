/* Numbers with a decimal point or comma, and with their digits in groups. */
#include "shell/import/value.h"

#include <stdlib.h>
#include <string.h>

static char take_group_mark(struct span *rest, char decimal_mark)
{
    if (span_take(rest, " ") || span_take(rest, "\u00A0") || span_take(rest, "\u202F"))
        return ' ';
    if (span_take(rest, "'") || span_take(rest, "\u2019"))
        return '\'';
    return span_take(rest, decimal_mark == '.' ? "," : ".") ? '.' : '\0';
}

static size_t copy_digits(struct span *rest, char **out)
{
    size_t count = 0;
    for (; rest->length > 0 && is_digit(rest->text[0]); rest->length--, count++)
        *(*out)++ = *rest->text++;
    return count;
}

/* Groups are of three digits, or of two before the last, as in India. */
static bool copy_whole_part(struct span *rest, char decimal_mark, char **out)
{
    bool leading_zero = rest->length > 0 && rest->text[0] == '0';
    size_t digits = copy_digits(rest, out);
    char first = take_group_mark(rest, decimal_mark);
    if (first == '\0')
        return true;
    if (leading_zero || digits < 1 || digits > 3)
        return false;
    for (;;) {
        digits = copy_digits(rest, out);
        char mark = take_group_mark(rest, decimal_mark);
        if (mark == '\0')
            return digits == 3;
        if (mark != first || digits < 2 || digits > 3)
            return false;
    }
}

/* Writes the number as SQL does, with a NUL after it; false if it is none with this decimal mark. */
static bool rewrite(struct span rest, char decimal_mark, char *out)
{
    bool bracketed = rest.length > 2 && rest.text[rest.length - 1] == ')' && span_take(&rest, "(");
    rest.length -= bracketed;
    if (bracketed || span_take(&rest, "-") || span_take(&rest, "\u2212"))
        *out++ = '-';
    else
        (void)span_take(&rest, "+");
    const char *start = out;
    if (!copy_whole_part(&rest, decimal_mark, &out))
        return false;
    bool has_digits = out > start;
    if (span_take(&rest, decimal_mark == '.' ? "." : ",")) {
        *out++ = '.';
        has_digits |= copy_digits(&rest, &out) > 0;
    }
    if (span_take(&rest, "e")) {
        *out++ = 'E';
        if (span_take(&rest, "-"))
            *out++ = '-';
        else
            (void)span_take(&rest, "+");
        has_digits &= copy_digits(&rest, &out) > 0;
    }
    *out = '\0';
    return has_digits && rest.length == 0;
}

/* The engine would drop the digits that the type has no room for. */
static bool fits_scale(const char *number, int scale)
{
    const char *end = strchrnul(number, 'E');
    const char *point = number + strcspn(number, ".E");
    long exponent = *end == 'E' ? strtol(end + 1, NULL, 10) : 0;
    while (end > number && (end[-1] < '1' || end[-1] > '9'))
        end--;
    long places = end > point ? end - point - 1 : end - point;
    return end == number || places - scale <= exponent;
}

/* Digits alone, or with a point that is known to be one and that the scale has room after. */
static bool is_plain(const struct notation *notation, const mx_type *type, struct span value)
{
    size_t i = value.length > 1 && value.text[0] == '-';
    for (bool may_have_point = notation->decimal_mark == '.'; i < value.length; i++) {
        size_t places = value.length - i - 1;
        if (value.text[i] == '.' && may_have_point && places > 0 && places <= (size_t)type->scale)
            may_have_point = false;
        else if (!is_digit(value.text[i]))
            return false;
    }
    return true;
}

static bool refuse_ambiguous(struct notation *notation, struct span value)
{
    const char *option = import_spelling(notation->request, "--decimal");
    (void)fault_set(notation->fault, ERROR_BAD_TEXT,
                    "'%s' may have a decimal mark or a thousands separator. Say %s point or %s comma.",
                    span_excerpt(value).text, option, option);
    notation->fault->ambiguous = true;
    return false;
}

static bool refuse_mark(struct notation *notation, struct span value)
{
    bool has_point = notation->decimal_mark == '.';
    return fault_set(notation->fault, ERROR_BAD_TEXT,
                     "'%s' is not a number with a decimal %s, which %s. Write all alike, or say %s %s.",
                     span_excerpt(value).text, has_point ? "point" : "comma",
                     notation->request->decimal_mark != '\0' ? "was asked for" : "other values have",
                     import_spelling(notation->request, "--decimal"), has_point ? "comma" : "point");
}

/* Leaves the number in the scratch buffer. */
static bool rewrite_by_notation(struct notation *notation, struct span value)
{
    char *out = notation->scratch.data;
    if (notation->decimal_mark != '\0' && rewrite(value, notation->decimal_mark, out))
        return true;
    bool by_point = rewrite(value, '.', out);
    bool by_comma = rewrite(value, ',', out);
    if (!by_point && !by_comma)
        return value_refuse(notation, ERROR_BAD_TEXT, value, "a number");
    if (notation->decimal_mark != '\0')
        return refuse_mark(notation, value);
    bool has_point = memchr(value.text, '.', value.length) != NULL;
    if (!has_point && memchr(value.text, ',', value.length) == NULL)
        return true;
    if (by_point && by_comma && !(has_point && notation->prefers_point))
        return refuse_ambiguous(notation, value);
    notation->decimal_mark = by_point ? '.' : ',';
    return rewrite(value, notation->decimal_mark, out);
}

bool value_read_number(struct notation *notation, const mx_type *type, bool is_json, struct span *value)
{
    if (is_plain(notation, type, *value))
        return true;
    if (!bytes_reserve(&notation->scratch, value->length + 1, notation->fault))
        return false;
    char *number = notation->scratch.data;
    if (is_json)
        (void)rewrite(*value, '.', number);
    else if (!rewrite_by_notation(notation, *value))
        return false;
    if (type->kind != MX_TYPE_REAL && type->kind != MX_TYPE_DOUBLE && !fits_scale(number, type->scale))
        return fault_set(notation->fault, ERROR_BAD_TEXT, "'%s' has more decimal places than %s keeps.",
                         span_excerpt(*value).text, type->sql);
    *value = (struct span){ number, strlen(number) };
    return true;
}
