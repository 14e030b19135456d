/* Functions of datetimes: their parts. */

#include "func/family.h"
#include "value/datetime.h"
#include "value/exact.h"
#include "value/interval.h"

/* ---- YEAR, QUARTER and the rest, each named after its part; and DATE_PART, which is given the name ---- */

/* The parts that are worked out from a date. They go on from enum datetime_field. */
enum {
    PART_QUARTER = FIELD_SECOND + 1,
    PART_WEEK,
    PART_DAY_OF_WEEK,
    PART_DAY_OF_YEAR,
    PART_DOW,
    PART_ISO_DOW,
    PART_ISO_WEEK,
    PART_ISO_YEAR,
    PART_EPOCH,
};

static int64_t date_part(int64_t moment, int part)
{
    switch (part) {
    case FIELD_YEAR:
        return datetime_date(moment).year;
    case PART_QUARTER:
        return (datetime_date(moment).month + 2) / 3;
    case FIELD_MONTH:
        return datetime_date(moment).month;
    case PART_WEEK: /* the first is that of 1 January, and each Sunday starts another */
        return (datetime_day_of_year(moment) - datetime_day_of_week(moment) + 6) / 7 + 1;
    case PART_DAY_OF_WEEK:
        return datetime_day_of_week(moment);
    case PART_DAY_OF_YEAR:
        return datetime_day_of_year(moment);
    case PART_DOW:
        return datetime_day_of_week(moment) - 1;
    case PART_ISO_DOW:
        return datetime_iso_date(moment).day;
    case PART_ISO_WEEK:
        return datetime_iso_date(moment).month;
    case PART_ISO_YEAR:
        return datetime_iso_date(moment).year;
    default:
        return datetime_date(moment).day;
    }
}

/* With their fraction. */
static int128 seconds(const struct type *type, int128 amount)
{
    if (type->kind != TYPE_INTERVAL)
        amount = datetime_time((int64_t)amount);
    if (type->kind != TYPE_INTERVAL || type->first_field != FIELD_SECOND)
        amount %= MICROSECONDS_PER_MINUTE;
    return amount / datetime_fraction_step(type->scale);
}

/* In microseconds. As in PostgreSQL, a year counts as 365.25 days and a month as 30. */
static int128 epoch(const struct type *type, int128 amount)
{
    if (type->kind != TYPE_INTERVAL || !interval_counts_months(type))
        return amount;
    return (amount / 12 * 1461 + amount % 12 * 120) * (MICROSECONDS_PER_DAY / 4);
}

static int extract(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    (void)diag;
    (void)arena;
    const struct type *type = &call->arg_types[call->arg_count - 1];
    int128 source = args[call->arg_count - 1].exact;
    int part = call->choice;
    if (part != PART_EPOCH && type->kind == TYPE_TIMESTAMPTZ)
        source = datetime_local(type, (int64_t)source);
    if (part == PART_EPOCH)
        *result = value_exact(epoch(type, source));
    else if (part == FIELD_SECOND)
        *result = value_exact(seconds(type, source));
    else if (type->kind == TYPE_INTERVAL)
        *result = value_exact(interval_field(type, source, (enum datetime_field)part));
    else if (part == FIELD_HOUR)
        *result = value_exact(datetime_time((int64_t)source) / MICROSECONDS_PER_HOUR);
    else if (part == FIELD_MINUTE)
        *result = value_exact(datetime_time((int64_t)source) / MICROSECONDS_PER_MINUTE % 60);
    else
        *result = value_exact(date_part((int64_t)source, part));
    return STATUS_OK;
}

static bool has_part(const struct type *type, int part)
{
    if (part == PART_EPOCH)
        return type->kind == TYPE_INTERVAL || type_is_datetime(type);
    if (type->kind == TYPE_INTERVAL)
        return part >= (int)type->first_field && part <= (int)type->last_field;
    bool is_of_time = part >= FIELD_HOUR && part <= FIELD_SECOND;
    return type_is_timestamp(type) || type->kind == (is_of_time ? TYPE_TIME : TYPE_DATE);
}

