/* Assignment and CAST. Extra fraction digits are rounded and trailing blanks dropped; nothing else is lost
 * unless a CAST asks for it. A value that is refused is left as it was. */
#include <math.h>
#include <sys/param.h>

#include "base/utf8.h"
#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/interval.h"
#include "value/numeral.h"
#include "value/scan.h"
#include "value/text.h"

struct converter {
    struct diag *diag;
    struct arena *arena;
    enum conversion how;
    const struct type *from;
    const struct type *to;
};

static bool is_single_field(const struct type *type)
{
    return type->kind == TYPE_INTERVAL && type->first_field == type->last_field;
}

bool value_can_cast(const struct type *from, const struct type *to)
{
    return type_compatible(from, to) || type_is_text(from) || type_is_text(to) ||
           (from->kind == TYPE_TIMESTAMP && to->kind == TYPE_TIME) ||
           (type_is_exact(from) && is_single_field(to)) || (is_single_field(from) && type_is_exact(to));
}

static int refuse(const struct converter *converter, const struct value *value, enum error_number number,
                  const char *complaint)
{
    return diag_error(converter->diag, number, "%s %s %s.", value_quote(converter->from, value).text,
                      complaint, type_name(converter->to).text);
}

static int out_of_range(const struct converter *converter, const struct value *value)
{
    return refuse(converter, value, ERR_OVERFLOW, "is out of range for");
}

static int read_numeral(const struct converter *converter, const struct value *value, struct numeral *numeral)
{
    if (numeral_read(value->bytes, numeral))
        return STATUS_OK;
    return refuse(converter, value, ERR_BAD_STRING, "is not a number, so it cannot become");
}

/* ---- To numbers ---- */

/* What is not a string, as an exact number. */
static bool exact_source(const struct type *from, const struct value *value, struct decfloat *number)
{
    if (type_representation(from) == AS_REAL)
        return numeral_real_to_decfloat(value->real, number);
    if (from->kind == TYPE_INTERVAL)
        return decfloat_divide((struct decfloat){ value->exact, 0 },
                               (struct decfloat){ interval_unit(from->first_field), 0 }, number);
    *number = decfloat_of(from, value);
    return true;
}

/* At the target's scale, if it has one. */
static int scaled_number(const struct converter *converter, const struct value *value,
                         struct decfloat *number)
{
    const struct type *to = converter->to;
    bool truncates = converter->how == CONVERT_CAST && type_is_integer(to);
    bool fits;
    if (type_is_text(converter->from)) {
        struct numeral numeral;
        TRY(read_numeral(converter, value, &numeral));
        if (to->kind == TYPE_DECFLOAT)
            fits = numeral_to_decfloat(&numeral, number);
        else if (truncates)
            fits = numeral_to_exact(&numeral, 0, &number->coefficient) != NUMERAL_TOO_LARGE;
        else
            fits = numeral_round(&numeral, to->scale, &number->coefficient);
    } else if (!exact_source(converter->from, value, number)) {
        fits = false;
    } else if (to->kind == TYPE_DECFLOAT) {
        *number = decfloat_trim(*number);
        fits = true;
    } else {
        int shift = to->scale - number->scale;
        fits = truncates ? exact_shift(number->coefficient, shift, &number->coefficient)
                         : exact_shift_rounded(number->coefficient, shift, &number->coefficient);
    }
    return fits ? STATUS_OK : out_of_range(converter, value);
}

static int to_exact(const struct converter *converter, struct value *value)
{
    struct decfloat number = { 0 };
    TRY(scaled_number(converter, value, &number));
    if (number.coefficient < 0 && converter->to->is_unsigned)
        return refuse(converter, value, ERR_NEGATIVE_UNSIGNED, "is negative, so it cannot become");
    struct value_range range = value_range(converter->to);
    if (number.coefficient < range.least || number.coefficient > range.greatest)
        return out_of_range(converter, value);
    *value = converter->to->kind == TYPE_DECFLOAT ? decfloat_value(number) : value_exact(number.coefficient);
    return STATUS_OK;
}

static int to_real(const struct converter *converter, struct value *value)
{
    double real;
    if (type_is_text(converter->from)) {
        struct numeral numeral;
        TRY(read_numeral(converter, value, &numeral));
        real = numeral_to_real(&numeral);
    } else if (type_is_exact(converter->from)) {
        real = numeral_exact_to_real(value->exact, decfloat_of(converter->from, value).scale);
    } else {
        real = value->real;
    }
    bool is_single = converter->to->kind == TYPE_REAL;
    if (!isfinite(is_single ? (float)real : real))
        return out_of_range(converter, value);
    *value = value_real(is_single ? numeral_widen((float)real) : real);
    return STATUS_OK;
}

