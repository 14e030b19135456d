/* Conversions, the types of parameters and literals, and the folding of constants. */
#include "bind/core/typing.h"

#include <sys/param.h>

#include "value/interval.h"
#include "value/literal.h"

enum {
    SECOND_SCALE = 6,
    INTERVAL_DIGITS = 9,
};

static void become_constant(struct expr *expr, struct type type, struct value value)
{
    *expr = (struct expr){ .kind = EXPR_CONSTANT, .type = type, .span = expr->span, .constant = value };
}

static int wrap_in_conversion(struct binder *binder, struct expr *expr, struct type to, enum conversion how)
{
    struct expr *operand = arena_copy(binder->arena, expr, sizeof *expr);
    struct expr **args = ARENA_NEW(binder->arena, struct expr *);
    TRY_ALLOC(operand);
    TRY_ALLOC(args);
    args[0] = operand;
    *expr = (struct expr){ .kind = EXPR_CONVERT,
                           .type = to,
                           .span = operand->span,
                           .arg_count = 1,
                           .args = args,
                           .conversion = how };
    return STATUS_OK;
}

/* Whether a trial evaluation stands for every later one. A warning must be raised each time it runs. */
static bool trial_passed(const struct binder *binder, int status)
{
    return status == STATUS_OK && binder->trial->count == 0;
}

static int convert_constant_now(struct binder *binder, struct expr *expr, struct type to)
{
    struct value value = expr->constant;
    int status = value_convert(binder->diag, binder->arena, CONVERT_ASSIGN, &expr->type, &to, &value);
    if (status != STATUS_OK)
        return diag_locate(binder->diag, status, expr->span);
    become_constant(expr, to, value);
    return STATUS_OK;
}

static int convert_constant_if_possible(struct binder *binder, struct expr *expr, struct type to,
                                        enum conversion how)
{
    struct value value = expr->constant;
    diag_clear(binder->trial);
    int status = value_convert(binder->trial, binder->arena, how, &expr->type, &to, &value);
    if (status == STATUS_NO_MEMORY)
        return status;
    if (!trial_passed(binder, status))
        return wrap_in_conversion(binder, expr, to, how);
    become_constant(expr, to, value);
    return STATUS_OK;
}

/* A type that is compatible with `other`, and holds values that are longer or finer. */
static struct type roomy_type(const struct type *other)
{
    if (type_is_exact(other))
        return type_of(TYPE_DECFLOAT);
    if (type_is_number(other))
        return type_of(TYPE_DOUBLE);
    if (type_is_text(other) || other->kind == TYPE_UNKNOWN)
        return type_of(TYPE_VARCHAR);
    struct type type = *other;
    if (type.kind == TYPE_INTERVAL)
        type.precision = MAX(type.precision, INTERVAL_DIGITS);
    if (type.kind == TYPE_TIME || type_is_timestamp(&type) ||
        (type.kind == TYPE_INTERVAL && type.last_field == FIELD_SECOND))
        type.scale = SECOND_SCALE;
    return type;
}

/* Whether a value that passed through one type on its way to the other could arrive changed. */
static bool could_alter(const struct type *through, const struct type *to)
{
    if (!type_compatible(through, to) || type_equal(through, to))
        return false;
    if (type_is_text(through))
        return through->kind == TYPE_CHAR || through->upshift;
    if (type_is_exact(through) != type_is_exact(to))
        return through->kind != TYPE_DECFLOAT;
    return through->scale < to->scale || through->kind == TYPE_REAL || to->kind == TYPE_DECFLOAT;
}

/* A value is converted to its parameter's type as it is bound, so that type must leave to a CAST what the
 * CAST does differently, and must suit every use. */
static void type_parameter(struct binder *binder, struct type *type, const struct type *to,
                           enum conversion how)
{
    struct type wanted =
        how == CONVERT_CAST && (type_is_text(to) || type_is_integer(to)) ? roomy_type(to) : *to;
    if (type->kind == TYPE_UNKNOWN) {
        *type = wanted;
    } else if (could_alter(type, &wanted)) {
        struct type both = wanted;
        if (!type_is_exact(&wanted) && !type_is_exact(type))
            type_common(type, &wanted, &both);
        both = roomy_type(type_is_exact(type) ? type : &both);
        binder->widened_parameter |= !type_equal(type, &both);
        *type = both;
    }
}

