/* BOOLEAN, held as 0 or 1. */
#include "value/family.h"
#include "value/scan.h"

static struct value_range range(const struct type *type)
{
    (void)type;
    return (struct value_range){ .least = false, .greatest = true, .step = 1 };
}

static struct value_text text(const struct type *type, const struct value *value)
{
    (void)type;
    return value->exact != 0 ? (struct value_text){ "TRUE", 4 } : (struct value_text){ "FALSE", 5 };
}

static struct value_quote quote(const struct type *type, const struct value *value)
{
    (void)type;
    return value->exact != 0 ? (struct value_quote){ "TRUE" } : (struct value_quote){ "FALSE" };
}

static int parse(const struct converter *converter, struct value *value)
{
    struct slice in = scan_trim(value->bytes);
    bool is_true = scan_word(&in, "true") || scan_word(&in, "t") || scan_byte(&in, '1');
    bool is_known = is_true || scan_word(&in, "false") || scan_word(&in, "f") || scan_byte(&in, '0');
    if (!is_known || in.length > 0)
        return convert_refuse(converter, value, ERR_BAD_STRING,
                              "is neither TRUE nor FALSE, so it cannot become");
    *value = value_exact(is_true);
    return STATUS_OK;
}

const struct type_family boolean_family = {
    .range = range,
    .compare = value_compare_integers,
    .text = text,
    .quote = quote,
    .parse = parse,
};