static int to_boolean(const struct converter *converter, struct value *value)
{
    if (converter->from->kind == TYPE_BOOLEAN)
        return STATUS_OK;
    struct slice in = scan_trim(value->bytes);
    bool is_true = scan_word(&in, "true") || scan_byte(&in, '1');
    bool is_known = is_true || scan_word(&in, "false") || scan_byte(&in, '0');
    if (!is_known || in.length > 0)
        return refuse(converter, value, ERR_BAD_STRING, "is neither TRUE nor FALSE, so it cannot become");
    *value = value_exact(is_true);
    return STATUS_OK;
}

/* ---- To datetimes and intervals ---- */

static int to_datetime(const struct converter *converter, struct value *value)
{
    const struct type *to = converter->to;
    int64_t moment;
    if (type_is_text(converter->from)) {
        int scale;
        const char *fault = datetime_read(to->kind, value->bytes, &moment, &scale);
        if (fault != NULL) {
            int status = refuse(converter, value, ERR_BAD_DATETIME, "is not a valid");
            diag_append(converter->diag, "%s", fault);
            return status;
        }
    } else {
        moment = (int64_t)value->exact;
    }
    int64_t time = datetime_time(moment);
    if (to->kind == TYPE_DATE && time != 0 && converter->how == CONVERT_ASSIGN)
        return refuse(converter, value, ERR_BAD_DATETIME, "has a time of day, so it needs a CAST to become");

    /* The last moment of the type is the nearest to what would be rounded past it. */
    struct value_range range = value_range(to);
    int64_t excess = time % range.step;
    bool rounds_up = to->kind != TYPE_DATE && converter->how != CONVERT_CLOCK && 2 * excess >= range.step;
    moment = (to->kind == TYPE_TIME ? time : moment) - excess + (rounds_up ? range.step : 0);
    *value = value_exact(MIN(moment, range.greatest));
    return STATUS_OK;
}

static int to_interval(const struct converter *converter, struct value *value)
{
    const struct type *from = converter->from;
    const struct type *to = converter->to;
    if (type_is_text(from))
        return interval_read(converter->diag, ERR_BAD_INTERVAL, to, value->bytes, &value->exact);

    struct decfloat units = { value->exact, 0 };
    if (type_is_exact(from) &&
        !decfloat_multiply(decfloat_of(from, value), (struct decfloat){ interval_unit(to->first_field), 0 },
                           &units))
        return out_of_range(converter, value);
    struct value_range range = value_range(to);
    int128 amount = 0;
    exact_shift(units.coefficient, -units.scale, &amount);
    if (to->last_field != FIELD_SECOND) {
        if ((amount % range.step != 0 || units.scale > 0) && converter->how == CONVERT_ASSIGN)
            return refuse(converter, value, ERR_BAD_INTERVAL,
                          "has smaller fields, so it needs a CAST to become");
        amount -= amount % range.step;
    } else if (range.step == 1) {
        exact_shift_rounded(units.coefficient, -units.scale, &amount);
    } else {
        amount = exact_divide_rounded(amount, range.step) * range.step;
    }
    if (amount < range.least || amount > range.greatest)
        return out_of_range(converter, value);
    value->exact = amount;
    return STATUS_OK;
}

/* ---- To text ---- */

static int source_text(const struct converter *converter, const struct value *value, struct slice *text)
{
    if (type_representation(converter->from) != AS_BYTES) {
        struct value_text formatted = value_text(converter->from, value);
        *text = slice_of(arena_copy(converter->arena, formatted.text, formatted.length), formatted.length);
        TRY_ALLOC(text->data);
        return STATUS_OK;
    }
    *text = value->bytes;
    if (converter->from->kind == TYPE_BLOB && utf8_valid_prefix(text->data, text->length) != text->length)
        return refuse(converter, value, ERR_NOT_UTF8, "is not UTF-8, so it cannot become");
    return STATUS_OK;
}

