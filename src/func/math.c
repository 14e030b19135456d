/* Functions of numbers. */
#include <math.h>

#include "func/family.h"
#include "value/arithmetic.h"
#include "value/exact.h"

static int absolute(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)diag;
    (void)arena;
    if (type_representation(&call->result) == AS_REAL)
        *result = value_real(fabs(args[0].real));
    else
        *result = value_exact((int128)exact_absolute(args[0].exact));
    return STATUS_OK;
}

static int absolute_type(struct call *call, const struct argument *args, struct diag *diag)
{
    const struct type *type = &call->arg_types[0];
    if (type->kind != TYPE_INTERVAL)
        TRY(argument_number(call, args, 0, diag));
    call->result = type_is_exact(type) ? arithmetic_negation_type(type) : *type;
    return STATUS_OK;
}

/* The remainder has the sign of the dividend. */
static int modulo(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    (void)arena;
    bool is_real = type_representation(&call->result) == AS_REAL;
    if (is_real ? args[1].real == 0 : args[1].exact == 0)
        return call_division_by_zero(call, diag, args);
    if (is_real)
        *result = value_real(fmod(args[0].real, args[1].real));
    else if (exact_is_small(args[0].exact) && exact_is_small(args[1].exact) && args[1].exact != -1)
        *result = value_exact((int64_t)args[0].exact % (int64_t)args[1].exact);
    else
        *result = value_exact(args[0].exact % args[1].exact);
    return STATUS_OK;
}

static int modulo_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    for (int i = 0; i < 2; i++) {
        if (types[i].kind == TYPE_UNKNOWN)
            types[i] = type_of(TYPE_LARGEINT);
        TRY(argument_number(call, args, i, diag));
    }
    type_common(&types[0], &types[1], &call->result);
    for (int i = 0; i < 2; i++) {
        if (!type_is_exact(&call->result) || types[i].scale != call->result.scale)
            types[i] = call->result;
    }
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "ABS", .min_args = 1, .max_args = 1, .type = absolute_type, .call = absolute },
    { .name = "MOD", .min_args = 2, .max_args = 2, .type = modulo_type, .call = modulo },
};

const struct function_family family_math = { functions, COUNT_OF(functions) };
