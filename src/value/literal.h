/* Literals: from their text to a type and a value.
 *
 * `text` is what stands between the quotes, or the number's token. Errors have no place in the statement; the
 * caller gives them one with diag_locate. */
#ifndef VALUE_LITERAL_H
#define VALUE_LITERAL_H

#include "value/value.h"

/* 12, 1.50, .5, 1e3, with or without a sign. An exact number is a NUMERIC with the precision and scale as
 * written; one with an exponent is a DOUBLE. */
int literal_number(struct diag *diag, struct slice text, struct type *type, struct value *value);

/* `kind` is TYPE_DATE, TYPE_TIME or TYPE_TIMESTAMP. The scale is the number of fraction digits written. */
int literal_datetime(struct diag *diag, enum type_kind kind, struct slice text, struct type *type,
                     struct value *value);

/* `type` is the qualifier, which has passed type_check. The text may start with a sign; for a sign before
 * the quote, the caller negates value->exact. */
int literal_interval(struct diag *diag, const struct type *type, struct slice text, struct value *value);

/* CHAR of as many characters as the text has; CHAR(0) for ''. */
struct type literal_string_type(struct slice text);

#endif
