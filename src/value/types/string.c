/* CHAR, VARCHAR and TEXT: UTF-8, with lengths in characters. Strings compare by code point, as if the
 * shorter were padded with blanks. Every type can be cast to a string. */
#include <stdio.h>
#include <sys/param.h>

#include "base/utf8.h"
#include "value/family.h"
#include "value/text.h"

static bool is_unbounded(const struct type *type)
{
    return type->kind == TYPE_VARCHAR && type->length == 0;
}

static struct type_name name(const struct type *type)
{
    struct type_name out;
    const char *upshift = type->upshift ? " UPSHIFT" : "";
    if (is_unbounded(type))
        snprintf(out.text, sizeof out.text, "TEXT%s", upshift);
    else
        snprintf(out.text, sizeof out.text, "%s(%d)%s", type_kind_name(type->kind), type->length, upshift);
    return out;
}

static int check(struct diag *diag, const struct type *type)
{
    if (is_unbounded(type))
        return STATUS_OK;
    return type_check_modifier(diag, type, "length", type->length, 1, TYPE_MAX_LENGTH);
}

/* CHARs of different lengths meet as VARCHAR, so that neither gains blanks. */
static struct type common(const struct type *a, const struct type *b)
{
    struct type type = type_of(TYPE_VARCHAR);
    if (a->kind == TYPE_CHAR && b->kind == TYPE_CHAR && a->length == b->length)
        type.kind = TYPE_CHAR;
    type.length = is_unbounded(a) || is_unbounded(b) ? 0 : MAX(a->length, b->length);
    type.upshift = a->upshift && b->upshift;
    return type;
}

/* The rest of the longer text, from `start`, against blanks. */
static int order_against_blanks(struct slice text, size_t start)
{
    for (size_t at = start; at < text.length; at++) {
        if (text.data[at] != ' ')
            return (unsigned char)text.data[at] < ' ' ? -1 : 1;
    }
    return 0;
}

static int compare_texts(const struct type *a_type, const struct value *a, const struct type *b_type,
                         const struct value *b)
{
    (void)a_type;
    (void)b_type;
    size_t shared = a->bytes.length < b->bytes.length ? a->bytes.length : b->bytes.length;
    int order = shared == 0 ? 0 : memcmp(a->bytes.data, b->bytes.data, shared);
    if (order != 0)
        return order;
    return order_against_blanks(a->bytes, shared) - order_against_blanks(b->bytes, shared);
}

/* A UUID's text, or a BYTEA's as its literals have it. */
static int spell_bytes(const struct converter *converter, const struct value *value, struct slice *text)
{
    struct buffer spelled = { 0 };
    int status = converter->from->kind == TYPE_BYTEA ? buffer_append_text(&spelled, "\\x") : STATUS_OK;
    if (status == STATUS_OK)
        status = value_format(&spelled, converter->from, value);
    if (status == STATUS_OK)
        status = text_keep(converter->diag, converter->arena, buffer_slice(&spelled), text);
    buffer_free(&spelled);
    return status;
}

static int source_text(const struct converter *converter, const struct value *value, struct slice *text)
{
    if (type_representation(converter->from) != AS_BYTES) {
        struct value_text formatted = value_text(converter->from, value);
        *text = slice_of(arena_copy(converter->arena, formatted.text, formatted.length), formatted.length);
        TRY_ALLOC(text->data);
        return STATUS_OK;
    }
    if (converter->from->kind == TYPE_UUID || converter->from->kind == TYPE_BYTEA)
        return spell_bytes(converter, value, text);
    *text = value->bytes;
    if (type_encoding(converter->from) == ENCODE_BYTES &&
        utf8_valid_prefix(text->data, text->length) != text->length)
        return convert_refuse(converter, value, ERR_NOT_UTF8, "is not UTF-8, so it cannot become");
    return STATUS_OK;
}

/* Only a CAST of a string may cut more than blanks: part of a number or a date would be a wrong one. */
static int cut_to_length(const struct converter *converter, const struct value *value, struct slice *text)
{
    size_t kept = utf8_skip(text->data, text->length, (size_t)converter->to->length);
    if (text_without_padding(*text).length > kept) {
        if (converter->how == CONVERT_ASSIGN ||
            !(type_is_text(converter->from) || converter->from->kind == TYPE_BLOB))
            return diag_error(converter->diag, ERR_STRING_TOO_LONG, "%s has %zu characters, too many for %s.",
                              value_quote(converter->from, value).text, utf8_count(text->data, text->length),
                              type_name(converter->to).text);
        diag_warning(converter->diag, ERR_STRING_TOO_LONG, "A string was cut to fit %s.",
                     type_name(converter->to).text);
    }
    text->length = kept;
    return STATUS_OK;
}

static int pad_to_length(const struct converter *converter, struct slice *text)
{
    size_t count = utf8_count(text->data, text->length);
    if (count >= (size_t)converter->to->length)
        return STATUS_OK;
    size_t blanks = (size_t)converter->to->length - count;
    char *padded;
    TRY(text_make_room(converter->diag, converter->arena, text->length + blanks, &padded));
    memset(slice_copy(padded, *text), ' ', blanks);
    *text = slice_of(padded, text->length + blanks);
    return STATUS_OK;
}

static int cast(const struct converter *converter, struct value *value)
{
    const struct type *to = converter->to;
    struct slice text;
    TRY(source_text(converter, value, &text));
    if (text.length > (size_t)to->length && !is_unbounded(to))
        TRY(cut_to_length(converter, value, &text));
    TRY(text_check_size(converter->diag, text.length));
    if (to->upshift && !converter->from->upshift)
        TRY(text_change_case(converter->diag, converter->arena, LETTERS_UPPER, &text));
    if (to->kind == TYPE_CHAR)
        TRY(pad_to_length(converter, &text));
    value->bytes = text;
    return STATUS_OK;
}

static bool casts_from(const struct type *from, const struct type *to)
{
    (void)from;
    (void)to;
    return true;
}

const struct type_family string_family = {
    .name = name,
    .check = check,
    .common = common,
    .compare = compare_texts,
    .parse = cast,
    .cast = cast,
    .casts_from = casts_from,
};
