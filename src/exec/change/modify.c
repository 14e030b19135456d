/* Inserting, updating or deleting one row. The order for each row is: its rollback image, its new values,
 * its BEFORE triggers, the checks, the write, its foreign keys. AFTER triggers wait for the statement's end.
 */
#include "exec/change/modify.h"

#include "catalog/definition.h"
#include "exec/change/assign.h"
#include "exec/change/foreign_keys.h"
#include "exec/change/log_insert.h"
#include "exec/change/on_rollback.h"
#include "exec/change/triggers.h"
#include "txn/lock/lock.h"
#include "txn/lock_row.h"
#include "txn/table/layout.h"
#include "txn/write.h"

void modifier_destroy(struct modifier *modifier)
{
    buffer_free(&modifier->committed);
    altered_free(&modifier->altered);
    foreign_keys_free(modifier->op->run);

    triggers_free(modifier->op->run);
}

void modifier_forget(struct modifier *modifier)
{
    foreign_keys_forget(modifier->op->run);
    triggers_forget(modifier->op->run);
}

bool column_is_in_a_key(const struct layout *layout, int column)
{
    for (int key = 0; key < layout->key_count; key++) {
        if ((key == 0 || layout->keys[key].unique) && layout_key_depends_on(&layout->keys[key], column))
            return true;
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

/* A BEFORE trigger may set any column, so the row is then locked as for a change of key. */
static int lock_keys_if_changed(const struct modifier *modifier, const struct table *table,
                                const struct record *record)
{
    const struct op *writer = modifier_writer(modifier);
    const struct definition *const *triggers = NULL;
    if (catalog_triggers(modifier->op->run->catalog, table->layout.id, &triggers) == 0 ||
        change_row_mode(modifier->op->plan->change) == ROW_EXCLUSIVE)
        return STATUS_OK;
    for (int i = 0; i < table->layout.column_count; i++) {
        const struct value *before = &old_row(writer)[i];
        const struct value *after = &new_row(writer)[i];
        const struct type *type = &table->layout.types[i];
        if (before->is_null || !column_is_in_a_key(&table->layout, i) ||
            (!after->is_null && value_comparator(type, type)(type, before, type, after) == 0))
            continue;
        struct buffer copy = { 0 };
        int status = lock_row(
            modifier->op->run->txn,
            &(struct row_request){ .layout = &table->layout, .key = record->key, .mode = ROW_EXCLUSIVE },
            &copy, &(struct record){ 0 });
        buffer_free(&copy);
        return end_is_ok(status);
    }
    return STATUS_OK;
}

enum moment {
    BEFORE_STATEMENT,
    AFTER_STATEMENT,
    BEFORE_ROW,
    AFTER_ROW
};

static int fire_triggers(const struct modifier *modifier, const struct table *table, enum change_kind kind,
                         enum moment moment)
{
    struct op *op = modifier->op;
    const struct change *change = op->plan->change;
    const struct definition *const *triggers = NULL;
    if (catalog_triggers(op->run->catalog, table->layout.id, &triggers) == 0 || !change->fires_triggers ||
        change->log_table != NULL)
        return STATUS_OK;
    const struct conflict *conflict = change->conflict;
    struct trigger_call call = {
        .table = table,
        .event = kind == CHANGE_INSERT   ? ON_INSERT
                 : kind == CHANGE_UPDATE ? ON_UPDATE
                                         : ON_DELETE,
        .old_row = moment < BEFORE_ROW || kind == CHANGE_INSERT ? NULL : old_row(modifier_writer(modifier)),
        .new_row = moment < BEFORE_ROW || kind == CHANGE_DELETE ? NULL : new_row(modifier_writer(modifier)),
        .arena = &op->scratch,
        .assignment_count = kind != CHANGE_UPDATE ? 0
                            : conflict != NULL    ? conflict->assignment_count
                                                  : change->assignment_count,
        .assignments = conflict != NULL ? conflict->assignments : change->assignments,
        .planned = change->source->table,
    };
    return triggers_fire(op->run, &call, moment == BEFORE_STATEMENT || moment == BEFORE_ROW);
}

int modifier_begin(struct modifier *modifier, const struct table *table)
{
    const struct change *change = modifier->op->plan->change;
    for (enum moment moment = BEFORE_STATEMENT; moment <= AFTER_STATEMENT; moment++) {
        TRY(fire_triggers(modifier, table, change->kind, moment));
        if (change->conflict != NULL && change->conflict->does_update)
            TRY(fire_triggers(modifier, table, CHANGE_UPDATE, moment));
    }
    return STATUS_OK;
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

static int assign_columns(struct modifier *modifier, const struct table *table, int count,
                          const struct assignment *assignments)
{
    struct value *row = assign_from_old_row(modifier_writer(modifier));
    for (int i = 0; i < count; i++) {
        struct assignment assignment = assignments[i];
        assignment.column = modifier_position(modifier, assignment.column);
        TRY(assign_value(modifier->op, table, &assignment, &row[assignment.column]));
    }
    return STATUS_OK;
}

static int check_new_row(struct modifier *modifier, const struct table *table)
{
    struct op *writer = modifier_writer(modifier);
    if (writer != modifier->op) {
        arena_reset(&writer->scratch);
        altered_show_row(&modifier->altered, modifier->op, true);
    }
    return assign_check_constraints(writer, table);
}

int modifier_assign(struct modifier *modifier, const struct table *table, int count,
                    const struct assignment *assignments)
{
    TRY(assign_columns(modifier, table, count, assignments));
    return check_new_row(modifier, table);
}

static int make_updated_row(struct modifier *modifier, const struct table *table, const struct record *record,
                            int count, const struct assignment *assignments)
{
    TRY(assign_columns(modifier, table, count, assignments));
    TRY(fire_triggers(modifier, table, CHANGE_UPDATE, BEFORE_ROW));
    TRY(lock_keys_if_changed(modifier, table, record));
    TRY(check_new_row(modifier, table));
    return assign_check_view_options(modifier->op);
}

int modifier_prepare_change(struct modifier *modifier, const struct table *table, const struct record *record)
{
    struct op *op = modifier->op;
    const struct change *change = op->plan->change;
    arena_reset(&op->scratch);
    if (change->rollback_count > 0)
        TRY(on_rollback_prepare(modifier, table, record));
    if (change->kind == CHANGE_DELETE)
        return fire_triggers(modifier, table, CHANGE_DELETE, BEFORE_ROW);
    return make_updated_row(modifier, table, record, change->assignment_count, change->assignments);
}

int modifier_write_change(struct modifier *modifier, const struct table *table, const struct record *record)
{
    struct run *run = modifier->op->run;
    const struct op *writer = modifier_writer(modifier);
    struct value *values = modifier->op->plan->change->kind == CHANGE_DELETE ? NULL : new_row(writer);
    TRY(values == NULL ? write_delete(run->txn, &table->layout, record)
                       : write_update(run->txn, &table->layout, record, values));
    TRY(fire_triggers(modifier, table, values == NULL ? CHANGE_DELETE : CHANGE_UPDATE, AFTER_ROW));
    return foreign_keys_note_change(run, table, old_row(writer), values);
}

int modifier_update_row(struct modifier *modifier, const struct table *table, const struct record *record,
                        int count, const struct assignment *assignments)
{
    TRY(make_updated_row(modifier, table, record, count, assignments));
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
    TRY(fire_triggers(modifier, table, CHANGE_INSERT, BEFORE_ROW));
    TRY(assign_check_constraints(op, table));
    return assign_check_view_options(op);
}

int modifier_insert_row(struct modifier *modifier, const struct table *table)
{
    TRY(modifier_make_row(modifier, change_new_table(modifier->op->plan->change)));
    if (modifier->op->plan->change->log_table != NULL)
        return log_insert_row(modifier->op);
    TRY(write_insert(modifier->op->run->txn, &table->layout, new_row(modifier->op)));
    return modifier_note_insert(modifier, table);
}

int modifier_note_insert(struct modifier *modifier, const struct table *table)
{
    TRY(fire_triggers(modifier, table, CHANGE_INSERT, AFTER_ROW));
    return foreign_keys_note_change(modifier->op->run, table, NULL, new_row(modifier->op));
}

/* A foreign key's own statements are finished by its work, once all of a kind have run. */
int modifier_finish(struct modifier *modifier, const struct table *table)
{
    struct run *run = modifier->op->run;
    if (run->is_nested)
        return STATUS_OK;
    TRY(write_finish(run->txn, &table->layout));
    TRY(foreign_keys_finish(run));
    return triggers_finish(run);
}
