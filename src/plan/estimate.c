/* Estimates. They choose between plans that give the same rows, so none of them has to be right. */
#include "plan/estimate.h"

#include <math.h>

#include "catalog/statistics.h"
#include "txn/mvcc/scan.h"
#include "txn/txn.h"
#include "value/key.h"

/* A prepared statement outlives the empty table that it was planned for. */
#define FEWEST_TABLE_ROWS 100.0
#define FEWEST_MEASURED_ROWS 1000.0
#define FEWEST_DISTINCT_VALUES 20.0

#define SELECTIVITY_EQUAL (1 / FEWEST_DISTINCT_VALUES)
#define SELECTIVITY_INEQUALITY 0.3
#define SELECTIVITY_UNKNOWN 0.5

/* Shares of a sample: one that it tells well enough, and one for what it has not met. */
#define COMMON 0.04
#define RARE 0.001

static int estimate_table(struct planner *planner, const struct source *source)
{
    const struct layout *layout = &source->table->layout;
    struct table_estimate *table = &planner->tables[source->index];
    TRY_ALLOC(table->fractions = ARENA_ARRAY(planner->arena, double, layout->key_count));
    TRY(scan_estimate_rows(txn_mvcc(planner->context->txn), layout, &table->rows));
    statistics_age(source->table, table->rows);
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
    TRY_ALLOC(planner->statistics =
                  ARENA_ARRAY(planner->arena, const struct column_statistics *, bound->slot_count));
    const struct change *change = bound->change;
    const struct source *unread = change != NULL && change->kind == CHANGE_INSERT ? change->source : NULL;
    for (int i = 0; i < bound->source_count; i++) {
        if (bound->sources[i] != unread)
            TRY(estimate_table(planner, bound->sources[i]));
    }
    return STATUS_OK;
}

static bool is_unique(const struct source *source, int column)
{
    const struct layout *layout = &source->table->layout;
    bool found = column == layout->column_count;
    for (const struct layout_key *key = layout->keys; key < layout->keys + layout->key_count; key++)
        found = found ||
                (key->unique && !key->is_computed && key->part_count == 1 && key->parts[0].column == column);
    return found;
}

/* What a queue holds now says nothing of what its consumer will meet, and an equality needs no sample to find
 * one row. */
int estimate_load_statistics(struct planner *planner, struct slot_list slots, bool is_for_equality)
{
    for (int i = 0; i < slots.count; i++) {
        int slot = slots.items[i];
        const struct source *source = planner->source_of[slot];
        int column = source == NULL ? 0 : source_column(source, slot);
        if (source == NULL || source->is_stream || source == planner->bound->taken_from ||
            column == source->table->layout.column_count || (is_for_equality && is_unique(source, column)))
            continue;
        TRY(statistics_of(planner->context->txn, planner->diag, source->table,
                          planner->tables[source->index].rows, column, &planner->statistics[slot]));
    }
    return STATUS_OK;
}

static const struct column_statistics *statistics_for(const struct planner *planner,
                                                      const struct expr *operand)
{
    return operand->kind == EXPR_SLOT ? planner->statistics[operand->slot] : NULL;
}

/* What is known of an operand. If it is not a table's column, that is little. */
struct column_estimate {
    double rows;
    double distinct; /* or 0 */
    double filled;   /* the fraction that is not NULL */
};

static struct column_estimate estimate_slot(const struct planner *planner, int slot)
{
    const struct source *source = planner->source_of[slot];
    const struct column_statistics *known = planner->statistics[slot];
    struct column_estimate estimate = { .rows = source == NULL ? 0 : planner->tables[source->index].rows,
                                        .filled = 1 };
    if (source != NULL && is_unique(source, source_column(source, slot)))
        estimate.distinct = estimate.rows;
    else if (known != NULL)
        estimate = (struct column_estimate){ estimate.rows, known->distinct,
                                             fmax(known->value_count, 0.5) / known->count };
    else if (planner->bound->slots[slot].type.kind == TYPE_BOOLEAN)
        estimate.distinct = 2;
    return estimate;
}

