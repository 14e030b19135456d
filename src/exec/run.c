/* The life of a run. All that an execution needs is built by run_create, and small memory is kept between
 * executions, so that opening and closing a simple statement allocates nothing. */
#include "exec/run.h"

#include <stdlib.h>

#include "exec/in_list.h"
#include "exec/operator.h"
#include "exec/subquery.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

enum {
    TICKS_PER_CHECK = 1024
};

static int build(struct run *run)
{
    const struct bound_statement *bound = run->plan->bound;
    TRY_ALLOC(run->slots = ARENA_ARRAY(&run->lifetime, struct value, bound->slot_count));
    TRY_ALLOC(run->records = ARENA_ARRAY(&run->lifetime, struct record, bound->source_count));
    run->lists = (struct hash_table){ .budget = run->budget, .payload_size = sizeof(struct list_state) };
    TRY(subqueries_create(run));
    return op_build(run, run->plan->root, &run->root);
}

int run_create(const struct run_context *context, const struct statement_plan *plan, struct run **run)
{
    struct run *created = malloc(sizeof *created);
    TRY_ALLOC(created);
    *created =
        (struct run){ .plan = plan, .txn = context->txn, .diag = context->diag, .budget = context->budget };
    int status = build(created);
    if (status != STATUS_OK) {
        run_free(created);
        return status;
    }
    *run = created;
    return STATUS_OK;
}

int run_open(struct run *run)
{
    run_close(run);
    run->is_open = true;
    run->saw_provisional = false;
    return op_open(run->root);
}

int run_next(struct run *run)
{
    return op_next(run->root);
}

void run_close(struct run *run)
{
    if (!run->is_open)
        return;
    run->is_open = false;
    for (struct op *op = run->operators; op != NULL; op = op->next_in_run) {
        if (op->class->close != NULL)
            op->class->close(op);
        arena_reset(&op->scratch);
    }
    subqueries_close(run);
    hash_table_clear(&run->lists);
    arena_reset(&run->execution);
}

void run_free(struct run *run)
{
    if (run == NULL)
        return;
    run_close(run);
    for (struct op *op = run->operators; op != NULL; op = op->next_in_run) {
        if (op->class->destroy != NULL)
            op->class->destroy(op);
        arena_free(&op->scratch);
    }
    subqueries_destroy(run);
    hash_table_free(&run->lists);
    buffer_free(&run->key);
    arena_free(&run->execution);
    arena_free(&run->lifetime);
    free(run);
}

int run_tick(struct run *run)
{
    return ++run->ticks % TICKS_PER_CHECK == 0 ? txn_check_cancel(run->txn) : STATUS_OK;
}

static inline bool load_quickly(const struct layout *layout, struct slice row, int column,
                                struct value *value)
{
    if (column == layout->column_count)
        return false;
    const struct type *type = &layout->types[column];
    value->is_null = false;
    if (type_representation(type) == AS_BYTES)
        return short_row_bytes(row, column, &value->bytes);
    int64_t number;
    if (!row_stores_plain_integer(type) || !short_row_integer(row, column, &number))
        return false;
    value->exact = number;
    return true;
}

int run_load_row(struct run *run, const struct access_path *path, const struct record *record)
{
    run->records[path->source->index] = *record;
    const struct layout *layout = &path->source->table->layout;
    struct slice row = record->row;
    int count = path->column_count;
    int done = 0;
    if (row_is_short(row)) {
        while (done < count && load_quickly(layout, row, path->columns[done], &run->slots[path->slots[done]]))
            done++;
    }
    if (done == count)
        return STATUS_OK;
    TRY(layout_read(layout, run->diag, record, count - done, path->columns + done, path->slots + done,
                    run->slots));
    if (path->syskey_slot >= 0 && run->slots[path->syskey_slot].exact >= PROVISIONAL_SYSKEY)
        run->saw_provisional = true;
    return STATUS_OK;
}
