/* What channels and dequeues both do between rows. A stream outlives DDL that does not concern it. */
#include "base/clock.h"
#include "exec/operator.h"
#include "exec/queue/queue.h"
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
    struct queue_run *queue = run->queue;
    if (catalog_version(queue->catalog) == txn_schema_version(run->txn))
        return STATUS_OK;
    TRY(catalog_refresh(run->txn, run->diag, queue->latest_catalog));
    for (const struct op *op = run->operators; op != NULL; op = op->next_in_run) {
        if (op->plan->path.source != NULL)
            TRY(check_path(run, *queue->latest_catalog, op));
    }
    catalog_release(queue->catalog);
    queue->catalog = catalog_retain(*queue->latest_catalog);
    return STATUS_OK;
}

void stream_begin_row(struct run *run)
{
    struct queue_run *queue = run->queue;
    queue->row_number++;
    queue->row_began = txn_step(run->txn);
    queue->row_step = 0;
    queue->row_was_undone = false;
    lock_bound_waits(txn_locker(run->txn), queue_may_sleep(queue) ? queue->lock_deadline : AT_ONCE);
}

int stream_put_back(struct run *run, struct stall *stall)
{
    struct queue_run *queue = run->queue;
    *stall = lock_last_stall(txn_locker(run->txn));
    if (queue->row_step != 0)
        queue->unacknowledged_rows--;
    return txn_put_back(run->txn, queue->row_began);
}

int stream_check_stall(struct run *run, struct stall *stall)
{
    if (!queue_may_sleep(run->queue) && lock_stall_lasts(txn_locker(run->txn), stall))
        return first_error(STATUS_WAIT, stream_check_catalog(run));
    stall->until = 0;
    return STATUS_OK;
}

int stream_check_deadline(struct run *run)
{
    const struct queue_run *queue = run->queue;
    bool is_late = queue->fetch_rows > 0 && queue->deadline != FOREVER && clock_steady() >= queue->deadline;
    return is_late ? STATUS_WAIT : STATUS_OK;
}

int stream_move_on(struct run *run)
{
    if (run->plan->bound->reads_clock)
        run->now = clock_utc();
    if (run->queue->read_count == 0)
        return STATUS_OK;
    TRY(snapshot_take(run->snapshot));
    return stream_check_catalog(run);
}

void queue_name_row(struct run *run, const struct source *source)
{
    const struct layout *layout = &source->table->layout;
    diag_append(run->diag, "The row of %s has %s.", layout->name,
                layout_describe_key(layout, 0, &run->slots[source->first_slot]).text);
}