static struct column_estimate estimate_column(const struct planner *planner, const struct expr *operand)
{
    return operand->kind == EXPR_SLOT ? estimate_slot(planner, operand->slot)
                                      : (struct column_estimate){ .filled = 1 };
}

double estimate_groups(const struct planner *planner, struct slot_list keys, double rows)
{
    double groups = 1;
    for (int i = 0; i < keys.count; i++) {
        double distinct = estimate_slot(planner, keys.items[i]).distinct;
        groups = fmin(rows, groups * (distinct > 0 ? distinct : rows / ROWS_PER_GROUP));
    }
    return fmax(1, groups);
}

/* The fraction of a sampled column's rows that lie below a constant, or -1. */
static double fraction_below(const struct planner *planner, const struct expr *column,
                             const struct expr *value, bool or_equal)
{
    const struct column_statistics *known = statistics_for(planner, column);
    if (known == NULL || value->kind != EXPR_CONSTANT || value->constant.is_null)
        return -1;
    return statistics_below(known, &column->type, &value->type, &value->constant, or_equal);
}

double estimate_equality(const struct planner *planner, const struct expr *left, const struct expr *right)
{
    struct column_estimate a = estimate_column(planner, left);
    struct column_estimate b = estimate_column(planner, right);
    double guess = a.filled * b.filled / fmax(1, fmax(a.distinct, b.distinct));
    double below = fraction_below(planner, left, right, false);
    if (below >= 0 && a.distinct < a.rows) {
        double met = fraction_below(planner, left, right, true) - below;
        return met > COMMON ? met : fmin(guess, COMMON);
    }
    if (a.distinct > 0 || b.distinct > 0)
        return guess;

    /* Two columns are taken for a foreign key and what it refers to, in the smaller table. */
    if (a.rows > 0 && b.rows > 0)
        return 1 / fmin(a.rows, b.rows);
    return 1 / fmax(FEWEST_DISTINCT_VALUES, sqrt(fmax(a.rows, b.rows)));
}

static double estimate_comparison(const struct planner *planner, const struct expr *condition)
{
    enum comparison comparison = condition->comparison;
    int side = condition->args[0]->kind == EXPR_CONSTANT;
    const struct expr *column = condition->args[side];
    const struct expr *other = condition->args[1 - side];
    double filled = estimate_column(planner, column).filled;
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_EQUAL) {
        double equal = estimate_equality(planner, column, other);
        return comparison == COMPARE_EQUAL ? equal : fmax(filled - equal, RARE);
    }
    bool wants_below = comparison_holds(comparison, side == 0 ? -1 : 1);
    double below = fraction_below(planner, column, other, wants_below == comparison_holds(comparison, 0));
    return below < 0 ? SELECTIVITY_INEQUALITY : fmax(wants_below ? below : filled - below, RARE);
}

static double estimate_slot_test(const struct planner *planner, const struct expr *condition)
{
    static const struct expr truth = { .kind = EXPR_CONSTANT,
                                       .type.kind = TYPE_BOOLEAN,
                                       .constant.exact = 1 };
    if (condition->kind == EXPR_SLOT)
        return estimate_equality(planner, condition, &truth);
    if (statistics_for(planner, condition->args[0]) == NULL)
        return SELECTIVITY_EQUAL;
    return fmax(1 - estimate_column(planner, condition->args[0]).filled, RARE);
}

double estimate_selectivity(const struct planner *planner, const struct expr *condition)
{
    double product = 1;
    switch (condition->kind) {
    case EXPR_COMPARE:
        return estimate_comparison(planner, condition);
    case EXPR_SLOT:
    case EXPR_IS_NULL:
        return estimate_slot_test(planner, condition);
    case EXPR_IN_LIST:
        return fmin(1, (condition->arg_count - 1) *
                           estimate_equality(planner, condition->args[0], condition->args[1]));
    case EXPR_NOT:
        return fmax(statistics_for(planner, condition->args[0]) != NULL ? RARE : SELECTIVITY_EQUAL,
                    1 - estimate_selectivity(planner, condition->args[0]));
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
