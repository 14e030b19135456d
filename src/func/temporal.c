/* Datetime and interval arithmetic. A result has every field of its operands, so a sum loses nothing: a DATE
 * plus hours is a TIMESTAMP. A product or a quotient gains the smaller fields that its fraction may need, and
 * is rounded to a microsecond or a month. */
#include "func/temporal.h"

#include <sys/param.h>

#include "func/family.h"
#include "value/datetime.h"
#include "value/decfloat.h"
#include "value/interval.h"
#include "value/zone.h"

enum {
    ROOMY_PRECISION = 12 /* the seconds between any two timestamps */
};

static bool is_interval(const struct type *type)
{
    return type->kind == TYPE_INTERVAL;
}

/* Of two operands, one of which is an interval. */
static int interval_index(const struct call *call)
{
    return is_interval(&call->arg_types[0]) ? 0 : 1;
}

/* ---- Running ---- */

int128 temporal_from_local(const struct type *datetime, int128 local)
{
    return datetime->kind == TYPE_TIMESTAMPTZ && datetime_is_valid(local)
               ? zone_to_utc(datetime->zone, (int64_t)local)
               : local;
}

bool temporal_move(const struct type *datetime, const struct type *interval, int128 amount, int128 *moment)
{
    bool is_local = datetime->zone != 0 && interval->last_field <= FIELD_DAY && amount != 0;
    if (is_local)
        *moment = datetime_local(datetime, (int64_t)*moment);
    if (interval_counts_months(interval))
        *moment = datetime_add_months((int64_t)*moment, amount, false);
    else
        *moment += amount;
    if (is_local)
        *moment = temporal_from_local(datetime, *moment);
    if (datetime->kind == TYPE_TIME)
        *moment -= exact_floor(*moment, MICROSECONDS_PER_DAY);
    return datetime_is_valid(*moment);
}

static int128 signed_as_operator(const struct call *call, int128 amount)
{
    return call->function->name[0] == '-' ? -amount : amount;
}

static int move_datetime(const struct call *call, struct diag *diag, struct arena *arena,
                         const struct value *args, struct value *result)
{
    (void)arena;
    int interval = interval_index(call);
    int128 moment = args[1 - interval].exact;
    if (!temporal_move(&call->result, &call->arg_types[interval],
                       signed_as_operator(call, args[interval].exact), &moment))
        return call_refuse(call, diag, args, ERR_DATETIME_OVERFLOW, "falls outside the years 1 to 9999");
    *result = value_exact(moment);
    return STATUS_OK;
}

static int return_interval(const struct call *call, struct diag *diag, const struct value *args,
                           int128 amount, struct value *result)
{
    struct value_range range = value_range(&call->result);
    if (amount < range.least || amount > range.greatest)
        return call_overflow(call, diag, args);
    *result = value_exact(amount);
    return STATUS_OK;
}

/* Two intervals, or the difference of two datetimes. */
static int combine(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    (void)arena;
    return return_interval(call, diag, args, args[0].exact + signed_as_operator(call, args[1].exact), result);
}

static int scale_interval(const struct call *call, struct diag *diag, struct arena *arena,
                          const struct value *args, struct value *result)
{
    (void)arena;
    int interval = interval_index(call);
    struct decfloat factor = decfloat_of(&call->arg_types[1 - interval], &args[1 - interval]);
    bool divides = call->function->name[0] == '/';
    if (divides && factor.coefficient == 0)
        return call_division_by_zero(call, diag, args);
    struct decfloat amount = { args[interval].exact, 0 };
    if (!(divides ? decfloat_divide(amount, factor, &amount) : decfloat_multiply(amount, factor, &amount)))
        return call_overflow(call, diag, args);
    return return_interval(call, diag, args,
                           exact_divide_rounded(amount.coefficient, exact_powers_of_ten[amount.scale]),
                           result);
}

static int interval_ratio(const struct call *call, struct diag *diag, struct arena *arena,
                          const struct value *args, struct value *result)
{
    (void)arena;
    struct decfloat ratio;
    if (args[1].exact == 0)
        return call_division_by_zero(call, diag, args);
    if (!decfloat_divide((struct decfloat){ args[0].exact, 0 }, (struct decfloat){ args[1].exact, 0 },
                         &ratio))
        return call_overflow(call, diag, args);
    *result = decfloat_value(ratio);
    return STATUS_OK;
}

/* ---- Typing ---- */

static bool is_temporal(const struct type *type)
{
    return type_is_datetime(type) || is_interval(type);
}

bool temporal_has_operand(const struct call *call)
{
    return is_temporal(&call->arg_types[0]) || is_temporal(&call->arg_types[1]);
}

bool temporal_can_move(const struct type *datetime, const struct type *interval)
{
    return type_is_datetime(datetime) && is_interval(interval) &&
           !(datetime->kind == TYPE_TIME && interval_counts_months(interval));
}

struct type temporal_roomy_interval(const struct type *interval)
{
    struct type type = *interval;
    type.precision = MAX(type.precision, ROOMY_PRECISION);
    return type;
}

struct type temporal_fine_interval(const struct type *interval)
{
    struct type type = *interval;
    type.last_field = interval_counts_months(interval) ? FIELD_MONTH : FIELD_SECOND;
    type.scale = interval_counts_months(interval) ? 0 : TYPE_MAX_FRACTION;
    return type;
}

