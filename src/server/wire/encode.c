/* The values of a result in PostgreSQL's forms. Most are made from the engine's text, which is exact. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "server/wire/types.h"

/* Takes a number, and the one character after it. */
static int64_t take_field(const char **text)
{
    int64_t number = 0;
    for (; isdigit((unsigned char)**text); ++*text)
        number = 10 * number + (**text - '0');
    *text += **text != '\0';
    return number;
}

/* The microseconds of a fraction, if the character just taken was its point. */
static int64_t take_fraction(const char **text)
{
    int64_t fraction = 0;
    if ((*text)[-1] != '.')
        return 0;
    for (int64_t unit = MICROSECONDS / 10; isdigit((unsigned char)**text); unit /= 10)
        fraction += unit * (*(*text)++ - '0');
    *text += **text != '\0';
    return fraction;
}

static int64_t take_clock(const char **text)
{
    int64_t seconds = 3600 * take_field(text);
    for (int unit = 60; unit > 0 && (*text)[-1] == ':'; unit /= 60)
        seconds += unit * take_field(text);
    return seconds * MICROSECONDS + take_fraction(text);
}

static int64_t read_moment(const char *text, enum oid oid)
{
    if (oid == OID_TIME)
        return take_clock(&text);
    struct tm day = { .tm_year = (int)take_field(&text) - 1900 };
    day.tm_mon = (int)take_field(&text) - 1;
    day.tm_mday = (int)take_field(&text);
    int64_t moment = (timegm(&day) - EPOCH_2000) * MICROSECONDS;
    if (oid == OID_DATE)
        return moment / DAY;
    moment += take_clock(&text);
    int sign = text[-1] == '-' ? -1 : 1;
    return oid == OID_TIMESTAMPTZ ? moment - sign * take_clock(&text) : moment;
}

static void put_without_trailing_zeros(struct bytes *out, const char *text)
{
    size_t point = strcspn(text, ".");
    size_t end = text[point] == '\0' ? point : point + 1 + strspn(text + point + 1, "0123456789");
    size_t kept = end;
    while (kept > point && (text[kept - 1] == '0' || text[kept - 1] == '.'))
        kept--;
    put_bytes(out, text, kept);
    put_bytes(out, text + end, strlen(text + end));
}

struct interval {
    int64_t months;
    int64_t days;
    int64_t time;
    int sign;
};

static struct interval read_interval(const char *text, const mx_type *type)
{
    static const int64_t seconds[] = { [MX_HOUR] = 3600, [MX_MINUTE] = 60, [MX_SECOND] = 1 };
    struct interval interval = { .sign = text[0] == '-' ? -1 : 1 };
    text += text[0] == '-';
    for (enum mx_field field = type->first_field; field <= type->last_field; field++) {
        int64_t number = take_field(&text);
        if (field <= MX_MONTH)
            interval.months += field == MX_YEAR ? 12 * number : number;
        else if (field == MX_DAY)
            interval.days = number;
        else
            interval.time += number * seconds[field] * MICROSECONDS;
    }
    interval.time += take_fraction(&text);
    return interval;
}

static void put_interval_text(struct bytes *out, struct interval interval)
{
    static const char *const units[] = { "year", "mon", "day" };
    const int64_t counts[] = { interval.months / 12, interval.months % 12, interval.days };
    const char *gap = "";
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (counts[i] == 0)
            continue;
        put_format(out, "%s%" PRId64 " %s%s", gap, interval.sign * counts[i], units[i],
                   interval.sign * counts[i] == 1 ? "" : "s");
        gap = " ";
    }
    if (interval.time == 0 && gap[0] != '\0')
        return;
    char clock[64];
    int64_t seconds = interval.time / MICROSECONDS;
    (void)snprintf(clock, sizeof clock, "%s%s%02" PRId64 ":%02d:%02d.%06d", gap, interval.sign < 0 ? "-" : "",
                   seconds / 3600, (int)(seconds / 60 % 60), (int)(seconds % 60),
                   (int)(interval.time % MICROSECONDS));
    put_without_trailing_zeros(out, clock);
}

/* The digit that stands for this power of ten. */
static int digit_at(const char *text, int whole, int scale, int power)
{
    return power >= whole || -power > scale ? 0 : text[whole - power - (power >= 0)] - '0';
}

