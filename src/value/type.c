/* The table of types, and what can be asked of any type: its class, its name, whether it is valid, what it
 * is compatible with, and its stored form. What differs between families is in types/. */
#include "value/type.h"

#include <stdio.h>

#include "value/family.h"

enum {
    STORED_FIXED_SIZE = 5,
    STORED_UNSIGNED = 1,
    STORED_UPSHIFT = 2,
};

/* The members of struct type that a declaration chooses. */
enum {
    HAS_PRECISION = 1,
    HAS_SCALE = 2,
    HAS_DIGITS = HAS_PRECISION | HAS_SCALE,
    HAS_LENGTH = 4,
    HAS_FIELDS = 8 | HAS_DIGITS,
};

static const struct {
    int modifiers;
    int precision;
    int scale;
    const char *name;
    const char *standard_name;
} kinds[] = {
#define TYPE(kind, number, family, encoding, ...) [kind] = { __VA_ARGS__ },
#include "value/types.def"
#undef TYPE
};

static bool has_modifier(const struct type *type, int modifier)
{
    return (kinds[type->kind].modifiers & modifier) == modifier;
}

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
    return type_family(type) == &number_family;
}

bool type_is_text(const struct type *type)
{
    return type_family(type) == &string_family;
}

bool type_is_datetime(const struct type *type)
{
    return type_family(type) == &datetime_family;
}

bool type_is_timestamp(const struct type *type)
{
    return type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMPTZ;
}

bool type_is_binary(const struct type *type)
{
    return type_family(type) == &blob_family;
}

int type_digits(const struct type *type)
{
    return has_modifier(type, HAS_PRECISION) ? type->precision : kinds[type->kind].precision;
}

/* Only the members that the kind uses. */
static struct type essentials(const struct type *type)
{
    struct type result = {
        .kind = type->kind,
        .precision = type_digits(type),
        .scale = has_modifier(type, HAS_SCALE) ? type->scale : kinds[type->kind].scale,
        .length = has_modifier(type, HAS_LENGTH) ? type->length : 0,
        .is_unsigned = type->is_unsigned && type_is_exact(type),
        .upshift = type->upshift && type_is_text(type),
    };
    if (has_modifier(type, HAS_FIELDS)) {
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
    const struct type_family *family = type_family(a);
    return family == type_family(b) && (family->compatible == NULL || family->compatible(a, b));
}

bool type_common(const struct type *a, const struct type *b, struct type *common)
{
    if (!type_compatible(a, b))
        return false;
    if (a->kind == TYPE_UNKNOWN)
        *common = *b;
    else if (b->kind == TYPE_UNKNOWN || type_family(a)->common == NULL)
        *common = *a;
    else
        *common = type_family(a)->common(a, b);
    return true;
}

/* ---- Names ---- */

const char *type_field_name(enum datetime_field field)
{
    static const char *const names[] = { "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" };
    return names[field];
}

const char *type_kind_name(enum type_kind kind)
{
    return kinds[kind].name;
}

const char *type_standard_name(enum type_kind kind)
{
    return kinds[kind].standard_name;
}

struct type_name type_name(const struct type *type)
{
    if (type_family(type)->name != NULL)
        return type_family(type)->name(type);
    struct type_name name;
    snprintf(name.text, sizeof name.text, "%s", kinds[type->kind].name);
    return name;
}

/* ---- Validity ---- */

int type_check_modifier(struct diag *diag, const struct type *type, const char *what, int number, int least,
                        int greatest)
{
    if (number >= least && number <= greatest)
        return STATUS_OK;
    return diag_error(diag, ERR_BAD_TYPE, "The %s of %s must be from %d to %d.", what, type_name(type).text,
                      least, greatest);
}

int type_check(struct diag *diag, const struct type *type)
{
    if (type->is_unsigned && !type_is_exact(type))
        return diag_error(diag, ERR_BAD_TYPE, "%s cannot be UNSIGNED.", kinds[type->kind].name);
    if (type->upshift && !type_is_text(type))
        return diag_error(diag, ERR_BAD_TYPE, "%s cannot be UPSHIFT.", kinds[type->kind].name);
    return type_family(type)->check == NULL ? STATUS_OK : type_family(type)->check(diag, type);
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

int type_temporal_length(const struct type *type)
{
    int fraction = type->scale > 0 ? 1 + type->scale : 0;
    if (type->kind == TYPE_INTERVAL)
        return 1 + type->precision + 3 * (int)(type->last_field - type->first_field) + fraction;
    if (type->kind == TYPE_DATE || type->kind == TYPE_TIME)
        return type->kind == TYPE_DATE ? (int)strlen("yyyy-mm-dd") : (int)strlen("hh:mm:ss") + fraction;
    return (int)strlen("yyyy-mm-dd hh:mm:ss") + fraction +
           (type->kind == TYPE_TIMESTAMPTZ ? (int)strlen("+hh:mm") : 0);
}
