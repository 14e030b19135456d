/* Values as text: plainly, and as literals for messages. */
#include <stdio.h>

#include "base/utf8.h"
#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/interval.h"
#include "value/numeral.h"
#include "value/text.h"

enum {
    QUOTED_BYTES = 100 /* of a long text, about this much is shown */
};

struct value_text value_text(const struct type *type, const struct value *value)
{
    if (type_is_datetime(type))
        return datetime_format(type, (int64_t)value->exact);
    if (type->kind == TYPE_INTERVAL)
        return interval_format(type, value->exact);
    if (type->kind == TYPE_BOOLEAN)
        return value->exact != 0 ? (struct value_text){ "TRUE", 4 } : (struct value_text){ "FALSE", 5 };

    struct value_text out;
    if (type_representation(type) == AS_REAL)
        out.length = numeral_format_real(out.text, value->real, type->kind);
    else
        out.length = exact_format(out.text, value->exact, decfloat_of(type, value).scale);
    return out;
}

int value_format(struct buffer *out, const struct type *type, const struct value *value)
{
    if (type_is_text(type))
        return buffer_append_slice(out, value->bytes);
    if (type->kind != TYPE_BLOB) {
        struct value_text text = value_text(type, value);
        return buffer_append(out, text.text, text.length);
    }
    TRY(buffer_reserve(out, value->bytes.length * 2));
    text_put_hex(out->data + out->length, value->bytes);
    out->length += value->bytes.length * 2;
    return STATUS_OK;
}

/* The size of the character at the front of `text`, or 0 if it is a control character or not UTF-8. */
static size_t printable_size(struct slice text)
{
    uint32_t code_point;
    size_t size = utf8_decode(text.data, text.length, &code_point);
    bool is_control = code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0);
    return is_control || utf8_valid_prefix(text.data, size) != size ? 0 : size;
}

static void close_quote(struct value_quote *quote, size_t length, bool is_shortened)
{
    snprintf(quote->text + length, sizeof quote->text - length, "%s'", is_shortened ? "..." : "");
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
    close_quote(&quote, length, text.length > 0);
    return quote;
}

static struct value_quote quote_blob(struct slice bytes)
{
    struct value_quote quote = { "X'" };
    size_t length = 2;
    size_t shown = 0;
    for (; shown < bytes.length && length < QUOTED_BYTES; shown++, length += 2)
        text_put_hex(quote.text + length, slice_of(bytes.data + shown, 1));
    close_quote(&quote, length, shown < bytes.length);
    return quote;
}

struct value_quote value_quote(const struct type *type, const struct value *value)
{
    if (value->is_null)
        return (struct value_quote){ "NULL" };
    if (type_representation(type) == AS_BYTES)
        return type->kind == TYPE_BLOB ? quote_blob(value->bytes) : value_quote_text(value->bytes);

    struct value_quote quote;
    struct value_text text = value_text(type, value);
    if (type->kind == TYPE_INTERVAL) {
        struct type_name name = type_name(type);
        snprintf(quote.text, sizeof quote.text, "INTERVAL '%s'%.48s", text.text,
                 name.text + strlen("INTERVAL"));
    } else if (type_is_datetime(type)) {
        struct type_name name = type_name(type);
        name.text[strcspn(name.text, "(")] = '\0';
        snprintf(quote.text, sizeof quote.text, "%.16s '%s'", name.text, text.text);
    } else {
        bool lacks_exponent = type_representation(type) == AS_REAL && strchr(text.text, 'e') == NULL;
        snprintf(quote.text, sizeof quote.text, "%s%s", text.text, lacks_exponent ? "e0" : "");
    }
    return quote;
}
