/* Between UTC and local time: LOCALTIMESTAMP, AT TIME ZONE, and Unix times. */
#include <sys/param.h>

#include "func/family.h"
#include "value/datetime.h"
#include "value/exact.h"
#include "value/interval.h"
#include "value/zone.h"

static int return_moment(const struct call *call, struct diag *diag, const struct value *args, int128 moment,
                         struct value *result)
{
    if (!datetime_is_valid(moment))
        return call_refuse(call, diag, args, ERR_DATETIME_OVERFLOW, "falls outside the years 1 to 9999");
    *result = value_exact(moment);
    return STATUS_OK;
}

/* ---- LOCALTIMESTAMP(utc): in the session's zone, or else the client's ---- */

static int to_local(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)arena;
    if (call->zone != 0)
        return return_moment(call, diag, args, zone_to_local(call->zone, (int64_t)args[0].exact), result);
    int64_t utc = (int64_t)(exact_floor(args[0].exact, MICROSECONDS_PER_SECOND) / MICROSECONDS_PER_SECOND);
    int64_t offset;
    bool is_known = call->client->utc_offset(call->client, utc, &offset);
    return return_moment(
        call, diag, args,
        is_known ? args[0].exact + (int128)offset * MICROSECONDS_PER_SECOND : DATETIME_LAST + 1, result);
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

/* ---- TIMEZONE(zone, t), which is t AT TIME ZONE zone. A zone is a name, or an interval ahead of UTC. ----
 */

static int at_zone(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    (void)arena;
    bool is_to_local = call->result.kind == TYPE_TIMESTAMP;
    if (call->arg_types[0].kind == TYPE_INTERVAL)
        return return_moment(call, diag, args, args[1].exact + (is_to_local ? args[0].exact : -args[0].exact),
                             result);
    uint16_t zone = (uint16_t)call->choice;
    if (zone == 0)
        TRY(zone_find(diag, args[0].bytes, &zone));
    return return_moment(call, diag, args,
                         (is_to_local ? zone_to_local : zone_to_utc)(zone, (int64_t)args[1].exact), result);
}

static int at_zone_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    if (argument_adapts(call, args, 1))
        types[1] = type_of(TYPE_TIMESTAMPTZ);
    TRY(argument_dated(call, args, 1, diag));
    call->result =
        (struct type){ .kind = types[1].kind == TYPE_TIMESTAMPTZ ? TYPE_TIMESTAMP : TYPE_TIMESTAMPTZ,
                       .scale = types[1].scale };
    if (types[0].kind == TYPE_INTERVAL && !interval_counts_months(&types[0])) {
        call->result.scale = MAX(call->result.scale, types[0].scale);
        return STATUS_OK;
    }
    TRY(argument_text(call, args, 0, diag));
    uint16_t zone = 0;
    if (args[0].constant != NULL && !args[0].constant->is_null)
        TRY(zone_find(diag, args[0].constant->bytes, &zone));
    call->choice = zone;
    return STATUS_OK;
}

/* ---- TO_TIMESTAMP(seconds) ---- */

static int from_epoch(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct value *result)
{
    (void)arena;
    int128 moment;
    bool fits = exact_shift_rounded(args[0].exact, TYPE_MAX_FRACTION - args[0].scale, &moment);
    return return_moment(call, diag, args, fits ? moment : DATETIME_LAST + 1, result);
}

static int from_epoch_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (call->arg_count == 2)
        return diag_error(
            diag, ERR_UNSUPPORTED,
            "TO_TIMESTAMP with a format is not supported. CAST reads the ISO, US and European forms.");
    TRY(argument_number(call, args, 0, diag));
    call->arg_types[0] = type_of(TYPE_DECFLOAT);
    call->result = type_of(TYPE_TIMESTAMPTZ);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "LOCALTIMESTAMP", .min_args = 1, .max_args = 1, .type = to_local_type, .call = to_local },
    { .name = "TIMEZONE", .min_args = 2, .max_args = 2, .type = at_zone_type, .call = at_zone },
    { .name = "TO_TIMESTAMP", .min_args = 1, .max_args = 2, .type = from_epoch_type, .call = from_epoch },
};

const struct function_family family_zones = { functions, COUNT_OF(functions) };
