/* Computing and checking the new row of an INSERT or UPDATE. The new row is built in the change's new
 * slots, so that checks and whatever returns it find it there. */
#include "exec/change/assign.h"

#include "catalog/name.h"
#include "exec/expr/eval.h"
#include "txn/commit/rollback_reason.h"

enum {
    COLUMNS_SHOWN = 12
};

/* A value computed from a SYSKEY cannot be told by its size, so it is refused if any that was read was
 * provisional. */
static bool is_provisional(const struct run *run, const struct expr *expr, const struct value *value)
{
    if (!run->saw_provisional || value->is_null)
        return false;
    enum syskey_origin origin = expr_origin(run->plan->bound, expr);
    return origin == ORIGIN_DERIVED || (origin == ORIGIN_SYSKEY && value->exact >= PROVISIONAL_SYSKEY);
}

int assign_value(struct op *op, const struct table *table, const struct assignment *assignment,
                 struct value *value)
{
    struct run *run = op->run;
    const struct column *column = table_column(table, assignment->column);
    TRY(eval(run, &op->scratch, assignment->value, value));
    int status;
    if (is_provisional(run, assignment->value, value))
        status =
            diag_error(run->diag, ERR_PROVISIONAL_SYSKEY,
                       "The SYSKEY of a row that this transaction inserted is only assigned at commit, so "
                       "it cannot be stored. Use an identity column, or commit first.");
    else if (assignment->has_reason)
        status = reason_fit(run->diag, &op->scratch, &column->type, value);
    else
        status = value_convert(run->diag, &op->scratch, CONVERT_ASSIGN, &assignment->value->type,
                               &column->type, value);
    if (status >= 0)
        return status;
    diag_append(run->diag, "It was meant for column %s of %s.", name_quote_part(column->name).text,
                table->layout.name);
    diag_set_subject(run->diag, status, &table->name, column->name, NULL);
    return diag_locate(run->diag, status, assignment->value->span);
}

static void mark_columns_read(const struct expr *expr, int first_slot, int count, bool *is_read)
{
    if (expr->kind == EXPR_SLOT && expr->slot >= first_slot && expr->slot < first_slot + count)
        is_read[expr->slot - first_slot] = true;
    for (int i = 0; i < expr->arg_count; i++)
        mark_columns_read(expr->args[i], first_slot, count, is_read);
}

/* The message gives the values of the columns that the condition reads. */
static int violated(struct op *op, const struct row_check *check)
{
    const struct table *table = op->plan->change->source->table;
    const struct layout *layout = &table->layout;
    int first_slot = op->plan->change->first_new_slot;
    bool *is_read = ARENA_ARRAY(&op->scratch, bool, layout->column_count);
    TRY_ALLOC(is_read);
    mark_columns_read(check->condition, first_slot, layout->column_count, is_read);
    int columns[COLUMNS_SHOWN];
    int count = 0;
    for (int i = 0; i < layout->column_count && count < COLUMNS_SHOWN; i++) {
        if (is_read[i] || (count == 0 && i == layout->column_count - 1))
            columns[count++] = i;
    }
    struct key_description row =
        layout_describe_columns(layout, op->run->diag, count, columns, &op->run->slots[first_slot]);
    if (check->is_view_option) {
        int status = diag_error(op->run->diag, ERR_CHECK_OPTION,
                                "A row with %s would not be in the view %s, which its CHECK OPTION forbids.",
                                row.text, name_quote(&check->name).text);
        return diag_about(op->run->diag, status, &check->name, NULL, NULL);
    }
    int status =
        diag_error(op->run->diag, ERR_CHECK_VIOLATED, "A row of %s with %s violates the CHECK constraint %s.",
                   layout->name, row.text, name_quote(&check->name).text);
    return diag_about(op->run->diag, status, &table->name, NULL, check->name.object);
}

static int test_checks(struct op *op, bool of_views)
{
    const struct change *change = op->plan->change;
    for (int i = 0; i < change->check_count; i++) {
        const struct row_check *check = &change->checks[i];
        if (check->is_view_option != of_views)
            continue;
        struct value truth;
        TRY(eval(op->run, &op->scratch, check->condition, &truth));
        if (truth.is_null ? check->is_view_option : truth.exact == 0)
            return violated(op, check);
    }
    return STATUS_OK;
}

int assign_check_constraints(struct op *op, const struct table *table)
{
    const struct value *values = &op->run->slots[op->plan->change->first_new_slot];
    for (int i = 0; i < table->layout.column_count; i++) {
        if (values[i].is_null && table->columns[i].not_null) {
            int status = diag_error(op->run->diag, ERR_NULL_VALUE, "Column %s of %s cannot be NULL.",
                                    name_quote_part(table->columns[i].name).text, table->layout.name);
            return diag_about(op->run->diag, status, &table->name, table->columns[i].name, NULL);
        }
    }
    return test_checks(op, false);
}

int assign_check_view_options(struct op *op)
{
    return test_checks(op, true);
}

struct value *assign_from_old_row(struct op *op)
{
    const struct change *change = op->plan->change;
    const struct layout *layout = &change->source->table->layout;
    struct value *slots = op->run->slots;
    return memcpy(&slots[change->first_new_slot], &slots[change->source->first_slot],
                  (size_t)(layout->column_count + layout->has_syskey) * sizeof *slots);
}
