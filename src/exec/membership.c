/* A set of rows for ANY. Rows without NULL are found by hashing for `=`, and for any other comparison of one
 * column only the least and the greatest matter. What is left, rows or operands with a NULL, is compared one
 * by one, which for a single column is at most one row. */
#include "exec/membership.h"

#include "exec/equal_key.h"

struct member_column {
    const struct type *operand_type;
    const struct type *row_type;
    value_compare_fn *compare;      /* an operand with a row's value */
    value_compare_fn *compare_rows; /* two rows' values */
};

struct kept_row {
    struct kept_row *next;
    struct value values[];
};

/* The first byte of a key says which kind of row it stands for. */
enum {
    KEY_WHOLE,
    KEY_PARTIAL
};

int membership_create(struct membership *set, struct run *run, const struct expr *expr)
{
    *set = (struct membership){ .run = run, .expr = expr, .table = { .budget = run->budget } };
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
    hash_table_clear(&set->table);
    set->partial = NULL;
    set->whole = NULL;
    set->least = NULL;
    set->greatest = NULL;
}

void membership_free(struct membership *set)
{
    hash_table_free(&set->table);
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

static bool has_null(const struct value *values, int count)
{
    for (int i = 0; i < count; i++) {
        if (values[i].is_null)
            return true;
    }
    return false;
}

static void read_row(struct membership *set)
{
    for (int i = 0; i < set->expr->arg_count; i++)
        set->row[i] = set->run->slots[set->expr->subquery->slots[i]];
}

enum truth membership_compare(struct membership *set, const struct value *operands)
{
    read_row(set);
    return compare_row(set, operands, set->row);
}

static int keep_row(struct membership *set, struct kept_row *next, struct kept_row **list)
{
    struct arena *arena = &set->table.arena;
    struct kept_row *kept =
        arena_alloc(arena, sizeof *kept + (size_t)set->expr->arg_count * sizeof(struct value));
    TRY_ALLOC(kept);
    kept->next = next;
    for (int i = 0; i < set->expr->arg_count; i++) {
        kept->values[i] = set->row[i];
        TRY(value_keep(arena, set->columns[i].row_type, &kept->values[i]));
    }
    *list = kept;
    hash_table_account(&set->table);
    return STATUS_OK;
}

static int keep_extremes(struct membership *set)
{
    const struct member_column *column = &set->columns[0];
    const struct type *type = column->row_type;
    if (set->least == NULL || column->compare_rows(type, set->row, type, set->least->values) < 0)
        TRY(keep_row(set, NULL, &set->least));
    if (set->greatest == NULL || column->compare_rows(type, set->row, type, set->greatest->values) > 0)
        TRY(keep_row(set, NULL, &set->greatest));
    return STATUS_OK;
}

/* Puts the key of values without a NULL in run->key. STATUS_END if they can equal nothing. */
static int build_whole_key(const struct membership *set, const struct value *values, bool are_operands)
{
    struct buffer *key = &set->run->key;
    key->length = 0;
    TRY(buffer_append_byte(key, KEY_WHOLE));
    for (int i = 0; i < set->expr->arg_count; i++) {
        const struct member_column *column = &set->columns[i];
        TRY(equal_key_append(key, are_operands ? column->operand_type : column->row_type, &values[i],
                             column->row_type));
    }
    return STATUS_OK;
}

static int add_key(struct membership *set, bool *is_new)
{
    void *payload;
    return hash_table_add(&set->table, buffer_slice(&set->run->key), &payload, is_new);
}

static int add_partial(struct membership *set)
{
    struct buffer *key = &set->run->key;
    key->length = 0;
    TRY(buffer_append_byte(key, KEY_PARTIAL));
    for (int i = 0; i < set->expr->arg_count; i++)
        TRY(key_append(key, set->columns[i].row_type, &set->row[i], false));
    bool is_new;
    TRY(add_key(set, &is_new));
    return is_new ? keep_row(set, set->partial, &set->partial) : STATUS_OK;
}

int membership_add(struct membership *set)
{
    bool is_single = set->expr->arg_count == 1;
    read_row(set);
    if (has_null(set->row, set->expr->arg_count))
        return add_partial(set);
    if (set->expr->comparison != COMPARE_EQUAL)
        return is_single ? keep_extremes(set) : keep_row(set, set->whole, &set->whole);

    bool is_new;
    TRY(build_whole_key(set, set->row, false));
    TRY(add_key(set, &is_new));

    /* For operands with a NULL. One such operand only needs to know that there is a row. */
    return is_new && (!is_single || set->whole == NULL) ? keep_row(set, set->whole, &set->whole) : STATUS_OK;
}

/* Raises *truth by comparing with each row, until it is as high as it can get. */
static int test_rows(struct membership *set, const struct value *operands, const struct kept_row *row,
                     enum truth highest, enum truth *truth)
{
    for (; row != NULL && *truth < highest; row = row->next) {
        TRY(run_tick(set->run));
        enum truth one = compare_row(set, operands, row->values);
        *truth = one > *truth ? one : *truth;
    }
    return STATUS_OK;
}

int membership_test(struct membership *set, const struct value *operands, enum truth *truth)
{
    bool is_equality = set->expr->comparison == COMPARE_EQUAL;
    enum truth highest = is_equality ? TRUTH_UNKNOWN : TRUTH_TRUE; /* from rows that are not hashed */
    *truth = TRUTH_FALSE;
    if (is_equality && !has_null(operands, set->expr->arg_count)) {
        int status = build_whole_key(set, operands, true);
        TRY(end_is_ok(status));
        *truth = truth_of(status == STATUS_OK &&
                          hash_table_find(&set->table, buffer_slice(&set->run->key)) != NULL);
    } else {
        TRY(test_rows(set, operands, set->least, highest, truth));
        TRY(test_rows(set, operands, set->greatest, highest, truth));
        TRY(test_rows(set, operands, set->whole, highest, truth));
    }
    return test_rows(set, operands, set->partial, highest, truth);
}
