/* What a type is: its class, its name, whether it is valid, and its stored form. */
#include "value/type.h"

#include <stdio.h>

enum {
    MAX_UNSIGNED_PRECISION = 9,
    STORED_FIXED_SIZE = 5,
    STORED_UNSIGNED = 1,
    STORED_UPSHIFT = 2,
};

static const struct {
    const char *name;
    int precision;
    int scale;
} kinds[] = {
    [TYPE_UNKNOWN] = { "NULL", 0, 0 },
    [TYPE_BOOLEAN] = { "BOOLEAN", 0, 0 },
    [TYPE_SMALLINT] = { "SMALLINT", 5, 0 },
    [TYPE_INTEGER] = { "INT", 10, 0 },
    [TYPE_LARGEINT] = { "LARGEINT", 19, 0 },
    [TYPE_NUMERIC] = { "NUMERIC", 9, 0 },
    [TYPE_DECIMAL] = { "DECIMAL", 9, 0 },
    [TYPE_REAL] = { "REAL", 0, 0 },
    [TYPE_DOUBLE] = { "DOUBLE PRECISION", 0, 0 },
    [TYPE_CHAR] = { "CHAR", 0, 0 },
    [TYPE_VARCHAR] = { "VARCHAR", 0, 0 },
    [TYPE_BLOB] = { "BLOB", 0, 0 },
    [TYPE_DATE] = { "DATE", 0, 0 },
    [TYPE_TIME] = { "TIME", 0, 0 },
    [TYPE_TIMESTAMP] = { "TIMESTAMP", 0, TYPE_MAX_FRACTION },
    [TYPE_INTERVAL] = { "INTERVAL", 2, TYPE_MAX_FRACTION },
    [TYPE_DECFLOAT] = { "NUMERIC", TYPE_MAX_PRECISION, TYPE_MAX_PRECISION },
};

struct type type_of(enum type_kind kind)
{
    struct type type = { .kind = kind, .precision = kinds[kind].precision, .scale = kinds[kind].scale };
    if (kind == TYPE_CHAR)
        type.length = 1;
    if (kind == TYPE_INTERVAL) {
        type.first_field = FIELD_DAY;
        type.last_field = FIELD_SECOND;
    }
    return type;
}

bool type_is_integer(const struct type *type)
{
    return type->kind >= TYPE_SMALLINT && type->kind <= TYPE_LARGEINT;
}

bool type_is_fixed(const struct type *type)
{
    return type->kind >= TYPE_SMALLINT && type->kind <= TYPE_DECIMAL;
}

bool type_is_exact(const struct type *type)
{
    return type_is_fixed(type) || type->kind == TYPE_DECFLOAT;
}

bool type_is_number(const struct type *type)
{
    return type_is_exact(type) || type_representation(type) == AS_REAL;
}

bool type_is_text(const struct type *type)
{
    return type->kind == TYPE_CHAR || type->kind == TYPE_VARCHAR;
}

bool type_is_datetime(const struct type *type)
{
    return type->kind >= TYPE_DATE && type->kind <= TYPE_TIMESTAMP;
}

int type_digits(const struct type *type)
{
    return type_is_integer(type) || type->kind == TYPE_DECFLOAT ? kinds[type->kind].precision
                                                                : type->precision;
}

/* Only the members that the kind uses. */
static struct type essentials(const struct type *type)
{
    struct type result = { .kind = type->kind };
    if (type_is_exact(type)) {
        result.precision = type_digits(type);
        result.scale =
            type->kind == TYPE_NUMERIC || type->kind == TYPE_DECIMAL ? type->scale : kinds[type->kind].scale;
        result.is_unsigned = type->is_unsigned;
    } else if (type_is_text(type)) {
        result.length = type->length;
        result.upshift = type->upshift;
    } else if (type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP) {
        result.scale = type->scale;
    } else if (type->kind == TYPE_INTERVAL) {
        result.precision = type->precision;
        result.scale = type->last_field == FIELD_SECOND ? type->scale : 0;
        result.first_field = type->first_field;
        result.last_field = type->last_field;
    }
    return result;
}

static bool same_members(struct type a, struct type b)
{
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale && a.length == b.length &&
           a.is_unsigned == b.is_unsigned && a.upshift == b.upshift && a.first_field == b.first_field &&
           a.last_field == b.last_field;
}

