/* What the dequeue and channel operators both do between rows: check the catalog and the fetch's time, and
 * take a new snapshot. A stream outlives DDL that does not concern it. */
#include "exec/queue/stream.h"

#include "base/clock.h"
#include "exec/run/operator.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/snapshot.h"
#include "txn/schema.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

static bool has_tree(const struct layout *layout, uint64_t tree)
{
    for (int key = 0; key < layout->key_count; key++) {
        if (layout->keys[key].tree == tree)
            return true;
    }
    return false;
}

static int check_key(struct run *run, const struct table *planned, const struct table *table, int key)
{
    if (has_tree(&table->layout, planned->layout.keys[key].tree))
        return STATUS_OK;
    return diag_about(run->diag,
                      diag_error(run->diag, ERR_TABLE_LOST,
                                 "The cursor reads the index %s, which was dropped.",
                                 planned->layout.keys[key].name),
                      &planned->name, NULL, NULL);
}

static int check_path(struct run *run, const struct catalog *catalog, const struct op *op)
{
    const struct access_path *path = &op->plan->path;
    const struct table *planned = path->source->table;
    const struct table *table = catalog_table_by_id(catalog, planned->layout.id);
    if (table == NULL || table->shape != planned->shape) {
        int status = diag_error(run->diag, ERR_TABLE_LOST,
                                "%s was dropped or altered while the cursor was open.", planned->layout.name);
        return diag_about(run->diag, status, &planned->name, NULL, NULL);
    }
    /* A channel needs its index only for the rows that were there, and its snapshot keeps that. */
    if (op->plan->kind != PLAN_CHANNEL)
        TRY(check_key(run, planned, table, path->key));
    if (op->plan->kind != PLAN_DEQUEUE)
        return STATUS_OK;
    TRY(check_key(run, planned, table, op->plan->dequeue.grouping.key));
    return check_key(run, planned, table, op->plan->dequeue.due.path.key);
}

int stream_check_catalog(struct run *run)
{
    if (run->catalog_version == txn_schema_version(run->txn))
        return STATUS_OK;
    TRY(catalog_refresh(run->txn, run->diag, run->latest_catalog));
    for (const struct op *op = run->operators; op != NULL; op = op->next_in_run) {
        if (op->plan->path.source != NULL)
            TRY(check_path(run, *run->latest_catalog, op));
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
