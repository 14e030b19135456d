/* JSON, held as the canonical text that value/json.h describes. */
#include "value/json.h"
#include "value/family.h"

static int compare(const struct type *a_type, const struct value *a, const struct type *b_type,
                   const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return json_compare(a->bytes, b->bytes);
}

static int parse(const struct converter *converter, struct value *value)
{
    return json_parse(converter->diag, converter->arena, value->bytes, &value->bytes);
}

const struct type_family json_family = {
    .compare = compare,
    .parse = parse,
};