/* For an expression of TYPE_UNKNOWN. A parameter ends with its own type, which may be another. */
static int give_type(struct binder *binder, struct expr *expr, const struct type *to, enum conversion how)
{
    expr->type = *to;
    if (expr->kind == EXPR_PARAM) {
        struct type *type = &binder->statement->params[expr->param].type;
        type_parameter(binder, type, to, how);
        expr->type = *type;
        return STATUS_OK;
    }
    for (int i = 0; i < expr->arg_count; i++) {
        if (expr->args[i]->type.kind == TYPE_UNKNOWN && expr->args[i]->adapts)
            TRY(expr_convert(binder, expr->args[i], to, how));
    }
    return STATUS_OK;
}

int expr_convert(struct binder *binder, struct expr *expr, const struct type *wanted, enum conversion how)
{
    struct type zoned = binder_zoned(binder, *wanted);
    const struct type *to = &zoned;
    bool adapts = expr->adapts;
    expr->adapts = false;
    if (expr->type.kind == TYPE_UNKNOWN)
        TRY(give_type(binder, expr, to, how));
    if (type_equal(&expr->type, to))
        return STATUS_OK;
    if (!value_can_cast(&expr->type, to)) {
        return diag_error_at(binder->diag, ERR_BAD_CAST, expr->span, "%s cannot be converted to %s.%s",
                             type_name(&expr->type).text, type_name(to).text,
                             expr->kind == EXPR_PARAM ? " The parameter has its type from an earlier use."
                                                      : "");
    }
    if (expr->kind != EXPR_CONSTANT)
        return wrap_in_conversion(binder, expr, *to, how);
    if (adapts && how == CONVERT_ASSIGN)
        return convert_constant_now(binder, expr, *to);
    return convert_constant_if_possible(binder, expr, *to, how);
}

int expr_fit(struct binder *binder, struct expr *expr, const struct type *to)
{
    if (expr->kind == EXPR_CONSTANT && !expr->adapts)
        return convert_constant_now(binder, expr, binder_zoned(binder, *to));
    return expr_convert(binder, expr, to, CONVERT_ASSIGN);
}

int expr_fold_call(struct binder *binder, struct expr *expr)
{
    const struct call *call = expr->call;
    bool has_null = false;
    if (call->function->is_volatile)
        return STATUS_OK;
    for (int i = 0; i < expr->arg_count; i++) {
        if (expr->args[i]->kind != EXPR_CONSTANT)
            return STATUS_OK;
        has_null |= expr->args[i]->constant.is_null;
    }
    if (has_null && !call->function->takes_nulls) {
        become_constant(expr, expr->type, value_null());
        return STATUS_OK;
    }

    struct value *args = ARENA_ARRAY(binder->arena, struct value, expr->arg_count + 1);
    TRY_ALLOC(args);
    for (int i = 0; i < expr->arg_count; i++)
        args[i] = expr->args[i]->constant;
    struct value result = { .is_null = false };
    diag_clear(binder->trial);
    int status = call->run(call, binder->trial, binder->arena, args, &result);
    if (trial_passed(binder, status))
        become_constant(expr, expr->type, result);
    return status == STATUS_NO_MEMORY ? status : STATUS_OK;
}

/* '2.50' where a number belongs means what 2.50 means. Other spellings are left to the usual conversion. */
static int read_as_number(struct binder *binder, struct expr *expr, const struct type *fallback)
{
    struct type type;
    struct value value;
    diag_clear(binder->trial);
    int status = literal_number(binder->trial, expr->constant.bytes, &type, &value);
    if (status != STATUS_OK)
        return status == STATUS_NO_MEMORY ? status : expr_convert(binder, expr, fallback, CONVERT_ASSIGN);
    become_constant(expr, type, value);
    return STATUS_OK;
}

