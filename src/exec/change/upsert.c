/* INSERT ... ON CONFLICT. The row that was in the way can go before it is locked, and then the insert is
 * tried again. */
#include "exec/change/upsert.h"

#include "exec/expr/eval.h"
#include "txn/lock_row.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/write.h"
#include "txn/writeset/index_key.h"

/* STATUS_END if the row has gone. */
static int update_existing(struct modifier *modifier, const struct table *table, int key, struct buffer *copy,
                           bool *is_changed)
{
    struct op *op = modifier->op;
    struct run *run = op->run;
    const struct change *change = op->plan->change;
    const struct conflict *conflict = change->conflict;
    const struct layout *layout = &table->layout;
    const struct value *proposed = &run->slots[change->first_new_slot];

    TRY(index_key_make(txn_backend(run->txn), &run->key, layout, key, proposed));
    struct row_request request = { .layout = layout,
                                   .key = buffer_slice(&run->key),
                                   .mode = change_row_mode(change) };
    struct record existing;
    bool is_new;
    TRY(lock_row_by_key(run->txn, &request, key, copy, &existing, &is_new));
    if (is_new)
        return diag_error(run->diag, ERR_SEVERAL_ROWS,
                          "The upsert would change the row of %s with %s twice. Give each key once.",
                          layout->name, layout_describe_key(layout, run->diag, key, proposed).text);

    memcpy(&run->slots[conflict->first_proposed_slot], proposed,
           (size_t)layout->column_count * sizeof *proposed);
    TRY(modifier_load_row(modifier, &existing));
    TRY(eval_condition(run, &op->scratch, conflict->where, is_changed));
    return *is_changed ? modifier_update_row(modifier, table, &existing, conflict->assignment_count,
                                             conflict->assignments)
                       : STATUS_OK;
}

int upsert_row(struct modifier *modifier, const struct table *table, struct buffer *copy, bool *is_changed)
{
    struct run *run = modifier->op->run;
    const struct change *change = modifier->op->plan->change;
    int wanted = change->conflict->key;
    struct value *values = &run->slots[change->first_new_slot];
    TRY(modifier_make_row(modifier, table));
    int status = STATUS_END;
    while (status == STATUS_END) {
        int taken;
        TRY(write_try_insert(run->txn, &table->layout, values,
                             (struct key_check){ wanted < 0 ? 0 : wanted, change->conflict->skips_held },
                             &taken));
        *is_changed = taken < 0;
        if (taken < 0)
            return modifier_note_insert(modifier, table);
        if (wanted >= 0 && taken != wanted)
            return write_report_duplicate(run->txn, &table->layout, values, taken);
        status = change->conflict->does_update ? update_existing(modifier, table, taken, copy, is_changed)
                                               : STATUS_OK;
    }
    return status;
}
