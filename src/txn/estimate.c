/* Estimates for the planner. A table's size is measured from its tree once,
 * and commits keep it up to date. */
#include "txn/scan.h"
#include "txn/state.h"

enum {
    SAMPLE_BYTES = 32 * 1024
};

/* Counts the first few pages' rows, and asks what share of the tree they are. */
static int measure_rows(struct txn *txn, struct table_state *table, struct tree_batch *sample)
{
    struct tree_request request = { .tree = table->id, .bytes = SAMPLE_BYTES };
    TRY(tree_read(&txn->link, &request, sample));
    double share = 0;
    if (sample->count > 1)
        TRY(tree_position(&txn->link, table->id, sample->entries[sample->count - 1].key, &share));
    int64_t rows = share > 0 ? (int64_t)((sample->count - 1) / share + 0.5) : sample->count;
    table->base_rows = rows - table->rows;
    table->rows_are_known = true;
    return STATUS_OK;
}

static int committed_rows(struct txn *txn, uint64_t id, double *rows)
{
    struct table_state *table;
    TRY(board_table(&txn->link, id, &table));
    struct tree_batch sample = { 0 };
    bool is_usable = table->rows_are_known && table->base_rows + table->rows >= 0;
    int status = is_usable ? STATUS_OK : measure_rows(txn, table, &sample);
    tree_batch_free(&sample);
    *rows = (double)(table->base_rows + table->rows);
    return status;
}

int scan_estimate_rows(struct txn *txn, const struct layout *layout, double *rows)
{
    TRY(txn_enter(txn));
    int status = committed_rows(txn, layout->id, rows);
    txn_leave(txn);
    const struct write_tree *own = write_set_tree(txn->stage.writes, layout->id);
    if (status == STATUS_OK && own != NULL)
        *rows += (double)own->added_rows;
    return status;
}

int scan_forget_estimate(struct txn *txn, const struct layout *layout)
{
    struct table_state *table;
    TRY(txn_enter(txn));
    int status = board_table(&txn->link, layout->id, &table);
    if (status == STATUS_OK)
        table->rows_are_known = table->rows_are_exact;
    txn_leave(txn);
    return status;
}

int scan_estimate_fraction(struct txn *txn, const struct layout *layout, int key, struct key_range range,
                           double *fraction)
{
    double low = 0;
    double high = 1;
    TRY(txn_enter(txn));
    int status = STATUS_OK;
    if (range.low.length > 0)
        status = tree_position(&txn->link, layout->keys[key].tree, range.low, &low);
    if (status == STATUS_OK && range.high.length > 0)
        status = tree_position(&txn->link, layout->keys[key].tree, range.high, &high);
    txn_leave(txn);
    *fraction = high > low ? high - low : 0;
    return status;
}