int expr_adapt(struct binder *binder, struct expr *expr, const struct type *other)
{
    if (!expr->adapts)
        return STATUS_OK;
    struct type roomy = roomy_type(other);
    if (expr->kind == EXPR_CONSTANT && expr->constant.is_null && other->kind != TYPE_UNKNOWN)
        return expr_convert(binder, expr, other, CONVERT_ASSIGN);
    if (type_is_text(&expr->type) && type_is_text(&roomy))
        return expr_settle(binder, expr);
    if (type_is_text(&expr->type) && roomy.kind == TYPE_INTERVAL && !interval_counts_months(&roomy) &&
        strpbrk(expr->constant.bytes.data, "hHmMsS") != NULL) {
        roomy.last_field = FIELD_SECOND; /* for one with its units, which may be smaller than the other's */
        roomy.scale = SECOND_SCALE;
    }
    if (type_is_text(&expr->type) && type_is_number(&roomy))
        return read_as_number(binder, expr, &roomy);
    return expr_convert(binder, expr, &roomy, CONVERT_ASSIGN);
}

int expr_settle(struct binder *binder, struct expr *expr)
{
    struct type type = expr->type;
    if (type.kind == TYPE_UNKNOWN && expr->kind == EXPR_PARAM)
        type = binder->statement->params[expr->param].type;
    if (type.kind == TYPE_UNKNOWN)
        type = type_of(TYPE_VARCHAR);
    return expr_convert(binder, expr, &type, CONVERT_ASSIGN);
}

/* The type common to the values that adapt, or to those that do not. *common is taken as one more. */
static int widen_to_cover(struct binder *binder, const struct alternatives *alternatives, bool adapting,
                          struct type *common)
{
    for (int i = 0; i < alternatives->values.count; i++) {
        const struct expr *value = alternatives->values.items[i];
        if (value->adapts != adapting || value->type.kind == TYPE_UNKNOWN)
            continue;
        struct type both = value->type;
        if (common->kind != TYPE_UNKNOWN && !type_common(common, &value->type, &both)) {
            return diag_error_at(binder->diag, alternatives->error, value->span,
                                 "%s must have compatible types, and %s does not go with %s. Use CAST.",
                                 alternatives->description, type_name(&value->type).text,
                                 type_name(common).text);
        }
        *common = both;
    }
    return STATUS_OK;
}

int alternatives_unify(struct binder *binder, const struct alternatives *alternatives, struct type *common)
{
    struct expr_list values = alternatives->values;
    *common = type_of(TYPE_UNKNOWN);
    TRY(widen_to_cover(binder, alternatives, false, common));
    if (common->kind == TYPE_UNKNOWN)
        TRY(widen_to_cover(binder, alternatives, true, common));
    if (common->kind == TYPE_UNKNOWN)
        return STATUS_OK;

    for (int i = 0; i < values.count; i++)
        TRY(expr_adapt(binder, values.items[i], common));
    TRY(widen_to_cover(binder, alternatives, false, common));
    for (int i = 0; i < values.count; i++)
        TRY(expr_convert(binder, values.items[i], common, CONVERT_UNIFY));
    return STATUS_OK;
}

int alternatives_settle(struct binder *binder, const struct alternatives *alternatives, struct type *common)
{
    TRY(alternatives_unify(binder, alternatives, common));
    if (common->kind != TYPE_UNKNOWN)
        return STATUS_OK;
    *common = type_of(TYPE_VARCHAR);
    for (int i = 0; i < alternatives->values.count; i++)
        TRY(expr_convert(binder, alternatives->values.items[i], common, CONVERT_ASSIGN));
    return STATUS_OK;
}

int expr_accept_any_type(struct binder *binder, struct expr *expr)
{
    if (expr->kind != EXPR_PARAM || !expr->adapts)
        return expr_settle(binder, expr);
    expr->adapts = false;
    return expr_list_add(binder, &binder->untyped_params, expr);
}

void parameters_settle(struct binder *binder)
{
    struct parameter *params = binder->statement->params;
    for (int i = 0; i < binder->statement->param_count; i++) {
        if (params[i].type.kind == TYPE_UNKNOWN)
            params[i].type = type_of(TYPE_VARCHAR);
    }
    for (int i = 0; i < binder->untyped_params.count; i++) {
        struct expr *use = binder->untyped_params.items[i];
        use->type = params[use->param].type;
    }
}
