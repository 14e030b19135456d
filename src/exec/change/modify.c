/* The new row is built in the change's new slots, so that whatever returns it finds it there. */
#include "exec/change/modify.h"

#include "base/clock.h"
#include "catalog/name.h"
#include "txn/image.h"
#include "txn/write.h"

int modifier_create(struct modifier *modifier, struct op *op)
{
    const struct change *change = op->plan->change;
    modifier->op = op;
    if (change->rollback_count == 0)
        return STATUS_OK;
    TRY_ALLOC(modifier->image =
                  ARENA_ARRAY(&op->run->lifetime, struct value, change->source->table->layout.column_count));
    TRY_ALLOC(modifier->clock_columns = ARENA_ARRAY(&op->run->lifetime, int, change->rollback_count));
    return STATUS_OK;
}

void modifier_destroy(struct modifier *modifier)
{
    buffer_free(&modifier->committed);
}

static bool is_in_a_key(const struct layout *layout, int column)
{
    for (int key = 0; key < layout->key_count; key++) {
        for (int i = 0; (key == 0 || layout->keys[key].unique) && i < layout->keys[key].part_count; i++) {
            if (layout->keys[key].parts[i].column == column)
                return true;
        }
    }
    return false;
}

enum row_mode change_row_mode(const struct change *change)
{
    for (int i = 0; i < change->assignment_count; i++) {
        if (is_in_a_key(&change->source->table->layout, change->assignments[i].column))
            return ROW_EXCLUSIVE;
    }
    return change->kind == CHANGE_DELETE ? ROW_EXCLUSIVE : ROW_UPDATE;
}

int modifier_load_row(struct modifier *modifier, const struct record *record)
{
    struct run *run = modifier->op->run;
    const struct source *source = modifier->op->plan->change->source;
    const struct layout *layout = &source->table->layout;
    struct value *values = &run->slots[source->first_slot];
    TRY(layout_read_all(layout, run->diag, record, values));
    run->saw_provisional |= layout->has_syskey && values[layout->column_count].exact >= PROVISIONAL_SYSKEY;
    return STATUS_OK;
}

/* A value computed from a SYSKEY cannot be told by its size, so it is refused if any that was read was
 * provisional. */
static bool is_provisional(const struct run *run, const struct expr *expr, const struct value *value)
{
    if (!run->saw_provisional || value->is_null)
        return false;
    enum syskey_origin origin = expr_origin(run->plan->bound, expr);
    return origin == ORIGIN_DERIVED || (origin == ORIGIN_SYSKEY && value->exact >= PROVISIONAL_SYSKEY);
}

static int assign(struct op *op, const struct table *table, const struct assignment *assignment,
                  struct value *value)
{
    struct run *run = op->run;
    const struct column *column = &table->columns[assignment->column];
    TRY(eval(run, &op->scratch, assignment->value, value));
    int status;
    if (is_provisional(run, assignment->value, value))
        status =
            diag_error(run->diag, ERR_PROVISIONAL_SYSKEY,
                       "The SYSKEY of a row that this transaction inserted is only assigned at commit, so "
                       "it cannot be stored. Use an identity column, or commit first.");
    else
        status = value_convert(run->diag, &op->scratch, CONVERT_ASSIGN, &assignment->value->type,
                               &column->type, value);
    if (status < 0)
        diag_append(run->diag, "It was meant for column %s of %s.", name_quote_part(column->name).text,
                    table->layout.name);
    return diag_locate(run->diag, status, assignment->value->span);
}

static int assign_all(struct op *op, const struct table *table, int count,
                      const struct assignment *assignments, struct value *values)
{
    for (int i = 0; i < count; i++)
        TRY(assign(op, table, &assignments[i], &values[assignments[i].column]));
    for (int i = 0; i < table->layout.column_count; i++) {
        if (values[i].is_null && table->columns[i].not_null)
            return diag_error(op->run->diag, ERR_NULL_VALUE, "Column %s of %s cannot be NULL.",
                              name_quote_part(table->columns[i].name).text, table->layout.name);
    }
    return STATUS_OK;
}

/* A value counts from the moment of failure if it moves in step with the clock. */
static int follows_clock(struct op *op, const struct table *table, const struct assignment *assignment,
                         const struct value *value, bool *follows)
{
    struct run *run = op->run;
    enum type_kind kind = table->columns[assignment->column].type.kind;
    *follows = false;
    if (!run->plan->bound->reads_clock || value->is_null || (kind != TYPE_TIMESTAMP && kind != TYPE_LARGEINT))
        return STATUS_OK;
    struct value later;
    run->now += SECOND;
    int status = assign(op, table, assignment, &later);
    run->now -= SECOND;
    *follows = status == STATUS_OK && !later.is_null && later.exact - value->exact == SECOND;
    return status;
}

static int save_image(struct modifier *modifier, const struct table *table, const struct record *committed)
{
    struct op *op = modifier->op;
    const struct change *change = op->plan->change;
    TRY(modifier_load_row(modifier, committed));
    memcpy(modifier->image, &op->run->slots[change->source->first_slot],
           (size_t)table->layout.column_count * sizeof *modifier->image);
    TRY(assign_all(op, table, change->rollback_count, change->rollback, modifier->image));

    struct image image = { committed->key, modifier->image, op->run->now, 0, modifier->clock_columns };
    for (const struct assignment *set = change->rollback; set < change->rollback + change->rollback_count;
         set++) {
        bool follows;
        if (table != change->source->table && is_in_a_key(&table->layout, set->column))
            return diag_error(op->run->diag, ERR_ROLLBACK_COLUMN,
                              "SET ON ROLLBACK cannot set %s, which has become part of a unique key.",
                              name_quote_part(table->columns[set->column].name).text);
        TRY(follows_clock(op, table, set, &modifier->image[set->column], &follows));
        if (follows)
            modifier->clock_columns[image.clock_column_count++] = set->column;
    }
    return image_save(op->run->txn, &table->layout, &image);
}

/* The image is computed from the committed row, which the transaction may have changed since. */
static int prepare_for_rollback(struct modifier *modifier, const struct table *table,
                                const struct record *record)
{
    struct record committed;
    int status = image_read_base(modifier->op->run->txn, &table->layout, record->key, &modifier->committed,
                                 &committed);
    if (status != STATUS_OK)
        return end_is_ok(status);
    TRY(save_image(modifier, table, &committed));
    return modifier_load_row(modifier, record);
}

int modifier_change_row(struct modifier *modifier, const struct table *table, const struct record *record)
{
    struct op *op = modifier->op;
    struct run *run = op->run;
    const struct change *change = op->plan->change;
    arena_reset(&op->scratch);
    if (change->rollback_count > 0)
        TRY(prepare_for_rollback(modifier, table, record));
    if (change->kind == CHANGE_DELETE)
        return write_delete(run->txn, &table->layout, record);

    struct value *values = &run->slots[change->first_new_slot];
    memcpy(values, &run->slots[change->source->first_slot],
           (size_t)table->layout.column_count * sizeof *values);
    TRY(assign_all(op, table, change->assignment_count, change->assignments, values));
    return write_update(run->txn, &table->layout, record, values);
}

int modifier_insert_row(struct modifier *modifier, const struct table *table)
{
    struct op *op = modifier->op;
    const struct change *change = op->plan->change;
    struct value *values = &op->run->slots[change->first_new_slot];
    arena_reset(&op->scratch);
    for (int i = 0; i < table->layout.column_count; i++)
        values[i] = value_null();
    TRY(assign_all(op, table, change->assignment_count, change->assignments, values));
    return write_insert(op->run->txn, &table->layout, values);
}
