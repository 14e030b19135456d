/* GENERATE_SERIES, of numbers or of timestamps. */
#include <sys/param.h>

#include "func/family.h"
#include "func/temporal.h"
#include "value/decfloat.h"
#include "value/exact.h"

/* Adds the step to the last value. False if that leaves the type, and so has passed any end. */
static bool advance(const struct call *call, const struct value *step, struct value *last)
{
    if (type_is_datetime(&call->result))
        return temporal_move(&call->result, &call->arg_types[2], step->exact, &last->exact);
    if (call->result.kind != TYPE_DECFLOAT)
        return exact_add(last->exact, step->exact, &last->exact);
    struct decfloat sum;
    if (!decfloat_add(decfloat_of(&call->result, last), decfloat_of(&call->result, step), &sum))
        return false;
    *last = decfloat_value(sum);
    return true;
}

static int next_value(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct table_cursor *cursor, struct value *row)
{
    (void)arena;
    const struct type *type = &call->result;
    struct value step = call->arg_count == 3 ? args[2] : value_exact(1);
    if (step.exact == 0)
        return diag_error(diag, ERR_BAD_ARGUMENT, "The step of GENERATE_SERIES cannot be zero.");
    if (cursor->count == 0)
        cursor->last = args[0];
    else if (!advance(call, &step, &cursor->last))
        return STATUS_END;
    int order = value_comparator(type, type)(type, &cursor->last, type, &args[1]);
    *row = cursor->last;
    return (step.exact > 0 ? order > 0 : order < 0) ? STATUS_END : STATUS_OK;
}

static int timestamps_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    if (call->arg_count == 3 && !argument_spells_interval(call, args, 2) && argument_adapts(call, args, 2))
        types[2] = temporal_roomy_interval(&(struct type){ .kind = TYPE_INTERVAL,
                                                           .scale = TYPE_MAX_FRACTION,
                                                           .first_field = FIELD_DAY,
                                                           .last_field = FIELD_SECOND });
    if (call->arg_count < 3 || types[2].kind != TYPE_INTERVAL)
        return diag_error(diag, ERR_OPERAND_TYPES,
                          "A series of datetimes needs an interval as its step, such as INTERVAL '1 day'.");
    bool is_zoned = types[0].kind == TYPE_TIMESTAMPTZ || types[1].kind == TYPE_TIMESTAMPTZ;
    for (int i = 0; i < 2; i++) {
        if (is_zoned && argument_adapts(call, args, i))
            types[i] = type_of(TYPE_TIMESTAMPTZ);
        TRY(argument_dated(call, args, i, diag));
    }
    call->result = type_of(is_zoned ? TYPE_TIMESTAMPTZ : TYPE_TIMESTAMP);
    call->result.scale = MAX(types[0].scale, types[2].scale);
    types[0] = call->result;
    types[1] = type_of(call->result.kind);
    return STATUS_OK;
}

static int series_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    if (type_is_datetime(&types[0]) || type_is_datetime(&types[1]) ||
        (call->arg_count == 3 && types[2].kind == TYPE_INTERVAL))
        return timestamps_type(call, args, diag);
    call->result = type_of(TYPE_INTEGER);
    for (int i = 0; i < call->arg_count; i++) {
        if (types[i].kind == TYPE_UNKNOWN)
            types[i] = type_of(TYPE_LARGEINT);
        TRY(argument_number(call, args, i, diag));
        bool is_whole = type_is_fixed(&types[i]) && types[i].scale == 0;
        if (!is_whole || value_range(&types[i]).greatest > INT64_MAX)
            call->result = type_of(TYPE_DECFLOAT);
        else if (call->result.kind == TYPE_INTEGER && value_range(&types[i]).greatest > INT32_MAX)
            call->result = type_of(TYPE_LARGEINT);
    }
    for (int i = 0; i < call->arg_count; i++)
        types[i] = call->result;
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "GENERATE_SERIES", .min_args = 2, .max_args = 3, .type = series_type, .next = next_value },
};

const struct function_family family_series = { functions, COUNT_OF(functions) };
