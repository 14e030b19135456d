/* A set of rows for ANY. Rows without NULL are found by hashing for `=`, and for any other comparison of one
 * column only the least and the greatest matter. What is left, rows or operands with a NULL, is compared one
 * by one, which for a single column is at most one row. */
#include "exec/expr/membership.h"

#include "exec/expr/equal_key.h"

struct member_column {
    const struct type *operand_type;
    const struct type *row_type;
    value_compare_fn *compare;      /* an operand with a row's value */
    value_compare_fn *compare_rows; /* two rows' values */
};

int membership_create(struct membership *set, struct run *run, const struct expr *expr)
{
    *set = (struct membership){ .run = run, .expr = expr };
    row_map_init(&set->whole, run, true);
    row_map_init(&set->partial, run, true);
    TRY(slot_codec_create(&set->codec, run, (struct slot_list){ expr->arg_count, expr->subquery->slots }));
    TRY_ALLOC(set->columns = ARENA_ARRAY(&run->lifetime, struct member_column, expr->arg_count));
    TRY_ALLOC(set->row = ARENA_ARRAY(&run->lifetime, struct value, expr->arg_count));
    for (int i = 0; i < expr->arg_count; i++) {
        const struct type *operand = &expr->args[i]->type;
        const struct type *row = run_slot_type(run, expr->subquery->slots[i]);
        set->columns[i] = (struct member_column){ .operand_type = operand,
                                                  .row_type = row,
                                                  .compare = value_comparator(operand, row),
                                                  .compare_rows = value_comparator(row, row) };
    }
    return STATUS_OK;
}

void membership_clear(struct membership *set)
{
    row_map_clear(&set->whole);
    row_map_clear(&set->partial);
    set->has_extremes = false;
}

void membership_free(struct membership *set)
{
    row_map_free(&set->whole);
    row_map_free(&set->partial);
    slot_codec_free(&set->codec);
    buffer_free(&set->least.bytes);
    buffer_free(&set->greatest.bytes);
}

/* The first pair that differs decides. A NULL before it leaves only = and <> to be decided. */
static enum truth compare_row(const struct membership *set, const struct value *operands,
                              const struct value *row)
{
    enum comparison comparison = set->expr->comparison;
    bool met_null = false;
    for (int i = 0; i < set->expr->arg_count; i++) {
        const struct member_column *column = &set->columns[i];
        if (operands[i].is_null || row[i].is_null) {
            if (comparison != COMPARE_EQUAL && comparison != COMPARE_NOT_EQUAL)
                return TRUTH_UNKNOWN;
            met_null = true;
            continue;
        }
        int order = column->compare(column->operand_type, &operands[i], column->row_type, &row[i]);
        if (order != 0)
            return truth_of_order(comparison, order);
    }
    return met_null ? TRUTH_UNKNOWN : truth_of_order(comparison, 0);
}

static void read_row(struct membership *set)
{
    for (int i = 0; i < set->expr->arg_count; i++)
        value_copy(&set->row[i], &set->run->slots[set->expr->subquery->slots[i]]);
}

enum truth membership_compare(struct membership *set, const struct value *operands)
{
    read_row(set);
    return compare_row(set, operands, set->row);
}

static int keep_extreme(const struct membership *set, struct extreme_value *extreme)
{
    extreme->value = set->row[0];
    if (type_representation(set->columns[0].row_type) != AS_BYTES)
        return STATUS_OK;
    TRY(buffer_set(&extreme->bytes, set->row[0].bytes));
    extreme->value.bytes = buffer_slice(&extreme->bytes);
    return STATUS_OK;
}

static int keep_extremes(struct membership *set)
{
    const struct member_column *column = &set->columns[0];
    const struct type *type = column->row_type;
    if (!set->has_extremes || column->compare_rows(type, set->row, type, &set->least.value) < 0)
        TRY(keep_extreme(set, &set->least));
    if (!set->has_extremes || column->compare_rows(type, set->row, type, &set->greatest.value) > 0)
        TRY(keep_extreme(set, &set->greatest));
    set->has_extremes = true;
    return STATUS_OK;
}

int membership_add(struct membership *set)
{
    struct buffer *key = &set->run->key;
    bool is_single = set->expr->arg_count == 1;
    read_row(set);
    bool is_partial = values_have_null(set->row, set->expr->arg_count);
    if (!is_partial && set->expr->comparison != COMPARE_EQUAL)
        return keep_extremes(set);
    struct slice bytes;
    TRY(slot_codec_key(&set->codec, &bytes));
    if (is_single)
        return row_map_add(is_partial ? &set->partial : &set->whole, bytes, slice_of(NULL, 0));
    TRY(buffer_set(key, bytes));
    TRY(slot_codec_encode(&set->codec, &bytes));
    return row_map_add(is_partial ? &set->partial : &set->whole, buffer_slice(key), bytes);
}

int membership_finish(struct membership *set)
{
    TRY(row_map_finish(&set->whole));
    return row_map_finish(&set->partial);
}

/* For operands and rows of which one side has a NULL: FALSE becomes UNKNOWN unless every row differs. */
static int test_rows(struct membership *set, const struct value *operands, struct row_map *rows,
                     enum truth *truth)
{
    if (rows->count == 0 || *truth != TRUTH_FALSE)
        return STATUS_OK;
    if (set->expr->arg_count == 1) {
        *truth = TRUTH_UNKNOWN;
        return STATUS_OK;
    }
    row_map_seek_all(rows);
    while (*truth == TRUTH_FALSE) {
        struct slice row;
        TRY(run_tick(set->run));
        TRY(row_map_next(rows, &row));
        TRY(slot_codec_decode(&set->codec, row));
        *truth = membership_compare(set, operands);
    }
    return STATUS_OK;
}

/* STATUS_END if no row equals the operands, which have no NULL. */
static int find_whole(struct membership *set, const struct value *operands)
{
    struct buffer *key = &set->run->key;
    struct slice row;
    key->length = 0;
    for (int i = 0; i < set->expr->arg_count; i++)
        TRY(equal_key_append(key, set->columns[i].operand_type, &operands[i], set->columns[i].row_type));
    row_map_seek(&set->whole, buffer_slice(key));
    return row_map_next(&set->whole, &row);
}

int membership_test(struct membership *set, const struct value *operands, enum truth *truth)
{
    *truth = TRUTH_FALSE;
    if (set->has_extremes) {
        enum truth least = compare_row(set, operands, &set->least.value);
        enum truth greatest = compare_row(set, operands, &set->greatest.value);
        *truth = least > greatest ? least : greatest;
    } else if (values_have_null(operands, set->expr->arg_count)) {
        TRY(end_is_ok(test_rows(set, operands, &set->whole, truth)));
    } else {
        int status = find_whole(set, operands);
        TRY(end_is_ok(status));
        *truth = truth_of(status == STATUS_OK);
    }
    return end_is_ok(test_rows(set, operands, &set->partial, truth));
}
