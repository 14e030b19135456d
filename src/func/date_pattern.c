/* Formatting a datetime by a pattern of TO_CHAR: the table of its elements, such as YYYY and HH24, and
 * what each prints. */
#include "func/date_pattern.h"

#include <stdlib.h>
#include <sys/param.h>

#include "value/datetime.h"
#include "value/exact.h"
#include "value/scan.h"
#include "value/text.h"
#include "value/zone.h"
#include "value/zone_rules.h"

/* Those of the date come first. */
enum quantity {
    YEAR,
    QUARTER,
    MONTH,
    DAY,
    DAY_OF_WEEK,
    DAY_OF_YEAR,
    WEEK_OF_YEAR,
    ISO_YEAR,
    ISO_WEEK,
    ISO_DAY,
    HOUR,
    HOUR_OF_12,
    HALF_OF_DAY,
    MINUTE,
    SECOND,
    MILLISECONDS,
    MICROSECONDS,
    FRACTION,
    ZONE,
    OFFSET,
    OFFSET_HOURS,
    OFFSET_MINUTES,
    QUANTITY_COUNT
};

enum {
    WHOLE_NAME = 9
};

static const char *const months[] = { "january", "february", "march",     "april",   "may",      "june",
                                      "july",    "august",   "september", "october", "november", "december" };
static const char *const days[] = { "sunday",   "monday", "tuesday", "wednesday",
                                    "thursday", "friday", "saturday" };
static const char *const halves[] = { "am", "pm" };

/* The first that matches is taken, so a spelling stands before those that it starts with. */
static const struct element {
    const char *spelling;
    enum quantity quantity;
    int width;                /* digits, or the most letters; 0 for a fraction, whose digits may follow it */
    const char *const *names; /* if it is written as one; the quantity counts from 1 */
} elements[] = {
    { "yyyy", YEAR, 4, NULL },
    { "yy", YEAR, 2, NULL },
    { "q", QUARTER, 1, NULL },
    { "month", MONTH, WHOLE_NAME, months },
    { "mon", MONTH, 3, months },
    { "mm", MONTH, 2, NULL },
    { "day", DAY_OF_WEEK, WHOLE_NAME, days },
    { "dy", DAY_OF_WEEK, 3, days },
    { "ddd", DAY_OF_YEAR, 3, NULL },
    { "dd", DAY, 2, NULL },
    { "d", DAY_OF_WEEK, 1, NULL },
    { "hh24", HOUR, 2, NULL },
    { "hh12", HOUR_OF_12, 2, NULL },
    { "hh", HOUR_OF_12, 2, NULL },
    { "am", HALF_OF_DAY, 2, halves },
    { "pm", HALF_OF_DAY, 2, halves },
    { "mi", MINUTE, 2, NULL },
    { "ss", SECOND, 2, NULL },
    { "ff", FRACTION, 0, NULL },
    { "ms", MILLISECONDS, 3, NULL },
    { "us", MICROSECONDS, 6, NULL },
    { "ww", WEEK_OF_YEAR, 2, NULL },
    { "iyyy", ISO_YEAR, 4, NULL },
    { "iw", ISO_WEEK, 2, NULL },
    { "id", ISO_DAY, 1, NULL },
    { "tzh", OFFSET_HOURS, 2, NULL },
    { "tzm", OFFSET_MINUTES, 2, NULL },
    { "tz", ZONE, 0, NULL },
    { "of", OFFSET, 0, NULL },
};

struct writer {
    struct diag *diag;
    const struct type *type;
    int64_t quantities[QUANTITY_COUNT];
    struct zone_period period;
    struct slice rest; /* of the pattern */
    char *out;
    size_t size;
};

static void measure(int64_t quantities[QUANTITY_COUNT], int64_t moment)
{
    struct date date = datetime_date(moment);
    int64_t time = datetime_time(moment);
    quantities[YEAR] = date.year;
    quantities[QUARTER] = (date.month + 2) / 3;
    quantities[MONTH] = date.month;
    quantities[DAY] = date.day;
    quantities[DAY_OF_WEEK] = datetime_day_of_week(moment);
    quantities[DAY_OF_YEAR] = datetime_day_of_year(moment);
    quantities[HOUR] = time / MICROSECONDS_PER_HOUR;
    quantities[HOUR_OF_12] = (quantities[HOUR] + 11) % 12 + 1;
    quantities[HALF_OF_DAY] = quantities[HOUR] / 12 + 1;
    quantities[MINUTE] = time / MICROSECONDS_PER_MINUTE % 60;
    quantities[SECOND] = time / MICROSECONDS_PER_SECOND % 60;
    quantities[FRACTION] = quantities[MICROSECONDS] = time % MICROSECONDS_PER_SECOND;
    quantities[MILLISECONDS] = quantities[MICROSECONDS] / 1000;
    quantities[WEEK_OF_YEAR] = (quantities[DAY_OF_YEAR] + 6) / 7;
    struct date iso = datetime_iso_date(moment);
    quantities[ISO_YEAR] = iso.year;
    quantities[ISO_WEEK] = iso.month;
    quantities[ISO_DAY] = iso.day;
}

