/* What the dequeue and channel operators both do between rows: check the catalog and the fetch's time, and
 * take a new snapshot. A stream outlives DDL that does not concern it. */
#include "exec/queue/stream.h"

#include "base/clock.h"
#include "catalog/name.h"
#include "exec/run/operator.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/snapshot.h"
#include "txn/schema.h"
#include "txn/table/layout.h"

static bool has_tree(const struct layout *layout, uint64_t tree)
{
    for (int key = 0; key < layout->key_count; key++) {
        if (layout->keys[key].tree == tree)
            return true;
    }
    return false;
}

static int check_column(struct run *run, const struct table *planned, const struct table *table, int column)
{
    if (table->shape == planned->shape || table_follow_column(planned, column, table) >= 0)
        return STATUS_OK;
    const struct column *lost = &planned->columns[column];
    int status =
        diag_error(run->diag, ERR_TABLE_LOST,
                   "The cursor uses the column %s of %s, which was dropped, or has a type that it cannot "
                   "deliver as %s. Open it again.",
                   name_quote_part(lost->name).text, planned->layout.name, type_name(&lost->type).text);
    return diag_about(run->diag, status, &planned->name, lost->name, NULL);
}

static int check_key(struct run *run, const struct table *planned, const struct table *table, int key)
{
    const struct layout_key *read = &planned->layout.keys[key];
    for (int i = 0; i < layout_key_reads(read); i++)
        TRY(check_column(run, planned, table, layout_key_read(read, i)));
    if (has_tree(&table->layout, read->tree))
        return STATUS_OK;
    int status = diag_error(run->diag, ERR_TABLE_LOST, "The cursor reads the index %s, which was dropped.",
                            read->name);
    return diag_about(run->diag, status, &planned->name, NULL, NULL);
}

static int check_path(struct run *run, const struct catalog *catalog, const struct plan *plan)
{
    const struct access_path *path = &plan->path;
    const struct table *planned = path->source->table;
    const struct table *table = catalog_table_by_id(catalog, planned->layout.id);
    if (table == NULL) {
        int status = diag_error(run->diag, ERR_TABLE_LOST, "%s was dropped while the cursor was open.",
                                planned->layout.name);
        return diag_about(run->diag, status, &planned->name, NULL, NULL);
    }
    for (int i = 0; i < path->column_count; i++) {
        int column = source_table_column(path->source, path->columns[i]);
        if (column >= 0)
            TRY(check_column(run, planned, table, column));
    }
    /* A channel needs its index only for the rows that were there, and its snapshot keeps that. */
    if (plan->kind != PLAN_CHANNEL)
        TRY(check_key(run, planned, table, path->key));
    if (plan->kind != PLAN_DEQUEUE)
        return STATUS_OK;
    for (int column = 0; column < planned->layout.column_count; column++) {
        if (plan->dequeue.uses[column])
            TRY(check_column(run, planned, table, column));
    }
    TRY(check_key(run, planned, table, plan->dequeue.grouping.key));
    return check_key(run, planned, table, plan->dequeue.due.path.key);
}

int stream_check_catalog(struct run *run)
{
    if (run->catalog_version == txn_schema_version(run->txn))
        return STATUS_OK;
    TRY(catalog_refresh(run->txn, run->diag, run->latest_catalog));
    for (const struct op *op = run->operators; op != NULL; op = op->next_in_run) {
        if (op->plan->path.source != NULL)
            TRY(check_path(run, *run->latest_catalog, op->plan));
    }
    catalog_release(run->catalog);
    run->catalog = catalog_retain(*run->latest_catalog);
    run->catalog_version = catalog_version(run->catalog);
    return STATUS_OK;
}

int stream_refresh(struct run *run)
{
    if (run->plan->bound->reads_clock)
        run->now = clock_utc();
    if (run->snapshot_table_count == 0)
        return STATUS_OK;
    TRY(snapshot_take(run->snapshot));
    return stream_check_catalog(run);
}

int stream_check_limits(struct run *run, struct stall *stall)
{
    int64_t deadline = run->limits.search_deadline;
    if (run->stream_row.read_in_fetch > 0 && deadline != FOREVER && clock_steady() >= deadline)
        return STATUS_WAIT;
    if (!run_may_sleep(run) && lock_stall_lasts(run->locker, stall))
        return first_error(STATUS_WAIT, stream_check_catalog(run));
    stall->until = 0;
    return STATUS_OK;
}