/* `named` is the function of the part, and the source is the last argument. */
static int part_type(struct call *call, const struct argument *args, struct diag *diag,
                     const struct function *named)
{
    int last = call->arg_count - 1;
    struct type *type = &call->arg_types[last];
    int part = named->variant;
    if (!type_is_datetime(type) && type->kind != TYPE_INTERVAL && argument_adapts(call, args, last) &&
        !argument_spells_datetime(call, args, last, TYPE_TIMESTAMP) &&
        !argument_spells_datetime(call, args, last, TYPE_TIME))
        *type = type_of(TYPE_TIMESTAMP);
    if (!has_part(type, part))
        return diag_error(diag, ERR_NEEDS_DATETIME, "%s needs %s, not %s.", named->name,
                          part > FIELD_SECOND ? "a DATE or a TIMESTAMP"
                                              : "a datetime or an interval that has that field",
                          type_name(type).text);

    bool leads = type->kind == TYPE_INTERVAL && (int)type->first_field == part;
    call->choice = part;
    call->result = type_of(TYPE_SMALLINT);
    if (leads || (part == FIELD_SECOND && type->scale > 0)) {
        call->result = (struct type){ .kind = TYPE_NUMERIC, .scale = part == FIELD_SECOND ? type->scale : 0 };
        call->result.precision = (leads ? type->precision : 2) + call->result.scale;
    }
    if (part == PART_EPOCH)
        call->result = (struct type){ .kind = TYPE_NUMERIC,
                                      .precision = type->kind == TYPE_INTERVAL ? 32 : 18,
                                      .scale = TYPE_MAX_FRACTION };
    return STATUS_OK;
}

static int extract_type(struct call *call, const struct argument *args, struct diag *diag)
{
    return part_type(call, args, diag, call->function);
}

static int date_part_type(struct call *call, const struct argument *args, struct diag *diag)
{
    const struct function *named = function_find(argument_word(call, args, 0).text);
    if (named == NULL || named->type != extract_type)
        return argument_refuse_word(
            call, args, 0, diag,
            "'YEAR', 'QUARTER', 'MONTH', 'WEEK', 'DAY', 'DAYOFWEEK', 'DAYOFMONTH', 'DAYOFYEAR', "
            "'HOUR', 'MINUTE', 'SECOND', 'EPOCH', 'DOW', 'DOY', 'ISODOW', 'ISOWEEK' or 'ISOYEAR'");
    return part_type(call, args, diag, named);
}

/* The rest of the row of a function that gives one part. */
#define EXTRACTS(part) .min_args = 1, .max_args = 1, .type = extract_type, .call = extract, .variant = (part)

static const struct function functions[] = {
    { .name = "DATE_PART", .min_args = 2, .max_args = 2, .type = date_part_type, .call = extract },
    { .name = "DAY", EXTRACTS(FIELD_DAY) },
    { .name = "DAYOFMONTH", EXTRACTS(FIELD_DAY) },
    { .name = "DAYOFWEEK", EXTRACTS(PART_DAY_OF_WEEK) },
    { .name = "DAYOFYEAR", EXTRACTS(PART_DAY_OF_YEAR) },
    { .name = "DOW", EXTRACTS(PART_DOW) },
    { .name = "DOY", EXTRACTS(PART_DAY_OF_YEAR) },
    { .name = "EPOCH", EXTRACTS(PART_EPOCH) },
    { .name = "HOUR", EXTRACTS(FIELD_HOUR) },

    { .name = "ISODOW", EXTRACTS(PART_ISO_DOW) },
    { .name = "ISOWEEK", EXTRACTS(PART_ISO_WEEK) },
    { .name = "ISOYEAR", EXTRACTS(PART_ISO_YEAR) },
    { .name = "MINUTE", EXTRACTS(FIELD_MINUTE) },
    { .name = "MONTH", EXTRACTS(FIELD_MONTH) },
    { .name = "QUARTER", EXTRACTS(PART_QUARTER) },
    { .name = "SECOND", EXTRACTS(FIELD_SECOND) },
    { .name = "WEEK", EXTRACTS(PART_WEEK) },
    { .name = "YEAR", EXTRACTS(FIELD_YEAR) },
};

const struct function_family family_datetimes = { functions, COUNT_OF(functions) };