static void put(struct writer *writer, const char *data, size_t size)
{
    if (writer->out != NULL)
        memcpy(writer->out + writer->size, data, size);
    writer->size += size;
}

/* The first letter takes the case of the element's first, and the others that of its second. */
static void put_name(struct writer *writer, const char *name, int width, const char *as_written)
{
    for (int i = 0; i < width && name[i] != '\0'; i++) {
        char letter = text_ascii_case(name[i], as_written[i > 0] < 'a' ? LETTERS_UPPER : LETTERS_LOWER);
        put(writer, &letter, 1);
    }
}

static int take_fraction_width(struct writer *writer)
{
    for (int width = 1; width <= TYPE_MAX_FRACTION; width++) {
        if (scan_byte(&writer->rest, (char)('0' + width)))
            return width;
    }
    return writer->type->scale > 0 ? writer->type->scale : TYPE_MAX_FRACTION;
}

static void put_zone(struct writer *writer, enum quantity quantity)
{
    int offset = writer->period.offset;
    struct value_text text = { .length = 0 };
    if (quantity == ZONE)
        text.length = (size_t)(stpcpy(text.text, writer->period.abbreviation) - text.text);
    else if (quantity == OFFSET_MINUTES)
        datetime_append_field(&text, '\0', abs(offset) / 60 % 60, 2);
    else
        datetime_append_offset(&text, offset);
    put(writer, text.text, quantity == OFFSET_HOURS ? strlen("+00") : text.length);
}

static int put_element(struct writer *writer, const struct element *element, const char *as_written,
                       bool is_bare)
{
    if (writer->type->kind == TYPE_TIME && element->quantity < HOUR)
        return diag_error(writer->diag, ERR_BAD_ARGUMENT,
                          "A TIME has no date, so its format cannot have %.*s.",
                          (int)strlen(element->spelling), as_written);
    int64_t number = writer->quantities[element->quantity];
    int width = element->width;
    if (element->quantity >= ZONE) {
        put_zone(writer, element->quantity);
        return STATUS_OK;
    }
    if (element->names != NULL) {
        put_name(writer, element->names[number - 1], width, as_written);
        return STATUS_OK;
    }
    if (element->quantity == FRACTION) {
        width = take_fraction_width(writer);
        number /= datetime_fraction_step(width);
    }
    struct value_text digits = { .length = 0 };
    datetime_append_field(&digits, '\0', number, width);
    size_t zeros =
        is_bare && element->quantity < MILLISECONDS ? MIN(strspn(digits.text, "0"), digits.length - 1) : 0;
    put(writer, digits.text + zeros, digits.length - zeros);
    return STATUS_OK;
}

static int put_quoted(struct writer *writer)
{
    struct slice rest = writer->rest;
    const char *end = memchr(rest.data, '"', rest.length);
    if (end == NULL)
        return diag_error(writer->diag, ERR_BAD_ARGUMENT, "The format has no closing \" after %s.",
                          value_quote_text(rest).text);
    put(writer, rest.data, (size_t)(end - rest.data));
    writer->rest = slice_from(rest, (size_t)(end - rest.data) + 1);
    return STATUS_OK;
}

static int put_next(struct writer *writer)
{
    const char *next = writer->rest.data;
    if (scan_byte(&writer->rest, '"'))
        return put_quoted(writer);
    char lower = text_ascii_case(*next, LETTERS_LOWER);
    if ((lower < 'a' || lower > 'z') && (lower < '0' || lower > '9')) {
        put(writer, next, 1);
        writer->rest = slice_from(writer->rest, 1);
        return STATUS_OK;
    }
    bool is_bare = scan_word(&writer->rest, "fm");
    next = writer->rest.data;
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        if (scan_word(&writer->rest, elements[i].spelling))
            return put_element(writer, &elements[i], next, is_bare);
    }
    return diag_error(
        writer->diag, ERR_BAD_ARGUMENT,
        "The format has no known element at %s. Write YYYY, YY, Q, MM, MON, MONTH, DD, DDD, D, DY, DAY, "
        "WW, IYYY, IW, ID, HH24, HH12, AM, MI, SS, FF, MS, US, TZ or OF, and other text in double quotes.",
        value_quote_text(writer->rest).text);
}

int date_pattern_write(struct diag *diag, struct slice pattern, const struct type *type, int64_t moment,
                       char *out, size_t *size)
{
    struct writer writer = { .diag = diag, .type = type, .rest = pattern };
    writer.out = out;
    writer.period = zone_period(type->zone, moment);
    measure(writer.quantities, datetime_local(type, moment));
    while (writer.rest.length > 0)
        TRY(put_next(&writer));
    *size = writer.size;
    return STATUS_OK;
}
