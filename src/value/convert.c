/* Assignment and CAST. The commonest conversions are settled here, and the rest by the family of the
 * target type. Extra fraction digits are rounded and trailing blanks dropped; nothing else is lost unless
 * a CAST asks for it. */
#include "value/exact.h"
#include "value/family.h"

/* A number or a boolean is read from the text of a JSON value. */
static bool is_parsed(const struct type *from, const struct type *to)
{
    return type_is_text(from) ||
           (from->kind == TYPE_JSON && (type_is_number(to) || to->kind == TYPE_BOOLEAN));
}

bool value_can_cast(const struct type *from, const struct type *to)
{
    const struct type_family *family = type_family(to);
    return type_compatible(from, to) || is_parsed(from, to) ||
           (family->casts_from != NULL && family->casts_from(from, to));
}

int convert_refuse(const struct converter *converter, const struct value *value, enum error_number number,
                   const char *complaint)
{
    return diag_error(converter->diag, number, "%s %s %s.", value_quote(converter->from, value).text,
                      complaint, type_name(converter->to).text);
}

int convert_out_of_range(const struct converter *converter, const struct value *value)
{
    return convert_refuse(converter, value, ERR_OVERFLOW, "is out of range for");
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
    case TYPE_BLOB:
        return from->kind == TYPE_BLOB && value->bytes.length <= LIMIT_VALUE_BYTES;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return type_is_timestamp(from) && from->scale <= to->scale;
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

static int unify(struct diag *diag, struct arena *arena, const struct type *from, const struct type *to,
                 struct value *value)
{
    struct type roomy = *to;
    if (to->kind == TYPE_VARCHAR)
        roomy.length = 0;
    else if (type_is_fixed(to))
        roomy = (struct type){ .kind = TYPE_NUMERIC, .precision = TYPE_MAX_PRECISION, .scale = to->scale };
    return value_convert(diag, arena, CONVERT_ASSIGN, from, &roomy, value);
}

int value_convert(struct diag *diag, struct arena *arena, enum conversion how, const struct type *from,
                  const struct type *to, struct value *value)
{
    if (value->is_null || is_unchanged(from, to, value) || read_plain_integer(from, to, value))
        return STATUS_OK;
    if (how == CONVERT_UNIFY)
        return unify(diag, arena, from, to, value);

    struct converter converter = { .diag = diag, .arena = arena, .how = how, .from = from, .to = to };
    if (!value_can_cast(from, to) || from->kind == TYPE_UNKNOWN || to->kind == TYPE_UNKNOWN)
        return convert_refuse(&converter, value, ERR_BAD_CAST, "cannot become");
    convert_fn *convert = is_parsed(from, to) ? type_family(to)->parse : type_family(to)->cast;
    return convert == NULL ? STATUS_OK : convert(&converter, value);
}
