/* Rows as stored, and as sorts and hash tables keep them. Any one field is found without reading the others.
 */
#ifndef VALUE_ROW_H
#define VALUE_ROW_H

#include "value/value.h"

/* Appends a row. */
int row_encode(struct buffer *out, const struct type *types, const struct value *values, int count);

struct row_reader {
    const unsigned char *ends; /* where each field ends in `fields` */
    struct slice fields;
    int count;
    int end_size;
};

/* Both are false if the bytes are damaged, and never read outside them. A value's bytes point into the row.
 */
bool row_open(struct row_reader *reader, struct slice row);
bool row_field(const struct row_reader *reader, int field, const struct type *type, struct value *value);

#endif
