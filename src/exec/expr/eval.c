/* The expression interpreter. Conditions give a truth value without making a struct value of it, and the
 * commonest operands, slots and constants, are read where they lie. */
#include "exec/expr/eval.h"

#include "exec/expr/identity.h"
#include "exec/expr/in_list.h"
#include "exec/expr/subquery.h"

enum {
    ARGS_ON_STACK = 4
};

static int eval_truth(struct run *run, struct arena *arena, const struct expr *expr, enum truth *truth);

/* Points *value at an operand's value, which is put in `room` only if it has to be computed. */
static inline int eval_operand(struct run *run, struct arena *arena, const struct expr *expr,
                               struct value *room, const struct value **value)
{
    if (expr->kind == EXPR_SLOT) {
        *value = &run->slots[expr->slot];
        return STATUS_OK;
    }
    if (expr->kind == EXPR_CONSTANT) {
        *value = &expr->constant;
        return STATUS_OK;
    }
    *value = room;
    return eval(run, arena, expr, room);
}

static inline int eval_into(struct run *run, struct arena *arena, const struct expr *expr,
                            struct value *result)
{
    if (expr->kind == EXPR_SLOT)
        value_copy(result, &run->slots[expr->slot]);
    else if (expr->kind == EXPR_CONSTANT)
        *result = expr->constant;
    else
        return eval(run, arena, expr, result);
    return STATUS_OK;
}

static int eval_comparison(struct run *run, struct arena *arena, const struct expr *expr, enum truth *truth)
{
    struct value room[2];
    const struct value *left;
    const struct value *right;
    TRY(eval_operand(run, arena, expr->args[0], &room[0], &left));
    TRY(eval_operand(run, arena, expr->args[1], &room[1], &right));
    if (left->is_null || right->is_null)
        *truth = TRUTH_UNKNOWN;
    else
        *truth = truth_of_order(expr->comparison,
                                expr->compare(&expr->args[0]->type, left, &expr->args[1]->type, right));
    return STATUS_OK;
}

/* AND and OR. The first operand that is `decisive` ends the evaluation. */
static int eval_connective(struct run *run, struct arena *arena, const struct expr *expr, enum truth decisive,
                           enum truth *truth)
{
    enum truth result = truth_of(decisive == TRUTH_FALSE);
    for (int i = 0; i < expr->arg_count && result != decisive; i++) {
        enum truth operand;
        TRY(eval_truth(run, arena, expr->args[i], &operand));
        if (operand == decisive || operand == TRUTH_UNKNOWN)
            result = operand;
    }
    *truth = result;
    return STATUS_OK;
}

static int eval_in_list(struct run *run, struct arena *arena, const struct expr *expr, enum truth *truth)
{
    struct value room[2];
    const struct value *wanted;
    TRY(eval_operand(run, arena, expr->args[0], &room[0], &wanted));
    if (!wanted->is_null && in_list_is_long(run, expr)) {
        int status = in_list_search(run, arena, expr, wanted, truth);
        if (status != STATUS_END)
            return status;
    }
    *truth = wanted->is_null ? TRUTH_UNKNOWN : TRUTH_FALSE;
    for (int i = 1; i < expr->arg_count && !wanted->is_null && *truth != TRUTH_TRUE; i++) {
        const struct value *item;
        TRY(eval_operand(run, arena, expr->args[i], &room[1], &item));
        if (item->is_null)
            *truth = TRUTH_UNKNOWN;
        else if (expr->compare(&expr->args[0]->type, wanted, &expr->args[i]->type, item) == 0)
            *truth = TRUTH_TRUE;
    }
    return STATUS_OK;
}

static int eval_quantified(struct run *run, struct arena *arena, const struct expr *expr, enum truth *truth)
{
    struct value *operands = arena_alloc(arena, (size_t)expr->arg_count * sizeof *operands);
    TRY_ALLOC(operands);
    for (int i = 0; i < expr->arg_count; i++)
        TRY(eval_into(run, arena, expr->args[i], &operands[i]));
    return subquery_any(run, expr, operands, truth);
}

static int eval_truth(struct run *run, struct arena *arena, const struct expr *expr, enum truth *truth)
{
    struct value room;
    const struct value *value;
    switch (expr->kind) {
    case EXPR_COMPARE:
        return eval_comparison(run, arena, expr, truth);
    case EXPR_AND:
        return eval_connective(run, arena, expr, TRUTH_FALSE, truth);
    case EXPR_OR:
        return eval_connective(run, arena, expr, TRUTH_TRUE, truth);
    case EXPR_NOT:
        TRY(eval_truth(run, arena, expr->args[0], truth));
        *truth = *truth == TRUTH_UNKNOWN ? TRUTH_UNKNOWN : truth_of(*truth == TRUTH_FALSE);
        return STATUS_OK;
    case EXPR_IS_NULL:
        TRY(eval_operand(run, arena, expr->args[0], &room, &value));
        *truth = truth_of(value->is_null);
        return STATUS_OK;
    case EXPR_IN_LIST:
        return eval_in_list(run, arena, expr, truth);
    case EXPR_QUANTIFIED:
        return eval_quantified(run, arena, expr, truth);
    default:
        TRY(eval_operand(run, arena, expr, &room, &value));
        *truth = value->is_null ? TRUTH_UNKNOWN : truth_of(value->exact != 0);
        return STATUS_OK;
    }
}