static void put_numeric(struct bytes *out, const char *text)
{
    bool is_negative = text[0] == '-';
    text += is_negative;
    int whole = (int)strcspn(text, ".");
    int scale = text[whole] == '\0' ? 0 : (int)strlen(text) - whole - 1;
    int groups[32];
    int count = 0;
    int weight = (whole - 1) / 4;
    for (int group = weight; group >= -(scale + 3) / 4 && count < (int)COUNT_OF(groups); group--) {
        groups[count] = 0;
        for (int power = 4 * group + 3; power >= 4 * group; power--)
            groups[count] = 10 * groups[count] + digit_at(text, whole, scale, power);
        if (count == 0 && groups[0] == 0)
            weight--;
        else
            count++;
    }
    while (count > 0 && groups[count - 1] == 0)
        count--;
    put_integer(out, 2, count);
    put_integer(out, 2, count == 0 ? 0 : weight);
    put_integer(out, 2, is_negative ? NUMERIC_NEGATIVE : 0);
    put_integer(out, 2, scale);
    for (int i = 0; i < count; i++)
        put_integer(out, 2, groups[i]);
}

static void put_uuid(struct bytes *out, const char *text)
{
    for (; text[0] != '\0'; text += 2 + (text[2] == '-'))
        put_integer(out, 1, strtol((const char[]){ text[0], text[1], '\0' }, NULL, 16));
}

static void put_binary(struct bytes *out, const mx_type *type, const char *text, size_t length)
{
    const struct wire_type *wire_type = type_for(type);
    if (wire_type->oid == OID_INTERVAL) {
        struct interval interval = read_interval(text, type);
        put_integer(out, 8, interval.sign * interval.time);
        put_integer(out, 4, interval.sign * interval.days);
        put_integer(out, 4, interval.sign * interval.months);
    } else if (wire_type->oid == OID_NUMERIC) {
        put_numeric(out, text);
    } else if (wire_type->oid == OID_UUID) {
        put_uuid(out, text);
    } else if (wire_type->size > 0) {
        put_integer(out, wire_type->size, read_moment(text, wire_type->oid));
    } else {
        put_bytes(out, "\1", wire_type->oid == OID_JSONB); /* its version */
        put_bytes(out, text, length);
    }
}

static void put_text(struct bytes *out, const mx_type *type, const char *text, size_t length)
{
    if (type->kind == MX_TYPE_BOOLEAN) {
        put_bytes(out, text[0] == 'T' ? "t" : "f", 1);
    } else if (type->kind == MX_TYPE_INTERVAL) {
        put_interval_text(out, read_interval(text, type));
    } else if (type->kind == MX_TYPE_TIME || type->kind == MX_TYPE_TIMESTAMP ||
               type->kind == MX_TYPE_TIMESTAMPTZ) {
        put_without_trailing_zeros(out, text);
    } else {
        put_bytes(out, text, length);
    }
}

static bool put_blob(struct bytes *out, mx_stmt *stmt, int column, bool is_binary)
{
    size_t length = 0;
    const unsigned char *blob = mx_column_blob(stmt, column, &length);
    put_bytes(out, is_binary ? (const void *)blob : "\\x", is_binary ? length : 2);
    for (size_t i = 0; !is_binary && i < length && bytes_reserve(out, 2); i++) {
        out->data[out->length++] = "0123456789abcdef"[blob[i] >> 4];
        out->data[out->length++] = "0123456789abcdef"[blob[i] & 15];
    }
    return blob != NULL;
}

static void put_float(struct bytes *out, int size, double number)
{
    union {
        double wide;
        float narrow;
        int64_t wide_bits;
        int32_t narrow_bits;
    } both = { .wide = number };
    if (size == sizeof both.narrow)
        both.narrow = (float)number;
    put_integer(out, size, size == sizeof both.narrow ? both.narrow_bits : both.wide_bits);
}

bool encode_value(struct bytes *out, mx_stmt *stmt, int column, bool is_binary)
{
    const mx_type *type = mx_column_type(stmt, column);
    const struct wire_type *wire_type = type_for(type);
    if (type->kind == MX_TYPE_BLOB)
        return put_blob(out, stmt, column, is_binary);
    if (is_binary && wire_type->kind <= MX_TYPE_LARGEINT) {
        put_integer(out, wire_type->size, mx_column_int64(stmt, column));
        return true;
    }
    if (is_binary && (type->kind == MX_TYPE_REAL || type->kind == MX_TYPE_DOUBLE)) {
        put_float(out, wire_type->size, mx_column_double(stmt, column));
        return true;
    }
    size_t length = 0;
    const char *text = mx_column_text(stmt, column, &length);
    if (text != NULL)
        (is_binary ? put_binary : put_text)(out, type, text, length);
    return text != NULL;
}
