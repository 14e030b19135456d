/* Inserting, updating or deleting one row. The order for each row is: its rollback image, its new values
 * and their checks, the write, its foreign keys. */
#include "exec/change/modify.h"

#include "exec/change/assign.h"
#include "exec/change/foreign_keys.h"
#include "exec/change/log_insert.h"
#include "exec/change/on_rollback.h"
#include "txn/lock/lock.h"
#include "txn/table/layout.h"
#include "txn/write.h"

void modifier_destroy(struct modifier *modifier)
{
    buffer_free(&modifier->committed);
    altered_free(&modifier->altered);
    foreign_keys_free(modifier->op->run);
}

bool column_is_in_a_key(const struct layout *layout, int column)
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
    const struct conflict *conflict = change->conflict;
    int count = conflict != NULL ? conflict->assignment_count : change->assignment_count;
    const struct assignment *assignments = conflict != NULL ? conflict->assignments : change->assignments;
    for (int i = 0; i < count; i++) {
        if (column_is_in_a_key(&change->source->table->layout, assignments[i].column))
            return ROW_EXCLUSIVE;
    }
    return change->kind == CHANGE_DELETE ? ROW_EXCLUSIVE : ROW_UPDATE;
}

static struct value *old_row(const struct op *op)
{
    return &op->run->slots[op->plan->change->source->first_slot];
}

static struct value *new_row(const struct op *op)
{
    return &op->run->slots[op->plan->change->first_new_slot];
}

int modifier_load_row(struct modifier *modifier, const struct record *record)
{
    struct run *run = modifier->op->run;
    const struct op *writer = modifier_writer(modifier);
    const struct layout *layout = &writer->plan->change->source->table->layout;
    TRY(layout_read_all(layout, run->diag, record, old_row(writer)));
    run->saw_provisional |=
        layout->has_syskey && old_row(writer)[layout->column_count].exact >= PROVISIONAL_SYSKEY;
    if (writer != modifier->op)
        altered_show_row(&modifier->altered, modifier->op, false);
    return STATUS_OK;
}

int modifier_assign(struct modifier *modifier, const struct table *table, int count,
                    const struct assignment *assignments)
{
    struct op *writer = modifier_writer(modifier);
    struct value *row = assign_from_old_row(writer);
    for (int i = 0; i < count; i++) {
        struct assignment assignment = assignments[i];
        assignment.column = modifier_position(modifier, assignment.column);
        TRY(assign_value(modifier->op, table, &assignment, &row[assignment.column]));
    }
    if (writer != modifier->op) {
        arena_reset(&writer->scratch);
        altered_show_row(&modifier->altered, modifier->op, true);
    }
    return assign_check_constraints(writer, table);
}

static int make_updated_row(struct modifier *modifier, const struct table *table, int count,
                            const struct assignment *assignments)
{
    TRY(modifier_assign(modifier, table, count, assignments));
    return assign_check_view_options(modifier->op);
}

int modifier_prepare_change(struct modifier *modifier, const struct table *table, const struct record *record)
{
    struct op *op = modifier->op;
    const struct change *change = op->plan->change;
    arena_reset(&op->scratch);
    if (change->rollback_count > 0)
        TRY(on_rollback_prepare(modifier, table, record));
    return change->kind == CHANGE_UPDATE
               ? make_updated_row(modifier, table, change->assignment_count, change->assignments)
               : STATUS_OK;
}

int modifier_write_change(struct modifier *modifier, const struct table *table, const struct record *record)
{
    struct run *run = modifier->op->run;
    const struct op *writer = modifier_writer(modifier);
    struct value *values = modifier->op->plan->change->kind == CHANGE_DELETE ? NULL : new_row(writer);
    TRY(values == NULL ? write_delete(run->txn, &table->layout, record)
                       : write_update(run->txn, &table->layout, record, values));
    return foreign_keys_note_change(run, table, old_row(writer), values);
}

int modifier_update_row(struct modifier *modifier, const struct table *table, const struct record *record,
                        int count, const struct assignment *assignments)
{
    TRY(make_updated_row(modifier, table, count, assignments));
    return modifier_write_change(modifier, table, record);
}

void modifier_swap_rows(struct modifier *modifier)
{
    for (int i = 0; i < modifier->op->plan->change->source->table->layout.column_count; i++) {
        struct value old = old_row(modifier->op)[i];
        old_row(modifier->op)[i] = new_row(modifier->op)[i];
        new_row(modifier->op)[i] = old;
    }
}

/* A higher one could be given to another row later. */
static int check_restored_syskey(const struct modifier *modifier, const struct table *table)
{
    const struct value *syskey = &new_row(modifier->op)[table->layout.column_count];
    int64_t greatest = modifier->op->plan->change->greatest_syskey;
    if (!syskey->is_null && syskey->exact >= 1 && syskey->exact <= greatest)
        return STATUS_OK;
    struct diag *diag = modifier->op->run->diag;
    if (syskey->is_null)
        return diag_error(diag, ERR_NULL_VALUE, "The SYSKEY of a row of %s cannot be NULL.",
                          table->layout.name);
    return diag_error(diag, ERR_SYSTEM_COLUMN,
                      "A row of %s cannot have SYSKEY %lld: RESTORE_SYSKEYS allows 1 to %lld.",
                      table->layout.name, (long long)syskey->exact, (long long)greatest);
}

int modifier_make_row(struct modifier *modifier, const struct table *table)
{
    struct op *op = modifier->op;
    arena_reset(&op->scratch);
    for (int i = 0; i < table->layout.column_count + table->layout.has_syskey; i++)
        new_row(modifier->op)[i] = value_null();
    const struct change *change = op->plan->change;
    for (int i = 0; i < change->assignment_count; i++)
        TRY(assign_value(op, table, &change->assignments[i], &new_row(op)[change->assignments[i].column]));
    if (change->greatest_syskey > 0)
        TRY(check_restored_syskey(modifier, change->source->table));
    TRY(assign_check_constraints(op, table));
    return assign_check_view_options(op);
}

int modifier_insert_row(struct modifier *modifier, const struct table *table)
{
    TRY(modifier_make_row(modifier, change_new_table(modifier->op->plan->change)));
    if (modifier->op->plan->change->log_table != NULL)
        return log_insert_row(modifier->op);
    TRY(write_insert(modifier->op->run->txn, &table->layout, new_row(modifier->op)));
    return foreign_keys_note_change(modifier->op->run, table, NULL, new_row(modifier->op));
}

/* A foreign key's own statements are finished by its work, once all of a kind have run. */
int modifier_finish(struct modifier *modifier, const struct table *table)
{
    struct run *run = modifier->op->run;
    if (run->is_nested)
        return STATUS_OK;
    TRY(write_finish(run->txn, &table->layout));
    return foreign_keys_finish(run);
}
