/* CEILING, FLOOR and ROUND. An exact number stays exact. */
#include <math.h>
#include <sys/param.h>

#include "func/family.h"
#include "value/arithmetic.h"
#include "value/decfloat.h"
#include "value/numeral.h"

enum {
    MAX_PLACES = 400 /* no number has a digit this far from the point */
};

/* ---- Running ---- */

enum direction {
    DOWN = 1,
    UP = -1
};

/* A ceiling is the negated floor of the negated number. */
static int to_whole(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)diag;
    (void)arena;
    int direction = call->function->variant;
    if (call->result.kind == TYPE_DOUBLE) {
        *result = value_real(direction * floor(direction * args[0].real));
        return STATUS_OK;
    }
    int128 one = exact_powers_of_ten[decfloat_of(&call->arg_types[0], &args[0]).scale];
    *result = value_exact(direction * (exact_floor(direction * args[0].exact, one) / one));
    return STATUS_OK;
}

/* To a multiple of 10^drop; a half goes away from zero. */
static int128 round_exact(int128 number, int drop)
{
    if (drop <= 0)
        return number;
    if (drop > TYPE_MAX_PRECISION)
        return 0;
    int128 step = exact_powers_of_ten[drop];
    return exact_divide_rounded(number, step) * step;
}

static int round_number(const struct call *call, struct diag *diag, struct arena *arena,
                        const struct value *args, struct value *result)
{
    (void)arena;
    int places = call->arg_count == 2 ? (int)MAX(MIN(args[1].exact, MAX_PLACES), -MAX_PLACES) : 0;
    if (call->result.kind == TYPE_DOUBLE)
        return call_return_real(call, diag, args, numeral_round_real(args[0].real, places), result);
    struct decfloat number = decfloat_of(&call->arg_types[0], &args[0]);
    number.coefficient = round_exact(number.coefficient, number.scale - places);
    bool is_fixed = type_is_fixed(&call->result);
    if (!is_fixed)
        number = decfloat_trim(number);
    int shift = is_fixed ? call->result.scale - number.scale : 0;
    if (!exact_shift(number.coefficient, shift, &number.coefficient) || !exact_is_valid(number.coefficient))
        return call_overflow(call, diag, args);
    *result = is_fixed ? value_exact(number.coefficient) : decfloat_value(number);
    return STATUS_OK;
}

/* ---- Typing ---- */

/* The result has no more digits after the point than `places`, nor than the argument has. */
static int result_type(struct call *call, const struct argument *args, struct diag *diag, int128 places)
{
    struct type *type = &call->arg_types[0];
    if (type->kind == TYPE_UNKNOWN)
        *type = type_of(TYPE_DECFLOAT);
    TRY(argument_number(call, args, 0, diag));
    call->result = type_is_exact(type) ? arithmetic_rounded_type(type, (int)MAX(MIN(places, type->scale), 0))
                                       : type_of(TYPE_DOUBLE);
    return STATUS_OK;
}

static int whole_type(struct call *call, const struct argument *args, struct diag *diag)
{
    return result_type(call, args, diag, 0);
}

static int round_type(struct call *call, const struct argument *args, struct diag *diag)
{
    int128 places = 0;
    if (call->arg_count == 2) {
        if (!argument_known_whole(call, args, 1, &places))
            places = MAX_PLACES;
        TRY(argument_whole(call, args, 1, diag));
    }
    return result_type(call, args, diag, places);
}

static const struct function functions[] = {
    { .name = "CEIL", .min_args = 1, .max_args = 1, .type = whole_type, .call = to_whole, .variant = UP },
    { .name = "CEILING", .min_args = 1, .max_args = 1, .type = whole_type, .call = to_whole, .variant = UP },
    { .name = "FLOOR", .min_args = 1, .max_args = 1, .type = whole_type, .call = to_whole, .variant = DOWN },
    { .name = "ROUND", .min_args = 1, .max_args = 2, .type = round_type, .call = round_number },
};

const struct function_family family_rounding = { functions, COUNT_OF(functions) };
