/* Comparing the old type of a column with its new one. */
#include "value/retype.h"

#include "value/key.h"

/* Both are kept as whole multiples of one unit. */
static bool count_alike(const struct type *a, const struct type *b)
{
    if (type_is_fixed(a) && type_is_fixed(b))
        return a->scale == b->scale;
    if (type_is_timestamp(a) && type_is_timestamp(b))
        return true;
    return a->kind == b->kind && (type_is_datetime(a) || (a->kind == TYPE_INTERVAL && type_compatible(a, b)));
}

static bool range_holds(struct value_range outer, struct value_range inner)
{
    return outer.least <= inner.least && inner.greatest <= outer.greatest && inner.step % outer.step == 0;
}

bool retype_keeps_keys(const struct type *from, const struct type *to)
{
    if (type_is_text(from) && type_is_text(to))
        return from->upshift || !to->upshift;
    return type_equal(from, to) || count_alike(from, to);
}

bool retype_only_widens(const struct type *from, const struct type *to)
{
    if (type_equal(from, to) || !retype_keeps_keys(from, to))
        return type_equal(from, to);
    if (type_is_text(from))
        return to->kind == TYPE_VARCHAR &&
               (to->length == 0 || (from->length != 0 && from->length <= to->length));
    return range_holds(value_range(to), value_range(from));
}

bool retype_is_readable(const struct type *from, const struct type *to)
{
    if (type_is_text(from) && type_is_text(to))
        return to->upshift || !from->upshift;
    if (type_is_fixed(from) && count_alike(from, to))
        return range_holds(key_search_range(from), value_range(to));
    return (from->kind == to->kind || !type_is_timestamp(from)) && retype_only_widens(to, from);
}

/* The type in which a text is read whole. */
static struct type finest_like(const struct type *type)
{
    struct type finest = type_is_exact(type) ? type_of(TYPE_DECFLOAT) : *type;
    if (type->kind == TYPE_TIME || type_is_timestamp(type) ||
        (type->kind == TYPE_INTERVAL && type->last_field == FIELD_SECOND))
        finest.scale = TYPE_MAX_FRACTION;
    return finest;
}

int retype_value(struct diag *diag, struct arena *arena, const struct type *from, const struct type *to,
                 struct value *value)
{
    struct type source = type_is_text(from) && !type_is_text(to) ? finest_like(to) : *from;
    if (type_is_text(from) && !type_is_text(to))
        TRY(value_convert(diag, arena, CONVERT_ASSIGN, from, &source, value));
    struct value before = *value;
    TRY(value_convert(diag, arena, CONVERT_ASSIGN, &source, to, value));
    if (value->is_null || type_is_text(to) || type_equal(&source, to))
        return STATUS_OK;
    struct value back = *value;
    TRY(value_convert(diag, arena, CONVERT_ASSIGN, to, &source, &back));
    if (value_comparator(&source, &source)(&source, &before, &source, &back) == 0)
        return STATUS_OK;
    return diag_error(diag, ERR_OVERFLOW, "%s would become %s in %s.", value_quote(&source, &before).text,
                      value_quote(to, value).text, type_name(to).text);
}
