/* The fields of intervals, and reading and writing them. */
#include "value/interval.h"

#include "value/datetime.h"
#include "value/exact.h"
#include "value/scan.h"

static const struct {
    int64_t unit;
    int limit;      /* when it does not lead, the field is below this */
    char separator; /* and follows this */
    char letter;    /* in the form that an error shows */
} fields[] = {
    [FIELD_YEAR] = { 12, 0, '\0', 'y' },
    [FIELD_MONTH] = { 1, 12, '-', 'm' },
    [FIELD_DAY] = { MICROSECONDS_PER_DAY, 0, '\0', 'd' },
    [FIELD_HOUR] = { MICROSECONDS_PER_HOUR, 24, ' ', 'h' },
    [FIELD_MINUTE] = { MICROSECONDS_PER_MINUTE, 60, ':', 'm' },
    [FIELD_SECOND] = { MICROSECONDS_PER_SECOND, 60, ':', 's' },
};

int64_t interval_unit(enum datetime_field field)
{
    return fields[field].unit;
}

int128 interval_field(const struct type *type, int128 amount, enum datetime_field field)
{
    int128 count = amount / fields[field].unit;
    return field == type->first_field ? count : count % fields[field].limit;
}

int interval_leading_digits(int128 size, enum datetime_field leading)
{
    int digits = 1;
    while (size / fields[leading].unit >= exact_powers_of_ten[digits])
        digits++;
    return digits;
}

/* ---- Reading ---- */

static bool take_fields(struct slice *in, const struct type *type, int128 *size)
{
    int64_t count;
    if (!scan_number(in, TYPE_MAX_INTERVAL_PRECISION, &count))
        return false;
    *size = (int128)count * fields[type->first_field].unit;
    for (int field = (int)type->first_field + 1; field <= (int)type->last_field; field++) {
        /* The original also has a colon after the days. */
        bool is_separated =
            (field == FIELD_HOUR && scan_spaces(in)) || scan_byte(in, field == FIELD_MONTH ? '-' : ':');
        if (!is_separated || !scan_number(in, 2, &count) || count >= fields[field].limit)
            return false;
        *size += (int128)count * fields[field].unit;
    }
    int scale;
    if (type->last_field == FIELD_SECOND)
        *size += scan_microseconds(in, &scale);
    return in->length == 0;
}

/* Such as "d hh:mm". */
static struct value_text form(const struct type *type)
{
    struct value_text out = { .text = { fields[type->first_field].letter }, .length = 1 };
    for (int field = (int)type->first_field + 1; field <= (int)type->last_field; field++) {
        out.text[out.length++] = fields[field].separator;
        out.text[out.length++] = fields[field].letter;
        out.text[out.length++] = fields[field].letter;
    }
    return out;
}

/* For a text that does not have the type's own form. */
static int read_words(struct diag *diag, enum error_number number, const struct type *type, struct slice text,
                      int128 *amount)
{
    struct type written;
    int status = interval_read_words(diag, number, text, &written, amount);
    if (status == STATUS_END)
        return diag_error(
            diag, number,
            "%s is not a valid %s. Write it as '%s', in digits%s; or with its units, as in '2 days'.",
            value_quote_text(text).text, type_name(type).text, form(type).text,
            type->first_field == type->last_field ? "" : ", with no later field above its range");
    TRY(status);
    if (type_compatible(&written, type) &&
        (type->last_field == FIELD_SECOND || *amount % value_range(type).step == 0))
        return STATUS_OK;
    return diag_error(diag, number, "%s has units that %s lacks.", value_quote_text(text).text,
                      type_name(type).text);
}

int interval_read(struct diag *diag, enum error_number number, const struct type *type, struct slice text,
                  int128 *amount)
{
    struct slice in = scan_trim(text);
    bool is_negative = scan_sign(&in);
    scan_spaces(&in);
    int128 size;
    if (!take_fields(&in, type, &size)) {
        TRY(read_words(diag, number, type, text, &size));
        is_negative = size < 0;
        size = (int128)exact_absolute(size);
    }
    struct value_range range = value_range(type);
    size = exact_divide_rounded(size, range.step) * range.step;
    if (size > range.greatest)
        return diag_error(diag, number, "%s is too large for %s. It needs %s(%d).",
                          value_quote_text(text).text, type_name(type).text,
                          type_field_name(type->first_field),
                          interval_leading_digits(size, type->first_field));
    *amount = is_negative ? -size : size;
    return STATUS_OK;
}

/* ---- Writing ---- */

struct value_text interval_format(const struct type *type, int128 amount)
{
    struct value_text out = { .length = 0 };
    if (amount < 0) {
        out.text[out.length++] = '-';
        amount = -amount;
    }
    out.length += exact_format(out.text + out.length, interval_field(type, amount, type->first_field), 0);
    for (int field = (int)type->first_field + 1; field <= (int)type->last_field; field++) {
        int64_t count = (int64_t)interval_field(type, amount, (enum datetime_field)field);
        datetime_append_field(&out, fields[field].separator, count, 2);
    }
    if (type->last_field == FIELD_SECOND)
        datetime_append_fraction(&out, (int64_t)(amount % MICROSECONDS_PER_SECOND), type->scale);
    return out;
}
