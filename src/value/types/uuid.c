/* UUID: 16 bytes, written as 32 hexadecimal digits in groups of 8, 4, 4, 4 and 12. */
#include <stdio.h>
#include <sys/param.h>

#include "value/family.h"
#include "value/scan.h"
#include "value/text.h"

static struct value_text spell(const struct value *value)
{
    struct value_text out = { .length = 0 };
    for (size_t i = 0; i < MIN(value->bytes.length, UUID_SIZE); i++) {
        bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
        out.length += (size_t)snprintf(out.text + out.length, sizeof out.text - out.length, "%s%02x",
                                       starts_group ? "-" : "", (unsigned char)value->bytes.data[i]);
    }
    return out;
}

static int format(struct buffer *out, const struct value *value)
{
    struct value_text text = spell(value);
    return buffer_append(out, text.text, text.length);
}

static struct value_quote quote(const struct type *type, const struct value *value)
{
    (void)type;
    struct value_quote out;
    snprintf(out.text, sizeof out.text, "UUID '%s'", spell(value).text);
    return out;
}

/* A hyphen may follow any four digits, and braces may enclose them all. */
static bool read_uuid(struct slice in, char bytes[UUID_SIZE])
{
    bool has_braces = scan_byte(&in, '{');
    for (int i = 0; i < UUID_SIZE; i += 2, in = slice_from(in, 4)) {
        if (i > 0)
            scan_byte(&in, '-');
        if (in.length < 4 || !text_read_hex(bytes + i, slice_of(in.data, 4)))
            return false;
    }
    return (!has_braces || scan_byte(&in, '}')) && in.length == 0;
}

static int parse(const struct converter *converter, struct value *value)
{
    char bytes[UUID_SIZE];
    if (read_uuid(scan_trim(value->bytes), bytes))
        return text_keep(converter->diag, converter->arena, slice_of(bytes, sizeof bytes), &value->bytes);
    int status = convert_refuse(converter, value, ERR_BAD_STRING, "is not a valid");
    diag_append(converter->diag, "Write 32 hexadecimal digits, as in a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11.");
    return status;
}

static int cast(const struct converter *converter, struct value *value)
{
    if (value->bytes.length == UUID_SIZE)
        return STATUS_OK;
    return convert_refuse(converter, value, ERR_BAD_STRING, "is not the 16 bytes of a");
}

static bool casts_from(const struct type *from, const struct type *to)
{
    (void)to;
    return type_is_binary(from);
}

const struct type_family uuid_family = {
    .compare = value_compare_bytes,
    .format = format,
    .quote = quote,
    .parse = parse,
    .cast = cast,
    .casts_from = casts_from,
};
