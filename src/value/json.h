/* JSON values. One is held as its canonical text: on one line, with a blank after each comma and colon and no
 * other, with only the escapes that JSON demands, and with an object's keys unique and in order of length and
 * then of bytes. Numbers stay as they were written.
 *
 * Every member of such a text is one too, so reading a value copies nothing. What reads it trusts its syntax,
 * but never looks outside it. */
#ifndef VALUE_JSON_H
#define VALUE_JSON_H

#include "base/bytes.h"

struct arena;
struct buffer;
struct diag;
struct type;
struct value;

/* In the order in which they sort. The numbers are stored in keys. */
enum json_kind {
    JSON_END = 1, /* of an array, an object or the text */
    JSON_NULL,
    JSON_STRING,
    JSON_NUMBER,
    JSON_FALSE,
    JSON_TRUE,
    JSON_ARRAY,
    JSON_OBJECT,
};

/* Checks any UTF-8 text, and makes the canonical one in `arena`. */
int json_parse(struct diag *diag, struct arena *arena, struct slice text, struct slice *json);

enum json_kind json_kind_of(struct slice json);

/* What json_take goes through: the elements of an array, or the keys and values of an object in turn. */
static inline struct slice json_members(struct slice container)
{
    return slice_from(container, 1);
}

/* False at the end. */
bool json_take(struct slice *members, struct slice *member);

int64_t json_array_length(struct slice array);

/* Whether a JSON string is this text. */
bool json_string_is(struct slice string, struct slice text);

/* As SQL text: a string without its quotes and escapes, null as NULL, and anything else as it is. */
int json_to_text(struct arena *arena, struct slice json, struct value *text);

int json_append_string(struct buffer *out, struct slice text);

/* A value of any type, or NULL, as TO_JSON gives it. */
int json_append_value(struct buffer *out, const struct type *type, const struct value *value);

/* Numbers go by their values, and arrays and objects member by member. */
int json_compare(struct slice a, struct slice b);

/* Bytes, none of them 0, that memcmp orders likewise. */
int json_append_key(struct buffer *key, struct slice json);

#endif
