/* (start, end) OVERLAPS (start, end), where an end may be given as a length. A period includes its start and
 * not its end, and the answer is NULL only where a NULL could change it. */
#include "func/family.h"
#include "func/temporal.h"

/* In this order, AND is the lesser of two and OR the greater. */
enum truth {
    NO,
    MAYBE,
    YES
};

struct period {
    struct value start; /* NULL only if both are */
    struct value end;
};

static enum truth either(enum truth a, enum truth b)
{
    return a > b ? a : b;
}

static enum truth is_before(const struct value *a, const struct value *b)
{
    if (a->is_null || b->is_null)
        return MAYBE;
    return a->exact < b->exact ? YES : NO;
}

static int read_period(const struct type *types, const struct value *args, struct diag *diag,
                       struct period *period)
{
    struct value start = args[0];
    struct value end = args[1];
    if (types[1].kind == TYPE_INTERVAL && !end.is_null) {
        end = start;
        if (!start.is_null && !temporal_move(&types[0], &types[1], args[1].exact, &end.exact))
            return diag_error(diag, ERR_DATETIME_OVERFLOW, "%s + %s falls outside the years 1 to 9999.",
                              value_quote(&types[0], &args[0]).text, value_quote(&types[1], &args[1]).text);
    }
    bool is_reversed = start.is_null || is_before(&end, &start) == YES;
    *period = is_reversed ? (struct period){ end, start } : (struct period){ start, end };
    return STATUS_OK;
}

static enum truth periods_overlap(const struct period *a, const struct period *b)
{
    if (a->start.is_null || b->start.is_null)
        return MAYBE;
    if (a->start.exact == b->start.exact)
        return a->end.is_null || b->end.is_null ? MAYBE : YES;
    const struct period *earlier = a->start.exact < b->start.exact ? a : b;
    const struct period *later = earlier == a ? b : a;
    return either(is_before(&later->start, &earlier->end), is_before(&later->end, &earlier->end));
}

static int overlaps(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)arena;
    struct period first;
    struct period second;
    TRY(read_period(call->arg_types, args, diag, &first));
    TRY(read_period(call->arg_types + 2, args + 2, diag, &second));
    enum truth truth = periods_overlap(&first, &second);
    *result = truth == MAYBE ? value_null() : value_exact(truth == YES);
    return STATUS_OK;
}

static int overlaps_type(struct call *call, const struct argument *args, struct diag *diag)
{
    struct type *types = call->arg_types;
    struct type moment = type_of(TYPE_TIMESTAMP);
    for (int i = 0; i < call->arg_count; i++) {
        if (types[i].kind == TYPE_TIME)
            moment.kind = TYPE_TIME;
    }
    for (int i = 0; i < call->arg_count; i++) {
        bool is_length = i % 2 == 1 && temporal_can_move(&moment, &types[i]);
        if (!is_length && !type_is_datetime(&types[i]) && argument_adapts(call, args, i))
            types[i] = moment;
        if (!is_length && !type_compatible(&types[i], &moment))
            return diag_error(diag, ERR_OPERAND_TYPES,
                              "OVERLAPS is not defined for (%s, %s) and (%s, %s). A period is a datetime, "
                              "then a datetime or an interval, and all four must go together.",
                              type_name(&types[0]).text, type_name(&types[1]).text, type_name(&types[2]).text,
                              type_name(&types[3]).text);
    }
    call->result = type_of(TYPE_BOOLEAN);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "OVERLAPS",
      .min_args = 4,
      .max_args = 4,
      .takes_nulls = true,
      .type = overlaps_type,
      .call = overlaps },
};

const struct function_family family_overlaps = { functions, COUNT_OF(functions) };
