/* Estimates. They choose between plans that give the same rows, so none of them has to be right. */
#include "plan/estimate.h"

#include <math.h>

#include "txn/mvcc/scan.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "value/key.h"

/* A prepared statement outlives the empty table that it was planned for. */
#define FEWEST_TABLE_ROWS 100.0
#define FEWEST_MEASURED_ROWS 1000.0
#define FEWEST_DISTINCT_VALUES 20.0

#define SELECTIVITY_EQUAL (1 / FEWEST_DISTINCT_VALUES)
#define SELECTIVITY_INEQUALITY 0.3
#define SELECTIVITY_UNKNOWN 0.5

static int estimate_table(struct planner *planner, const struct source *source)
{
    const struct layout *layout = &source->table->layout;
    struct table_estimate *table = &planner->tables[source->index];
    TRY_ALLOC(table->fractions = ARENA_ARRAY(planner->arena, double, layout->key_count));
    TRY(scan_estimate_rows(txn_mvcc(planner->context->txn), layout, &table->rows));
    table->rows = fmax(table->rows, FEWEST_TABLE_ROWS);
    for (int i = 0; i < source_slot_count(source); i++)
        planner->source_of[source->first_slot + i] = source;
    return STATUS_OK;
}

int estimate_tables(struct planner *planner)
{
    const struct bound_statement *bound = planner->bound;
    TRY_ALLOC(planner->tables = ARENA_ARRAY(planner->arena, struct table_estimate, bound->source_count));
    TRY_ALLOC(planner->source_of = ARENA_ARRAY(planner->arena, const struct source *, bound->slot_count));
    const struct change *change = bound->change;
    const struct source *unread = change != NULL && change->kind == CHANGE_INSERT ? change->source : NULL;
    for (int i = 0; i < bound->source_count; i++) {
        if (bound->sources[i] != unread)
            TRY(estimate_table(planner, bound->sources[i]));
    }
    return STATUS_OK;
}

/* What is known of an operand. If it is not a table's column, that is nothing. */
struct column_estimate {
    double rows;
    bool is_unique;
};

static struct column_estimate estimate_column(const struct planner *planner, const struct expr *operand)
{
    const struct source *source = operand->kind == EXPR_SLOT ? planner->source_of[operand->slot] : NULL;
    if (source == NULL)
        return (struct column_estimate){ 0 };
    const struct layout *layout = &source->table->layout;
    int column = source_column(source, operand->slot);
    bool is_unique = column == layout->column_count;
    for (int i = 0; i < layout->key_count; i++) {
        const struct layout_key *key = &layout->keys[i];
        is_unique = is_unique || (key->unique && key->part_count == 1 && key->parts[0].column == column);
    }
    return (struct column_estimate){ planner->tables[source->index].rows, is_unique };
}

double estimate_equality(const struct planner *planner, const struct expr *left, const struct expr *right)
{
    struct column_estimate a = estimate_column(planner, left);
    struct column_estimate b = estimate_column(planner, right);
    if (a.is_unique || b.is_unique)
        return 1 / fmax(a.is_unique ? a.rows : 0, b.is_unique ? b.rows : 0);

    /* Two columns are taken for a foreign key and what it refers to, in the smaller table. */
    if (a.rows > 0 && b.rows > 0)
        return 1 / fmin(a.rows, b.rows);
    return 1 / fmax(FEWEST_DISTINCT_VALUES, sqrt(fmax(a.rows, b.rows)));
}

static double estimate_comparison(const struct planner *planner, const struct expr *condition)
{
    if (condition->comparison != COMPARE_EQUAL && condition->comparison != COMPARE_NOT_EQUAL)
        return SELECTIVITY_INEQUALITY;
    double equal = estimate_equality(planner, condition->args[0], condition->args[1]);
    return condition->comparison == COMPARE_EQUAL ? equal : 1 - equal;
}

double estimate_selectivity(const struct planner *planner, const struct expr *condition)
{
    double product = 1;
    switch (condition->kind) {
    case EXPR_COMPARE:
        return estimate_comparison(planner, condition);
    case EXPR_IS_NULL:
        return SELECTIVITY_EQUAL;
    case EXPR_IN_LIST:
        return fmin(1, (condition->arg_count - 1) *
                           estimate_equality(planner, condition->args[0], condition->args[1]));
    case EXPR_NOT:
        return fmax(SELECTIVITY_EQUAL, 1 - estimate_selectivity(planner, condition->args[0]));
    case EXPR_AND:
        for (int i = 0; i < condition->arg_count; i++)
            product *= estimate_selectivity(planner, condition->args[i]);
        return product;
    case EXPR_OR:
        for (int i = 0; i < condition->arg_count; i++)
            product *= 1 - estimate_selectivity(planner, condition->args[i]);
        return 1 - product;
    default:
        return SELECTIVITY_UNKNOWN;
    }
}

static bool is_measurable(const struct key_bound *bound)
{
    return bound->value == NULL || (bound->value->kind == EXPR_CONSTANT && !bound->value->constant.is_null);
}

/* Encodes a value near the bound. Leaves `out` empty if there is no bound, or it is below all values. */
static int encode_bound(struct buffer *out, const struct layout *layout, const struct key_part *part,
                        const struct key_bound *bound)
{
    out->length = 0;
    struct value fitted;
    const struct expr *value = bound->value;
    if (value == NULL ||
        key_fit(&value->type, &value->constant, layout_type(layout, part->column), &fitted) == FIT_BELOW_ALL)
        return STATUS_OK;
    return layout_append_part(out, layout, part, &fitted);
}

static int measure_intervals(struct txn *txn, const struct layout *layout, int key,
                             const struct key_condition *condition, struct buffer ends[2], double *total)
{
    const struct key_part *part = entry_part(layout, key, 0);
    for (int i = 0; i < condition->count; i++) {
        const struct key_interval *interval = &condition->intervals[i];
        TRY(encode_bound(&ends[0], layout, part, part->descending ? &interval->high : &interval->low));
        TRY(encode_bound(&ends[1], layout, part, part->descending ? &interval->low : &interval->high));
        if (ends[1].length > 0)
            key_past_prefix(&ends[1]);
        struct key_range range = { buffer_slice(&ends[0]), buffer_slice(&ends[1]) };
        double fraction = 0;
        if (range.high.length == 0 || slice_compare(range.low, range.high) < 0)
            TRY(scan_estimate_fraction(txn_mvcc(txn), layout, key, range, &fraction));
        *total += fraction;
    }
    return STATUS_OK;
}

int estimate_key_fraction(struct planner *planner, const struct source *source, int key,
                          const struct key_condition *condition, double *fraction)
{
    struct table_estimate *table = &planner->tables[source->index];
    if (table->rows < FEWEST_MEASURED_ROWS)
        return STATUS_OK;
    for (int i = 0; i < condition->count; i++) {
        const struct key_interval *interval = &condition->intervals[i];
        if (interval->kind == INTERVAL_NULL || interval->kind == INTERVAL_PREFIX ||
            !is_measurable(&interval->low) || !is_measurable(&interval->high))
            return STATUS_OK;
    }
    if (table->fractions[key] == 0) {
        struct buffer ends[2] = { { 0 } };
        double total = 0;
        int status =
            measure_intervals(planner->context->txn, &source->table->layout, key, condition, ends, &total);
        buffer_free(&ends[0]);
        buffer_free(&ends[1]);
        TRY(status);
        table->fractions[key] = fmin(1, fmax(total, 1 / table->rows));
    }
    *fraction = table->fractions[key];
    return STATUS_OK;
}
