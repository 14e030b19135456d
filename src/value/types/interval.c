/* INTERVAL, held as months (YEAR TO MONTH) or as microseconds (DAY TO SECOND). The two classes never mix.
 * One with a single field can be cast to and from an exact number. value/interval.h reads and writes the
 * text. */
#include <stdio.h>
#include <sys/param.h>

#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/family.h"
#include "value/interval.h"

static struct type_name name(const struct type *type)
{
    struct type_name out;
    const char *first = type_field_name(type->first_field);
    if (type->first_field == FIELD_SECOND && type->last_field == FIELD_SECOND)
        snprintf(out.text, sizeof out.text, "INTERVAL SECOND(%d, %d)", type->precision, type->scale);
    else if (type->first_field == type->last_field)
        snprintf(out.text, sizeof out.text, "INTERVAL %s(%d)", first, type->precision);
    else if (type->last_field == FIELD_SECOND)
        snprintf(out.text, sizeof out.text, "INTERVAL %s(%d) TO SECOND(%d)", first, type->precision,
                 type->scale);
    else
        snprintf(out.text, sizeof out.text, "INTERVAL %s(%d) TO %s", first, type->precision,
                 type_field_name(type->last_field));
    return out;
}

static int check(struct diag *diag, const struct type *type)
{
    bool mixes_months_and_days = type->first_field <= FIELD_MONTH && type->last_field > FIELD_MONTH;
    if (type->first_field > type->last_field || mixes_months_and_days)
        return diag_error(diag, ERR_BAD_TYPE,
                          "There is no INTERVAL %s TO %s. The fields run from larger to smaller, within "
                          "YEAR TO MONTH or within DAY TO SECOND.",
                          type_field_name(type->first_field), type_field_name(type->last_field));
    TRY(type_check_modifier(diag, type, "leading precision", type->precision, 1,
                            TYPE_MAX_INTERVAL_PRECISION));
    return type_check_modifier(diag, type, "fraction digits", type->scale, 0,
                               type->last_field == FIELD_SECOND ? TYPE_MAX_FRACTION : 0);
}

static bool compatible(const struct type *a, const struct type *b)
{
    return interval_counts_months(a) == interval_counts_months(b);
}

/* The fields and digits of both. */
static struct type common(const struct type *a, const struct type *b)
{
    struct type type = { .kind = TYPE_INTERVAL, .scale = MAX(a->scale, b->scale) };
    type.first_field = MIN(a->first_field, b->first_field);
    type.last_field = MAX(a->last_field, b->last_field);
    int a_digits = interval_leading_digits(value_range(a).greatest, type.first_field);
    int b_digits = interval_leading_digits(value_range(b).greatest, type.first_field);
    type.precision = MAX(a_digits, b_digits);
    return type;
}

static struct value_range range(const struct type *type)
{
    int64_t step = type->last_field == FIELD_SECOND ? datetime_fraction_step(type->scale)
                                                    : interval_unit(type->last_field);
    int128 greatest = exact_powers_of_ten[type->precision] * interval_unit(type->first_field) - step;
    return (struct value_range){ .least = -greatest, .greatest = greatest, .step = step };
}

static struct value_text text(const struct type *type, const struct value *value)
{
    return interval_format(type, value->exact);
}

static struct value_quote quote(const struct type *type, const struct value *value)
{
    struct value_quote out;
    snprintf(out.text, sizeof out.text, "INTERVAL '%s'%.48s", text(type, value).text,
             name(type).text + strlen("INTERVAL"));
    return out;
}

static int parse(const struct converter *converter, struct value *value)
{
    return interval_read(converter->diag, ERR_BAD_INTERVAL, converter->to, value->bytes, &value->exact);
}

static int cast(const struct converter *converter, struct value *value)
{
    const struct type *from = converter->from;
    const struct type *to = converter->to;
    struct decfloat units = { value->exact, 0 };
    if (type_is_exact(from) &&
        !decfloat_multiply(decfloat_of(from, value), (struct decfloat){ interval_unit(to->first_field), 0 },
                           &units))
        return convert_out_of_range(converter, value);
    struct value_range bounds = range(to);
    int128 amount = 0;
    exact_shift(units.coefficient, -units.scale, &amount);
    if (to->last_field != FIELD_SECOND) {
        if ((amount % bounds.step != 0 || units.scale > 0) && converter->how == CONVERT_ASSIGN)
            return convert_refuse(converter, value, ERR_BAD_INTERVAL,
                                  "has smaller fields, so it needs a CAST to become");
        amount -= amount % bounds.step;
    } else if (bounds.step == 1) {
        exact_shift_rounded(units.coefficient, -units.scale, &amount);
    } else {
        amount = exact_divide_rounded(amount, bounds.step) * bounds.step;
    }
    if (amount < bounds.least || amount > bounds.greatest)
        return convert_out_of_range(converter, value);
    value->exact = amount;
    return STATUS_OK;
}

static bool casts_from(const struct type *from, const struct type *to)
{
    return type_is_exact(from) && type_is_single_field(to);
}

const struct type_family interval_family = {
    .name = name,
    .check = check,
    .compatible = compatible,
    .common = common,
    .range = range,
    .compare = value_compare_integers,
    .text = text,
    .quote = quote,
    .parse = parse,
    .cast = cast,
    .casts_from = casts_from,
};
