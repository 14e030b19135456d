/* + - * / and ** on numbers. With a datetime or an interval among the operands, temporal.c takes over. */
#include <math.h>
#include <sys/param.h>

#include "func/family.h"
#include "func/json_build.h"
#include "func/temporal.h"
#include "value/arithmetic.h"
#include "value/decfloat.h"
#include "value/numeral.h"

/* ---- Running ---- */

static int return_exact(const struct call *call, struct diag *diag, const struct value *args, bool fits,
                        int128 exact, struct value *result)
{
    if (!fits)
        return call_overflow(call, diag, args);
    *result = value_exact(exact);
    return STATUS_OK;
}

static inline int add_exact(const struct call *call, struct diag *diag, const struct value *args,
                            int128 second, struct value *result)
{
    const struct type *types = call->arg_types;
    int scale = MAX(types[0].scale, types[1].scale);
    int128 sum = 0;
    bool fits = types[0].scale == types[1].scale ? exact_add(args[0].exact, second, &sum)
                                                 : exact_add_shifted(args[0].exact, scale - types[0].scale,
                                                                     second, scale - types[1].scale, &sum);
    return return_exact(call, diag, args, fits, sum, result);
}

static int add(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
               struct value *result)
{
    (void)arena;
    if (call->result.kind == TYPE_DOUBLE)
        return call_return_real(call, diag, args, args[0].real + args[1].real, result);
    return add_exact(call, diag, args, args[1].exact, result);
}

static int subtract(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)arena;
    if (call->result.kind == TYPE_DOUBLE)
        return call_return_real(call, diag, args, args[0].real - args[1].real, result);
    return add_exact(call, diag, args, -args[1].exact, result);
}

static int multiply(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)arena;
    if (call->result.kind == TYPE_DOUBLE)
        return call_return_real(call, diag, args, args[0].real * args[1].real, result);
    int128 product = 0;
    bool fits = exact_multiply(args[0].exact, args[1].exact, &product);
    return return_exact(call, diag, args, fits, product, result);
}

/* Any of the four operators, where the result is a NUMERIC with no precision. A divisor is not 0. */
static int compute_decfloat(const struct call *call, struct diag *diag, struct arena *arena,
                            const struct value *args, struct value *result)
{
    (void)arena;
    char symbol = call->function->name[0];
    struct decfloat a = decfloat_of(&call->arg_types[0], &args[0]);
    struct decfloat b = decfloat_of(&call->arg_types[1], &args[1]);
    if (symbol == '-')
        b.coefficient = -b.coefficient;
    bool fits = symbol == '/'   ? decfloat_divide(a, b, &a)
                : symbol == '*' ? decfloat_multiply(a, b, &a)
                                : decfloat_add(a, b, &a);
    if (!fits)
        return call_overflow(call, diag, args);
    *result = decfloat_value(a);
    return STATUS_OK;
}

static int divide(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    if (call->result.kind == TYPE_DOUBLE)
        return args[1].real == 0 ? call_division_by_zero(call, diag, args)
                                 : call_return_real(call, diag, args, args[0].real / args[1].real, result);
    struct decfloat a = decfloat_of(&call->arg_types[0], &args[0]);
    struct decfloat b = decfloat_of(&call->arg_types[1], &args[1]);
    if (b.coefficient == 0)
        return call_division_by_zero(call, diag, args);
    if (exact_is_small(a.coefficient) && exact_is_small(b.coefficient) &&
        decfloat_divide_small((int64_t)a.coefficient, a.scale, (int64_t)b.coefficient, b.scale, result))
        return STATUS_OK;
    return compute_decfloat(call, diag, arena, args, result);
}

static int power(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                 struct value *result)
{
    (void)arena;
    long double base = value_long_real(&call->arg_types[0], &args[0]);
    long double exponent = value_long_real(&call->arg_types[1], &args[1]);
    if (base == 0 && exponent < 0)
        return call_division_by_zero(call, diag, args);
    if (base < 0 && exponent != truncl(exponent))
        return call_refuse(call, diag, args, ERR_BAD_ARGUMENT, "is not a real number");
    if (call->result.kind == TYPE_DOUBLE)
        return call_return_real(call, diag, args, (double)powl(base, exponent), result);

    struct decfloat number = decfloat_of(&call->arg_types[0], &args[0]);
    struct decfloat times = decfloat_trim(decfloat_of(&call->arg_types[1], &args[1]));
    double real = times.scale == 0 ? 0 : (double)powl(base, exponent);
    bool fits = times.scale == 0 ? decfloat_power(number, times.coefficient, &number)
                                 : isfinite(real) && numeral_real_to_decfloat(real, &number);
    if (!fits)
        return call_overflow(call, diag, args);
    *result = decfloat_value(number);
    return STATUS_OK;
}

