/* Inspecting bound expressions: whether two are the same, what they read, and the like. */
#include "bind/tree.h"

#include <ctype.h>

#include "base/c_locale.h"
#include "catalog/name.h"

bool expr_contains(const struct expr *expr, enum expr_kind kind)
{
    if (expr->kind == kind)
        return true;
    for (int i = 0; i < expr->arg_count; i++) {
        if (expr_contains(expr->args[i], kind))
            return true;
    }
    return false;
}

bool expr_has_subquery(const struct expr *expr)
{
    return expr_contains(expr, EXPR_SUBQUERY) || expr_contains(expr, EXPR_EXISTS) ||
           expr_contains(expr, EXPR_QUANTIFIED);
}

bool expr_is_volatile(const struct expr *expr)
{
    bool is_volatile = expr_node_is_volatile(expr);
    for (int i = 0; !is_volatile && i < expr->arg_count; i++)
        is_volatile = expr_is_volatile(expr->args[i]);
    return is_volatile;
}

enum syskey_origin expr_origin(const struct bound_statement *statement, const struct expr *expr)
{
    if (expr->type.kind == TYPE_BOOLEAN)
        return ORIGIN_NONE;
    if (expr->kind == EXPR_SLOT)
        return statement->slots[expr->slot].origin;
    if (expr->kind == EXPR_SUBQUERY)
        return statement->slots[expr->subquery->slots[0]].origin;
    if (expr->kind == EXPR_LET)
        return expr_origin(statement, expr->args[1]);

    enum syskey_origin origin = ORIGIN_NONE;
    for (int i = 0; i < expr->arg_count; i++)
        origin = origin_of_either(origin, expr_origin(statement, expr->args[i]));
    bool keeps_value = expr->kind != EXPR_CALL && type_is_exact(&expr->type) && expr->type.scale == 0;
    return origin == ORIGIN_NONE || keeps_value ? origin : ORIGIN_DERIVED;
}

/* Whether args[first], or every `step`th argument after it, is nullable. */
static bool any_nullable(const struct bound_statement *statement, const struct expr *expr, int first,
                         int step)
{
    for (int i = first; i < expr->arg_count; i += step) {
        if (expr_nullable(statement, expr->args[i]))
            return true;
    }
    return false;
}

static bool all_nullable(const struct bound_statement *statement, const struct expr *expr)
{
    for (int i = 0; i < expr->arg_count; i++) {
        if (!expr_nullable(statement, expr->args[i]))
            return false;
    }
    return true;
}

bool expr_nullable(const struct bound_statement *statement, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->constant.is_null;
    case EXPR_SLOT:
        return statement->slots[expr->slot].nullable;
    case EXPR_CLOCK:
    case EXPR_IDENTITY:
    case EXPR_IS_NULL:
    case EXPR_EXISTS:
        return false;
    case EXPR_CALL:
        /* A named function may make a NULL of its own; an operator does not. */
        return isalpha_l((unsigned char)expr->call->function->name[0], c_locale()) ||
               expr->call->function->makes_nulls || any_nullable(statement, expr, 0, 1);
    case EXPR_CONVERT:
    case EXPR_COMPARE:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
    case EXPR_IN_LIST:
        return any_nullable(statement, expr, 0, 1);
    case EXPR_CASE:
        return any_nullable(statement, expr, 1, 2) ||
               expr_nullable(statement, expr->args[expr->arg_count - 1]);
    case EXPR_COALESCE:
        return all_nullable(statement, expr);
    case EXPR_LET:
        return expr_nullable(statement, expr->args[1]);
    case EXPR_PARAM:
    case EXPR_SEQUENCE:
    case EXPR_SUBQUERY:
    case EXPR_QUANTIFIED:
        break;
    }
    return true;
}

/* The slots of two EXPR_LET nodes that stand at the same place in the expressions being compared. */
struct let_pair {
    int a;
    int b;
    const struct let_pair *outer;
};

static bool slots_equal(int a, int b, const struct let_pair *lets)
{
    for (; lets != NULL; lets = lets->outer) {
        if (lets->a == a)
            return lets->b == b;
    }
    return a == b;
}

static bool constants_equal(const struct type *type, const struct value *a, const struct value *b)
{
    if (a->is_null || b->is_null)
        return a->is_null == b->is_null;
    if (type_representation(type) == AS_BYTES)
        return slice_equal(a->bytes, b->bytes);
    return value_comparator(type, type)(type, a, type, b) == 0;
}

/* An index is computed in UTC, and a statement in its session's zone. AT TIME ZONE names its own. */
static bool zones_agree(const struct expr *a, const struct expr *b)
{
    bool agree = a->type.zone == b->type.zone;
    for (int i = 0; i < a->arg_count; i++)
        agree = agree && a->args[i]->type.zone == b->args[i]->type.zone;
    return agree || (a->kind == EXPR_CALL && strcmp(a->call->function->name, "TIMEZONE") == 0);
}

/* Leaves the arguments aside. */
static bool nodes_equal(const struct expr *a, const struct expr *b, const struct let_pair *lets)
{
    if (a->kind != b->kind || a->arg_count != b->arg_count || !type_equal(&a->type, &b->type))
        return false;
    switch (a->kind) {
    case EXPR_CONSTANT:
        return constants_equal(&a->type, &a->constant, &b->constant);
    case EXPR_SLOT:
        return slots_equal(a->slot, b->slot, lets);
    case EXPR_PARAM:
        return a->param == b->param;
    case EXPR_CALL:
        return a->call->function == b->call->function && !a->call->function->is_volatile && zones_agree(a, b);
    case EXPR_CONVERT:
        return a->conversion == b->conversion && zones_agree(a, b);
    case EXPR_COMPARE:
        return a->comparison == b->comparison;
    case EXPR_IDENTITY:
    case EXPR_SEQUENCE:
    case EXPR_SUBQUERY:
    case EXPR_EXISTS:
    case EXPR_QUANTIFIED:
        return false;
    default:
        return true;
    }
}

static bool trees_equal(const struct expr *a, const struct expr *b, const struct let_pair *lets)
{
    if (!nodes_equal(a, b, lets))
        return false;
    if (a->kind == EXPR_LET) {
        struct let_pair pair = { a->slot, b->slot, lets };
        return trees_equal(a->args[0], b->args[0], lets) && trees_equal(a->args[1], b->args[1], &pair);
    }
    for (int i = 0; i < a->arg_count; i++) {
        if (!trees_equal(a->args[i], b->args[i], lets))
            return false;
    }
    return true;
}

bool expr_equal(const struct expr *a, const struct expr *b)
{
    return a == NULL || b == NULL ? a == b : trees_equal(a, b, NULL);
}

static bool reads_slot(const struct expr *expr, int slot)
{
    bool reads = expr->kind == EXPR_SLOT && expr->slot == slot;
    for (int i = 0; !reads && i < expr->arg_count; i++)
        reads = reads_slot(expr->args[i], slot);
    return reads;
}

int change_refuse_checked_reason(struct diag *diag, const struct change *change, int column)
{
    for (int i = 0; i < change->check_count; i++) {
        if (!change->checks[i].is_view_option &&
            reads_slot(change->checks[i].condition, change->first_new_slot + column))
            return diag_error(diag, ERR_ROLLBACK_COLUMN,
                              "SET ON ROLLBACK cannot put ROLLBACK_REASON in %s, since a reason might "
                              "violate the CHECK constraint %s. Use another column.",
                              name_quote_part(change->source->table->columns[column].name).text,
                              name_quote(&change->checks[i].name).text);
    }
    return STATUS_OK;
}
