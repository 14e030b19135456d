/* The scan operator: the rows of a table in the ranges of one key, that meet a condition. */
#include "txn/mvcc/scan.h"
#include "exec/expr/eval.h"
#include "exec/expr/key_ranges.h"
#include "exec/expr/prefilter.h"
#include "exec/expr/subquery.h"
#include "exec/run/operator.h"
#include "txn/table/layout.h"
#include "txn/txn.h"

enum {
    ROWS_AT_A_TIME = 64
};

struct scan_op {
    struct op op;
    struct scan *scan;
    struct arena range_arena;
    struct range_list ranges;
    int ranges_begun;
    bool is_in_range;
    bool can_qualify;
    struct prefilter prefilter;
    struct record *records;
    int capacity;
    int chosen[ROWS_AT_A_TIME]; /* the records that passed the prefilter */
    int chosen_count;
    int chosen_read;
};

static int scan_op_create(struct op *op)
{
    struct scan_op *self = (struct scan_op *)op;
    const struct access_path *path = &op->plan->path;
    prefilter_init(&self->prefilter, op->run, op->plan);
    self->capacity = path->is_row_lookup ? 1 : ROWS_AT_A_TIME;
    TRY_ALLOC(self->records = ARENA_ARRAY(&op->run->lifetime, struct record, self->capacity));
    return scan_create(txn_mvcc(op->run->txn), &path->source->table->layout, path->key, &self->scan);
}

static int build_ranges(struct scan_op *self)
{
    self->ranges_begun = 0;
    arena_reset(&self->range_arena);
    return ranges_build(self->op.run, &self->range_arena, &self->op.plan->path, &self->ranges);
}

static int scan_op_open(struct op *op)
{
    struct scan_op *self = (struct scan_op *)op;
    const struct access_path *path = &op->plan->path;
    self->is_in_range = false;
    self->chosen_count = 0;
    self->chosen_read = 0;
    prefilter_open(&self->prefilter, op->run);
    TRY(eval_condition(op->run, &op->scratch, op->plan->precondition, &self->can_qualify));
    if (path->listed == NULL)
        return build_ranges(self);
    self->ranges_begun = self->ranges.count;
    return subquery_begin_list(op->run, path->listed, path->is_list_descending);
}

static int begin_range(struct scan_op *self)
{
    const struct access_path *path = &self->op.plan->path;
    struct snapshot *snapshot = self->op.run->snapshot;
    if (!self->can_qualify)
        return STATUS_END;
    while (self->ranges_begun == self->ranges.count) {
        TRY(path->listed == NULL ? STATUS_END : subquery_next_listed(self->op.run, path->listed));
        TRY(build_ranges(self));
    }
    int index = path->backward ? self->ranges.count - 1 - self->ranges_begun : self->ranges_begun;
    struct key_range range = self->ranges.items[index];
    TRY(path->is_row_lookup ? scan_seek_row(self->scan, snapshot, range.low)
                            : scan_seek(self->scan, snapshot, range, path->backward));
    self->ranges_begun++;
    self->is_in_range = true;
    return STATUS_OK;
}

/* It may choose none. */
static int choose_records(struct scan_op *self)
{
    struct op *op = &self->op;
    if (!self->is_in_range)
        TRY(begin_range(self));
    self->chosen_read = 0;
    int status = scan_next_rows(self->scan, self->records, self->capacity, &self->chosen_count);
    self->is_in_range = status != STATUS_END && !op->plan->path.is_row_lookup;
    TRY(end_is_ok(status));
    op->run->rows_scanned += (unsigned)self->chosen_count;
    for (int i = 0; i < self->chosen_count; i++)
        self->chosen[i] = i;
    return prefilter_apply(&self->prefilter, op->run->diag, self->records, self->chosen, &self->chosen_count);
}

static int scan_op_next(struct op *op)
{
    struct scan_op *self = (struct scan_op *)op;
    for (bool holds = false; !holds;) {
        while (self->chosen_read == self->chosen_count)
            TRY(choose_records(self));
        TRY(run_load_row(op->run, &op->plan->path, &self->records[self->chosen[self->chosen_read++]]));
        if (self->prefilter.is_whole)
            break;
        TRY(op_test(op, &holds));
    }
    return STATUS_OK;
}

static void scan_op_cut_off(struct op *op, const struct sort_key *key)
{
    prefilter_cut_off(&((struct scan_op *)op)->prefilter, op->run, op->plan, key);
}

static void scan_op_destroy(struct op *op)
{
    struct scan_op *self = (struct scan_op *)op;
    scan_free(self->scan);
    arena_free(&self->range_arena);
}

const struct op_class scan_class = {
    .size = sizeof(struct scan_op),
    .create = scan_op_create,
    .open = scan_op_open,
    .next = scan_op_next,
    .cut_off = scan_op_cut_off,
    .destroy = scan_op_destroy,
};
