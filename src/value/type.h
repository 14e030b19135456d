/* SQL types. A type is a small value: copy it freely. */
#ifndef VALUE_TYPE_H
#define VALUE_TYPE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/limits.h"

/* The numbers are stored. */
enum type_kind {
    TYPE_UNKNOWN = 0, /* a bare NULL, or a parameter that its place has not typed yet */
    TYPE_BOOLEAN = 1,
    TYPE_SMALLINT = 2,
    TYPE_INTEGER = 3,
    TYPE_LARGEINT = 4,
    TYPE_NUMERIC = 5,
    TYPE_DECIMAL = 6,
    TYPE_REAL = 7,
    TYPE_DOUBLE = 8,
    TYPE_CHAR = 9,
    TYPE_VARCHAR = 10, /* TEXT when length is 0 */
    TYPE_BLOB = 11,
    TYPE_DATE = 12,
    TYPE_TIME = 13,
    TYPE_TIMESTAMP = 14,
    TYPE_INTERVAL = 15,
    TYPE_DECFLOAT = 16, /* NUMERIC with no precision. Its precision and scale are the most of each: 38. */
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
    int length;    /* CHAR and VARCHAR: characters */
    bool is_unsigned;
    bool upshift;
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

static inline enum representation type_representation(const struct type *type)
{
    static const uint8_t representations[] = {
        [TYPE_REAL] = AS_REAL,     [TYPE_DOUBLE] = AS_REAL, [TYPE_CHAR] = AS_BYTES,
        [TYPE_VARCHAR] = AS_BYTES, [TYPE_BLOB] = AS_BYTES,  [TYPE_DECFLOAT] = AS_DECFLOAT,
    };
    return (enum representation)representations[type->kind];
}

/* A kind with its default precision, scale and length: NUMERIC(9, 0), CHAR(1), TEXT, TIME(0), TIMESTAMP(6),
 * INTERVAL DAY(2) TO SECOND(6). */
struct type type_of(enum type_kind kind);

/* Checks a type as it was declared: its precision, scale, length, sign and fields. An INTERVAL that does not
 * end in SECOND has scale 0. VARCHAR(0) passes, being TEXT. */
int type_check(struct diag *diag, const struct type *type);

bool type_equal(const struct type *a, const struct type *b);
bool type_is_integer(const struct type *type);  /* SMALLINT, INT and LARGEINT */
bool type_is_fixed(const struct type *type);    /* those, NUMERIC(p, s) and DECIMAL(p, s) */
bool type_is_exact(const struct type *type);    /* those, and NUMERIC with no precision */
bool type_is_number(const struct type *type);   /* those, REAL and DOUBLE */
bool type_is_text(const struct type *type);     /* CHAR and VARCHAR */
bool type_is_datetime(const struct type *type); /* DATE, TIME and TIMESTAMP */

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

const char *type_field_name(enum datetime_field field);

/* Stored form. type_decode takes one off the front of `in`, and is false unless it is a valid type. */
int type_encode(struct buffer *out, const struct type *type);
bool type_decode(struct slice *in, struct type *type);

#endif
