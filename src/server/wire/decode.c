/* Binding values that come in PostgreSQL's forms. Most become text, which the engine checks. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "server/wire/types.h"

static void put_clock(struct bytes *text, uint64_t time)
{
    uint64_t seconds = time / MICROSECONDS;
    put_format(text, "%02" PRIu64 ":%02d:%02d.%06d", seconds / 3600, (int)(seconds / 60 % 60),
               (int)(seconds % 60), (int)(time % MICROSECONDS));
}

static void spell_moment(struct bytes *text, enum oid oid, int64_t moment)
{
    int64_t time = oid == OID_DATE ? 0 : (moment % DAY + DAY) % DAY;
    int64_t days = oid == OID_DATE ? moment : moment / DAY - (moment % DAY < 0);
    struct tm day = { 0 };
    (void)gmtime_r(&(time_t){ EPOCH_2000 + days * (DAY / MICROSECONDS) }, &day);
    put_format(text, "%04d-%02d-%02d%s", day.tm_year + 1900, day.tm_mon + 1, day.tm_mday,
               oid == OID_DATE ? "" : " ");
    if (oid != OID_DATE)
        put_clock(text, (uint64_t)time);
    put_format(text, "%s", oid == OID_TIMESTAMPTZ ? "+00" : "");
}

static void spell_interval(struct bytes *text, struct reader *value)
{
    int64_t time = take_integer(value, 8);
    int64_t days = take_integer(value, 4);
    int64_t months = take_integer(value, 4);
    if (months != 0)
        put_format(text, "%" PRId64 " months ", months);
    if (months == 0 || days != 0 || time != 0) {
        put_format(text, "%" PRId64 " days %s", days, time < 0 ? "-" : "");
        put_clock(text, time < 0 ? -(uint64_t)time : (uint64_t)time);
    }
}

/* As digits and an exponent, so that no weight can make it long. */
static void spell_numeric(struct bytes *text, struct reader *value)
{
    int count = (int)take_integer(value, 2);
    int weight = (int)take_integer(value, 2);
    int64_t sign = take_integer(value, 2);
    (void)take_integer(value, 2);
    put_format(text, "%s0", sign == 0 ? "" : sign == NUMERIC_NEGATIVE ? "-" : "NaN or infinity ");
    for (int i = 0; i < count && !value->is_malformed; i++) {
        int group = (int)take_integer(value, 2);
        value->is_malformed |= group < 0 || group > 9999;
        put_format(text, "%04d", group);
    }
    put_format(text, "e%d", 4 * (weight + 1 - count));
}

static void spell_binary(struct bytes *text, const struct wire_type *type, struct reader *value)
{
    if (type->oid == OID_BOOL) {
        put_format(text, "%s", take_integer(value, 1) != 0 ? "TRUE" : "FALSE");
    } else if (type->oid == OID_NUMERIC) {
        spell_numeric(text, value);
    } else if (type->oid == OID_INTERVAL) {
        spell_interval(text, value);
    } else if (type->oid == OID_TIME) {
        put_clock(text, (uint64_t)take_integer(value, 8));
    } else if (type->oid == OID_UUID) {
        for (int i = 0; i < type->size; i++)
            put_format(text, "%02x", (unsigned)take_integer(value, 1) & 0xFFU);
    } else {
        spell_moment(text, type->oid, take_integer(value, type->size));
    }
}

static double take_float(struct reader *value, int size)
{
    union {
        int64_t wide_bits;
        int32_t narrow_bits;
        double wide;
        float narrow;
    } both = { .wide_bits = take_integer(value, size) };
    if (size == sizeof both.wide)
        return both.wide;
    both.narrow_bits = (int32_t)both.wide_bits;
    return both.narrow;
}

