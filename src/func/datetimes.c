/* Functions of datetimes: their fields, and local time. */
#include <time.h>

#include "func/family.h"
#include "value/datetime.h"
#include "value/exact.h"
#include "value/interval.h"

/* ---- YEAR, MONTH, DAY, HOUR, MINUTE and SECOND: each is named after its field ---- */

static int128 datetime_field(int64_t moment, enum datetime_field field)
{
    if (field > FIELD_DAY)
        return datetime_time(moment) % interval_unit(field - 1) / interval_unit(field);
    struct date date = datetime_date(moment);
    if (field == FIELD_YEAR)
        return date.year;
    return field == FIELD_MONTH ? date.month : date.day;
}

/* With their fraction. */
static int128 seconds(const struct type *type, int128 amount)
{
    if (type->kind != TYPE_INTERVAL)
        amount = datetime_time((int64_t)amount);
    if (type->kind != TYPE_INTERVAL || type->first_field != FIELD_SECOND)
        amount %= MICROSECONDS_PER_MINUTE;
    return amount / exact_powers_of_ten[TYPE_MAX_FRACTION - type->scale];
}

static enum datetime_field field_of(const struct call *call);

static int extract(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    (void)diag;
    (void)arena;
    const struct type *type = &call->arg_types[0];
    enum datetime_field field = field_of(call);
    if (field == FIELD_SECOND)
        *result = value_exact(seconds(type, args[0].exact));
    else if (type->kind == TYPE_INTERVAL)
        *result = value_exact(interval_field(type, args[0].exact, field));
    else
        *result = value_exact(datetime_field((int64_t)args[0].exact, field));
    return STATUS_OK;
}

static bool has_field(const struct type *type, enum datetime_field field)
{
    if (type->kind == TYPE_INTERVAL)
        return field >= type->first_field && field <= type->last_field;
    return type->kind == TYPE_TIMESTAMP || type->kind == (field <= FIELD_DAY ? TYPE_DATE : TYPE_TIME);
}

static int extract_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *type = &call->arg_types[0];
    enum datetime_field field = field_of(call);
    if (!type_is_datetime(type) && type->kind != TYPE_INTERVAL && argument_adapts(call, args, 0) &&
        !argument_spells_datetime(call, args, 0, TYPE_TIMESTAMP) &&
        !argument_spells_datetime(call, args, 0, TYPE_TIME))
        *type = type_of(TYPE_TIMESTAMP);
    if (!has_field(type, field))
        return diag_error(diag, ERR_NEEDS_DATETIME,
                          "%s needs a datetime or an interval that has that field, not %s.",
                          call->function->name, type_name(type).text);

    bool leads = type->kind == TYPE_INTERVAL && type->first_field == field;
    call->result = type_of(TYPE_SMALLINT);
    if (leads || (field == FIELD_SECOND && type->scale > 0)) {
        call->result =
            (struct type){ .kind = TYPE_NUMERIC, .scale = field == FIELD_SECOND ? type->scale : 0 };
        call->result.precision = (leads ? type->precision : 2) + call->result.scale;
    }
    return STATUS_OK;
}

/* ---- LOCALTIMESTAMP(utc) ---- */

static int to_local(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)arena;
    time_t utc = (time_t)(exact_floor(args[0].exact, MICROSECONDS_PER_SECOND) / MICROSECONDS_PER_SECOND);
    struct tm local;
    if (localtime_r(&utc, &local) != NULL) {
        int128 moment = args[0].exact + (int128)local.tm_gmtoff * MICROSECONDS_PER_SECOND;
        if (moment >= DATETIME_FIRST && moment <= DATETIME_LAST) {
            *result = value_exact(moment);
            return STATUS_OK;
        }
    }
    return call_refuse(call, diag, args, ERR_DATETIME_OVERFLOW, "falls outside the years 1 to 9999");
}

static int to_local_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *type = &call->arg_types[0];
    if (type->kind != TYPE_TIMESTAMP && argument_adapts(call, args, 0))
        *type = type_of(TYPE_TIMESTAMP);
    if (type->kind != TYPE_TIMESTAMP)
        return diag_error(diag, ERR_NEEDS_DATETIME, "%s needs a TIMESTAMP, not %s.", call->function->name,
                          type_name(type).text);
    call->result = *type;
    return STATUS_OK;
}

static const struct function functions[] = {
    [FIELD_YEAR] = { .name = "YEAR", .min_args = 1, .max_args = 1, .type = extract_type, .call = extract },
    [FIELD_MONTH] = { .name = "MONTH", .min_args = 1, .max_args = 1, .type = extract_type, .call = extract },
    [FIELD_DAY] = { .name = "DAY", .min_args = 1, .max_args = 1, .type = extract_type, .call = extract },
    [FIELD_HOUR] = { .name = "HOUR", .min_args = 1, .max_args = 1, .type = extract_type, .call = extract },
    [FIELD_MINUTE] = { .name = "MINUTE",
                       .min_args = 1,
                       .max_args = 1,
                       .type = extract_type,
                       .call = extract },
    [FIELD_SECOND] = { .name = "SECOND",
                       .min_args = 1,
                       .max_args = 1,
                       .type = extract_type,
                       .call = extract },
    { .name = "LOCALTIMESTAMP", .min_args = 1, .max_args = 1, .type = to_local_type, .call = to_local },
};

/* A field's function stands at the field's place in the table. */
static enum datetime_field field_of(const struct call *call)
{
    return (enum datetime_field)(call->function - functions);
}

const struct function_family family_datetimes = { functions, COUNT_OF(functions) };
