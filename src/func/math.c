/* Functions of numbers, other than rounding. */
#include <math.h>

#include "func/family.h"
#include "value/arithmetic.h"
#include "value/decfloat.h"

static int absolute(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)diag;
    (void)arena;
    *result = args[0];
    if (type_representation(&call->result) == AS_REAL)
        result->real = fabs(result->real);
    else
        result->exact = (int128)exact_absolute(result->exact);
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

/* For exact operands whose scales differ, or are their own. */
static int modulo_scaled(const struct call *call, struct diag *diag, struct arena *arena,
                         const struct value *args, struct value *result)
{
    (void)arena;
    if (args[1].exact == 0)
        return call_division_by_zero(call, diag, args);
    struct decfloat rest = decfloat_remainder(decfloat_of(&call->arg_types[0], &args[0]),
                                              decfloat_of(&call->arg_types[1], &args[1]));
    *result = decfloat_value(rest);
    if (call->result.kind != TYPE_DECFLOAT) /* it is within the operand that has this scale */
        *result = value_exact(rest.coefficient * exact_powers_of_ten[call->result.scale - rest.scale]);
    return STATUS_OK;
}

static int modulo_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    for (int i = 0; i < 2; i++)
        TRY(argument_number(call, args, i, diag));
    type_common(&types[0], &types[1], &call->result);
    if (!type_is_exact(&call->result))
        types[0] = types[1] = call->result;
    else if (call->result.kind == TYPE_DECFLOAT || types[0].scale != types[1].scale)
        call->run = modulo_scaled;
    return STATUS_OK;
}

static int sign(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    (void)diag;
    (void)arena;
    bool is_real = type_representation(&call->arg_types[0]) == AS_REAL;
    *result = value_exact(is_real ? (args[0].real > 0) - (args[0].real < 0) : exact_order(args[0].exact, 0));
    return STATUS_OK;
}

static int sign_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_SMALLINT);
    if (call->arg_types[0].kind == TYPE_UNKNOWN)
        call->arg_types[0] = type_of(TYPE_DOUBLE); /* which keeps the sign of the smallest parameter */
    return argument_number(call, args, 0, diag);
}

/* ---- Functions that compute in DOUBLE PRECISION ---- */

static int real_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_DOUBLE);
    for (int i = 0; i < call->arg_count; i++) {
        TRY(argument_number(call, args, i, diag));
        call->arg_types[i] = call->result;
    }
    return STATUS_OK;
}

static int return_if_defined(const struct call *call, struct diag *diag, const struct value *args,
                             double real, struct value *result)
{
    if (isnan(real))
        return call_refuse(call, diag, args, ERR_BAD_ARGUMENT, "is not a real number");
    return call_return_real(call, diag, args, real, result);
}

static int of_real(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    (void)arena;
    return return_if_defined(call, diag, args, call->function->of_real(args[0].real), result);
}

/* The C library gives an infinity for 0, which would be reported as an overflow. */
static double natural_logarithm(double real)
{
    return real > 0 ? log(real) : NAN;
}

static double common_logarithm(double real)
{
    return real > 0 ? log10(real) : NAN;
}

static double degrees(double angle)
{
    return angle / (M_PI / 180);
}

static double radians(double angle)
{
    return angle * (M_PI / 180);
}

/* Adding zero turns a negative zero, which SQL does not tell from zero, into zero. */
static int arc_tangent(const struct call *call, struct diag *diag, struct arena *arena,
                       const struct value *args, struct value *result)
{
    (void)arena;
    return call_return_real(call, diag, args, atan2(args[0].real + 0.0, args[1].real + 0.0), result);
}

static int power(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                 struct value *result)
{
    (void)arena;
    if (args[0].real == 0 && args[1].real < 0)
        return call_division_by_zero(call, diag, args);
    return return_if_defined(call, diag, args, pow(args[0].real, args[1].real), result);
}

static int pi(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
              struct value *result)
{
    (void)arena;
    return call_return_real(call, diag, args, M_PI, result);
}

/* The rest of the row of a function from one double to another. */
#define OF_REAL(compute)                                                                                     \
    .min_args = 1, .max_args = 1, .type = real_type, .call = of_real, .of_real = (compute)

static const struct function functions[] = {
    { .name = "ABS", .min_args = 1, .max_args = 1, .type = absolute_type, .call = absolute },
    { .name = "ACOS", OF_REAL(acos) },
    { .name = "ASIN", OF_REAL(asin) },
    { .name = "ATAN", OF_REAL(atan) },
    { .name = "ATAN2", .min_args = 2, .max_args = 2, .type = real_type, .call = arc_tangent },
    { .name = "COS", OF_REAL(cos) },
    { .name = "COSH", OF_REAL(cosh) },
    { .name = "DEGREES", OF_REAL(degrees) },
    { .name = "EXP", OF_REAL(exp) },
    { .name = "LOG", OF_REAL(natural_logarithm) },
    { .name = "LOG10", OF_REAL(common_logarithm) },
    { .name = "MOD", .min_args = 2, .max_args = 2, .type = modulo_type, .call = modulo },
    { .name = "PI", .min_args = 0, .max_args = 0, .type = real_type, .call = pi },
    { .name = "POWER", .min_args = 2, .max_args = 2, .type = real_type, .call = power },
    { .name = "RADIANS", OF_REAL(radians) },
    { .name = "SIGN", .min_args = 1, .max_args = 1, .type = sign_type, .call = sign },
    { .name = "SIN", OF_REAL(sin) },
    { .name = "SINH", OF_REAL(sinh) },
    { .name = "SQRT", OF_REAL(sqrt) },
    { .name = "TAN", OF_REAL(tan) },
    { .name = "TANH", OF_REAL(tanh) },
};

const struct function_family family_math = { functions, COUNT_OF(functions) };