static int bind_binary(mx_stmt *stmt, int param, const struct wire_type *type, struct reader value,
                       struct bytes *text)
{
    if (type->kind == MX_TYPE_NULL || (type->size > 0 && value.left != (size_t)type->size) ||
        (type->oid == OID_JSONB && take_integer(&value, 1) != 1))
        return DECODE_MALFORMED;
    if (type->kind >= MX_TYPE_SMALLINT && type->kind <= MX_TYPE_LARGEINT)
        return mx_bind_int64(stmt, param, take_integer(&value, type->size));
    if (type->kind == MX_TYPE_REAL || type->kind == MX_TYPE_DOUBLE)
        return mx_bind_double(stmt, param, take_float(&value, type->size));
    if (type->oid == OID_BYTEA)
        return mx_bind_blob(stmt, param, value.next, value.left);
    if (type->size < 0 && type->oid != OID_NUMERIC)
        return mx_bind_text(stmt, param, value.next, value.left);
    spell_binary(text, type, &value);
    return reader_is_done(&value) && !text->is_failed ? mx_bind_text(stmt, param, text->data, text->length)
                                                      : DECODE_MALFORMED;
}

static void take_code(struct reader *value, size_t digits, int base, struct bytes *blob)
{
    char code[4] = "";
    char *end;
    const char *found = take_bytes(value, digits);
    memcpy(code, found == NULL ? "???" : found, digits);
    long number = strtol(code, &end, base);
    value->is_malformed |= end != code + digits || !isxdigit((unsigned char)code[0]) || number > UINT8_MAX;
    put_integer(blob, 1, number);
}

/* \x and hexadecimal digits, or else bytes among which a backslash is doubled or starts three octal digits.
 */
static int bind_bytea(mx_stmt *stmt, int param, struct reader value, struct bytes *blob)
{
    bool is_hexadecimal = value.left >= 2 && memcmp(value.next, "\\x", 2) == 0;
    (void)take_bytes(&value, is_hexadecimal ? 2 : 0);
    while (value.left > 0 && !value.is_malformed) {
        bool is_escape = !is_hexadecimal && value.next[0] == '\\' && take_bytes(&value, 1) != NULL;
        if (is_hexadecimal || (is_escape && (value.left == 0 || value.next[0] != '\\')))
            take_code(&value, is_hexadecimal ? 2 : 3, is_hexadecimal ? 16 : 8, blob);
        else
            put_bytes(blob, take_bytes(&value, 1), 1);
    }
    return value.is_malformed || blob->is_failed ? DECODE_MALFORMED
                                                 : mx_bind_blob(stmt, param, blob->data, blob->length);
}

/* Drivers send a date or a time with their zone, and more than the type has, and count on that being dropped.
 */
static struct reader without_surplus(struct reader value, enum oid oid)
{
    const size_t date = strlen("yyyy-mm-dd");
    bool has_date = value.left > date && value.next[4] == '-' && value.next[7] == '-' &&
                    strchr(" T", value.next[date]) != NULL;
    if (has_date && oid == OID_TIME)
        (void)take_bytes(&value, date + 1);
    size_t end = has_date && oid != OID_TIME ? date + 1 : 0;
    while (end < value.left && value.next[end] != '\0' && strchr("0123456789:. ", value.next[end]) != NULL)
        end++;
    bool has_zone = end < value.left && strchr("+-Z", value.next[end]) != NULL;
    if (has_date && oid == OID_DATE && (has_zone || end == value.left))
        value.left = date;
    else if (has_zone && (has_date || oid == OID_TIME))
        value.left = end;
    return value;
}

int decode_value(mx_stmt *stmt, int param, const struct wire_type *type, bool is_binary, struct reader value,
                 struct bytes *scratch)
{
    scratch->length = 0;
    if (is_binary)
        return bind_binary(stmt, param, type, value, scratch);
    if (type->oid == OID_BYTEA)
        return bind_bytea(stmt, param, value, scratch);
    if (type->oid == OID_DATE || type->oid == OID_TIME || type->oid == OID_TIMESTAMP)
        value = without_surplus(value, type->oid);
    return mx_bind_text(stmt, param, value.next, value.left);
}
