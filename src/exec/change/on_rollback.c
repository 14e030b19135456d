/* SET ON ROLLBACK: computing the rollback image, the row that takes this one's place if the transaction
 * fails. An image is applied with no checks, by whoever finds it, so all of them are made here. */
#include "exec/change/on_rollback.h"

#include <string.h>

#include "base/clock.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "exec/change/assign.h"
#include "exec/expr/eval.h"
#include "txn/commit/rollback_image.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

/* A value counts from the moment of failure if it moves in step with the clock. One with random jitter
 * never does so exactly, and is tried at a distance that dwarfs the jitter. */
static int follows_clock(struct op *op, const struct table *table, const struct assignment *assignment,
                         const struct value *value, bool *follows)
{
    struct run *run = op->run;
    enum type_kind kind = table->columns[assignment->column].type.kind;
    *follows = false;
    if (!run->plan->bound->reads_clock || value->is_null ||
        (kind != TYPE_TIMESTAMP && kind != TYPE_TIMESTAMPTZ && kind != TYPE_LARGEINT))
        return STATUS_OK;
    bool is_volatile = expr_is_volatile(assignment->value);
    int64_t shift = is_volatile ? CENTURY : SECOND;
    struct value later;
    run->now += shift;
    int status = assign_value(op, table, assignment, &later);
    run->now -= shift;
    int128 excess = status == STATUS_OK && !later.is_null ? later.exact - value->exact - shift : shift;
    *follows = is_volatile ? excess > -shift / 2 && excess < shift / 2 : excess == 0;
    return status;
}

static void set_reason(struct op *op, const char *text)
{
    op->run->slots[op->plan->change->reason_slot] = value_bytes(text, strlen(text));
}

int on_rollback_compute(struct modifier *modifier, const struct table *table)
{
    struct op *op = modifier->op;
    const struct op *writer = modifier_writer(modifier);
    set_reason(op, "");
    TRY(modifier_assign(modifier, table, op->plan->change->rollback_count, op->plan->change->rollback));
    return image_check_size(txn_images(op->run->txn), &table->layout,
                            &writer->run->slots[writer->plan->change->first_new_slot]);
}

/* The reason's places are those at which the results for two reasons differ. */
static int add_pattern(struct op *op, const struct assignment *assignment, struct reason_pattern *patterns,
                       int *count)
{
    struct value one;
    struct value other;
    set_reason(op, "1");
    TRY(eval(op->run, &op->scratch, assignment->value, &one));
    set_reason(op, "2");
    TRY(eval(op->run, &op->scratch, assignment->value, &other));
    if (one.is_null || one.bytes.length == 0)
        return STATUS_OK;
    char *text = arena_copy(&op->scratch, one.bytes.data, one.bytes.length);
    TRY_ALLOC(text);
    for (size_t at = 0; at < one.bytes.length; at++) {
        if (text[at] != other.bytes.data[at])
            text[at] = REASON_MARK;
    }
    patterns[(*count)++] = (struct reason_pattern){ assignment->column, slice_of(text, one.bytes.length) };
    return STATUS_OK;
}

/* The binder has seen to this for the table as it was. */
static int check_after_ddl(const struct op *writer, const struct table *table,
                           const struct assignment *assignment)
{
    bool is_in_key = column_is_in_a_key(&table->layout, assignment->column);
    for (int i = 0; i < table->definition->foreign_key_count; i++)
        is_in_key |= foreign_key_has_column(&table->definition->foreign_keys[i], assignment->column);
    if (is_in_key)
        return diag_error(writer->run->diag, ERR_ROLLBACK_COLUMN,
                          "SET ON ROLLBACK cannot set %s, which has become part of a unique or foreign key.",
                          name_quote_part(table->columns[assignment->column].name).text);
    return assignment->has_reason
               ? change_refuse_checked_reason(writer->run->diag, writer->plan->change, assignment->column)
               : STATUS_OK;
}

static int save_image(struct modifier *modifier, const struct table *table, struct slice key)
{
    struct op *op = modifier->op;
    const struct op *writer = modifier_writer(modifier);
    const struct change *change = op->plan->change;
    const struct value *values = &writer->run->slots[writer->plan->change->first_new_slot];
    TRY(on_rollback_compute(modifier, table));
    int *clock_columns = ARENA_ARRAY(&op->scratch, int, change->rollback_count);
    TRY_ALLOC(clock_columns);
    struct reason_pattern *patterns =
        ARENA_ARRAY(&op->scratch, struct reason_pattern, change->rollback_count);
    TRY_ALLOC(patterns);
    struct image image = { key, values, op->run->now, 0, clock_columns, 0, patterns };
    for (int i = 0; i < change->rollback_count; i++) {
        struct assignment assignment = change->rollback[i];
        assignment.column = modifier_position(modifier, assignment.column);
        bool follows;
        if (table != change->source->table)
            TRY(check_after_ddl(writer, table, &assignment));
        if (assignment.has_reason)
            TRY(add_pattern(op, &assignment, patterns, &image.pattern_count));
        TRY(follows_clock(op, table, &assignment, &values[assignment.column], &follows));
        if (follows)
            clock_columns[image.clock_column_count++] = assignment.column;
    }
    return image_save(txn_images(op->run->txn), &table->layout, &image);
}

/* The image is computed from the committed row, which the transaction may have changed since. */
int on_rollback_prepare(struct modifier *modifier, const struct table *table, const struct record *record)
{
    struct record committed;
    int status = image_read_base(txn_images(modifier->op->run->txn), &table->layout, record->key,
                                 &modifier->committed, &committed);
    if (status != STATUS_OK)
        return end_is_ok(status);
    TRY(modifier_load_row(modifier, &committed));
    TRY(save_image(modifier, table, committed.key));
    return modifier_load_row(modifier, record);
}
