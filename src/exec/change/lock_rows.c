/* The lock operator, under an UPDATE, a DELETE or a query that locks: it locks each row that its scan
 * found, and tests it again if it has changed since the snapshot. Under SKIP CONFLICT it leaves out the
 * rows that others hold.
 *
 * A query may rely on the order of the scan, so a row that has moved further on in it is held back until
 * the scan gets there. An order that no scan gives is made here, before any row is locked. */
#include <stdlib.h>

#include "base/heap.h"
#include "exec/change/modify.h"
#include "exec/expr/eval.h"
#include "exec/spill/sorter.h"
#include "txn/lock/lock.h"
#include "txn/lock_row.h"
#include "txn/mvcc/snapshot.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/writeset/index_key.h"
#include "value/key.h"

/* The bytes are its key in the scan, which ends in its table key, and then the row. */
struct moved_row {
    struct slice place;
    struct record record;
    char bytes[];
};

struct lock_op {
    struct op op;
    struct buffer copy;
    struct row_request request;
    struct read_point seen;
    bool takes_locks;

    struct heap moved;
    bool gave_moved_row;
    int scan_status; /* STATUS_AGAIN unless the scan has given `found`, or its end, and that is yet to be used
                      */
    struct record found;
    struct buffer place;

    struct sorter sorter; /* if the plan sorts: of records, by their places */
    bool is_sorted;
};

static bool place_comes_first(const struct lock_op *self, struct slice a, struct slice b)
{
    int order = slice_compare(a, b);
    return self->op.plan->path.backward && self->op.plan->lock.count == 0 ? order > 0 : order < 0;
}

static bool row_comes_first(const void *self, const void *a, const void *b)
{
    return place_comes_first(self, ((const struct moved_row *)a)->place,
                             ((const struct moved_row *)b)->place);
}

static int lock_create(struct op *op)
{
    struct lock_op *self = (struct lock_op *)op;
    const struct change *change = op->plan->change;
    const struct source *source = op->plan->path.source;
    enum row_mode read_mode = source->locking == LOCKING_SHARE ? ROW_SHARE : ROW_EXCLUSIVE;
    self->takes_locks = change != NULL || source->locking != LOCKING_NONE;
    sorter_init(&self->sorter, op->run);
    self->moved = (struct heap){ .comes_first = row_comes_first, .context = self };
    self->request = (struct row_request){
        .layout = &source->table->layout,
        .mode = change != NULL ? change_row_mode(change) : read_mode,
        .skip_held = source->access == ACCESS_SKIP_CONFLICT,
        .scope = change != NULL ? SCOPE_BULK : SCOPE_STEP,
        .seen = &self->seen,
    };
    return STATUS_OK;
}

static int lock_open(struct op *op)
{
    struct lock_op *self = (struct lock_op *)op;
    heap_cut(&self->moved, 0);
    self->gave_moved_row = self->is_sorted = false;
    self->scan_status = STATUS_AGAIN;
    return op_open(op->input);
}

static int append_sort_key(struct lock_op *self, const struct record *record)
{
    struct op *op = &self->op;
    TRY(run_load_row(op->run, &op->plan->path, record));
    arena_reset(&op->scratch);
    for (int i = 0; i < op->plan->lock.count; i++) {
        const struct sort_key *key = &op->plan->lock.keys[i];
        struct value value = op->run->slots[key->slot];
        if (op->plan->lock.values[i] != NULL)
            TRY(eval(op->run, &op->scratch, op->plan->lock.values[i], &value));
        TRY(key_append(&self->place, run_slot_type(op->run, key->slot), &value, key->descending));
    }
    return STATUS_OK;
}

static int find_place(struct lock_op *self, const struct record *record)
{
    struct op *op = &self->op;
    const struct layout *layout = self->request.layout;
    self->place.length = 0;
    if (op->plan->lock.count > 0) {
        TRY(append_sort_key(self, record));
    } else if (op->plan->path.key != 0) {
        arena_reset(&op->scratch);
        struct value *values = ARENA_ARRAY(&op->scratch, struct value, layout->column_count + 1);
        TRY_ALLOC(values);
        TRY(layout_read_key(layout, op->run->diag, record, op->plan->path.key, values));
        TRY(index_key_make(txn_backend(op->run->txn), &self->place, layout, op->plan->path.key, values));
    }
    return buffer_append_slice(&self->place, record->key);
}

static int hold_back(struct lock_op *self, const struct record *record)
{
    TRY(find_place(self, record));
    size_t length = self->place.length;
    struct moved_row *row = malloc(sizeof *row + length + record->row.length);
    TRY_ALLOC(row);
    *row = (struct moved_row){ .place = slice_of(row->bytes, length), .record = *record };
    row->record.key.data = (char *)memcpy(row->bytes, self->place.data, length) + length - record->key.length;
    row->record.row.data = memcpy(row->bytes + length, record->row.data, record->row.length);
    return heap_push(&self->moved, row);
}

