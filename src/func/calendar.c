/* Counting in the calendar's units: adding them, the boundaries between two datetimes, truncating, and Julian
 * timestamps. */
#include <sys/param.h>

#include "func/family.h"
#include "func/temporal.h"
#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/zone.h"

#define JULIAN_1970 INT64_C(210866760000000000)       /* microseconds since noon on 1 January 4713 BC */
#define FIRST_SUNDAY (3 * MICROSECONDS_PER_DAY)       /* of 1970 */
#define BEYOND_ANY_COUNT INT64_C(1000000000000000000) /* of any unit, between two datetimes */

/* A unit has either months or microseconds. */
static const struct unit {
    const char *name;
    int64_t months;
    int64_t microseconds;
    int64_t origin; /* a moment at which one starts */
} units[] = {
    { .name = "CENTURY", .months = 1200 },
    { .name = "DECADE", .months = 120 },
    { .name = "YEAR", .months = 12 },
    { .name = "QUARTER", .months = 3 },
    { .name = "MONTH", .months = 1 },
    { .name = "WEEK", .microseconds = 7 * MICROSECONDS_PER_DAY, .origin = FIRST_SUNDAY },
    { .name = "ISOWEEK",
      .microseconds = 7 * MICROSECONDS_PER_DAY,
      .origin = FIRST_SUNDAY + MICROSECONDS_PER_DAY },
    { .name = "DAY", .microseconds = MICROSECONDS_PER_DAY },
    { .name = "HOUR", .microseconds = MICROSECONDS_PER_HOUR },
    { .name = "MINUTE", .microseconds = MICROSECONDS_PER_MINUTE },
    { .name = "SECOND", .microseconds = MICROSECONDS_PER_SECOND },
    { .name = "MILLISECOND", .microseconds = 1000 },
    { .name = "MILLISECONDS", .microseconds = 1000 },
};

/* ---- Running ---- */

/* Such a unit goes by the calendar of a TIMESTAMPTZ's zone. */
static bool is_whole_days(const struct unit *unit)
{
    return unit->microseconds % MICROSECONDS_PER_DAY == 0;
}

static int64_t local_argument(const struct call *call, const struct value *args, int index)
{
    return datetime_local(&call->arg_types[index], (int64_t)args[index].exact);
}

/* Which of a unit's periods a moment is in. */
static int128 period_of(const struct unit *unit, int64_t moment)
{
    if (unit->months > 0)
        return datetime_month_number(moment) / unit->months;
    return exact_floor(moment - unit->origin, unit->microseconds) / unit->microseconds;
}

/* The error quotes args[source]. */
static int return_moment(const struct call *call, struct diag *diag, const struct value *args, int source,
                         int128 moment, struct value *result)
{
    if (!datetime_is_valid(moment))
        return diag_error(diag, ERR_DATETIME_OVERFLOW, "%s takes %s outside the years 1 to 9999.",
                          call->function->name, value_quote(&call->arg_types[source], &args[source]).text);
    *result = value_exact(moment);
    return STATUS_OK;
}

/* The count is the second argument of whatever adds units. */
static int check_count(const struct call *call, struct diag *diag, const struct value *args)
{
    if (decfloat_of(&call->arg_types[1], &args[1]).scale == 0)
        return STATUS_OK;
    return diag_error(diag, ERR_BAD_ARGUMENT,
                      "%s adds whole units, not %s. ROUND the number, or multiply an interval by it.",
                      call->function->name, value_quote(&call->arg_types[1], &args[1]).text);
}

static int add_months(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct value *result)
{
    (void)arena;
    TRY(check_count(call, diag, args));
    bool keeps_last_day = call->arg_count == 3 && args[2].exact != 0;
    return return_moment(
        call, diag, args, 0,
        temporal_from_local(
            &call->result, datetime_add_months(local_argument(call, args, 0), args[1].exact, keeps_last_day)),
        result);
}

static int add(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
               struct value *result)
{
    (void)arena;
    TRY(check_count(call, diag, args));
    const struct unit *unit = &units[call->choice];
    int128 count = MAX(MIN(args[1].exact, BEYOND_ANY_COUNT), -BEYOND_ANY_COUNT);
    int64_t start = is_whole_days(unit) ? local_argument(call, args, 2) : (int64_t)args[2].exact;
    int128 moment = unit->months > 0 ? datetime_add_months(start, count * unit->months, false)
                                     : start + count * unit->microseconds;
    return return_moment(call, diag, args, 2,
                         is_whole_days(unit) ? temporal_from_local(&call->result, moment) : moment, result);
}

static int boundaries(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct value *result)
{
    (void)diag;
    (void)arena;
    const struct unit *unit = &units[call->choice];
    int128 periods[2];
    for (int i = 1; i <= 2; i++)
        periods[i - 1] =
            period_of(unit, is_whole_days(unit) ? local_argument(call, args, i) : (int64_t)args[i].exact);
    *result = value_exact(periods[1] - periods[0]);
    return STATUS_OK;
}

