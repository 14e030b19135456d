/* Rows as stored, and as sorts and hash tables keep them. Any one field is found without reading the others.
 * README has the format. Reading is inline, because a scan does little else. */
#ifndef VALUE_ROW_H
#define VALUE_ROW_H

#include "value/value.h"

/* Appends a row. The values' bytes must lie outside `out`. */
int row_encode(struct buffer *out, const struct type *types, const struct value *values, int count);

/* The same, with values[i] in field places[i]. Those ascend, and the other fields are NULL. */
int row_encode_sparse(struct buffer *out, const struct type *types, const struct value *values, int count,
                      const int *places, int field_count);

struct row_reader {
    const unsigned char *ends; /* where each field ends in `fields` */
    struct slice fields;
    int count;
    int end_size;
};

/* Both are false if the bytes are damaged, and never read outside them. A value's bytes point into the row.
 * A field past the last is NULL. */
static inline bool row_open(struct row_reader *reader, struct slice row);
static inline bool row_field(const struct row_reader *reader, int field, const struct type *type,
                             struct value *value);

/* A quick way for most rows: those of under 32 fields and 256 bytes of them, that are not tiny. */
static inline bool row_is_short(struct slice row);

/* For a short row. Both are false unless the field is there, sound and not NULL; the first wants at most 64
 * bits too. Then ask row_field. */
static inline bool short_row_integer(struct slice row, int field, int64_t *number);
static inline bool short_row_bytes(struct slice row, int field, struct slice *bytes);

/* Whether the field's integer is the value itself. */
static inline bool row_stores_plain_integer(const struct type *type)
{
    return type_encoding(type) == ENCODE_INTEGER;
}

/* ---- How they work ---- */

static inline bool row_is_short(struct slice row)
{
    return row.length >= sizeof(uint64_t) && (row.data[0] & 0x83) == 0 &&
           (size_t)(row.data[0] >> 2) < row.length;
}

/* Where a field that is not empty lies in the row. */
static inline bool short_row_place(struct slice row, int field, size_t *start, size_t *end)
{
    const unsigned char *bytes = (const unsigned char *)row.data;
    size_t count = bytes[0] >> 2;
    if ((size_t)field >= count)
        return false;
    *start = 1 + count + (field == 0 ? 0 : bytes[field]);
    *end = 1 + count + bytes[field + 1];
    return *start < *end && *end <= row.length;
}

static inline bool short_row_integer(struct slice row, int field, int64_t *number)
{
    size_t start;
    size_t end;
    uint64_t word;
    if (!short_row_place(row, field, &start, &end) || end - start > sizeof word)
        return false;
    size_t word_end = end > sizeof word ? end : sizeof word;
    memcpy(&word, row.data + word_end - sizeof word, sizeof word);
    *number = (int64_t)(le64toh(word) << (8 * (word_end - end))) >> (8 * (sizeof word - (end - start)));
    return true;
}

static inline bool short_row_bytes(struct slice row, int field, struct slice *bytes)
{
    size_t start;
    size_t end;
    if (!short_row_place(row, field, &start, &end))
        return false;
    *bytes = slice_of(row.data + start, end - start - 1);
    return true;
}

/* Reads any field that is not empty and whose representation is not AS_BYTES. */
bool row_decode_number(struct slice bytes, const struct type *type, struct value *value);

static inline bool row_open(struct row_reader *reader, struct slice row)
{
    uint64_t header;
    if (!take_varint(&row, &header) || header > INT32_MAX || (header & 3) == 3)
        return false;
    size_t ends_size = (header >> 2) << (header & 3);
    if (ends_size > row.length)
        return false;
    reader->ends = (const unsigned char *)row.data;
    reader->fields = slice_from(row, ends_size);
    reader->count = (int)(header >> 2);
    reader->end_size = 1 << (header & 3);
    return true;
}

static inline size_t row_field_end(const struct row_reader *reader, int field)
{
    if (reader->end_size == 1)
        return reader->ends[field];
    const unsigned char *end = reader->ends + (size_t)field * (size_t)reader->end_size;
    size_t low = end[0] | (size_t)end[1] << 8;
    return reader->end_size == 2 ? low : low | (size_t)end[2] << 16 | (size_t)end[3] << 24;
}

static inline bool row_field(const struct row_reader *reader, int field, const struct type *type,
                             struct value *value)
{
    value->is_null = true;
    if (field >= reader->count)
        return true;
    size_t start = field == 0 ? 0 : row_field_end(reader, field - 1);
    size_t end = row_field_end(reader, field);
    if (start > end || end > reader->fields.length)
        return false;
    size_t size = end - start;
    if (size == 0)
        return true;

    value->is_null = false;
    if (type_representation(type) == AS_BYTES) {
        value->bytes = slice_of(reader->fields.data + start, size - 1);
        return true;
    }
    uint64_t word;
    const unsigned char *after = (const unsigned char *)reader->fields.data + end;
    if (type_encoding(type) != ENCODE_INTEGER || size > sizeof word ||
        (size_t)(after - reader->ends) < sizeof word)
        return row_decode_number(slice_of(after - size, size), type, value);

    /* The word that ends with the field has it in its top bytes; the shift extends the sign. */
    memcpy(&word, after - sizeof word, sizeof word);
    value->exact = (int64_t)le64toh(word) >> (8 * (sizeof word - size));
    return true;
}

#endif
