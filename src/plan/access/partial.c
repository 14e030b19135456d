/* Proving that one condition implies another: if they are written alike, through AND, OR and IN, from a
 * comparison to IS NOT NULL, and between comparisons of one operand with constants. */
#include "plan/access/partial.h"

#include "plan/rewrite.h"

/* `operand comparison constant`. A BOOLEAN by itself is compared with TRUE. */
struct test {
    const struct expr *operand;
    enum comparison comparison;
    const struct expr *constant;
};

static struct test test_of(const struct expr *expr)
{
    static const struct expr truths[] = {
        { .kind = EXPR_CONSTANT, .type.kind = TYPE_BOOLEAN },
        { .kind = EXPR_CONSTANT, .type.kind = TYPE_BOOLEAN, .constant.exact = 1 },
    };
    if (expr->kind == EXPR_COMPARE && expr->args[1]->kind == EXPR_CONSTANT)
        return (struct test){ expr->args[0], expr->comparison, expr->args[1] };
    return (struct test){ expr->kind == EXPR_NOT ? expr->args[0] : expr, COMPARE_EQUAL,
                          &truths[expr->kind != EXPR_NOT] };
}

/* The values below, at and above each constant are tried. One that passes `known` must pass `wanted`. */
static bool compares_within(struct test known, struct test wanted)
{
    const struct expr *a = known.constant;
    const struct expr *b = wanted.constant;
    if (!expr_equal(known.operand, wanted.operand) || a->constant.is_null || b->constant.is_null ||
        !types_compare_exactly(&a->type, &b->type))
        return false;
    int order = value_comparator(&a->type, &b->type)(&a->type, &a->constant, &b->type, &b->constant);
    int place = order < 0 ? 2 : order > 0 ? -2 : 0;
    for (int value = -3; value <= 3; value++) {
        if (comparison_holds(known.comparison, value) && !comparison_holds(wanted.comparison, value - place))
            return false;
    }
    return true;
}

static bool test_implies(struct test known, const struct expr *wanted)
{
    bool implies = false;
    for (int i = 0; wanted->kind == EXPR_OR && i < wanted->arg_count; i++)
        implies = implies || test_implies(known, wanted->args[i]);
    for (int i = 1; wanted->kind == EXPR_IN_LIST && i < wanted->arg_count; i++)
        implies = implies ||
                  (wanted->args[i]->kind == EXPR_CONSTANT &&
                   compares_within(known, (struct test){ wanted->args[0], COMPARE_EQUAL, wanted->args[i] }));
    return implies || compares_within(known, test_of(wanted));
}

static bool implies(const struct expr *known, const struct expr *wanted)
{
    if (expr_equal(known, wanted))
        return true;
    if (wanted->kind == EXPR_NOT && wanted->args[0]->kind == EXPR_IS_NULL &&
        (known->kind == EXPR_COMPARE || known->kind == EXPR_IN_LIST))
        return expr_equal(known->args[0], wanted->args[0]->args[0]) ||
               (known->kind == EXPR_COMPARE && expr_equal(known->args[1], wanted->args[0]->args[0]));
    if (known->kind != EXPR_OR && known->kind != EXPR_IN_LIST)
        return test_implies(test_of(known), wanted);
    bool all = true;
    for (int i = known->kind == EXPR_IN_LIST; all && i < known->arg_count; i++) {
        const struct expr *item = known->args[i];
        all = known->kind == EXPR_OR
                  ? implies(item, wanted)
                  : item->kind == EXPR_CONSTANT &&
                        test_implies((struct test){ known->args[0], COMPARE_EQUAL, item }, wanted);
    }
    return all;
}

static bool follows(struct predicate_list predicates, const struct expr *wanted)
{
    bool holds = wanted->kind == EXPR_AND;
    for (int i = 0; wanted->kind == EXPR_AND && i < wanted->arg_count; i++)
        holds = holds && follows(predicates, wanted->args[i]);
    for (int i = 0; wanted->kind == EXPR_OR && i < wanted->arg_count; i++)
        holds = holds || follows(predicates, wanted->args[i]);
    for (int i = 0; i < predicates.count; i++)
        holds = holds || implies(predicates.items[i]->expr, wanted);
    return holds;
}

bool key_holds_all(const struct source *source, int key, struct predicate_list predicates)
{
    return source->table->layout.keys[key].condition == NULL ||
           follows(predicates, source->key_conditions[key]);
}