/* Only a CAST of a string may cut more than blanks: part of a number or a date would be a wrong one. */
static int cut_to_length(const struct converter *converter, const struct value *value, struct slice *text)
{
    size_t kept = utf8_skip(text->data, text->length, (size_t)converter->to->length);
    if (text_without_padding(*text).length > kept) {
        if (converter->how == CONVERT_ASSIGN || type_representation(converter->from) != AS_BYTES)
            return diag_error(converter->diag, ERR_STRING_TOO_LONG, "%s has %zu characters, too many for %s.",
                              value_quote(converter->from, value).text, utf8_count(text->data, text->length),
                              type_name(converter->to).text);
        diag_warning(converter->diag, ERR_STRING_TOO_LONG, "A string was cut to fit %s.",
                     type_name(converter->to).text);
    }
    text->length = kept;
    return STATUS_OK;
}

static int pad_to_length(const struct converter *converter, struct slice *text)
{
    size_t count = utf8_count(text->data, text->length);
    if (count >= (size_t)converter->to->length)
        return STATUS_OK;
    size_t blanks = (size_t)converter->to->length - count;
    char *padded;
    TRY(text_make_room(converter->diag, converter->arena, text->length + blanks, &padded));
    if (text->length > 0)
        memcpy(padded, text->data, text->length);
    memset(padded + text->length, ' ', blanks);
    *text = slice_of(padded, text->length + blanks);
    return STATUS_OK;
}

static int to_text(const struct converter *converter, struct value *value)
{
    const struct type *to = converter->to;
    struct slice text;
    TRY(source_text(converter, value, &text));
    if (text.length > (size_t)to->length && (to->length > 0 || to->kind == TYPE_CHAR))
        TRY(cut_to_length(converter, value, &text));
    TRY(text_check_size(converter->diag, text.length));
    if (to->upshift && !converter->from->upshift)
        TRY(text_change_case(converter->diag, converter->arena, LETTERS_UPPER, &text));
    if (to->kind == TYPE_CHAR)
        TRY(pad_to_length(converter, &text));
    value->bytes = text;
    return STATUS_OK;
}

/* The common cases in which a value stays as it is. */
static bool is_unchanged(const struct type *from, const struct type *to, const struct value *value)
{
    switch (to->kind) {
    case TYPE_INTEGER:
        return type_is_exact(from) && from->scale == 0 && value->exact >= 0 && value->exact <= INT32_MAX;
    case TYPE_LARGEINT:
        return type_is_exact(from) && from->scale == 0 && exact_is_small(value->exact);
    case TYPE_VARCHAR:
        return type_is_text(from) && !to->upshift &&
               value->bytes.length <= (size_t)(to->length == 0 ? LIMIT_VALUE_BYTES : to->length);
    case TYPE_TIMESTAMP:
        return from->kind == TYPE_TIMESTAMP && from->scale <= to->scale;
    default:
        return false;
    }
}

/* The common case of a file's field: digits alone, few enough for any INTEGER. */
static bool read_plain_integer(const struct type *from, const struct type *to, struct value *value)
{
    enum {
        SAFE_DIGITS = 9
    };
    if ((to->kind != TYPE_INTEGER && to->kind != TYPE_LARGEINT) || !type_is_text(from) ||
        value->bytes.length == 0 || value->bytes.length > SAFE_DIGITS)
        return false;
    uint32_t number = 0;
    for (size_t i = 0; i < value->bytes.length; i++) {
        uint32_t digit = (uint32_t)(value->bytes.data[i] - '0');
        if (digit > 9)
            return false;
        number = number * 10 + digit;
    }
    value->exact = number;
    return true;
}

int value_convert(struct diag *diag, struct arena *arena, enum conversion how, const struct type *from,
                  const struct type *to, struct value *value)
{
    if (value->is_null || is_unchanged(from, to, value) || read_plain_integer(from, to, value))
        return STATUS_OK;

    struct converter converter = { .diag = diag, .arena = arena, .how = how, .from = from, .to = to };
    if (!value_can_cast(from, to) || from->kind == TYPE_UNKNOWN || to->kind == TYPE_UNKNOWN)
        return refuse(&converter, value, ERR_BAD_CAST, "cannot become");
    if (type_is_exact(to))
        return to_exact(&converter, value);
    if (type_is_text(to))
        return to_text(&converter, value);
    if (type_is_number(to))
        return to_real(&converter, value);
    if (type_is_datetime(to))
        return to_datetime(&converter, value);
    if (to->kind == TYPE_INTERVAL)
        return to_interval(&converter, value);
    if (to->kind == TYPE_BOOLEAN)
        return to_boolean(&converter, value);
    return text_check_size(diag, value->bytes.length);
}
