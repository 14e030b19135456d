/* Creating, opening and closing a run. All that an execution needs is built once, and small memory is kept
 * between executions, so that opening and closing a simple statement allocates nothing. */
#include "exec/program/executor.h"

#include "exec/expr/in_list.h"
#include "exec/expr/subquery.h"
#include "exec/spill/hash_table.h"
#include "txn/txn.h"
#include <stdlib.h>

static int build(struct run *run)
{
    const struct bound_statement *bound = run->plan->bound;
    TRY_ALLOC(run->slots = ARENA_ARRAY(&run->lifetime, struct value, bound->slot_count));
    TRY_ALLOC(run->records = ARENA_ARRAY(&run->lifetime, struct record, bound->source_count));
    TRY_ALLOC(run->lists = ARENA_NEW(&run->lifetime, struct hash_table));
    *run->lists = (struct hash_table){ .budget = run->budget, .payload_size = sizeof(struct list_state) };
    TRY(subqueries_create(run));
    return op_build(run, run->plan->root, &run->root);
}

int executor_create(const struct run_context *context, const struct statement_plan *plan, struct run **run)
{
    struct run *created = malloc(sizeof *created);
    TRY_ALLOC(created);
    *created = (struct run){ .plan = plan,
                             .txn = context->txn,
                             .locker = txn_locker(context->txn),
                             .diag = context->diag,
                             .budget = context->budget,
                             .client = context->client,
                             .latest_catalog = context->catalog,
                             .catalog = catalog_retain(*context->catalog),
                             .catalog_version = catalog_version(*context->catalog) };
    int status = build(created);
    if (status != STATUS_OK) {
        executor_free(created);
        return status;
    }
    *run = created;
    return STATUS_OK;
}

int executor_open(struct run *run)
{
    executor_close(run);
    run->is_open = true;
    run->saw_provisional = false;
    return op_open(run->root);
}

void executor_close(struct run *run)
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
    hash_table_clear(run->lists);
    arena_reset(&run->execution);
}

void executor_free(struct run *run)
{
    if (run == NULL)
        return;
    executor_close(run);
    for (struct op *op = run->operators; op != NULL; op = op->next_in_run) {
        if (op->class->destroy != NULL)
            op->class->destroy(op);
        arena_free(&op->scratch);
    }
    subqueries_destroy(run);
    if (run->lists != NULL)
        hash_table_free(run->lists);
    catalog_release(run->catalog);
    buffer_free(&run->key);
    arena_free(&run->execution);
    arena_free(&run->lifetime);
    free(run);
}
