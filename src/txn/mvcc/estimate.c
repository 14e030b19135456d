/* Estimates for the planner. A table's size is measured from its tree once,
 * and commits keep it up to date. */
#include "storage/tree.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/scan.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    SAMPLE_BYTES = 32 * 1024
};

/* Counts the first few pages' rows, and asks what share of the tree they are. */
static int measure_rows(struct mvcc *mvcc, struct table_state *table, struct tree_batch *sample)
{
    struct tree_request request = { .tree = table->id, .bytes = SAMPLE_BYTES, .as_of = LATEST };
    TRY(tree_read(&mvcc->backend->store, &request, sample));
    double share = 0;
    if (sample->count > 1)
        TRY(tree_position(&mvcc->backend->store, table->id, sample->entries[sample->count - 1].key, &share));
    int64_t rows = share > 0 ? (int64_t)((sample->count - 1) / share + 0.5) : sample->count;
    table->base_rows = rows - table->rows;
    table->rows_are_known = true;
    return STATUS_OK;
}

static int committed_rows(struct mvcc *mvcc, uint64_t id, double *rows)
{
    struct table_state *table;
    TRY(shared_table(&mvcc->backend->store, id, &table));
    struct tree_batch sample = { 0 };
    bool is_usable = table->rows_are_known && table->base_rows + table->rows >= 0;
    int status = is_usable ? STATUS_OK : measure_rows(mvcc, table, &sample);
    tree_batch_free(&sample);
    *rows = (double)(table->base_rows + table->rows);
    return status;
}

int scan_estimate_rows(struct mvcc *mvcc, const struct layout *layout, double *rows)
{
    TRY(backend_latch(mvcc->backend));
    int status = committed_rows(mvcc, layout->id, rows);
    backend_unlatch(mvcc->backend);
    const struct write_tree *own = write_set_tree(mvcc->stage->writes, layout->id);
    if (status == STATUS_OK && own != NULL)
        *rows += (double)own->added_rows;
    return status;
}

int scan_forget_estimate(struct mvcc *mvcc, const struct layout *layout)
{
    struct table_state *table;
    TRY(backend_latch(mvcc->backend));
    int status = shared_table(&mvcc->backend->store, layout->id, &table);
    if (status == STATUS_OK)
        table->rows_are_known = table->rows_are_exact;
    backend_unlatch(mvcc->backend);
    return status;
}

int scan_estimate_fraction(struct mvcc *mvcc, const struct layout *layout, int key, struct key_range range,
                           double *fraction)
{
    double low = 0;
    double high = 1;
    TRY(backend_latch(mvcc->backend));
    int status = STATUS_OK;
    if (range.low.length > 0)
        status = tree_position(&mvcc->backend->store, layout->keys[key].tree, range.low, &low);
    if (status == STATUS_OK && range.high.length > 0)
        status = tree_position(&mvcc->backend->store, layout->keys[key].tree, range.high, &high);
    backend_unlatch(mvcc->backend);
    *fraction = high > low ? high - low : 0;
    return status;
}
