/* SET ON ROLLBACK: computing the rollback image, the row that takes this one's place if the transaction
 * fails. An image is applied with no checks, by whoever finds it, so all of them are made here. */
#include "exec/change/on_rollback.h"

#include "base/clock.h"
#include "catalog/name.h"
#include "exec/change/assign.h"
#include "txn/commit/rollback_image.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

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
    int status = assign_value(op, table, assignment, &later);
    run->now -= SECOND;
    *follows = status == STATUS_OK && !later.is_null && later.exact - value->exact == SECOND;
    return status;
}

int on_rollback_compute(struct op *op, const struct table *table)
{
    const struct change *change = op->plan->change;
    const struct value *values = assign_from_old_row(op);
    TRY(assign_row(op, table, change->rollback_count, change->rollback));
    TRY(assign_check_row(op, table, false));
    return image_check_size(txn_images(op->run->txn), &table->layout, values);
}

static int save_image(struct op *op, const struct table *table, struct slice key)
{
    const struct change *change = op->plan->change;
    const struct value *values = &op->run->slots[change->first_new_slot];
    TRY(on_rollback_compute(op, table));
    int *clock_columns = ARENA_ARRAY(&op->scratch, int, change->rollback_count);
    TRY_ALLOC(clock_columns);
    struct image image = { key, values, op->run->now, 0, clock_columns };
    for (int i = 0; i < change->rollback_count; i++) {
        int column = change->rollback[i].column;
        bool follows;
        if (table != change->source->table && column_is_in_a_key(&table->layout, column))
            return diag_error(op->run->diag, ERR_ROLLBACK_COLUMN,
                              "SET ON ROLLBACK cannot set %s, which has become part of a unique key.",
                              name_quote_part(table->columns[column].name).text);
        TRY(follows_clock(op, table, &change->rollback[i], &values[column], &follows));
        if (follows)
            clock_columns[image.clock_column_count++] = column;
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
    TRY(save_image(modifier->op, table, committed.key));
    return modifier_load_row(modifier, record);
}
