/* The operator of MERGE, UPDATE ... FROM and DELETE ... USING: see struct merge. It gives a row for each that
 * it changes. A row that has gone or no longer matches by the time it is locked counts as not matched. */
#include <sys/param.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "bind/tree.h"
#include "catalog/catalog.h"
#include "exec/change/modify.h"
#include "exec/expr/eval.h"
#include "exec/run/operator.h"
#include "exec/run/run.h"
#include "exec/spill/key_set.h"
#include "txn/lock/lock.h"
#include "txn/lock_row.h"
#include "txn/mvcc/snapshot.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "value/value.h"

struct merge_op {
    struct op op;
    struct op **arms;
    struct modifier **modifiers; /* by clause; NULL for DO NOTHING */
    enum row_mode mode;
    bool has_begun;
    struct buffer key;
    struct buffer copy;
    struct key_set changed; /* the keys, as they were found */
};

static int merge_create(struct op *op)
{
    struct merge_op *self = (struct merge_op *)op;
    const struct merge *merge = op->plan->change->merge;
    key_set_init(&self->changed, op->run);
    TRY(op_build_arms(op, &self->arms));
    TRY_ALLOC(self->modifiers = ARENA_ARRAY(&op->run->lifetime, struct modifier *, merge->clause_count));
    self->mode = ROW_UPDATE;
    for (int i = 0, arm = 0; i < merge->clause_count; i++) {
        if (merge->clauses[i].change == NULL)
            continue;
        self->modifiers[i] = change_modifier(self->arms[arm++]);
        if (merge->clauses[i].is_matched)
            self->mode = MAX(self->mode, change_row_mode(merge->clauses[i].change));
    }
    return STATUS_OK;
}

static void merge_close(struct op *op)
{
    struct merge_op *self = (struct merge_op *)op;
    key_set_free(&self->changed);
    buffer_free(&self->key);
    buffer_free(&self->copy);
    self->has_begun = false;
}

static int refuse_repeat(struct merge_op *self)
{
    struct run *run = self->op.run;
    const struct source *found = self->op.plan->change->merge->found;
    const struct layout *layout = &found->table->layout;
    return diag_error(run->diag, ERR_SEVERAL_ROWS,
                      "MERGE would change the row of %s with %s twice. Give each row one match, as by GROUP "
                      "BY or DISTINCT ON.",
                      layout->name,
                      layout_describe_key(layout, run->diag, 0, &run->slots[found->first_slot]).text);
}

/* Locks the row that the join has found, and loads it as it is now. STATUS_END if there is none. */
static int lock_match(struct merge_op *self, struct record *record)
{
    struct op *op = &self->op;
    struct run *run = op->run;
    const struct change *change = op->plan->change;
    const struct layout *layout = &change->source->table->layout;
    const struct value *found = &run->slots[change->merge->found->first_slot];
    if (found[layout->keys[0].parts[0].column].is_null)
        return STATUS_END;
    self->key.length = 0;
    TRY(layout_append_key(&self->key, layout, 0, found));
    bool was_changed = false;
    TRY(key_set_has(&self->changed, buffer_slice(&self->key), &was_changed));
    if (was_changed)
        return refuse_repeat(self);

    struct read_point seen = snapshot_read_point(run->snapshot);
    struct row_request request = { layout,     buffer_slice(&self->key),
                                   self->mode, change->source->access == ACCESS_SKIP_CONFLICT,
                                   SCOPE_BULK, .seen = &seen };
    TRY(lock_row(run->txn, &request, &self->copy, record));
    TRY(layout_read_all(layout, run->diag, record, &run->slots[change->source->first_slot]));
    run->saw_provisional |= layout->has_syskey && found[layout->column_count].exact >= PROVISIONAL_SYSKEY;
    bool holds = true;
    if (record->commit > snapshot_last_commit(run->snapshot))
        TRY(eval_condition(run, &op->scratch, change->where, &holds));
    return holds ? STATUS_OK : first_error(STATUS_END, unlock_last_row(run->txn, layout, record->key));
}

static int change_match(struct merge_op *self, struct modifier *modifier, const struct record *record,
                        bool *is_changed)
{
    struct op *op = &self->op;
    const struct table *table = op->plan->change->source->table;
    TRY(eval_condition(op->run, &op->scratch, modifier->op->plan->change->where, is_changed));
    if (!*is_changed)
        return STATUS_OK;
    if (op->plan->change->merge->is_standard)
        TRY(key_set_add(&self->changed, buffer_slice(&self->key), &(bool){ false }));
    TRY(modifier_prepare_change(modifier, table, record));
    return modifier_write_change(modifier, table, record);
}

static int merge_row(struct merge_op *self, bool *is_changed)
{
    struct op *op = &self->op;
    const struct merge *merge = op->plan->change->merge;
    struct record record = { 0 };
    TRY(op_next(op->input));
    TRY(txn_check_cancel(op->run->txn));
    arena_reset(&op->scratch);
    int status = lock_match(self, &record);
    TRY(end_is_ok(status));
    for (int i = 0; i < merge->clause_count; i++) {
        bool applies = merge->clauses[i].is_matched == (status == STATUS_OK);
        if (applies)
            TRY(eval_condition(op->run, &op->scratch, merge->clauses[i].condition, &applies));
        if (!applies)
            continue;
        *is_changed = self->modifiers[i] != NULL;
        if (!*is_changed)
            return STATUS_OK;
        return status == STATUS_OK ? change_match(self, self->modifiers[i], &record, is_changed)
                                   : modifier_insert_row(self->modifiers[i], op->plan->change->source->table);
    }
    return STATUS_OK;
}

static int merge_next(struct op *op)
{
    struct merge_op *self = (struct merge_op *)op;
    const struct table *table = op->plan->change->source->table;
    for (int i = 0; !self->has_begun && i < op->plan->arm_count; i++)
        TRY(modifier_begin(change_modifier(self->arms[i]), table));
    self->has_begun = true;
    for (bool is_changed = false; !is_changed;) {
        int status = merge_row(self, &is_changed);
        if (status == STATUS_END && op->plan->arm_count > 0)
            TRY(modifier_finish(change_modifier(self->arms[0]), table));
        TRY(status);
    }
    op->run->tally.changed++;
    return STATUS_OK;
}

const struct op_class merge_class = {
    .size = sizeof(struct merge_op),
    .create = merge_create,
    .open = op_open_input,
    .next = merge_next,
    .close = merge_close,
};
