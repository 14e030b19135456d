/* Types and values for the tests of src/value and src/func: spelled out, or drawn from a seed. */
#ifndef TESTS_UNIT_SAMPLES_H
#define TESTS_UNIT_SAMPLES_H

#include "value/value.h"

struct sample {
    struct type type;
    struct value value;
};

struct type sample_numeric(int precision, int scale);
struct type sample_sized(enum type_kind kind, int size); /* a length, or the digits of a fraction */
struct type sample_interval(enum datetime_field first, int precision, enum datetime_field last, int scale);

struct sample sample_number(const char *literal);
struct sample sample_string(const char *literal);
struct sample sample_of(struct type type, const char *text); /* NULL if `text` is; not for padded types */

/* A value as text, "NULL", or "error N" for a failed status. Valid until the next call. */
const char *sample_outcome(int status, const struct sample *sample);

uint64_t sample_next(uint64_t *seed);

/* Types of every kind, with the extremes of precision and scale. False past the last. */
bool sample_type_at(int index, struct type *type);

/* A value that is not NULL, often at an edge or equal to others. Its bytes go in `room`. */
enum {
    SAMPLE_ROOM = 16
};
struct value sample_draw(uint64_t *seed, const struct type *type, char room[SAMPLE_ROOM]);

#endif
