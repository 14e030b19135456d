/* Reading the canonical text of JSON, and writing strings and SQL values in it. */
#include "value/json.h"

#include <string.h>
#include <sys/param.h>

#include "value/text.h"

static const char escaped[] = "\"\\\b\f\n\r\t";
static const char escapes[] = "\"\\bfnrt";

enum json_kind json_kind_of(struct slice json)
{
    switch (json.length == 0 ? ']' : json.data[0]) {
    case ']':
    case '}':
        return JSON_END;
    case 'n':
        return JSON_NULL;
    case '"':
        return JSON_STRING;
    case 'f':
        return JSON_FALSE;
    case 't':
        return JSON_TRUE;
    case '[':
        return JSON_ARRAY;
    case '{':
        return JSON_OBJECT;
    default:
        return JSON_NUMBER;
    }
}

/* Where the string that starts at `at` ends. */
static inline size_t skip_string(struct slice text, size_t at)
{
    for (at++; at < text.length && text.data[at] != '"'; at++)
        at += text.data[at] == '\\';
    return MIN(at + 1, text.length);
}

static size_t value_length(struct slice text)
{
    size_t depth = 0;
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.data[at];
        if (byte == '"') {
            at = skip_string(text, at) - 1;
            if (depth == 0)
                return at + 1;
        } else if (byte == '[' || byte == '{') {
            depth++;
        } else if (byte == ']' || byte == '}') {
            if (depth <= 1)
                return at + depth;
            depth--;
        } else if (byte == ',' && depth == 0) {
            return at;
        }
    }
    return text.length;
}

bool json_take(struct slice *members, struct slice *member)
{
    if (members->length >= 2 && (members->data[0] == ',' || members->data[0] == ':'))
        *members = slice_from(*members, 2);
    *member = slice_of(members->data, value_length(*members));
    *members = slice_from(*members, member->length);
    return member->length > 0;
}

int64_t json_array_length(struct slice array)
{
    int64_t count = 0;
    for (struct slice rest = json_members(array), element; json_take(&rest, &element);)
        count++;
    return count;
}

/* ---- Strings ---- */

static struct slice between_quotes(struct slice string)
{
    return string.length < 2 ? slice_of("", 0) : slice_of(string.data + 1, string.length - 2);
}

/* Takes the next byte, or the escape for one, off a string that is not empty. */
static char take_byte(struct slice *in)
{
    char byte = in->data[0];
    size_t size = 1;
    if (byte == '\\' && in->length >= 6 && in->data[1] == 'u') {
        text_read_hex(&byte, slice_of(in->data + 4, 2));
        size = 6;
    } else if (byte == '\\' && in->length >= 2) {
        byte = escaped[strchrnul(escapes, in->data[1]) - escapes];
        size = 2;
    }
    *in = slice_from(*in, size);
    return byte;
}

bool json_string_is(struct slice string, struct slice text)
{
    struct slice in = between_quotes(string);
    for (size_t i = 0; i < text.length; i++) {
        if (in.length == 0 || take_byte(&in) != text.data[i])
            return false;
    }
    return in.length == 0;
}

int json_to_text(struct arena *arena, struct slice json, struct value *text)
{
    enum json_kind kind = json_kind_of(json);
    struct slice in = kind == JSON_STRING ? between_quotes(json) : json;
    *text = kind == JSON_NULL ? value_null() : value_bytes(in.data, in.length);
    if (kind != JSON_STRING || memchr(in.data, '\\', in.length) == NULL)
        return STATUS_OK;
    char *out = arena_alloc(arena, in.length);
    TRY_ALLOC(out);
    size_t length = 0;
    while (in.length > 0)
        out[length++] = take_byte(&in);
    *text = value_bytes(out, length);
    return STATUS_OK;
}

int json_append_string(struct buffer *out, struct slice text)
{
    TRY(buffer_append_byte(out, '"'));
    size_t done = 0;
    for (size_t at = 0; at < text.length; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        char escape = escapes[strchrnul(escaped, byte) - escaped];
        TRY(buffer_append(out, text.data + done, at - done));
        TRY(escape != '\0' ? buffer_printf(out, "\\%c", escape) : buffer_printf(out, "\\u%04x", byte));
        done = at + 1;
    }
    if (done < text.length)
        TRY(buffer_append_slice(out, slice_from(text, done)));
    return buffer_append_byte(out, '"');
}

/* ---- SQL values ---- */

/* ISO 8601: with a T, an offset that has its minutes, and no zeros to end a fraction. */
static int append_datetime(struct buffer *out, const struct type *type, const struct value *value)
{
    struct value_text text = value_text(type, value);
    if (type_is_timestamp(type))
        *strchr(text.text, ' ') = 'T';
    const char *offset =
        type->kind == TYPE_TIMESTAMPTZ ? strpbrk(strchr(text.text, 'T'), "+-") : text.text + text.length;
    int length = (int)(offset - text.text);
    while (type->scale > 0 && text.text[length - 1] == '0')
        length--;
    length -= text.text[length - 1] == '.';
    return buffer_printf(out, "\"%.*s%s%s\"", length, text.text, offset,
                         strlen(offset) == strlen("+00") ? ":00" : "");
}

int json_append_value(struct buffer *out, const struct type *type, const struct value *value)
{
    if (value->is_null)
        return buffer_append_text(out, "null");
    if (type->kind == TYPE_BOOLEAN)
        return buffer_append_text(out, value->exact != 0 ? "true" : "false");
    if (type->kind == TYPE_JSON || type_is_number(type))
        return value_format(out, type, value);
    if (type_is_text(type))
        return json_append_string(out, value->bytes);
    if (type_is_datetime(type))
        return append_datetime(out, type, value);
    TRY(buffer_append_text(out, type_is_binary(type) ? "\"\\\\x" : "\""));
    size_t start = out->length;
    TRY(value_format(out, type, value));
    for (size_t at = start; at < out->length; at++)
        out->data[at] = text_ascii_case(out->data[at], LETTERS_LOWER);
    return buffer_append_byte(out, '"');
}
