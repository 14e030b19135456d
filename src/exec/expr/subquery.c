/* Running subqueries, and caching their results: the one result of an uncorrelated subquery, and of a
 * correlated one those that were costly, for as long as there is room. */
#include "exec/expr/subquery.h"

#include "exec/expr/membership.h"
#include "exec/run/cache_stamp.h"
#include "exec/run/operator.h"
#include "value/key.h"

enum {
    LEAST_WORK_REMEMBERED = 16 /* rows */
};

struct subquery_run {
    struct op *root; /* NULL if nothing evaluates it */
    struct dependence dependence;
    struct cache_stamp stamp;
    struct arena arena; /* the bytes of `value` */
    struct value value;
    struct membership rows; /* EXPR_QUANTIFIED */

    struct slot_codec memo_key;
    struct hash_table memo; /* of struct value; a truth is kept as its number */

    struct cache_stamp list_stamp;
    struct spool list;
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
        subquery->memo = (struct hash_table){ .budget = run->budget, .payload_size = sizeof(struct value) };
        subquery->list = (struct spool){ .diag = run->diag, .budget = run->budget };
        TRY(slot_codec_create(&subquery->memo_key, run, plan->memo_key));
        TRY(op_build(run, plan->root, &subquery->root));
        if (plan->expr->kind == EXPR_QUANTIFIED)
            TRY(membership_create(&subquery->rows, run, plan->expr));
    }
    return STATUS_OK;
}

static void forget(struct subquery_run *subquery)
{
    subquery->stamp = (struct cache_stamp){ 0 };
    arena_reset(&subquery->arena);
    if (subquery->memo.count > 0)
        hash_table_clear(&subquery->memo);
    if (subquery->rows.expr != NULL)
        membership_clear(&subquery->rows);
}

void subqueries_close(struct run *run)
{
    for (int i = 0; i < run->plan->bound->subquery_count; i++) {
        forget(&run->subqueries[i]);
        run->subqueries[i].list_stamp = (struct cache_stamp){ 0 };
        spool_clear(&run->subqueries[i].list);
    }
}

void subqueries_destroy(struct run *run)
{
    for (int i = 0; run->subqueries != NULL && i < run->plan->bound->subquery_count; i++) {
        arena_free(&run->subqueries[i].arena);
        membership_free(&run->subqueries[i].rows);
        slot_codec_free(&run->subqueries[i].memo_key);
        hash_table_free(&run->subqueries[i].memo);
        spool_free(&run->subqueries[i].list);
    }
}

static unsigned work_done(const struct run *run)
{
    return run->ticks + run->rows_scanned;
}

/* What a correlated subquery gave for the values that are now in the outer slots, or NULL. */
static int recall(struct run *run, struct subquery_run *subquery, const struct value **known)
{
    *known = NULL;
    if (subquery->memo.count > 0 && !cache_stamp_is_current(&subquery->stamp, run, subquery->dependence))
        forget(subquery);
    if (subquery->memo.count == 0)
        return STATUS_OK;
    struct slice key;
    TRY(slot_codec_encode(&subquery->memo_key, &key));
    *known = hash_table_find(&subquery->memo, key);
    return STATUS_OK;
}

