/* Constructors of data types as they are declared. */
#ifndef GRAMMAR_MAKE_TYPE_H
#define GRAMMAR_MAKE_TYPE_H

#include "grammar/parser.h"

enum {
    NO_SIZE = -1
};

/* (precision, scale), of which the second or both may be NO_SIZE. */
struct sizes {
    int precision;
    int scale;
};

struct declared_type {
    struct type type;
    struct span from;
    bool is_serial;
    bool is_bare_interval;
};

/* The kind that a keyword names by itself. */
enum type_kind make_type_kind(struct token keyword);

int make_type(struct parser *parser, struct token keyword, struct declared_type **declared);

/* For a type that has been read to its end. */
int make_checked_type(struct parser *parser, const struct declared_type *declared);

int make_float_type(struct parser *parser, struct token keyword, int bits, struct declared_type **declared);
int make_decimal_type(struct parser *parser, struct token keyword, struct sizes sizes,
                      struct declared_type **declared);
int make_time_type(struct parser *parser, struct token keyword, int scale, struct declared_type **declared);
int make_text_type(struct parser *parser, struct token keyword, enum type_kind kind, int length,
                   struct declared_type **declared);
int make_upshift(struct parser *parser, struct declared_type *declared);

/* An error unless the name is of a known character set. */
int make_character_set(struct parser *parser, struct span name);

/* The fields of an INTERVAL. `last` is NULL if there is only one. */
int make_qualifier(struct parser *parser, struct token first, struct sizes sizes, const struct token *last,
                   int last_size, struct declared_type **declared);

int make_picture_type(struct parser *parser, struct token token, bool computational,
                      struct declared_type **declared);

/* A type whose name is no keyword. */
int make_named_type(struct parser *parser, struct token word, int size, struct declared_type **declared);

int make_bare_interval(struct parser *parser, struct token keyword, struct declared_type **declared);
int make_zoned(struct parser *parser, struct declared_type *declared);

/* An error for SERIAL and its like, which only a column can be. */
int make_plain_type(struct parser *parser, const struct declared_type *declared);

#endif
