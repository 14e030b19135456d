/* What can be done with a value of any type: comparing it, printing it and copying it. Most of it is
 * dispatch to the family of the type. */
#include "value/value.h"

#include <stdio.h>
#include <unistr.h>

#include "value/decfloat.h"
#include "value/family.h"
#include "value/text.h"

enum {
    QUOTED_BYTES = 100 /* of a long text, about this much is shown */
};

struct value_range value_range(const struct type *type)
{
    return type_family(type)->range(type);
}

long double value_long_real(const struct type *type, const struct value *value)
{
    if (type_representation(type) == AS_REAL)
        return value->real;
    return decfloat_long_real(decfloat_of(type, value));
}

int value_keep(struct arena *arena, const struct type *type, struct value *value)
{
    if (value->is_null || type_representation(type) != AS_BYTES)
        return STATUS_OK;
    const char *copy =
        value->bytes.length == 0 ? "" : arena_copy(arena, value->bytes.data, value->bytes.length);
    TRY_ALLOC(copy);
    value->bytes.data = copy;
    return STATUS_OK;
}

/* ---- Comparing ---- */

int value_compare_integers(const struct type *a_type, const struct value *a, const struct type *b_type,
                           const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return exact_order(a->exact, b->exact);
}

value_compare_fn *value_comparator(const struct type *a_type, const struct type *b_type)
{
    const struct type_family *family = type_family(a_type);
    return family->compare != NULL ? family->compare : family->comparator(a_type, b_type);
}

/* ---- Printing ---- */

struct value_text value_text(const struct type *type, const struct value *value)
{
    return type_family(type)->text(type, value);
}

int value_format(struct buffer *out, const struct type *type, const struct value *value)
{
    if (type_family(type)->format != NULL)
        return type_family(type)->format(out, value);
    if (type_representation(type) == AS_BYTES)
        return buffer_append_slice(out, value->bytes);
    struct value_text text = value_text(type, value);
    return buffer_append(out, text.text, text.length);
}

struct value_quote value_quote(const struct type *type, const struct value *value)
{
    if (value->is_null)
        return (struct value_quote){ "NULL" };
    const struct type_family *family = type_family(type);
    return family->quote != NULL ? family->quote(type, value) : value_quote_text(value->bytes);
}

/* The size of the character at the front of `text`, or 0 if it is a control character or not UTF-8. */
static size_t printable_size(struct slice text)
{
    uint32_t code_point;
    int size = u8_mbtoucr(&code_point, (const uint8_t *)text.data, text.length);
    return size < 0 || code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0) ? 0 : (size_t)size;
}

/* A message may reach a terminal, so what is not printable is shown as \xNN. */
struct value_quote value_quote_text(struct slice text)
{
    struct value_quote quote = { "'" };
    size_t length = 1;
    while (text.length > 0 && length < QUOTED_BYTES) {
        size_t size = printable_size(text);
        if (size == 0) {
            quote.text[length++] = '\\';
            quote.text[length++] = 'x';
            text_put_hex(quote.text + length, slice_of(text.data, 1));
            length += 2;
        } else {
            if (text.data[0] == '\'')
                quote.text[length++] = '\'';
            memcpy(quote.text + length, text.data, size);
            length += size;
        }
        text = slice_from(text, size == 0 ? 1 : size);
    }
    snprintf(quote.text + length, sizeof quote.text - length, "%s'", text.length > 0 ? "..." : "");
    return quote;
}