static int remember(struct run *run, struct subquery_run *subquery, unsigned work_before,
                    const struct type *type, struct value result)
{
    if (subquery->memo_key.slots.count == 0 || work_done(run) - work_before < LEAST_WORK_REMEMBERED ||
        hash_table_is_full(&subquery->memo))
        return STATUS_OK;
    struct slice key;
    void *payload;
    bool is_new;
    TRY(slot_codec_encode(&subquery->memo_key, &key));
    TRY(value_keep(&subquery->memo.arena, type, &result));
    TRY(hash_table_add(&subquery->memo, key, &payload, &is_new));
    *(struct value *)payload = result;
    subquery->stamp = cache_stamp_now(run);
    return STATUS_OK;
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

static int correlated_value(struct run *run, struct subquery_run *subquery, struct arena *arena,
                            const struct expr *expr, struct value *result)
{
    const struct value *known;
    TRY(recall(run, subquery, &known));
    if (known != NULL) {
        *result = *known;
        return value_keep(arena, &expr->type, result);
    }
    unsigned work_before = work_done(run);
    TRY(compute_value(run, subquery->root, arena, expr, result));
    return remember(run, subquery, work_before, &expr->type, *result);
}

int subquery_value(struct run *run, struct arena *arena, const struct expr *expr, struct value *result)
{
    struct subquery_run *subquery = &run->subqueries[expr->subquery->index];
    if (subquery->dependence.on_outer_row)
        return correlated_value(run, subquery, arena, expr, result);
    if (!cache_stamp_is_current(&subquery->stamp, run, subquery->dependence)) {
        forget(subquery);
        TRY(compute_value(run, subquery->root, &subquery->arena, expr, &subquery->value));
        subquery->stamp = cache_stamp_now(run);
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

static int correlated_any(struct run *run, struct subquery_run *subquery, const struct value *operands,
                          enum truth *truth)
{
    const struct value *known;
    TRY(recall(run, subquery, &known));
    if (known != NULL) {
        *truth = (enum truth)known->exact;
        return STATUS_OK;
    }
    unsigned work_before = work_done(run);
    TRY(end_is_ok(search_rows(subquery, operands, truth)));
    return remember(run, subquery, work_before, &subquery->rows.expr->type, value_exact(*truth));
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
        return correlated_any(run, subquery, operands, truth);
    if (!cache_stamp_is_current(&subquery->stamp, run, subquery->dependence)) {
        forget(subquery);
        TRY(end_is_ok(keep_rows(subquery)));
        TRY(membership_finish(&subquery->rows));
        subquery->stamp = cache_stamp_now(run);
    }
    return membership_test(&subquery->rows, operands, truth);
}

/* These two end with STATUS_END. */
static int sort_values(struct run *run, struct subquery_run *subquery, bool descending, struct sorter *sorter)
{
    int slot = subquery->rows.expr->subquery->slots[0];
    TRY(op_open(subquery->root));
    for (;;) {
        struct slice row;
        TRY(op_next(subquery->root));
        run->key.length = 0;
        TRY(key_append(&run->key, run_slot_type(run, slot), &run->slots[slot], descending));
        TRY(slot_codec_encode(&subquery->rows.codec, &row));
        TRY(sorter_add(sorter, buffer_slice(&run->key), row));
    }
}

static int list_values(struct run *run, struct subquery_run *subquery, bool descending, struct sorter *sorter)
{
    TRY(end_is_ok(sort_values(run, subquery, descending, sorter)));
    TRY(sorter_finish(sorter));
    for (;;) {
        struct slice row;
        TRY(sorter_next_key(sorter));
        TRY(sorter_next_of_key(sorter, &row));
        TRY(spool_append(&subquery->list, row));
    }
}

int subquery_begin_list(struct run *run, const struct expr *expr, bool descending)
{
    struct subquery_run *subquery = &run->subqueries[expr->subquery->index];
    spool_rewind(&subquery->list);
    if (!subquery->dependence.on_outer_row &&
        cache_stamp_is_current(&subquery->list_stamp, run, subquery->dependence))
        return STATUS_OK;
    subquery->list_stamp = (struct cache_stamp){ 0 };
    spool_clear(&subquery->list);
    struct sorter sorter;
    sorter_init(&sorter, run);
    int status = list_values(run, subquery, descending, &sorter);
    sorter_free(&sorter);
    TRY(end_is_ok(status));
    subquery->list_stamp = cache_stamp_now(run);
    return STATUS_OK;
}

int subquery_next_listed(struct run *run, const struct expr *expr)
{
    struct subquery_run *subquery = &run->subqueries[expr->subquery->index];
    struct slice row;
    TRY(run_tick(run));
    TRY(spool_next(&subquery->list, &row));
    return slot_codec_decode(&subquery->rows.codec, row);
}