static int eval_call(struct run *run, struct arena *arena, const struct expr *expr, struct value *result)
{
    const struct call *call = expr->call;
    struct value few[ARGS_ON_STACK];
    struct value *args = few;
    if (expr->arg_count > ARGS_ON_STACK)
        TRY_ALLOC(args = arena_alloc(arena, (size_t)expr->arg_count * sizeof *args));
    bool has_null = false;
    for (int i = 0; i < expr->arg_count; i++) {
        TRY(eval_into(run, arena, expr->args[i], &args[i]));
        has_null = has_null || args[i].is_null;
    }
    if (has_null && !call->function->takes_nulls) {
        *result = value_null();
        return STATUS_OK;
    }
    result->is_null = false;
    int status = call->run(call, run->diag, arena, args, result);
    return status == STATUS_OK ? status : diag_locate(run->diag, status, expr->span);
}

static int eval_conversion(struct run *run, struct arena *arena, const struct expr *expr,
                           struct value *result)
{
    TRY(eval_into(run, arena, expr->args[0], result));
    int status = value_convert(run->diag, arena, expr->conversion, &expr->args[0]->type, &expr->type, result);
    if (status != STATUS_OK && status != STATUS_NO_MEMORY && expr->for_column != NULL) {
        diag_append(run->diag, "The value is for column %s.", expr->for_column);
        diag_set_subject(run->diag, status, expr->for_table, expr->for_column, NULL);
    }
    return status == STATUS_OK ? status : diag_locate(run->diag, status, expr->span);
}

static int eval_case(struct run *run, struct arena *arena, const struct expr *expr, struct value *result)
{
    int last = expr->arg_count - 1;
    for (int i = 0; i < last; i += 2) {
        enum truth truth;
        TRY(eval_truth(run, arena, expr->args[i], &truth));
        if (truth == TRUTH_TRUE)
            return eval(run, arena, expr->args[i + 1], result);
    }
    return eval(run, arena, expr->args[last], result);
}

static int eval_coalesce(struct run *run, struct arena *arena, const struct expr *expr, struct value *result)
{
    *result = value_null();
    for (int i = 0; i < expr->arg_count && result->is_null; i++)
        TRY(eval_into(run, arena, expr->args[i], result));
    return STATUS_OK;
}

int eval(struct run *run, struct arena *arena, const struct expr *expr, struct value *result)
{
    enum truth truth;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        *result = expr->constant;
        break;
    case EXPR_SLOT:
        value_copy(result, &run->slots[expr->slot]);
        break;
    case EXPR_PARAM:
        *result = run->params[expr->param];
        break;
    case EXPR_CLOCK:
        *result = value_exact(run->now);
        break;
    case EXPR_IDENTITY:
        return identity_next(run, expr->identity.table, expr->identity.column, result);
    case EXPR_SEQUENCE:
        return sequence_evaluate(run, arena, expr, result);
    case EXPR_CALL:
        return eval_call(run, arena, expr, result);
    case EXPR_CONVERT:
        return eval_conversion(run, arena, expr, result);
    case EXPR_CASE:
        return eval_case(run, arena, expr, result);
    case EXPR_COALESCE:
        return eval_coalesce(run, arena, expr, result);
    case EXPR_LET:
        TRY(eval(run, arena, expr->args[0], &run->slots[expr->slot]));
        return eval(run, arena, expr->args[1], result);
    case EXPR_SUBQUERY:
    case EXPR_EXISTS:
        return subquery_value(run, arena, expr, result);
    case EXPR_COMPARE:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
    case EXPR_IS_NULL:
    case EXPR_IN_LIST:
    case EXPR_QUANTIFIED:
        TRY(eval_truth(run, arena, expr, &truth));
        *result = truth == TRUTH_UNKNOWN ? value_null() : value_exact(truth == TRUTH_TRUE);
        break;
    }
    return STATUS_OK;
}

int eval_condition(struct run *run, struct arena *arena, const struct expr *condition, bool *holds)
{
    enum truth truth = TRUTH_TRUE;
    if (condition != NULL)
        TRY(eval_truth(run, arena, condition, &truth));
    *holds = truth == TRUTH_TRUE;
    return STATUS_OK;
}

static int eval_row_count(struct run *run, struct arena *arena, const struct expr *expr, const char *name,
                          int64_t *count)
{
    struct value value;
    TRY(eval(run, arena, expr, &value));
    if (value.is_null || value.exact < 0)
        return diag_error_at(run->diag, ERR_BAD_ARGUMENT, expr->span, "%s must be 0 or more, not %s.", name,
                             value.is_null ? "NULL" : value_quote(&expr->type, &value).text);
    *count = (int64_t)value.exact;
    return STATUS_OK;
}

int eval_row_limit(struct run *run, struct arena *arena, const struct row_limit *limit, int64_t *count,
                   int64_t *offset)
{
    *count = INT64_MAX;
    *offset = 0;
    if (limit->count != NULL)
        TRY(eval_row_count(run, arena, limit->count, "A row limit", count));
    return limit->offset == NULL ? STATUS_OK : eval_row_count(run, arena, limit->offset, "OFFSET", offset);
}
