/* The types and values of literals. */
#include "value/literal.h"

#include <math.h>

#include "base/utf8.h"
#include "value/datetime.h"
#include "value/interval.h"
#include "value/numeral.h"
#include "value/scan.h"

static int exact_literal(struct diag *diag, struct slice text, struct numeral *numeral, struct type *type,
                         struct value *value)
{
    /* Leading zeros count as digits while there is room for them. */
    size_t digits = numeral->whole.length + numeral->fraction.length;
    while (digits > TYPE_MAX_PRECISION && scan_byte(&numeral->whole, '0'))
        digits--;
    if (digits > TYPE_MAX_PRECISION)
        return diag_error(
            diag, ERR_PRECISION_TOO_LARGE,
            "The number %s has %zu digits; an exact number has at most %d. Add E0 to make it a float.",
            value_quote_text(text).text, digits, TYPE_MAX_PRECISION);
    *type = (struct type){ .kind = TYPE_NUMERIC,
                           .precision = (int)digits,
                           .scale = (int)numeral->fraction.length };
    *value = value_exact(0);
    numeral_to_exact(numeral, type->scale, &value->exact);
    return STATUS_OK;
}

int literal_number(struct diag *diag, struct slice text, struct type *type, struct value *value)
{
    struct numeral numeral;
    if (!numeral_read(text, &numeral))
        return diag_error(diag, ERR_BAD_STRING, "%s is not a number.", value_quote_text(text).text);
    if (!numeral.has_exponent)
        return exact_literal(diag, text, &numeral, type, value);

    *type = type_of(TYPE_DOUBLE);
    *value = value_real(numeral_to_real(&numeral));
    if (!isfinite(value->real))
        return diag_error(diag, ERR_OVERFLOW, "The number %s is out of range for DOUBLE PRECISION.",
                          value_quote_text(text).text);
    return STATUS_OK;
}

int literal_datetime(struct diag *diag, enum type_kind kind, struct slice text, struct type *type,
                     struct value *value)
{
    static const enum error_number errors[] = {
        [TYPE_DATE] = ERR_DATE_LITERAL,
        [TYPE_TIME] = ERR_TIME_LITERAL,
        [TYPE_TIMESTAMP] = ERR_TIMESTAMP_LITERAL,
    };
    int64_t moment = 0;
    *type = (struct type){ .kind = kind };
    const char *fault = datetime_read(kind, text, &moment, &type->scale);
    if (fault != NULL)
        return diag_error(diag, errors[kind], "%s is not a valid %s. %s", value_quote_text(text).text,
                          type_kind_name(kind), fault);
    *value = value_exact(moment);
    return STATUS_OK;
}

int literal_interval(struct diag *diag, const struct type *type, struct slice text, struct value *value)
{
    *value = value_exact(0);
    return interval_read(diag, ERR_INTERVAL_LITERAL, type, text, &value->exact);
}

struct type literal_string_type(struct slice text)
{
    size_t count = utf8_count(text.data, text.length);
    if (count > TYPE_MAX_LENGTH)
        return type_of(TYPE_VARCHAR);
    return (struct type){ .kind = TYPE_CHAR, .length = (int)count };
}
