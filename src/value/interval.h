/* Intervals: their fields, and their text. An amount is an interval's months or microseconds. */
#ifndef VALUE_INTERVAL_H
#define VALUE_INTERVAL_H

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

#endif
