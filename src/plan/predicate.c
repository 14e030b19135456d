/* Splitting conditions into predicates, and putting them together again. */
#include "plan/predicate.h"

#include <math.h>

#include "plan/estimate.h"
#include "plan/rewrite.h"

enum {
    MOST_FACTORS = 64 /* each is looked for among all the operands of an OR */
};

int predicates_add(struct planner *planner, const struct predicate *predicate, struct predicate_list *list)
{
    TRY_ALLOC(list->items = arena_grow(planner->arena, list->items, (size_t)list->count,
                                       sizeof(const struct predicate *)));
    list->items[list->count++] = predicate;
    return STATUS_OK;
}

int predicates_add_all(struct planner *planner, struct predicate_list more, struct predicate_list *list)
{
    for (int i = 0; i < more.count; i++)
        TRY(predicates_add(planner, more.items[i], list));
    return STATUS_OK;
}

static int note_listed(struct planner *planner, struct predicate *predicate)
{
    const struct expr *in = predicate->expr;
    const struct expr *column = in->args[0];
    planner->subqueries[in->subquery->index].is_predicate = true;
    if (in->arg_count > 1 || in->comparison != COMPARE_EQUAL || column->kind != EXPR_SLOT ||
        planner->source_of[column->slot] == NULL || !planner_may(planner, OPTIMIZE_SUBQUERY_LOOKUP))
        return STATUS_OK;

    /* Two distinct values must not find the same row. */
    const struct expr *value = rewrite_slot(planner, in->subquery->slots[0]);
    TRY_ALLOC(value);
    if (!types_compare_exactly(&column->type, &value->type))
        return STATUS_OK;
    TRY(subquery_rows(planner, in->subquery, &predicate->listed_rows));
    if (predicate->listed_rows == 0)
        return STATUS_OK;
    predicate->listed_value = value;
    predicate->selectivity =
        fmin(predicate->selectivity, predicate->listed_rows * estimate_equality(planner, column, value));
    return STATUS_OK;
}

static int split_alternatives(struct planner *planner, struct predicate *predicate)
{
    const struct expr *any = predicate->expr;
    struct predicate_list *alternatives = ARENA_ARRAY(planner->arena, struct predicate_list, any->arg_count);
    TRY_ALLOC(predicate->alternatives = alternatives);
    for (int i = 0; i < any->arg_count; i++)
        TRY(predicates_split(planner, any->args[i], &alternatives[i]));
    return STATUS_OK;
}

static int make(struct planner *planner, struct expr *condition, struct predicate **made)
{
    struct usage *usage = &planner->usage;
    usage_begin(usage);
    usage_add_expr(usage, condition);

    struct predicate *predicate = ARENA_NEW(planner->arena, struct predicate);
    TRY_ALLOC(*made = predicate);
    predicate->expr = condition;
    predicate->is_volatile = usage->is_volatile;
    predicate->is_unstable = usage->is_volatile || usage->reads_clock || usage->has_subquery;
    TRY(usage_copy_reads(usage, planner->arena, &predicate->reads));
    TRY(estimate_load_statistics(planner, predicate->reads,
                                 expr_is_equality(condition) || condition->kind == EXPR_IN_LIST));
    predicate->selectivity = estimate_selectivity(planner, condition);
    if (condition->kind == EXPR_QUANTIFIED)
        return note_listed(planner, predicate);
    return condition->kind == EXPR_OR && !predicate->is_volatile ? split_alternatives(planner, predicate)
                                                                 : STATUS_OK;
}

int predicate_make(struct planner *planner, struct expr *condition, const struct predicate **predicate)
{
    struct predicate *made;
    TRY(make(planner, condition, &made));
    *predicate = made;
    return STATUS_OK;
}

static bool is_among(const struct expr *wanted, struct predicate_list list)
{
    for (int i = 0; i < list.count; i++) {
        const struct expr *other = list.items[i]->expr;
        if (expr_equal(wanted, other) ||
            (expr_is_equality(wanted) && expr_is_equality(other) &&
             expr_equal(wanted->args[0], other->args[1]) && expr_equal(wanted->args[1], other->args[0])))
            return true;
    }
    return false;
}

/* (A AND B) OR (A AND C) requires A. Where there is a driver only a predicate over several slots is taken
 * out: one that fixed a column would decide which orders a stream may have, and no optimization may. */
static int add_common(struct planner *planner, struct predicate *any, struct predicate_list *list)
{
    bool has_driver = planner->bound->has_stream || planner->bound->embedded != NULL;
    for (int i = 0; i < any->alternatives[0].count && i < MOST_FACTORS; i++) {
        const struct predicate *common = any->alternatives[0].items[i];
        int found = 1;
        while (found < any->expr->arg_count && is_among(common->expr, any->alternatives[found]))
            found++;
        if (found < any->expr->arg_count || (has_driver && common->reads.count < 2))
            continue;
        any->selectivity =
            any->selectivity < common->selectivity ? any->selectivity / common->selectivity : 1;
        TRY(predicates_add(planner, common, list));
    }
    return STATUS_OK;
}

int predicates_split(struct planner *planner, struct expr *condition, struct predicate_list *list)
{
    if (condition == NULL)
        return STATUS_OK;
    if (condition->kind == EXPR_AND) {
        for (int i = 0; i < condition->arg_count; i++)
            TRY(predicates_split(planner, condition->args[i], list));
        return STATUS_OK;
    }
    struct predicate *predicate;
    TRY(make(planner, condition, &predicate));
    TRY(predicates_add(planner, predicate, list));
    if (predicate->alternatives == NULL || !planner_may(planner, OPTIMIZE_OR_FACTORING))
        return STATUS_OK;
    return add_common(planner, predicate, list);
}

int predicates_combine(struct planner *planner, struct predicate_list list, const struct expr **condition)
{
    if (list.count <= 1) {
        *condition = list.count == 0 ? NULL : list.items[0]->expr;
        return STATUS_OK;
    }
    struct expr *all = ARENA_NEW(planner->arena, struct expr);
    TRY_ALLOC(all);
    *all = (struct expr){ .kind = EXPR_AND, .type = type_of(TYPE_BOOLEAN), .span = NO_SPAN };
    TRY_ALLOC(all->args = ARENA_ARRAY(planner->arena, struct expr *, list.count));
    for (int i = 0; i < list.count; i++)
        all->args[all->arg_count++] = list.items[i]->expr;
    *condition = all;
    return STATUS_OK;
}

double predicates_selectivity(struct predicate_list list)
{
    double selectivity = 1;
    for (int i = 0; i < list.count; i++)
        selectivity *= list.items[i]->selectivity;
    return selectivity;
}
