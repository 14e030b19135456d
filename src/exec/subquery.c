/* Running subqueries, and keeping the results of those that are not correlated. */
#include "exec/subquery.h"

#include "exec/freshness.h"
#include "exec/membership.h"
#include "exec/operator.h"

struct subquery_run {
    struct op *root; /* NULL if nothing evaluates it */
    struct dependence dependence;
    struct freshness freshness;
    struct arena arena; /* the bytes of `value` */
    struct value value;
    struct membership rows; /* EXPR_QUANTIFIED */
};

int subqueries_create(struct run *run)
{
    int count = run->plan->bound->subquery_count;
    TRY_ALLOC(run->subqueries = ARENA_ARRAY(&run->lifetime, struct subquery_run, count));
    for (int i = 0; i < count; i++) {
        const struct subquery_plan *plan = &run->plan->subqueries[i];
        struct subquery_run *subquery = &run->subqueries[i];
        if (plan->root == NULL)
            continue;
        subquery->dependence = plan->dependence;
        TRY(op_build(run, plan->root, &subquery->root));
        if (plan->expr->kind == EXPR_QUANTIFIED)
            TRY(membership_create(&subquery->rows, run, plan->expr));
    }
    return STATUS_OK;
}

static void forget(struct subquery_run *subquery)
{
    subquery->freshness = (struct freshness){ 0 };
    arena_reset(&subquery->arena);
    if (subquery->rows.expr != NULL)
        membership_clear(&subquery->rows);
}

void subqueries_close(struct run *run)
{
    for (int i = 0; i < run->plan->bound->subquery_count; i++)
        forget(&run->subqueries[i]);
}

void subqueries_destroy(struct run *run)
{
    for (int i = 0; run->subqueries != NULL && i < run->plan->bound->subquery_count; i++) {
        arena_free(&run->subqueries[i].arena);
        membership_free(&run->subqueries[i].rows);
    }
}

static int compute_value(struct run *run, struct op *root, struct arena *arena, const struct expr *expr,
                         struct value *result)
{
    TRY(op_open(root));
    int status = op_next(root);
    TRY(end_is_ok(status));
    if (expr->kind == EXPR_EXISTS) {
        *result = value_exact(status == STATUS_OK);
        return STATUS_OK;
    }
    *result = status == STATUS_OK ? run->slots[expr->subquery->slots[0]] : value_null();
    if (status == STATUS_END)
        return STATUS_OK;
    TRY(value_keep(arena, &expr->type, result));
    status = op_next(root);
    if (status == STATUS_OK)
        return diag_error_at(run->diag, ERR_SEVERAL_ROWS, expr->span,
                             "A subquery that stands for one value returned several rows. Narrow its WHERE, "
                             "or use IN, an aggregate or LIMIT 1.");
    return end_is_ok(status);
}

int subquery_value(struct run *run, struct arena *arena, const struct expr *expr, struct value *result)
{
    struct subquery_run *subquery = &run->subqueries[expr->subquery->index];
    if (subquery->dependence.on_outer_row)
        return compute_value(run, subquery->root, arena, expr, result);
    if (!freshness_holds(&subquery->freshness, run, subquery->dependence)) {
        forget(subquery);
        TRY(compute_value(run, subquery->root, &subquery->arena, expr, &subquery->value));
        subquery->freshness = freshness_now(run);
    }
    *result = subquery->value;
    return STATUS_OK;
}

static int search_rows(struct subquery_run *subquery, const struct value *operands, enum truth *truth)
{
    TRY(op_open(subquery->root));
    *truth = TRUTH_FALSE;
    while (*truth != TRUTH_TRUE) {
        TRY(op_next(subquery->root));
        enum truth one = membership_compare(&subquery->rows, operands);
        *truth = one > *truth ? one : *truth;
    }
    return STATUS_OK;
}

static int keep_rows(struct subquery_run *subquery)
{
    TRY(op_open(subquery->root));
    for (;;) {
        TRY(op_next(subquery->root));
        TRY(membership_add(&subquery->rows));
    }
}

int subquery_any(struct run *run, const struct expr *expr, const struct value *operands, enum truth *truth)
{
    struct subquery_run *subquery = &run->subqueries[expr->subquery->index];
    if (subquery->dependence.on_outer_row)
        return end_is_ok(search_rows(subquery, operands, truth));
    if (!freshness_holds(&subquery->freshness, run, subquery->dependence)) {
        forget(subquery);
        TRY(end_is_ok(keep_rows(subquery)));
        TRY(membership_finish(&subquery->rows));
        subquery->freshness = freshness_now(run);
    }
    return membership_test(&subquery->rows, operands, truth);
}
