/* Which values a type has, and keeping one. */
#include "value/value.h"

#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/interval.h"

static struct value_range whole_numbers(int128 least, int128 greatest)
{
    return (struct value_range){ .least = least, .greatest = greatest, .step = 1 };
}

static struct value_range moments(int64_t first, int64_t last, int64_t step)
{
    return (struct value_range){ .least = first, .greatest = last + 1 - step, .step = step };
}

static int64_t fraction_step(const struct type *type)
{
    return (int64_t)exact_powers_of_ten[TYPE_MAX_FRACTION - type->scale];
}

static struct value_range interval_range(const struct type *type)
{
    int64_t step = type->last_field == FIELD_SECOND ? fraction_step(type) : interval_unit(type->last_field);
    int128 greatest = exact_powers_of_ten[type->precision] * interval_unit(type->first_field) - step;
    return (struct value_range){ .least = -greatest, .greatest = greatest, .step = step };
}

struct value_range value_range(const struct type *type)
{
    switch (type->kind) {
    case TYPE_SMALLINT:
        return type->is_unsigned ? whole_numbers(0, UINT16_MAX) : whole_numbers(INT16_MIN, INT16_MAX);
    case TYPE_INTEGER:
        return type->is_unsigned ? whole_numbers(0, UINT32_MAX) : whole_numbers(INT32_MIN, INT32_MAX);
    case TYPE_LARGEINT:
        return whole_numbers(INT64_MIN, INT64_MAX);
    case TYPE_NUMERIC:
    case TYPE_DECIMAL:
    case TYPE_DECFLOAT: {
        int128 greatest = exact_powers_of_ten[type->precision] - 1;
        return whole_numbers(type->is_unsigned ? 0 : -greatest, greatest);
    }
    case TYPE_DATE:
        return moments(DATETIME_FIRST, DATETIME_LAST, MICROSECONDS_PER_DAY);
    case TYPE_TIME:
        return moments(0, MICROSECONDS_PER_DAY - 1, fraction_step(type));
    case TYPE_TIMESTAMP:
        return moments(DATETIME_FIRST, DATETIME_LAST, fraction_step(type));
    case TYPE_INTERVAL:
        return interval_range(type);
    default:
        return whole_numbers(false, true);
    }
}

long double value_long_real(const struct type *type, const struct value *value)
{
    if (type_representation(type) == AS_REAL)
        return value->real;
    return decfloat_long_real(decfloat_of(type, value));
}

int value_keep(struct arena *arena, const struct type *type, struct value *value)
{
    if (value->is_null || type_representation(type) != AS_BYTES)
        return STATUS_OK;
    const char *copy =
        value->bytes.length == 0 ? "" : arena_copy(arena, value->bytes.data, value->bytes.length);
    TRY_ALLOC(copy);
    value->bytes.data = copy;
    return STATUS_OK;
}
