/* The aggregates whose result does not depend on the order of the rows. */
#include <math.h>

#include "func/family.h"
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

static int count_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                        const void *state, struct value *result)
{
    (void)arena;
    (void)call;
    (void)diag;
    *result = value_exact(*(const int64_t *)state);
    return STATUS_OK;
}

static void count_combine(const struct aggregate_call *call, void *state, const void *other)
{
    (void)call;
    *(int64_t *)state += *(const int64_t *)other;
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
    call->combine = count_combine;
    return STATUS_OK;
}

/* ---- SUM and AVG: only the result can overflow, so the order of the rows does not decide it ---- */

/* The variants. */
enum {
    SUM,
    AVERAGE
};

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

static void total_combine(const struct aggregate_call *call, void *state, const void *other)
{
    struct total *total = state;
    const struct total *more = other;
    if (call->result.kind == TYPE_DOUBLE)
        total->real += more->real;
    else if (call->arg_types[0].kind == TYPE_DECFLOAT)
        decfloat_total_combine(&total->decfloat, &more->decfloat);
    else
        exact_total_combine(&total->exact, &more->exact);
    total->count += more->count;
}

/* These give the result of at least one row, and are false if it does not fit. */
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

static int total_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                        const void *state, struct value *result)
{
    (void)arena;
    const struct total *total = state;
    if (total->count == 0)
        *result = value_null();
    else if (!(call->aggregate->variant == AVERAGE ? average_of : sum_of)(call, total, result))
        return diag_error(diag, ERR_OVERFLOW, "The %s of %lld values is out of range for %s.",
                          call->aggregate->name, (long long)total->count, type_name(&call->result).text);
    return STATUS_OK;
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
    call->finish = total_finish;
    call->combine = total_combine;
    return STATUS_OK;
}

static int average_type(struct aggregate_call *call, struct diag *diag)
{
    TRY(sum_type(call, diag));
    if (type_is_exact(&call->result))
        call->result = type_of(TYPE_DECFLOAT);
    else if (call->result.kind == TYPE_INTERVAL)
        call->result = temporal_fine_interval(&call->result);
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
        slice_copy(extreme->room, value->bytes);
        kept.bytes.data = extreme->room;
    }
    extreme->best = kept;
    if (extreme->compare == NULL)
        extreme->compare = value_comparator(type, type);
    return STATUS_OK;
}

/* The variant is the sign of a better value's comparison. */
static bool is_better(const struct aggregate_call *call, const struct extreme *extreme,
                      const struct value *value)
{
    if (extreme->compare == NULL)
        return true;
    int order = extreme->compare(&call->result, value, &call->result, &extreme->best);
    return call->aggregate->variant < 0 ? order < 0 : order > 0;
}

static int extreme_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                        void *state, const struct value *args)
{
    (void)diag;
    return is_better(call, state, args) ? keep_extreme(&call->result, arena, state, args) : STATUS_OK;
}

static void extreme_combine(const struct aggregate_call *call, void *state, const void *other)
{
    struct extreme *extreme = state;
    const struct extreme *rival = other;
    if (rival->compare != NULL && is_better(call, extreme, &rival->best)) {
        extreme->best = rival->best;
        extreme->compare = rival->compare;
    }
}

static int extreme_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                          const void *state, struct value *result)
{
    (void)arena;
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
    call->step = extreme_step;
    call->combine = extreme_combine;
    return STATUS_OK;
}

/* ---- VARIANCE, STDDEV and their like. A row of weight w counts as w rows. ---- */

/* The variants. With none, it is the variance of a sample, which is 0 for one row. */
enum {
    IS_ROOT = 1,
    OF_POPULATION = 2,
    NEEDS_TWO = 4
};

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

static void spread_combine(const struct aggregate_call *call, void *state, const void *other)
{
    struct spread *spread = state;
    const struct spread *more = other;
    if (spread->weight == 0 || more->weight == 0) {
        *spread = more->weight == 0 ? *spread : *more;
        return;
    }
    struct value origin = decfloat_value(more->origin);
    long double shift =
        type_is_exact(&call->arg_types[0]) ? from_origin(&call->arg_types[0], spread, &origin) : 0;
    long double distance = shift + more->mean - spread->mean;
    long double share = more->weight / (spread->weight + more->weight);
    spread->squares += more->squares + spread->weight * share * distance * distance;
    spread->mean += share * distance;
    spread->weight += more->weight;
}

static int spread_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                         const void *state, struct value *result)
{
    (void)arena;
    const struct spread *spread = state;
    int variant = call->aggregate->variant;
    long double freedom = spread->weight - ((variant & OF_POPULATION) == 0);
    long double variance = freedom > 0 ? spread->squares / freedom : 0;
    double figure = (double)((variant & IS_ROOT) != 0 ? sqrtl(variance) : variance);
    if (!isfinite(figure))
        return diag_error(diag, ERR_OVERFLOW, "The %s is out of range for %s.", call->aggregate->name,
                          type_name(&call->result).text);
    *result = spread->weight <= ((variant & NEEDS_TWO) != 0) ? value_null() : value_real(figure);
    return STATUS_OK;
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
    call->finish = spread_finish;
    call->combine = spread_combine;
    return STATUS_OK;
}

/* ---- BOOL_AND and BOOL_OR: the least and the greatest ---- */

static int truth_type(struct aggregate_call *call, struct diag *diag)
{
    struct type *type = &call->arg_types[0];
    if (type->kind != TYPE_BOOLEAN && type->kind != TYPE_UNKNOWN)
        return diag_error(diag, ERR_AGGREGATE_TYPE, "%s needs a condition, not %s.", call->aggregate->name,
                          type_name(type).text);
    *type = type_of(TYPE_BOOLEAN);
    return extreme_type(call, diag);
}

static const struct aggregate aggregates[] = {
    { .name = "AVG", .min_args = 1, .max_args = 1, .type = average_type, .variant = AVERAGE },
    { .name = "BOOL_AND", .min_args = 1, .max_args = 1, .type = truth_type, .variant = -1 },
    { .name = "BOOL_OR", .min_args = 1, .max_args = 1, .type = truth_type, .variant = 1 },
    { .name = "COUNT", .min_args = 0, .max_args = 1, .type = count_type },
    { .name = "MAX", .min_args = 1, .max_args = 1, .type = extreme_type, .variant = 1 },
    { .name = "MIN", .min_args = 1, .max_args = 1, .type = extreme_type, .variant = -1 },
    { .name = "STDDEV", .min_args = 1, .max_args = 2, .type = spread_type, .variant = IS_ROOT },
    { .name = "STDDEV_POP",
      .min_args = 1,
      .max_args = 1,
      .type = spread_type,
      .variant = IS_ROOT | OF_POPULATION },
    { .name = "STDDEV_SAMP",
      .min_args = 1,
      .max_args = 1,
      .type = spread_type,
      .variant = IS_ROOT | NEEDS_TWO },
    { .name = "SUM", .min_args = 1, .max_args = 1, .type = sum_type, .variant = SUM },
    { .name = "VARIANCE", .min_args = 1, .max_args = 2, .type = spread_type },
    { .name = "VAR_POP", .min_args = 1, .max_args = 1, .type = spread_type, .variant = OF_POPULATION },
    { .name = "VAR_SAMP", .min_args = 1, .max_args = 1, .type = spread_type, .variant = NEEDS_TWO },
};

const struct aggregate_family family_aggregates = { aggregates, COUNT_OF(aggregates) };
