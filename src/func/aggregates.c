/* The table of aggregates, and what each of them does. */
#include <math.h>

#include "func/func.h"
#include "func/temporal.h"
#include "value/arithmetic.h"
#include "value/decfloat.h"

/* ---- COUNT ---- */

static int count_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena, void *state,
                      const struct value *args)
{
    (void)call;
    (void)diag;
    (void)arena;
    (void)args;
    ++*(int64_t *)state;
    return STATUS_OK;
}

static int count_finish(const struct aggregate_call *call, struct diag *diag, const void *state,
                        struct value *result)
{
    (void)call;
    (void)diag;
    *result = value_exact(*(const int64_t *)state);
    return STATUS_OK;
}

static int count_type(struct aggregate_call *call, struct diag *diag)
{
    (void)diag;
    if (call->arg_count == 1 && call->arg_types[0].kind == TYPE_UNKNOWN)
        call->arg_types[0] = type_of(TYPE_VARCHAR);
    call->result = type_of(TYPE_LARGEINT);
    call->state_size = sizeof(int64_t);
    call->step = count_step;
    call->finish = count_finish;
    return STATUS_OK;
}

/* ---- SUM and AVG: only the result can overflow, so the order of the rows does not decide it ---- */

/* Only a total of TYPE_DECFLOAT has room for all of the union. */
struct total {
    int64_t count;
    union {
        struct exact_total exact;
        struct decfloat_total decfloat;
        long double real;
    };
};

static int total_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena, void *state,
                      const struct value *args)
{
    (void)diag;
    (void)arena;
    struct total *total = state;
    if (call->result.kind == TYPE_DOUBLE)
        total->real += args[0].real;
    else
        exact_total_add(&total->exact, args[0].exact);
    total->count++;
    return STATUS_OK;
}

static int decfloat_total_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                               void *state, const struct value *args)
{
    (void)call;
    (void)diag;
    (void)arena;
    struct total *total = state;
    decfloat_total_add(&total->decfloat, &args[0]);
    total->count++;
    return STATUS_OK;
}

/* These give the result of at least one row, and are false if it does not fit. */
typedef bool total_fn(const struct aggregate_call *call, const struct total *total, struct value *result);

static bool sum_of(const struct aggregate_call *call, const struct total *total, struct value *result)
{
    if (call->result.kind == TYPE_DOUBLE) {
        *result = value_real((double)total->real);
        return isfinite(result->real);
    }
    if (call->result.kind == TYPE_DECFLOAT) {
        struct decfloat sum = { 0 };
        bool fits = decfloat_total_sum(total->decfloat, &sum);
        *result = decfloat_value(sum);
        return fits;
    }
    struct value_range range = value_range(&call->result);
    *result = value_exact(total->exact.low);
    return total->exact.wraps == 0 && result->exact >= range.least && result->exact <= range.greatest;
}

static bool average_of(const struct aggregate_call *call, const struct total *total, struct value *result)
{
    const struct type *type = &call->arg_types[0];
    if (call->result.kind == TYPE_DOUBLE) {
        *result = value_real((double)(total->real / (long double)total->count));
        return isfinite(result->real);
    }
    bool is_interval = type->kind == TYPE_INTERVAL;
    struct decfloat mean = { 0 };
    bool fits = type->kind == TYPE_DECFLOAT
                    ? decfloat_total_mean(total->decfloat, total->count, &mean)
                    : decfloat_fixed_mean(&total->exact, is_interval ? 0 : type->scale, total->count, &mean);
    *result = is_interval
                  ? value_exact(exact_divide_rounded(mean.coefficient, exact_powers_of_ten[mean.scale]))
                  : decfloat_value(mean);
    return fits;
}

static int total_finish(const struct aggregate_call *call, struct diag *diag, const struct total *total,
                        total_fn *compute, struct value *result)
{
    if (total->count == 0)
        *result = value_null();
    else if (!compute(call, total, result))
        return diag_error(diag, ERR_OVERFLOW, "The %s of %lld values is out of range for %s.",
                          call->aggregate->name, (long long)total->count, type_name(&call->result).text);
    return STATUS_OK;
}

static int sum_finish(const struct aggregate_call *call, struct diag *diag, const void *state,
                      struct value *result)
{
    return total_finish(call, diag, state, sum_of, result);
}

static int average_finish(const struct aggregate_call *call, struct diag *diag, const void *state,
                          struct value *result)
{
    return total_finish(call, diag, state, average_of, result);
}

