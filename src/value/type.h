/* SQL types: a kind from types.def, with the precision, scale or length that it was declared with. A struct
 * type is a small value: copy it freely. */
#ifndef VALUE_TYPE_H
#define VALUE_TYPE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/limits.h"

enum type_kind {
#define TYPE(kind, number, ...) kind = (number),
#include "value/types.def"
#undef TYPE
};

enum datetime_field {
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND
};

enum {
    TYPE_MAX_PRECISION = 38,
    TYPE_MAX_INTERVAL_PRECISION = 18,
    TYPE_MAX_FRACTION = 6, /* digits of a second */
    TYPE_MAX_LENGTH = LIMIT_VALUE_BYTES / 4,
};

struct type {
    enum type_kind kind;
    int precision; /* exact numbers: digits in all; INTERVAL: digits of the leading field */
    int scale;     /* digits after the point, of a number or of seconds */
    int length;    /* CHAR and VARCHAR: characters. VARCHAR(0) is TEXT. */
    bool is_unsigned;
    bool upshift;
    uint16_t zone; /* TIMESTAMPTZ: in which it is shown and read (zone.h). No part of what the type is. */
    enum datetime_field first_field; /* INTERVAL */
    enum datetime_field last_field;
};

/* Which member of struct value holds a type's values. */
enum representation {
    AS_EXACT,
    AS_REAL,
    AS_BYTES,
    AS_DECFLOAT
};

/* How a type's values are written in rows (row.c) and in keys (key.c). README has the formats. The low bits
 * are the representation that the encoding reads. */
enum encoding {
    ENCODE_INTEGER = AS_EXACT,
    ENCODE_DAYS = AS_EXACT + 4, /* microseconds, stored as whole days */
    ENCODE_DOUBLE = AS_REAL,
    ENCODE_FLOAT = AS_REAL + 4,
    ENCODE_TEXT = AS_BYTES, /* a key ignores trailing blanks */
    ENCODE_BYTES = AS_BYTES + 4,
    ENCODE_JSON = AS_BYTES + 8, /* a key ignores how numbers are written */
    ENCODE_DECFLOAT = AS_DECFLOAT,
};

static inline enum encoding type_encoding(const struct type *type)
{
    static const uint8_t encodings[] = {
#define TYPE(kind, number, family, encoding, ...) [kind] = (encoding),
#include "value/types.def"
#undef TYPE
    };
    return (enum encoding)encodings[type->kind];
}

static inline enum representation type_representation(const struct type *type)
{
    return (enum representation)(type_encoding(type) & 3);
}

/* A kind with its default precision, scale and length: NUMERIC(9, 0), CHAR(1), TEXT, TIME(0), TIMESTAMP(6),
 * INTERVAL DAY(2) TO SECOND(6). */
struct type type_of(enum type_kind kind);

/* Checks a type as it was declared: its precision, scale, length, sign and fields. An INTERVAL that does not
 * end in SECOND has scale 0. VARCHAR(0) passes, being TEXT. */
int type_check(struct diag *diag, const struct type *type);

bool type_equal(const struct type *a, const struct type *b);
bool type_is_integer(const struct type *type);   /* SMALLINT, INT and LARGEINT */
bool type_is_fixed(const struct type *type);     /* those, NUMERIC(p, s) and DECIMAL(p, s) */
bool type_is_exact(const struct type *type);     /* those, and NUMERIC with no precision */
bool type_is_number(const struct type *type);    /* those, REAL and DOUBLE */
bool type_is_text(const struct type *type);      /* CHAR and VARCHAR */
bool type_is_datetime(const struct type *type);  /* DATE, TIME, TIMESTAMP and TIMESTAMPTZ */
bool type_is_timestamp(const struct type *type); /* the last two */
bool type_is_binary(const struct type *type);    /* BLOB and BYTEA */

/* The digits in all of an exact type, whether or not an integer type has its `precision` set. */
int type_digits(const struct type *type);

/* Whether values of the two can be compared, and one assigned to the other. TYPE_UNKNOWN goes with all. */
bool type_compatible(const struct type *a, const struct type *b);

/* The type that holds the values of both, as for CASE and UNION. False if they are not compatible. */
bool type_common(const struct type *a, const struct type *b, struct type *common);

/* As DDL spells it, such as "NUMERIC(9, 2) UNSIGNED". Returned by value, to be used as an argument. */
struct type_name {
    char text[64];
};
struct type_name type_name(const struct type *type);

/* Without modifiers: as DDL spells it, and as the SQL standard does. */
const char *type_kind_name(enum type_kind kind);
const char *type_standard_name(enum type_kind kind);

const char *type_field_name(enum datetime_field field);

/* Stored form. type_decode takes one off the front of `in`, and is false unless it is a valid type. */
int type_encode(struct buffer *out, const struct type *type);
bool type_decode(struct slice *in, struct type *type);

/* The characters of a datetime's or an interval's text, with an interval's sign. */
int type_temporal_length(const struct type *type);

#endif
