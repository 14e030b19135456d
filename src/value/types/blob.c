/* BLOB: bytes, compared as memcmp does and printed in hexadecimal. */
#include <stdio.h>
#include <sys/param.h>

#include "value/family.h"
#include "value/text.h"

enum {
    QUOTED_BYTES = 49 /* of a long BLOB, this much is shown */
};

static int compare_blobs(const struct type *a_type, const struct value *a, const struct type *b_type,
                         const struct value *b)
{
    (void)a_type;
    (void)b_type;
    return slice_compare(a->bytes, b->bytes);
}

static value_compare_fn *comparator(const struct type *a, const struct type *b)
{
    (void)a;
    (void)b;
    return compare_blobs;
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

/* A string gives its bytes. */
static int cast(const struct converter *converter, struct value *value)
{
    return text_check_size(converter->diag, value->bytes.length);
}

const struct type_family blob_family = {
    .comparator = comparator,
    .format = format,
    .quote = quote,
    .parse = cast,
    .cast = cast,
};
