/* The aggregates that depend on the order of their rows: those that gather them, and percentiles. */
#include <math.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "func/family.h"
#include "func/func.h"
#include "func/json_build.h"
#include "func/temporal.h"
#include "value/decfloat.h"
#include "value/json.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value.h"

/* ---- STRING_AGG, JSON_AGG and JSON_OBJECT_AGG ---- */

struct gathered {
    char *data; /* NULL until there is a row */
    size_t length;
    size_t capacity;
};

static int gather(struct diag *diag, struct arena *arena, struct gathered *gathered, struct slice more)
{
    size_t length = gathered->length + more.length;
    if (gathered->data == NULL || length >= gathered->capacity) {
        TRY(text_check_size(diag, length));
        char *data = arena_alloc(arena, 2 * length + 1);
        TRY_ALLOC(data);
        if (gathered->data != NULL)
            memcpy(data, gathered->data, gathered->length);
        gathered->data = data;
        gathered->capacity = 2 * length + 1;
    }
    slice_copy(gathered->data + gathered->length, more);
    gathered->length = length;
    return STATUS_OK;
}

static int string_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena, void *state,
                       const struct value *args)
{
    (void)call;
    struct gathered *gathered = state;
    if (args[0].is_null)
        return STATUS_OK;
    if (gathered->data != NULL && !args[1].is_null)
        TRY(gather(diag, arena, gathered, args[1].bytes));
    return gather(diag, arena, gathered,
                  call->arg_types[0].kind == TYPE_CHAR ? text_without_padding(args[0].bytes) : args[0].bytes);
}

static int string_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                         const void *state, struct value *result)
{
    (void)call;
    (void)arena;
    const struct gathered *gathered = state;
    *result = gathered->data == NULL ? value_null() : value_bytes(gathered->data, gathered->length);
    return text_check_size(diag, gathered->length);
}

static int string_type(struct aggregate_call *call, struct diag *diag)
{
    for (int i = 0; i < 2; i++) {
        struct type *type = &call->arg_types[i];
        if (type->kind == TYPE_UNKNOWN)
            *type = type_of(TYPE_VARCHAR);
        if (!type_is_text(type))
            return diag_error(diag, ERR_AGGREGATE_TYPE,
                              "STRING_AGG needs strings, not %s. CAST(... AS TEXT) makes one of any value.",
                              type_name(type).text);
    }
    call->result = type_of(TYPE_VARCHAR);
    call->state_size = sizeof(struct gathered);
    call->step = string_step;
    call->finish = string_finish;
    return STATUS_OK;
}

static int spell_member(const struct aggregate_call *call, struct diag *diag, bool is_first,
                        const struct value *args, struct buffer *out)
{
    int last = call->arg_count - 1;
    TRY(buffer_append_text(out, !is_first ? "," : last > 0 ? "{" : "["));
    if (last > 0)
        TRY(json_build_key(diag, out, &call->arg_types[0], &args[0]));
    return json_append_value(out, &call->arg_types[last], &args[last]);
}

/* The closing bracket is kept after the last member, for the next to write over. */
static int json_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena, void *state,
                     const struct value *args)
{
    struct gathered *gathered = state;
    struct buffer member = { 0 };
    int status = spell_member(call, diag, gathered->data == NULL, args, &member);
    if (status == STATUS_OK)
        status = buffer_append_byte(&member, call->arg_count == 2 ? '}' : ']');
    if (status == STATUS_OK) {
        gathered->length -= gathered->data != NULL;
        status = gather(diag, arena, gathered, buffer_slice(&member));
    }
    buffer_free(&member);
    return status;
}

static int json_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                       const void *state, struct value *result)
{
    TRY(string_finish(call, diag, arena, state, result));
    return result->is_null ? STATUS_OK : json_parse(diag, arena, result->bytes, &result->bytes);
}

static int json_type(struct aggregate_call *call, struct diag *diag)
{
    (void)diag;
    for (int i = 0; i < call->arg_count; i++) {
        if (call->arg_types[i].kind == TYPE_UNKNOWN)
            call->arg_types[i] = type_of(TYPE_VARCHAR);
    }
    call->result = type_of(TYPE_JSON);
    call->state_size = sizeof(struct gathered);
    call->step = json_step;
    call->finish = json_finish;
    return STATUS_OK;
}

/* ---- PERCENTILE_CONT and PERCENTILE_DISC ---- */

enum {
    DISCRETE,
    CONTINUOUS
};

