/* Keys: values encoded so that memcmp order is SQL order, with NULL above every value.
 *
 * No encoded part is a prefix of another of the same type, so parts can be strung together, and a descending
 * part is the ascending one with every bit inverted. Values that compare equal encode alike ('a' and 'a  ',
 * 0.0 and -0.0), so keys serve for hashing too, and cannot be decoded. */
#ifndef VALUE_KEY_H
#define VALUE_KEY_H

#include "value/value.h"

int key_append(struct buffer *key, const struct type *type, const struct value *value, bool descending);

/* The size of the part at the front of `key`, or 0 if the bytes are not one. */
size_t key_part_size(struct slice key, const struct type *type, bool descending);

/* Where a value of one type falls among the values of another, compatible, type. */
enum key_fit {
    FIT_EXACT,     /* *fitted equals it */
    FIT_BETWEEN,   /* *fitted is the greatest value below it */
    FIT_BELOW_ALL, /* *fitted is not set */
};

/* For searching a key of type `to` with a value, not NULL, of type `from`. Agrees with value_comparator. */
enum key_fit key_fit(const struct type *from, const struct value *value, const struct type *to,
                     struct value *fitted);

/* The exact values that a key of this type is searched for. A number has at least 64 bits, since a stream
 * goes on when its column is widened that far. */
struct value_range key_search_range(const struct type *type);

#endif