static int sum_type(struct aggregate_call *call, struct diag *diag)
{
    struct type *type = &call->arg_types[0];
    if (type->kind == TYPE_UNKNOWN)
        *type = type_of(TYPE_DECFLOAT);
    if (type_is_exact(type))
        call->result = arithmetic_total_type(type);
    else if (type_is_number(type))
        call->result = type_of(TYPE_DOUBLE);
    else if (type->kind == TYPE_INTERVAL)
        call->result = temporal_roomy_interval(type);
    else
        return diag_error(diag, ERR_AGGREGATE_TYPE, "%s needs a number or an interval, not %s.",
                          call->aggregate->name, type_name(type).text);
    call->state_size = type->kind == TYPE_DECFLOAT
                           ? sizeof(struct total)
                           : offsetof(struct total, exact) + sizeof(struct exact_total);
    call->step = type->kind == TYPE_DECFLOAT ? decfloat_total_step : total_step;
    call->finish = sum_finish;
    return STATUS_OK;
}

static int average_type(struct aggregate_call *call, struct diag *diag)
{
    TRY(sum_type(call, diag));
    if (type_is_exact(&call->result))
        call->result = type_of(TYPE_DECFLOAT);
    else if (call->result.kind == TYPE_INTERVAL)
        call->result = temporal_fine_interval(&call->result);
    call->finish = average_finish;
    return STATUS_OK;
}

/* ---- MIN and MAX ---- */

struct extreme {
    struct value best;
    value_compare_fn *compare; /* NULL until there is a value */
    char *room;                /* for the best's bytes; it at least doubles when it grows */
    size_t room_size;
};

static int keep_extreme(const struct type *type, struct arena *arena, struct extreme *extreme,
                        const struct value *value)
{
    struct value kept = *value;
    if (type_representation(type) == AS_BYTES) {
        size_t size = value->bytes.length;
        if (size >= extreme->room_size) {
            char *room = arena_alloc(arena, size * 2 + 1);
            TRY_ALLOC(room);
            extreme->room = room;
            extreme->room_size = size * 2 + 1;
        }
        if (size > 0)
            memcpy(extreme->room, value->bytes.data, size);
        kept.bytes.data = extreme->room;
    }
    extreme->best = kept;
    if (extreme->compare == NULL)
        extreme->compare = value_comparator(type, type);
    return STATUS_OK;
}

static int minimum_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                        void *state, const struct value *args)
{
    (void)diag;
    struct extreme *extreme = state;
    if (extreme->compare != NULL && extreme->compare(&call->result, args, &call->result, &extreme->best) >= 0)
        return STATUS_OK;
    return keep_extreme(&call->result, arena, extreme, args);
}

static int maximum_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                        void *state, const struct value *args)
{
    (void)diag;
    struct extreme *extreme = state;
    if (extreme->compare != NULL && extreme->compare(&call->result, args, &call->result, &extreme->best) <= 0)
        return STATUS_OK;
    return keep_extreme(&call->result, arena, extreme, args);
}

static int extreme_finish(const struct aggregate_call *call, struct diag *diag, const void *state,
                          struct value *result)
{
    (void)call;
    (void)diag;
    const struct extreme *extreme = state;
    *result = extreme->compare == NULL ? value_null() : extreme->best;
    return STATUS_OK;
}

static int extreme_type(struct aggregate_call *call, struct diag *diag)
{
    (void)diag;
    if (call->arg_types[0].kind == TYPE_UNKNOWN)
        call->arg_types[0] = type_of(TYPE_VARCHAR);
    call->result = call->arg_types[0];
    call->state_size = sizeof(struct extreme);
    call->finish = extreme_finish;
    return STATUS_OK;
}

static int minimum_type(struct aggregate_call *call, struct diag *diag)
{
    call->step = minimum_step;
    return extreme_type(call, diag);
}

static int maximum_type(struct aggregate_call *call, struct diag *diag)
{
    call->step = maximum_step;
    return extreme_type(call, diag);
}

/* ---- VARIANCE and STDDEV, of a sample. A row of weight w counts as w rows. ---- */

/* Kept about the mean so far, so that large values close together do not cancel each other's digits. */
struct spread {
    struct decfloat origin; /* the first exact value, which is taken from each before it becomes a float */
    long double weight;
    long double mean;
    long double squares; /* of the distances from the mean */
};

