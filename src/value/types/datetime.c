/* DATE, TIME, TIMESTAMP and TIMESTAMPTZ, held as microseconds. A DATE is a TIMESTAMP at midnight, and beside
 * a TIMESTAMPTZ both are in UTC, so all three can be compared; a TIME goes only with another.
 * value/datetime.h has the calendar. */
#include <stdio.h>
#include <sys/param.h>

#include "value/datetime.h"
#include "value/family.h"

static struct type_name name(const struct type *type)
{
    struct type_name out = { "DATE" };
    if (type->kind != TYPE_DATE)
        snprintf(out.text, sizeof out.text, "%s(%d)", type_kind_name(type->kind), type->scale);
    return out;
}

static int check(struct diag *diag, const struct type *type)
{
    if (type->kind == TYPE_DATE)
        return STATUS_OK;
    return type_check_modifier(diag, type, "fraction digits", type->scale, 0, TYPE_MAX_FRACTION);
}

static bool compatible(const struct type *a, const struct type *b)
{
    return (a->kind == TYPE_TIME) == (b->kind == TYPE_TIME);
}

static struct type common(const struct type *a, const struct type *b)
{
    /* The kinds that go together are numbered in order of what they hold. */
    struct type type = a->kind >= b->kind ? *a : *b;
    type.scale = MAX(a->scale, b->scale);
    return type;
}

static struct value_range range(const struct type *type)
{
    int64_t step = type->kind == TYPE_DATE ? MICROSECONDS_PER_DAY : datetime_fraction_step(type->scale);
    int64_t end = type->kind == TYPE_TIME ? MICROSECONDS_PER_DAY : DATETIME_LAST + 1;
    return (struct value_range){ .least = type->kind == TYPE_TIME ? 0 : DATETIME_FIRST,
                                 .greatest = end - step,
                                 .step = step };
}

static struct value_text text(const struct type *type, const struct value *value)
{
    return datetime_format(type, (int64_t)value->exact);
}

static struct value_quote quote(const struct type *type, const struct value *value)
{
    struct value_quote out;
    snprintf(out.text, sizeof out.text, "%s '%s'", type_kind_name(type->kind), text(type, value).text);
    return out;
}

/* Fits a moment to the target, in place of `value`. */
static int give_moment(const struct converter *converter, int64_t moment, struct value *value)
{
    const struct type *to = converter->to;
    int64_t time = datetime_time(moment);
    if (to->kind == TYPE_DATE && time != 0 && converter->how == CONVERT_ASSIGN)
        return convert_refuse(converter, value, ERR_BAD_DATETIME,
                              "has a time of day, so it needs a CAST to become");

    /* The last moment of the type is the nearest to what would be rounded past it. */
    struct value_range bounds = range(to);
    int64_t excess = time % bounds.step;
    bool rounds_up = to->kind != TYPE_DATE && converter->how != CONVERT_CLOCK && 2 * excess >= bounds.step;
    moment = (to->kind == TYPE_TIME ? time : moment) - excess + (rounds_up ? bounds.step : 0);
    *value = value_exact(MIN(moment, bounds.greatest));
    return STATUS_OK;
}

static int parse(const struct converter *converter, struct value *value)
{
    int64_t moment;
    int scale;
    const struct type *to = converter->to;
    const char *fault = to->kind == TYPE_TIMESTAMPTZ ? datetime_read_zoned(value->bytes, to->zone, &moment)
                                                     : datetime_read(to->kind, value->bytes, &moment, &scale);
    if (fault == NULL)
        return give_moment(converter, moment, value);
    int status = convert_refuse(converter, value, ERR_BAD_DATETIME, "is not a valid");
    diag_append(converter->diag, "%s", fault);
    return status;
}

static int cast(const struct converter *converter, struct value *value)
{
    int64_t moment = (int64_t)value->exact;
    bool is_local = converter->how != CONVERT_ASSIGN && !type_is_timestamp(converter->to);
    return give_moment(converter, is_local ? datetime_local(converter->from, moment) : moment, value);
}

static bool casts_from(const struct type *from, const struct type *to)
{
    return type_is_timestamp(from) && to->kind == TYPE_TIME;
}

const struct type_family datetime_family = {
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