static int unary_plus(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct value *result)
{
    (void)call;
    (void)diag;
    (void)arena;
    *result = args[0];
    return STATUS_OK;
}

static int negate(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    (void)diag;
    (void)arena;
    *result = args[0];
    if (type_representation(&call->result) == AS_REAL)
        result->real = -result->real;
    else
        result->exact = -result->exact;
    return STATUS_OK;
}

/* ---- Typing ---- */

static int number_operands(struct call *call, const struct argument *args, struct diag *diag)
{
    for (int i = 0; i < call->arg_count; i++) {
        if (!type_is_number(&call->arg_types[i]) && !argument_adapts(call, args, i))
            return call_refuse_types(call, diag);
    }
    for (int i = 0; i < call->arg_count; i++)
        TRY(argument_number(call, args, i, diag));
    return STATUS_OK;
}

typedef struct type exact_rule_fn(const struct type *a, const struct type *b);

/* A float among the operands makes both, and the result, DOUBLE. */
static int binary_type(struct call *call, const struct argument *args, struct diag *diag, exact_rule_fn *rule)
{
    TRY(number_operands(call, args, diag));
    struct type *types = call->arg_types;
    if (type_is_exact(&types[0]) && type_is_exact(&types[1])) {
        call->result = rule(&types[0], &types[1]);
        if (call->result.kind == TYPE_DECFLOAT && call->run != divide && call->run != power)
            call->run = compute_decfloat;
        return STATUS_OK;
    }
    call->result = type_of(TYPE_DOUBLE);
    for (int i = 0; i < 2; i++) {
        if (type_is_exact(&types[i]))
            types[i] = call->result;
    }
    return STATUS_OK;
}

static int sign_type(struct call *call, const struct argument *args, struct diag *diag, function_call_fn *run)
{
    const struct type *type = &call->arg_types[0];
    if (type->kind != TYPE_INTERVAL)
        TRY(number_operands(call, args, diag));
    call->result = run == negate && type_is_exact(type) ? arithmetic_negation_type(type) : *type;
    call->run = run;
    return STATUS_OK;
}

static int plus_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (call->arg_count == 1)
        return sign_type(call, args, diag, unary_plus);
    if (temporal_has_operand(call))
        return temporal_sum_type(call, args, diag);
    return binary_type(call, args, diag, arithmetic_sum_type);
}

static int minus_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (call->arg_count == 1)
        return sign_type(call, args, diag, negate);
    if (call->arg_types[0].kind == TYPE_JSON)
        return json_removal_type(call, args, diag);
    if (temporal_has_operand(call))
        return temporal_difference_type(call, args, diag);
    return binary_type(call, args, diag, arithmetic_sum_type);
}

static int times_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (temporal_has_operand(call))
        return temporal_product_type(call, args, diag);
    return binary_type(call, args, diag, arithmetic_product_type);
}

static struct type decfloat_type(const struct type *a, const struct type *b)
{
    (void)a;
    (void)b;
    return type_of(TYPE_DECFLOAT);
}

static int divide_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (temporal_has_operand(call))
        return temporal_quotient_type(call, args, diag);
    return binary_type(call, args, diag, decfloat_type);
}

static int power_type(struct call *call, const struct argument *args, struct diag *diag)
{
    return binary_type(call, args, diag, decfloat_type);
}

static const struct function functions[] = {
    { .name = "+", .min_args = 1, .max_args = 2, .type = plus_type, .call = add },
    { .name = "-", .min_args = 1, .max_args = 2, .type = minus_type, .call = subtract },
    { .name = "*", .min_args = 2, .max_args = 2, .type = times_type, .call = multiply },
    { .name = "/", .min_args = 2, .max_args = 2, .type = divide_type, .call = divide },
    { .name = "**", .min_args = 2, .max_args = 2, .type = power_type, .call = power },
};

const struct function_family family_operators = { functions, COUNT_OF(functions) };
