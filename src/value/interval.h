/* Intervals: their fields, and their text. An amount is an interval's months or microseconds. */
#ifndef VALUE_INTERVAL_H
#define VALUE_INTERVAL_H

#include "base/errors.h"
#include "value/value.h"

static inline bool interval_counts_months(const struct type *type)
{
    return type->first_field <= FIELD_MONTH;
}

static inline bool type_is_single_field(const struct type *type)
{
    return type->kind == TYPE_INTERVAL && type->first_field == type->last_field;
}

/* The amount that one of a field stands for. */
int64_t interval_unit(enum datetime_field field);

/* The whole number that stands in one of the type's fields, with the amount's sign. */
int128 interval_field(const struct type *type, int128 amount, enum datetime_field field);

/* The digits that an amount needs when `leading` is the leading field. */
int interval_leading_digits(int128 size, enum datetime_field leading);

/* Reads an amount that has the type's fields and fits it. Otherwise it records the error `number`. */
int interval_read(struct diag *diag, enum error_number number, const struct type *type, struct slice text,
                  int128 *amount);

struct value_text interval_format(const struct type *type, int128 amount);

/* interval_words.c: an interval as PostgreSQL takes it, such as 1 day 02:00. Gives the amount, and the
 * narrowest type that shows it as it was written. STATUS_END if the text is not of these forms, and the error
 * `number` if it is but no interval can hold it. */
int interval_read_words(struct diag *diag, enum error_number number, struct slice text, struct type *type,
                        int128 *amount);

#endif
