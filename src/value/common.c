/* The type that holds the values of two others. */
#include <sys/param.h>

#include "value/arithmetic.h"
#include "value/interval.h"

/* CHARs of different lengths meet as VARCHAR, so that neither gains blanks. */
static struct type common_text(const struct type *a, const struct type *b)
{
    struct type type = type_of(TYPE_VARCHAR);
    bool is_unbounded =
        (a->kind == TYPE_VARCHAR && a->length == 0) || (b->kind == TYPE_VARCHAR && b->length == 0);
    if (a->kind == TYPE_CHAR && b->kind == TYPE_CHAR && a->length == b->length)
        type.kind = TYPE_CHAR;
    type.length = is_unbounded ? 0 : MAX(a->length, b->length);
    type.upshift = a->upshift && b->upshift;
    return type;
}

static struct type common_of_compatible(const struct type *a, const struct type *b)
{
    if (a->kind == TYPE_UNKNOWN)
        return *b;
    if (b->kind == TYPE_UNKNOWN)
        return *a;
    if (type_is_exact(a) && type_is_exact(b))
        return arithmetic_common_type(a, b);
    if (type_is_number(a))
        return type_of(a->kind == b->kind ? a->kind : TYPE_DOUBLE);
    if (type_is_text(a))
        return common_text(a, b);
    if (type_is_datetime(a))
        return (struct type){ .kind = a->kind == b->kind ? a->kind : TYPE_TIMESTAMP,
                              .scale = MAX(a->scale, b->scale) };
    return a->kind == TYPE_INTERVAL ? interval_common_type(a, b) : *a;
}

bool type_common(const struct type *a, const struct type *b, struct type *common)
{
    if (!type_compatible(a, b))
        return false;
    *common = common_of_compatible(a, b);
    return true;
}
