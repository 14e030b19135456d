/* GREATEST and LEAST, which pass over NULLs. The binder has given all the arguments one type. */
#include "func/family.h"

/* The variant is the sign of a better value's comparison. */
static int extreme(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    (void)diag;
    (void)arena;
    const struct type *type = &call->result;
    value_compare_fn *compare = value_comparator(type, type);
    *result = args[0];
    for (int i = 1; i < call->arg_count; i++) {
        if (!args[i].is_null &&
            (result->is_null || compare(type, &args[i], type, result) * call->function->variant > 0))
            *result = args[i];
    }
    return STATUS_OK;
}

static int extreme_type(struct call *call, const struct argument *args, struct diag *diag)
{
    (void)args;
    (void)diag;
    call->result = call->arg_types[0].kind == TYPE_UNKNOWN ? type_of(TYPE_VARCHAR) : call->arg_types[0];
    for (int i = 0; i < call->arg_count; i++)
        call->arg_types[i] = call->result;
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "GREATEST",
      .min_args = 1,
      .max_args = LIMIT_COLUMNS,
      .type = extreme_type,
      .call = extreme,
      .takes_nulls = true,
      .variant = 1 },
    { .name = "LEAST",
      .min_args = 1,
      .max_args = LIMIT_COLUMNS,
      .type = extreme_type,
      .call = extreme,
      .takes_nulls = true,
      .variant = -1 },
};

const struct function_family family_extremes = { functions, COUNT_OF(functions) };
