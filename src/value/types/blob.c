/* BLOB and BYTEA: bytes, compared as memcmp does and printed in hexadecimal. They differ in what a string
 * means: to a BLOB its own bytes, and to a BYTEA what PostgreSQL's escapes say. */
#include <stdio.h>
#include <sys/param.h>

#include "value/family.h"
#include "value/scan.h"
#include "value/text.h"

enum {
    QUOTED_BYTES = 49 /* of a long BLOB, this much is shown */
};

int value_compare_bytes(const struct type *a_type, const struct value *a, const struct type *b_type,
                        const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return slice_compare(a->bytes, b->bytes);
}

static int format(struct buffer *out, const struct value *value)
{
    TRY(buffer_reserve(out, value->bytes.length * 2));
    text_put_hex(out->data + out->length, value->bytes);
    out->length += value->bytes.length * 2;
    return STATUS_OK;
}

static struct value_quote quote(const struct type *type, const struct value *value)
{
    (void)type;
    char hex[2 * QUOTED_BYTES + 1] = "";
    text_put_hex(hex, slice_of(value->bytes.data, MIN(value->bytes.length, QUOTED_BYTES)));
    struct value_quote out;
    snprintf(out.text, sizeof out.text, "X'%s%s'", hex, value->bytes.length > QUOTED_BYTES ? "..." : "");
    return out;
}

static int cast(const struct converter *converter, struct value *value)
{
    return text_check_size(converter->diag, value->bytes.length);
}

/* Takes a byte, two backslashes, or one with three octal digits. */
static bool take_escaped(struct slice *in, char *byte)
{
    *byte = in->data[0];
    *in = slice_from(*in, 1);
    if (*byte != '\\' || scan_byte(in, '\\'))
        return true;
    uint32_t number;
    bool is_octal = scan_in_base(in, 8, 3, 3, &number);
    *byte = (char)number;
    return is_octal && number <= UINT8_MAX;
}

static int parse(const struct converter *converter, struct value *value)
{
    struct slice in = value->bytes;
    if (converter->to->kind == TYPE_BLOB)
        return cast(converter, value);
    char *bytes;
    TRY(text_make_room(converter->diag, converter->arena, in.length + 1, &bytes));
    bool is_hex = scan_word(&in, "\\x");
    bool is_valid = !is_hex || text_read_hex(bytes, in);
    size_t count = is_hex ? in.length / 2 : 0;
    while (!is_hex && is_valid && in.length > 0)
        is_valid = take_escaped(&in, &bytes[count++]);
    if (!is_valid) {
        int status = convert_refuse(converter, value, ERR_BAD_STRING, "is not a valid");
        diag_append(converter->diag, "Write \\x and then two hexadecimal digits for each byte.");
        return status;
    }
    value->bytes = slice_of(bytes, count);
    return cast(converter, value);
}

const struct type_family blob_family = {
    .compare = value_compare_bytes,
    .format = format,
    .quote = quote,
    .parse = parse,
    .cast = cast,
};