struct percentile {
    int64_t count;
    int64_t seen;
    int64_t place;      /* of the value that is wanted, or of the lower of two; from 0 */
    long double beyond; /* how far it is from there to the next */
    struct value found;
};

static int find_place(const struct aggregate_call *call, struct diag *diag, struct percentile *percentile,
                      const struct value *argument)
{
    struct decfloat fraction = decfloat_of(&call->arg_types[1], argument);
    if (fraction.coefficient < 0 || fraction.coefficient > exact_powers_of_ten[fraction.scale])
        return diag_error(diag, ERR_BAD_ARGUMENT, "The fraction of %s must be from 0 to 1, not %s.",
                          call->aggregate->name, value_quote(&call->arg_types[1], argument).text);
    bool is_continuous = call->aggregate->variant == CONTINUOUS;
    int128 rest;
    decfloat_multiply(fraction, (struct decfloat){ percentile->count - is_continuous, 0 }, &fraction);
    percentile->place = (int64_t)decfloat_split(fraction, &rest);
    if (is_continuous)
        percentile->beyond = decfloat_long_real((struct decfloat){ rest, TYPE_MAX_PRECISION });
    else if (rest == 0 && percentile->place > 0)
        percentile->place--;
    return STATUS_OK;
}

static int percentile_step(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                           void *state, const struct value *args)
{
    struct percentile *percentile = state;
    struct value *found = &percentile->found;
    if (percentile->seen == 0)
        TRY(find_place(call, diag, percentile, &args[1]));
    int64_t place = percentile->seen++;
    if (place == percentile->place) {
        *found = args[0];
        return value_keep(arena, &call->result, found);
    }
    if (place != percentile->place + 1 || percentile->beyond == 0)
        return STATUS_OK;
    if (call->result.kind == TYPE_DOUBLE)
        found->real = (double)(found->real + percentile->beyond * ((long double)args[0].real - found->real));
    else
        found->exact += (int128)roundl(percentile->beyond * (long double)(args[0].exact - found->exact));
    return STATUS_OK;
}

static int percentile_finish(const struct aggregate_call *call, struct diag *diag, struct arena *arena,
                             const void *state, struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    const struct percentile *percentile = state;
    *result = percentile->seen == 0 ? value_null() : percentile->found;
    return STATUS_OK;
}

static int percentile_type(struct aggregate_call *call, struct diag *diag)
{
    struct type *type = &call->arg_types[0];
    const struct type *fraction = &call->arg_types[1];
    if (!type_is_number(fraction) && fraction->kind != TYPE_UNKNOWN)
        return diag_error(diag, ERR_AGGREGATE_TYPE, "The fraction of %s must be a number, not %s.",
                          call->aggregate->name, type_name(fraction).text);
    bool is_continuous = call->aggregate->variant == CONTINUOUS;
    if (type->kind == TYPE_UNKNOWN || (is_continuous && type_is_number(type)))
        *type = type_of(TYPE_DOUBLE);
    else if (is_continuous && type->kind == TYPE_INTERVAL)
        *type = temporal_fine_interval(type);
    else if (is_continuous)
        return diag_error(
            diag, ERR_AGGREGATE_TYPE,
            "PERCENTILE_CONT needs a number or an interval, not %s. PERCENTILE_DISC takes any type.",
            type_name(type).text);
    call->arg_types[1] = type_of(TYPE_DECFLOAT);
    call->result = *type;
    call->state_size = sizeof(struct percentile);
    call->step = percentile_step;
    call->finish = percentile_finish;
    return STATUS_OK;
}

static const struct aggregate aggregates[] = {
    { .name = "JSON_AGG", .min_args = 1, .max_args = 1, .takes_nulls = true, .type = json_type },
    { .name = "JSON_OBJECT_AGG", .min_args = 2, .max_args = 2, .takes_nulls = true, .type = json_type },
    { .name = "PERCENTILE_CONT",
      .min_args = 2,
      .max_args = 2,
      .is_ordered_set = true,
      .variant = CONTINUOUS,
      .type = percentile_type },
    { .name = "PERCENTILE_DISC",
      .min_args = 2,
      .max_args = 2,
      .is_ordered_set = true,
      .variant = DISCRETE,
      .type = percentile_type },
    { .name = "STRING_AGG", .min_args = 2, .max_args = 2, .takes_nulls = true, .type = string_type },
};

const struct aggregate_family family_ordered_aggregates = { aggregates, COUNT_OF(aggregates) };