bool type_equal(const struct type *a, const struct type *b)
{
    return a->kind == b->kind && same_members(essentials(a), essentials(b));
}

bool type_compatible(const struct type *a, const struct type *b)
{
    if (a->kind == TYPE_UNKNOWN || b->kind == TYPE_UNKNOWN)
        return true;
    if (type_is_number(a))
        return type_is_number(b);
    if (type_is_text(a))
        return type_is_text(b);
    if (type_is_datetime(a))
        return type_is_datetime(b) && (a->kind == TYPE_TIME) == (b->kind == TYPE_TIME);
    if (a->kind == TYPE_INTERVAL && b->kind == TYPE_INTERVAL)
        return (a->first_field <= FIELD_MONTH) == (b->first_field <= FIELD_MONTH);
    return a->kind == b->kind;
}

/* ---- Names ---- */

const char *type_field_name(enum datetime_field field)
{
    static const char *const names[] = { "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" };
    return names[field];
}

static struct type_name interval_name(const struct type *type)
{
    struct type_name name;
    const char *first = type_field_name(type->first_field);
    if (type->first_field == FIELD_SECOND && type->last_field == FIELD_SECOND)
        snprintf(name.text, sizeof name.text, "INTERVAL SECOND(%d, %d)", type->precision, type->scale);
    else if (type->first_field == type->last_field)
        snprintf(name.text, sizeof name.text, "INTERVAL %s(%d)", first, type->precision);
    else if (type->last_field == FIELD_SECOND)
        snprintf(name.text, sizeof name.text, "INTERVAL %s(%d) TO SECOND(%d)", first, type->precision,
                 type->scale);
    else
        snprintf(name.text, sizeof name.text, "INTERVAL %s(%d) TO %s", first, type->precision,
                 type_field_name(type->last_field));
    return name;
}

struct type_name type_name(const struct type *type)
{
    if (type->kind == TYPE_INTERVAL)
        return interval_name(type);

    struct type_name name;
    const char *kind = kinds[type->kind].name;
    const char *sign = type->is_unsigned ? " UNSIGNED" : "";
    const char *upshift = type->upshift ? " UPSHIFT" : "";
    if (type->kind == TYPE_NUMERIC || type->kind == TYPE_DECIMAL)
        snprintf(name.text, sizeof name.text, "%s(%d, %d)%s", kind, type->precision, type->scale, sign);
    else if (type->kind == TYPE_VARCHAR && type->length == 0)
        snprintf(name.text, sizeof name.text, "TEXT%s", upshift);
    else if (type_is_text(type))
        snprintf(name.text, sizeof name.text, "%s(%d)%s", kind, type->length, upshift);
    else if (type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP)
        snprintf(name.text, sizeof name.text, "%s(%d)", kind, type->scale);
    else
        snprintf(name.text, sizeof name.text, "%s%s", kind, sign);
    return name;
}

/* ---- Validity ---- */

static int check_between(struct diag *diag, const struct type *type, const char *what, int number, int least,
                         int greatest)
{
    if (number >= least && number <= greatest)
        return STATUS_OK;
    return diag_error(diag, ERR_BAD_TYPE, "The %s of %s must be from %d to %d.", what, type_name(type).text,
                      least, greatest);
}

static int check_decimal(struct diag *diag, const struct type *type)
{
    if (type->precision > TYPE_MAX_PRECISION)
        return diag_error(diag, ERR_PRECISION_TOO_LARGE, "The precision of %s is too large; the most is %d.",
                          type_name(type).text, TYPE_MAX_PRECISION);
    TRY(check_between(diag, type, "precision", type->precision, 1, TYPE_MAX_PRECISION));
    TRY(check_between(diag, type, "scale", type->scale, 0, type->precision));
    if (type->is_unsigned && type->precision > MAX_UNSIGNED_PRECISION)
        return diag_error(diag, ERR_UNSIGNED_PRECISION, "%s must be signed, as it has more than %d digits.",
                          type_name(type).text, MAX_UNSIGNED_PRECISION);
    return STATUS_OK;
}