/* What a parameter is when it is added to a datetime. */
static struct type default_interval(const struct type *datetime)
{
    struct type type = type_of(TYPE_INTERVAL);
    if (datetime->kind == TYPE_DATE)
        type = (struct type){ .kind = TYPE_INTERVAL, .first_field = FIELD_DAY, .last_field = FIELD_DAY };
    if (datetime->kind == TYPE_TIME)
        type.first_field = FIELD_HOUR;
    return temporal_roomy_interval(&type);
}

/* Types the operand of + or - that adapts, if one does. A string that spells a date is one. Otherwise it is a
 * datetime on the left and an interval on the right, where the other operand allows that. */
static void adapt_term(struct call *call, const struct argument *args)
{
    int index = is_temporal(&call->arg_types[0]) ? 1 : 0;
    struct type *type = &call->arg_types[index];
    const struct type *other = &call->arg_types[1 - index];
    if (is_temporal(type) || !argument_adapts(call, args, index) ||
        (other->kind != TYPE_TIME && argument_spells_interval(call, args, index)))
        return;
    bool subtracts = call->function->name[0] == '-';
    if (other->kind == TYPE_TIMESTAMPTZ && args[index].constant != NULL && subtracts &&
        !args[index].constant->is_null) {
        int64_t moment;
        if (datetime_read_zoned(args[index].constant->bytes, 0, &moment) == NULL) {
            *type = type_of(TYPE_TIMESTAMPTZ);
            return;
        }
    }
    if (argument_spells_datetime(call, args, index, TYPE_DATE) ||
        argument_spells_datetime(call, args, index, TYPE_TIMESTAMP))
        return;
    if (is_interval(other))
        *type = index == 0 ? type_of(TYPE_TIMESTAMP) : temporal_roomy_interval(other);
    else if (subtracts && index == 0)
        *type = *other;
    else
        *type = default_interval(other);
}

static int move_type(struct call *call, struct diag *diag)
{
    const struct type *interval = &call->arg_types[interval_index(call)];
    const struct type *datetime = &call->arg_types[1 - interval_index(call)];
    if (!temporal_can_move(datetime, interval)) {
        int status = call_refuse_types(call, diag);
        if (type_is_number(datetime) || type_is_number(interval))
            diag_append(diag, "Give the number a unit, as in INTERVAL '1' DAY or n * INTERVAL '1' DAY.");
        return status;
    }
    call->result = (struct type){ .kind = datetime->kind, .scale = MAX(datetime->scale, interval->scale) };
    if (datetime->kind == TYPE_DATE && interval->last_field > FIELD_DAY)
        call->result.kind = TYPE_TIMESTAMP;
    call->run = move_datetime;
    return STATUS_OK;
}

static int interval_sum_type(struct call *call, struct diag *diag)
{
    if (!type_common(&call->arg_types[0], &call->arg_types[1], &call->result))
        return call_refuse_types(call, diag);
    call->result.precision = MIN(call->result.precision + 1, TYPE_MAX_INTERVAL_PRECISION);
    call->run = combine;
    return STATUS_OK;
}

int temporal_sum_type(struct call *call, const struct argument *args, struct diag *diag)
{
    adapt_term(call, args);
    if (is_interval(&call->arg_types[0]) && is_interval(&call->arg_types[1]))
        return interval_sum_type(call, diag);
    return move_type(call, diag);
}

int temporal_difference_type(struct call *call, const struct argument *args, struct diag *diag)
{
    adapt_term(call, args);
    if (is_interval(&call->arg_types[0]))
        return interval_sum_type(call, diag);
    struct type common;
    if (!type_common(&call->arg_types[0], &call->arg_types[1], &common))
        return move_type(call, diag);

    enum datetime_field field = common.kind == TYPE_DATE ? FIELD_DAY : FIELD_SECOND;
    call->result = (struct type){
        .kind = TYPE_INTERVAL,
        .precision = ROOMY_PRECISION,
        .scale = common.scale,
        .first_field = field,
        .last_field = field,
    };
    call->run = combine;
    return STATUS_OK;
}

int temporal_product_type(struct call *call, const struct argument *args, struct diag *diag)
{
    int interval = interval_index(call);
    struct type *factor = &call->arg_types[1 - interval];
    if (!is_interval(&call->arg_types[interval]) ||
        !(type_is_number(factor) || argument_adapts(call, args, 1 - interval)))
        return call_refuse_types(call, diag);
    TRY(argument_number(call, args, 1 - interval, diag));
    if (!type_is_exact(factor))
        *factor = type_of(TYPE_DECFLOAT);
    call->result = temporal_roomy_interval(&call->arg_types[interval]);
    if (factor->scale > 0 || call->function->name[0] == '/')
        call->result = temporal_fine_interval(&call->result);
    call->run = scale_interval;
    return STATUS_OK;
}

int temporal_quotient_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (!is_interval(&call->arg_types[0]))
        return call_refuse_types(call, diag);
    if (!is_interval(&call->arg_types[1]))
        return temporal_product_type(call, args, diag);
    if (!type_compatible(&call->arg_types[0], &call->arg_types[1]))
        return call_refuse_types(call, diag);
    call->result = type_of(TYPE_DECFLOAT);
    call->run = interval_ratio;
    return STATUS_OK;
}
