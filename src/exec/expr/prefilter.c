/* Finding the terms of a scan's condition that a prefilter can test, and testing batches of rows. */
#include "exec/expr/prefilter.h"

#include "plan/optimization.h"
#include "value/exact.h"
#include "value/key.h"

static enum comparison mirrored(enum comparison comparison)
{
    static const enum comparison mirrors[] = {
        [COMPARE_EQUAL] = COMPARE_EQUAL,  [COMPARE_NOT_EQUAL] = COMPARE_NOT_EQUAL,
        [COMPARE_LESS] = COMPARE_GREATER, [COMPARE_LESS_EQUAL] = COMPARE_GREATER_EQUAL,
        [COMPARE_GREATER] = COMPARE_LESS, [COMPARE_GREATER_EQUAL] = COMPARE_LESS_EQUAL,
    };
    return mirrors[comparison];
}

/* The stored column of exact values that the path reads into the slot, or -1. */
static int column_in(const struct access_path *path, int slot)
{
    const struct layout *layout = &path->source->table->layout;
    for (int i = 0; i < path->column_count; i++) {
        int column = path->columns[i];
        if (path->slots[i] == slot && column < layout->column_count &&
            type_representation(&layout->types[column]) == AS_EXACT)
            return column;
    }
    return -1;
}

static int column_of(const struct access_path *path, const struct expr *expr)
{
    return expr->kind == EXPR_SLOT ? column_in(path, expr->slot) : -1;
}

static bool add_term(struct prefilter *prefilter, int column, enum comparison comparison,
                     const struct expr *operand)
{
    if (column < 0 || comparison == COMPARE_NOT_EQUAL || prefilter->count == PREFILTER_TERMS ||
        (operand->kind != EXPR_CONSTANT && operand->kind != EXPR_PARAM))
        return false;
    prefilter->terms[prefilter->count++] =
        (struct prefilter_term){ .column = column, .comparison = comparison, .operand = operand };
    return true;
}

/* False if any part of the condition is left out. */
static bool add_terms(struct prefilter *prefilter, const struct access_path *path,
                      const struct expr *condition)
{
    struct expr *const *args = condition->args;
    if (condition->kind == EXPR_COMPARE)
        return add_term(prefilter, column_of(path, args[0]), condition->comparison, args[1]) ||
               add_term(prefilter, column_of(path, args[1]), mirrored(condition->comparison), args[0]);
    if (condition->kind != EXPR_AND)
        return false;
    bool is_whole = true;
    for (int i = 0; i < condition->arg_count; i++)
        is_whole &= add_terms(prefilter, path, args[i]);
    return is_whole;
}

void prefilter_init(struct prefilter *prefilter, const struct run *run, const struct plan *scan)
{
    *prefilter = (struct prefilter){ .layout = &scan->path.source->table->layout,
                                     .is_whole = scan->condition == NULL };
    if (scan->condition != NULL && !scan->path.is_row_lookup &&
        (run->plan->disabled & OPTIMIZE_PREFILTER) == 0)
        prefilter->is_whole = add_terms(prefilter, &scan->path, scan->condition);
}

static void set_interval(struct prefilter_term *term, const struct type *type, const struct value *operand)
{
    int128 beyond = exact_powers_of_ten[TYPE_MAX_PRECISION];
    term->least = beyond;
    term->greatest = -beyond;
    if (operand->is_null)
        return;
    struct value floor;
    enum key_fit fit = key_fit(&term->operand->type, operand, type, &floor);
    int128 last_not_above = fit == FIT_BELOW_ALL ? -beyond : floor.exact;
    int128 last_below = last_not_above - (fit == FIT_EXACT);

    enum comparison comparison = term->comparison;
    term->least = -beyond;
    term->greatest = beyond;
    if (comparison != COMPARE_LESS && comparison != COMPARE_LESS_EQUAL)
        term->least = (comparison == COMPARE_GREATER ? last_not_above : last_below) + 1;
    if (comparison != COMPARE_GREATER && comparison != COMPARE_GREATER_EQUAL)
        term->greatest = comparison == COMPARE_LESS ? last_below : last_not_above;
}

void prefilter_open(struct prefilter *prefilter, const struct run *run)
{
    prefilter->has_cutoff = false;
    for (struct prefilter_term *term = prefilter->terms; term < prefilter->terms + prefilter->count; term++) {
        const struct expr *operand = term->operand;
        set_interval(term, &prefilter->layout->types[term->column],
                     operand->kind == EXPR_PARAM ? &run->params[operand->param] : &operand->constant);
    }
}

/* NULL passes no term, and comes first in a descending order. */
void prefilter_cut_off(struct prefilter *prefilter, const struct run *run, const struct plan *scan,
                       const struct sort_key *key)
{
    const struct value *value = &run->slots[key->slot];
    int column = column_in(&scan->path, key->slot);
    if (column < 0 || value->is_null ||
        (key->descending &&
         (run->plan->bound->slots[key->slot].nullable || outlives_alter(run->plan->bound))) ||
        (run->plan->disabled & OPTIMIZE_PREFILTER) != 0)
        return;
    struct prefilter_term *cutoff = &prefilter->cutoff;
    int128 beyond = exact_powers_of_ten[TYPE_MAX_PRECISION];
    if (!prefilter->has_cutoff)
        *cutoff = (struct prefilter_term){ .column = column, .least = -beyond, .greatest = beyond };
    prefilter->has_cutoff = true;
    if (key->descending && value->exact >= cutoff->least)
        cutoff->least = value->exact + 1;
    if (!key->descending && value->exact <= cutoff->greatest)
        cutoff->greatest = value->exact - 1;
}

static bool passes(const struct prefilter_term *term, const struct value *value)
{
    return !value->is_null && value->exact >= term->least && value->exact <= term->greatest;
}

/* One unsigned comparison tests both ends of the interval, if that fits 64 bits and is not empty. */
static int apply_term(const struct prefilter_term *term, const struct layout *layout, struct diag *diag,
                      const struct record *records, int *chosen, int *count)
{
    static const int target = 0;
    int128 least = term->least > INT64_MIN ? term->least : INT64_MIN;
    int128 greatest = term->greatest < INT64_MAX ? term->greatest : INT64_MAX;
    bool is_quick = least <= greatest && row_stores_plain_integer(&layout->types[term->column]);
    uint64_t width = (uint64_t)greatest - (uint64_t)least;
    int field = layout_field(layout, term->column);
    int *kept = chosen;
    for (const int *next = chosen, *end = chosen + *count; next < end; next++) {
        const struct record *record = &records[*next];
        *kept = *next;
        int64_t number;
        if (is_quick && row_is_short(record->row) && short_row_integer(record->row, field, &number)) {
            kept += (uint64_t)number - (uint64_t)least <= width;
        } else {
            struct value value;
            TRY(layout_read(layout, diag, record, 1, &term->column, &target, &value));
            kept += passes(term, &value);
        }
    }
    *count = (int)(kept - chosen);
    return STATUS_OK;
}

int prefilter_apply(const struct prefilter *prefilter, struct diag *diag, const struct record *records,
                    int *chosen, int *count)
{
    if (prefilter->has_cutoff)
        TRY(apply_term(&prefilter->cutoff, prefilter->layout, diag, records, chosen, count));
    for (int i = 0; i < prefilter->count; i++)
        TRY(apply_term(&prefilter->terms[i], prefilter->layout, diag, records, chosen, count));
    return STATUS_OK;
}
