/* What operators do with their run: notice cancellation, load a stored row into the slots, and name a row
 * in an error. */
#include "exec/run/run.h"

#include "txn/table/layout.h"
#include "txn/txn.h"

enum {
    TICKS_PER_CHECK = 1024
};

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
        return short_row_bytes(row, layout_field(layout, column), &value->bytes);
    int64_t number;
    if (!row_stores_plain_integer(type) || !short_row_integer(row, layout_field(layout, column), &number))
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

void run_name_row(struct run *run, const struct source *source)
{
    const struct layout *layout = &source->table->layout;
    diag_append(run->diag, "The row of %s has %s.", layout->name,
                layout_describe_key(layout, run->diag, 0, &run->slots[source->first_slot]).text);
}