static int lock_found_row(struct lock_op *self, const struct record *found, bool *holds)
{
    struct op *op = &self->op;
    struct txn *txn = op->run->txn;
    if (op->plan->change == NULL)
        TRY(lock_table(txn_locker(txn), self->request.layout, TABLE_HOLD));
    if (op->run->cursor_locks.number != 0) {
        lock_set_cursor(txn_locker(txn), op->run->cursor_locks.number);
        self->request.scope = SCOPE_CURSOR;
        op->run->cursor_locks.are_held = true;
    }
    struct record latest;
    self->request.key = found->key;
    self->request.found = found;
    self->seen = snapshot_read_point(op->run->snapshot);
    int status = lock_row(txn, &self->request, &self->copy, &latest);
    if (op->plan->path.source == op->run->plan->bound->cursor.source)
        op->run->position.seen = self->seen;
    *holds = status == STATUS_OK;
    if (status != STATUS_OK || (latest.commit == found->commit && found->commit != 0))
        return end_is_ok(status);
    TRY(run_load_row(op->run, &op->plan->path, &latest));
    TRY(op_test(op, holds));
    if (!*holds)
        return unlock_last_row(txn, self->request.layout, latest.key);
    *holds = op->plan->change != NULL || latest.commit == 0 || op->plan->path.is_row_lookup;
    return *holds ? STATUS_OK : hold_back(self, &latest);
}

/* Loads the first row that was held back, if its turn has come, or else the row that the scan has found. */
static int load_next_in_order(struct lock_op *self)
{
    struct op *op = &self->op;
    const struct moved_row *first = self->moved.count > 0 ? self->moved.items[0] : NULL;
    if (first != NULL && self->scan_status == STATUS_OK)
        TRY(find_place(self, &self->found));
    self->gave_moved_row =
        first != NULL &&
        (self->scan_status != STATUS_OK || place_comes_first(self, first->place, buffer_slice(&self->place)));
    if (self->gave_moved_row)
        return run_load_row(op->run, &op->plan->path, &first->record);
    TRY(self->scan_status);
    self->scan_status = STATUS_AGAIN;
    return run_load_row(op->run, &op->plan->path, &self->found);
}

/* An entry is the record, and then the bytes of its row. */
static int sort_rows(struct lock_op *self)
{
    struct op *op = &self->op;
    int status;
    sorter_begin(&self->sorter, SIZE_MAX);
    while ((status = op_next(op->input)) == STATUS_OK) {
        struct record record = op->run->records[op->plan->path.source->index];
        TRY(find_place(self, &record));
        self->copy.length = 0;
        TRY(buffer_append(&self->copy, &record, sizeof record));
        TRY(buffer_append_slice(&self->copy, record.row));
        TRY(sorter_add(&self->sorter, buffer_slice(&self->place), buffer_slice(&self->copy)));
    }
    TRY(end_is_ok(status));
    self->is_sorted = true;
    return sorter_finish(&self->sorter);
}

static int next_sorted_row(struct lock_op *self)
{
    struct slice place;
    struct slice entry;
    struct record record;
    if (!self->is_sorted)
        TRY(sort_rows(self));
    TRY(sorter_next(&self->sorter, &place, &entry));
    memcpy(&record, entry.data, sizeof record);
    record.key = slice_from(place, place.length - record.key.length);
    record.row = slice_from(entry, sizeof record);
    return run_load_row(self->op.run, &self->op.plan->path, &record);
}

static int advance(struct lock_op *self)
{
    struct op *op = &self->op;
    if (self->gave_moved_row)
        heap_pop(&self->moved);
    self->gave_moved_row = false;
    if (self->scan_status == STATUS_AGAIN) {
        int status = op->plan->lock.count > 0 ? next_sorted_row(self) : op_next(op->input);
        if (self->moved.count == 0 || (status != STATUS_OK && status != STATUS_END))
            return status;
        self->scan_status = status;
        self->found = op->run->records[op->plan->path.source->index];
    }
    return load_next_in_order(self);
}

static int lock_next(struct op *op)
{
    struct lock_op *self = (struct lock_op *)op;
    const struct record *found = &op->run->records[op->plan->path.source->index];
    for (bool holds = false; !holds;) {
        TRY(advance(self));
        if (self->gave_moved_row) {
            holds = true;
        } else if (self->takes_locks) {
            TRY(lock_found_row(self, found, &holds));
        } else {
            bool is_held;
            TRY(lock_row_is_held(op->run->txn, self->request.layout, found, &is_held));
            holds = !is_held;
        }
    }
    return STATUS_OK;
}

static void lock_close(struct op *op)
{
    sorter_free(&((struct lock_op *)op)->sorter);
}

static void lock_destroy(struct op *op)
{
    struct lock_op *self = (struct lock_op *)op;
    heap_free(&self->moved);
    buffer_free(&self->place);
    buffer_free(&self->copy);
}

const struct op_class lock_rows_class = {
    .size = sizeof(struct lock_op),
    .create = lock_create,
    .open = lock_open,
    .next = lock_next,
    .close = lock_close,
    .destroy = lock_destroy,
};