static int truncate_to_unit(const struct call *call, struct diag *diag, struct arena *arena,
                            const struct value *args, struct value *result)
{
    (void)arena;
    const struct unit *unit = &units[call->choice];
    struct type type = call->arg_types[1];
    if (call->arg_count == 3)
        TRY(zone_find(diag, args[2].bytes, &type.zone));
    int64_t local = datetime_local(&type, (int64_t)args[1].exact);
    int128 period = period_of(unit, local);
    int128 start = unit->months > 0 ? datetime_day_of_month(period * unit->months, 1)
                                    : period * unit->microseconds + unit->origin;
    return return_moment(
        call, diag, args, 1,
        is_whole_days(unit) ? temporal_from_local(&type, start) : start - local + args[1].exact, result);
}

static int to_julian(const struct call *call, struct diag *diag, struct arena *arena,
                     const struct value *args, struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    *result = value_exact(args[0].exact + JULIAN_1970);
    return STATUS_OK;
}

static int from_julian(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    (void)arena;
    return return_moment(call, diag, args, 0, args[0].exact - JULIAN_1970, result);
}

/* ---- Typing ---- */

/* The first argument. ODBC's prefix may stand before its name. */
static int choose_unit(struct call *call, const struct argument *args, struct diag *diag)
{
    static const char prefix[] = "SQL_TSI_";
    struct word word = argument_word(call, args, 0);
    const char *name = word.text + (strncmp(word.text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
    for (call->choice = 0; call->choice < (int)COUNT_OF(units); call->choice++) {
        if (strcmp(name, units[call->choice].name) == 0)
            return STATUS_OK;
    }
    return argument_refuse_word(
        call, args, 0, diag,
        "CENTURY, DECADE, YEAR, QUARTER, MONTH, WEEK, ISOWEEK, DAY, HOUR, MINUTE, SECOND or MILLISECOND");
}

/* A fraction is kept, for check_count to see. */
static int count_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *type = &call->arg_types[1];
    bool is_whole = type_is_exact(type) && type->scale == 0;
    TRY(argument_number(call, args, 1, diag));
    if (!is_whole)
        *type = type_of(TYPE_DECFLOAT);
    return STATUS_OK;
}

static int add_months_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_dated(call, args, 0, diag));
    TRY(count_type(call, args, diag));
    if (call->arg_count == 3)
        TRY(argument_whole(call, args, 2, diag));
    call->result = call->arg_types[0];
    return STATUS_OK;
}

static int add_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(choose_unit(call, args, diag));
    TRY(count_type(call, args, diag));
    TRY(argument_dated(call, args, 2, diag));
    call->result = call->arg_types[2];
    if (call->result.kind == TYPE_DATE && !is_whole_days(&units[call->choice]))
        call->result.kind = TYPE_TIMESTAMP;
    if (units[call->choice].microseconds % MICROSECONDS_PER_SECOND != 0)
        call->result.scale = MAX(call->result.scale, 3);
    return STATUS_OK;
}

static int boundaries_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_LARGEINT);
    TRY(choose_unit(call, args, diag));
    TRY(argument_dated(call, args, 1, diag));
    return argument_dated(call, args, 2, diag);
}

static int truncate_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(choose_unit(call, args, diag));
    TRY(argument_dated(call, args, 1, diag));
    if (call->arg_count == 3) {
        call->arg_types[1].kind = TYPE_TIMESTAMPTZ;
        TRY(argument_text(call, args, 2, diag));
    }
    call->result = call->arg_types[1];
    return STATUS_OK;
}

static int to_julian_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_LARGEINT);
    return argument_dated(call, args, 0, diag);
}

static int from_julian_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_TIMESTAMP);
    return argument_whole(call, args, 0, diag);
}

static const struct function functions[] = {
    { .name = "ADD_MONTHS", .min_args = 2, .max_args = 3, .type = add_months_type, .call = add_months },
    { .name = "CONVERTTIMESTAMP",
      .min_args = 1,
      .max_args = 1,
      .type = from_julian_type,
      .call = from_julian },
    { .name = "DATEADD", .min_args = 3, .max_args = 3, .type = add_type, .call = add },
    { .name = "DATEDIFF", .min_args = 3, .max_args = 3, .type = boundaries_type, .call = boundaries },
    { .name = "DATE_TRUNC", .min_args = 2, .max_args = 3, .type = truncate_type, .call = truncate_to_unit },
    { .name = "JULIANTIMESTAMP", .min_args = 1, .max_args = 1, .type = to_julian_type, .call = to_julian },
    { .name = "TIMESTAMPADD", .min_args = 3, .max_args = 3, .type = add_type, .call = add },
    { .name = "TIMESTAMPDIFF", .min_args = 3, .max_args = 3, .type = boundaries_type, .call = boundaries },
};

const struct function_family family_calendar = { functions, COUNT_OF(functions) };