static int check_interval(struct diag *diag, const struct type *type)
{
    bool mixes_months_and_days = type->first_field <= FIELD_MONTH && type->last_field > FIELD_MONTH;
    if (type->first_field > type->last_field || mixes_months_and_days)
        return diag_error(diag, ERR_BAD_TYPE,
                          "There is no INTERVAL %s TO %s. The fields run from larger to smaller, within "
                          "YEAR TO MONTH or within DAY TO SECOND.",
                          type_field_name(type->first_field), type_field_name(type->last_field));
    TRY(check_between(diag, type, "leading precision", type->precision, 1, TYPE_MAX_INTERVAL_PRECISION));
    return check_between(diag, type, "fraction digits", type->scale, 0,
                         type->last_field == FIELD_SECOND ? TYPE_MAX_FRACTION : 0);
}

int type_check(struct diag *diag, const struct type *type)
{
    if (type->is_unsigned && !type_is_exact(type))
        return diag_error(diag, ERR_BAD_TYPE, "%s cannot be UNSIGNED.", kinds[type->kind].name);
    if (type->upshift && !type_is_text(type))
        return diag_error(diag, ERR_BAD_TYPE, "%s cannot be UPSHIFT.", kinds[type->kind].name);
    switch (type->kind) {
    case TYPE_LARGEINT:
        if (type->is_unsigned)
            return diag_error(diag, ERR_UNSIGNED_PRECISION,
                              "LARGEINT must be signed. NUMERIC(20) holds every unsigned 64-bit number.");
        return STATUS_OK;
    case TYPE_NUMERIC:
    case TYPE_DECIMAL:
        return check_decimal(diag, type);
    case TYPE_CHAR:
    case TYPE_VARCHAR:
        if (type->kind == TYPE_VARCHAR && type->length == 0)
            return STATUS_OK;
        return check_between(diag, type, "length", type->length, 1, TYPE_MAX_LENGTH);
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return check_between(diag, type, "fraction digits", type->scale, 0, TYPE_MAX_FRACTION);
    case TYPE_INTERVAL:
        return check_interval(diag, type);
    default:
        return STATUS_OK;
    }
}

/* ---- Stored form ---- */

int type_encode(struct buffer *out, const struct type *type)
{
    struct type stored = essentials(type);
    char bytes[STORED_FIXED_SIZE + VARINT_MAX_SIZE] = {
        (char)stored.kind,
        (char)((stored.is_unsigned ? STORED_UNSIGNED : 0) | (stored.upshift ? STORED_UPSHIFT : 0)),
        (char)stored.precision,
        (char)stored.scale,
        (char)(stored.first_field << 4 | stored.last_field),
    };
    size_t length_size = put_varint(bytes + STORED_FIXED_SIZE, (uint64_t)stored.length);
    return buffer_append(out, bytes, STORED_FIXED_SIZE + length_size);
}

static bool is_storable(const struct type *type)
{
    if (!same_members(*type, essentials(type)))
        return false;
    if (type->kind == TYPE_CHAR && type->length == 0)
        return true; /* the type of '', which a query can hand to a column */
    struct diag unheard;
    diag_clear(&unheard);
    return type_check(&unheard, type) == STATUS_OK;
}

bool type_decode(struct slice *in, struct type *type)
{
    if (in->length < STORED_FIXED_SIZE)
        return false;
    const unsigned char *bytes = (const unsigned char *)in->data;
    struct slice rest = slice_from(*in, STORED_FIXED_SIZE);
    uint64_t length;
    if (!take_varint(&rest, &length) || length > TYPE_MAX_LENGTH)
        return false;
    if (bytes[0] >= COUNT_OF(kinds) || bytes[1] > (STORED_UNSIGNED | STORED_UPSHIFT) ||
        bytes[4] >> 4 > FIELD_SECOND || (bytes[4] & 0xF) > FIELD_SECOND)
        return false;

    *type = (struct type){
        .kind = (enum type_kind)bytes[0],
        .is_unsigned = (bytes[1] & STORED_UNSIGNED) != 0,
        .upshift = (bytes[1] & STORED_UPSHIFT) != 0,
        .precision = bytes[2],
        .scale = bytes[3],
        .first_field = (enum datetime_field)(bytes[4] >> 4),
        .last_field = (enum datetime_field)(bytes[4] & 0xF),
        .length = (int)length,
    };
    *in = rest;
    return is_storable(type);
}
