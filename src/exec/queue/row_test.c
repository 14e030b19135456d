/* Walking the expressions of a dequeue's test. */
#include "exec/queue/row_test.h"

#include "base/hash.h"
#include "func/func.h"

enum {
    CHEAP_NODES = 64
};

struct walk {
    struct row_test test;
    int first_slot;
    int nodes;
};

static void mix(struct walk *walk, const void *bytes, size_t length)
{
    walk->test.hash = hash_bytes(walk->test.hash, slice_of(bytes, length));
}

static void mix_number(struct walk *walk, int64_t number)
{
    mix(walk, &number, sizeof number);
}

static bool is_string(const struct expr *expr)
{
    return type_representation(&expr->type) == AS_BYTES;
}

static void mix_constant(struct walk *walk, const struct expr *expr)
{
    const struct value *value = &expr->constant;
    if (value->is_null)
        return;
    if (is_string(expr))
        mix(walk, value->bytes.data, value->bytes.length);
    else if (type_representation(&expr->type) == AS_REAL)
        mix(walk, &value->real, sizeof value->real);
    else
        mix(walk, &value->exact, sizeof value->exact);
}

static void visit(struct walk *walk, const struct expr *expr)
{
    bool computes = expr->kind == EXPR_CALL || expr->kind == EXPR_CONVERT;
    walk->test.is_costly |= ++walk->nodes > CHEAP_NODES || expr_node_is_volatile(expr) ||
                            (expr->kind == EXPR_CALL && is_string(expr));
    mix(walk, type_name(&expr->type).text, strlen(type_name(&expr->type).text));
    mix_number(walk, expr->kind + ((int64_t)expr->arg_count << 8));
    if (expr->kind == EXPR_CONSTANT)
        mix_constant(walk, expr);
    else if (expr->kind == EXPR_CALL)
        walk->test.hash = hash_bytes(walk->test.hash + (uint64_t)expr->call->choice,
                                     slice_of_string(expr->call->function->name));
    else if (expr->kind == EXPR_SLOT || expr->kind == EXPR_PARAM || expr->kind == EXPR_COMPARE)
        mix_number(walk, expr->kind == EXPR_SLOT    ? expr->slot - walk->first_slot
                         : expr->kind == EXPR_PARAM ? expr->param
                                                    : (int)expr->comparison);
    for (int i = 0; i < expr->arg_count; i++) {
        walk->test.is_costly |= computes && is_string(expr->args[i]) && expr->args[i]->kind != EXPR_CONSTANT;
        visit(walk, expr->args[i]);
    }
}

struct row_test row_test_of(const struct change *change, bool tests_values)
{
    struct walk walk = { .first_slot = change->source->first_slot };
    int count = !tests_values                ? 0
                : change->rollback_count > 0 ? change->rollback_count
                                             : change->assignment_count;
    const struct assignment *tested = change->rollback_count > 0 ? change->rollback : change->assignments;
    mix_number(&walk, change->kind);
    mix_number(&walk, change->group_limit);
    for (int i = 0; i < change->group_column_count; i++)
        mix_number(&walk, change->group_columns[i]);
    if (change->where != NULL)
        visit(&walk, change->where);
    for (int i = 0; i < count; i++)
        visit(&walk, tested[i].value);
    for (int i = 0; count > 0 && i < change->check_count; i++)
        visit(&walk, change->checks[i].condition);
    return walk.test;
}