static long double from_origin(const struct type *type, struct spread *spread, const struct value *value)
{
    if (!type_is_exact(type))
        return value->real;
    struct decfloat number = decfloat_of(type, value);
    if (spread->weight == 0)
        spread->origin = number;
    struct decfloat origin = spread->origin;
    if (number.scale == origin.scale &&
        exact_add(number.coefficient, -origin.coefficient, &origin.coefficient))
        return decfloat_long_real(origin);
    origin.coefficient = -spread->origin.coefficient;
    struct decfloat distance;
    return decfloat_add(number, origin, &distance) ? decfloat_long_real(distance)
                                                   : decfloat_long_real(number) + decfloat_long_real(origin);
}

static int spread_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena, void *state,
                       const struct value *args)
{
    (void)arena;
    struct spread *spread = state;
    long double weight = call->arg_count == 2 ? value_long_real(&call->arg_types[1], &args[1]) : 1;
    if (weight < 0)
        return diag_error(diag, ERR_BAD_ARGUMENT, "A weight of %s cannot be negative, and is %s.",
                          call->aggregate->name, value_quote(&call->arg_types[1], &args[1]).text);
    if (weight == 0)
        return STATUS_OK;
    long double distance = from_origin(&call->arg_types[0], spread, &args[0]) - spread->mean;
    long double share = weight / (spread->weight + weight);
    spread->squares += spread->weight * share * distance * distance;
    spread->mean += share * distance;
    spread->weight += weight;
    return STATUS_OK;
}

static long double variance(const struct spread *spread)
{
    return spread->weight > 1 ? spread->squares / (spread->weight - 1) : 0;
}

static int return_spread(const struct aggregate_call *call, struct diag *diag, const struct spread *spread,
                         long double figure, struct value *result)
{
    if (!isfinite((double)figure))
        return diag_error(diag, ERR_OVERFLOW, "The %s is out of range for %s.", call->aggregate->name,
                          type_name(&call->result).text);
    *result = spread->weight == 0 ? value_null() : value_real((double)figure);
    return STATUS_OK;
}

static int variance_finish(const struct aggregate_call *call, struct diag *diag, const void *state,
                           struct value *result)
{
    return return_spread(call, diag, state, variance(state), result);
}

static int deviation_finish(const struct aggregate_call *call, struct diag *diag, const void *state,
                            struct value *result)
{
    return return_spread(call, diag, state, sqrtl(variance(state)), result);
}

static int spread_type(struct aggregate_call *call, struct diag *diag)
{
    for (int i = 0; i < call->arg_count; i++) {
        struct type *type = &call->arg_types[i];
        if (type->kind == TYPE_UNKNOWN)
            *type = type_of(TYPE_DOUBLE);
        if (!type_is_number(type))
            return diag_error(diag, ERR_AGGREGATE_TYPE, "%s needs a number, not %s.", call->aggregate->name,
                              type_name(type).text);
    }
    call->result = type_of(TYPE_DOUBLE);
    call->state_size = sizeof(struct spread);
    call->step = spread_step;
    return STATUS_OK;
}

static int variance_type(struct aggregate_call *call, struct diag *diag)
{
    call->finish = variance_finish;
    return spread_type(call, diag);
}

static int deviation_type(struct aggregate_call *call, struct diag *diag)
{
    call->finish = deviation_finish;
    return spread_type(call, diag);
}

/* ---- The table ---- */

static const struct aggregate aggregates[] = {
    { .name = "AVG", .min_args = 1, .max_args = 1, .type = average_type },
    { .name = "COUNT", .min_args = 0, .max_args = 1, .type = count_type },
    { .name = "MAX", .min_args = 1, .max_args = 1, .type = maximum_type },
    { .name = "MIN", .min_args = 1, .max_args = 1, .type = minimum_type },
    { .name = "STDDEV", .min_args = 1, .max_args = 2, .type = deviation_type },
    { .name = "SUM", .min_args = 1, .max_args = 1, .type = sum_type },
    { .name = "VARIANCE", .min_args = 1, .max_args = 2, .type = variance_type },
};

const struct aggregate *aggregate_at(int index)
{
    return index >= 0 && (size_t)index < COUNT_OF(aggregates) ? &aggregates[index] : NULL;
}

const struct aggregate *aggregate_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(aggregates); i++) {
        if (strcmp(aggregates[i].name, name) == 0)
            return &aggregates[i];
    }
    return NULL;
}
