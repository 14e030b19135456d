/* A row's number of fields tells how old it is, and so which of its former types each column had. */
#include "catalog/former_row.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "txn/table/layout.h"
#include "value/retype.h"
#include "value/row.h"
#include "value/value.h"

static int first_change_since(const struct column *column, int field_count)
{
    int first = 0;
    while (first < column->former_count && column->former[first].field_count < field_count)
        first++;
    return column->field < field_count ? first : column->former_count;
}

static int read_column(const struct table *table, int position, const struct row_reader *reader,
                       struct diag *diag, struct arena *arena, struct value *value)
{
    const struct column *column = &table->columns[position];
    int change = first_change_since(column, reader->count);
    const struct type *type = change < column->former_count ? &column->former[change].type : &column->type;
    if (column->field >= reader->count)
        *value = column->absent == NULL ? value_null() : *column->absent;
    else if (!row_field(reader, column->field, type, value))
        return diag_error(diag, ERR_DAMAGED, "The database is damaged: a row of %s cannot be read.",
                          table->layout.name);
    while (change++ < column->former_count) {
        const struct type *next =
            change < column->former_count ? &column->former[change].type : &column->type;
        TRY(retype_value(diag, arena, type, next, value));
        type = next;
    }
    return STATUS_OK;
}

int former_row_upgrade(const struct table *table, struct diag *diag, struct arena *arena, struct slice *row)
{
    struct row_reader reader;
    if (table->former_field_count == 0 || !row_open(&reader, *row) ||
        reader.count > table->former_field_count)
        return STATUS_OK;
    struct value *values = ARENA_ARRAY(arena, struct value, table->layout.column_count);
    TRY_ALLOC(values);
    for (int i = 0; i < table->layout.column_count; i++)
        TRY(read_column(table, i, &reader, diag, arena, &values[i]));
    struct buffer bytes = { 0 };
    int status = layout_append_row(&bytes, &table->layout, values);
    row->length = bytes.length;
    return buffer_move_to_arena(&bytes, status, arena, &row->data);
}
