/* ROWSET(...) as a table: the elements of its arrays become the rows of one parameter, as func/rowset.c reads
 * them. */
#include <limits.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "esql/runtime/call.h"
#include "esql/runtime/host.h"
#include "mxesql.h"
#include "value/row.h"
#include "value/type.h"
#include "value/value.h"

/* The rows that the table has: as its own size says, or else INPUT SIZE, or else its shortest array. */
static int count_rows(struct esql_call *call, const struct hosts *table, int *rows)
{
    const struct host *size = table->items;
    const struct mx_esql_variable *given = size->form == MX_ESQL_CONSTANT && size->variable->precision == 0
                                               ? call->arguments->input_size
                                               : size->variable;
    *rows = table->rows;
    if (given != NULL)
        TRY(host_read_count(call->thread, call->diag, given, "The size of a ROWSET", 0, INT_MAX, rows));
    if (*rows <= table->rows)
        return STATUS_OK;
    return diag_error(call->diag, ERR_ROWSET_SIZE,
                      "The size of a ROWSET is %d, and its shortest array has %d elements.", *rows,
                      table->rows);
}

static int encode_rows(struct esql_call *call, const struct hosts *table, struct buffer *row,
                       struct buffer *rows)
{
    int width = table->count - 1;
    int row_count;
    struct type *types = ARENA_ARRAY(&call->thread->scratch, struct type, width);
    struct value *values = ARENA_ARRAY(&call->thread->scratch, struct value, width);
    TRY_ALLOC(types);
    TRY_ALLOC(values);
    TRY(count_rows(call, table, &row_count));
    for (int element = 0; element < row_count; element++) {
        for (int i = 0; i < width; i++) {
            types[i] = table->items[i + 1].type;
            TRY(host_read(call->diag, &table->items[i + 1], element, &values[i]));
            TRY(host_check_text(call->diag, &types[i], &values[i]));
        }
        row->length = 0;
        TRY(row_encode(row, types, values, width));
        TRY(buffer_append_counted(rows, buffer_slice(row)));
    }
    return STATUS_OK;
}

/* The first of the table's hosts is its size. That comes to hold the rows, and the others NULL. */
static int pack(struct esql_call *call, const struct hosts *table)
{
    struct cell *cells = ARENA_ARRAY(&call->thread->scratch, struct cell, 2);
    TRY_ALLOC(cells);
    struct buffer row = { 0 };
    struct buffer rows = { 0 };
    int status = encode_rows(call, table, &row, &rows);
    table->items[0].type = type_of(TYPE_BLOB);
    cells[0].value = value_bytes(rows.length > 0 ? rows.data : "", rows.length);
    cells[1].value = value_null();
    if (status == STATUS_OK)
        status = value_keep(&call->thread->scratch, &table->items[0].type, &cells[0].value);
    for (int i = 0; i < table->count; i++)
        table->items[i].cell = &cells[i > 0];
    buffer_free(&row);
    buffer_free(&rows);
    return status;
}

int rowset_tables_pack(struct esql_call *call, bool *has_table)
{
    const struct hosts *inputs = &call->io.inputs;
    for (int i = 0; i < inputs->count; i++) {
        if ((inputs->items[i].variable->form & MX_ESQL_TABLE_SIZE) == 0)
            continue;
        struct hosts table = { &inputs->items[i], 1, 0 };
        while (i + table.count < inputs->count &&
               (table.items[table.count].variable->form & MX_ESQL_TABLE_COLUMN) != 0) {
            hosts_limit_rows(&table, table.items[table.count].variable->rows);
            hosts_limit_rows(&table, table.items[table.count++].variable->indicator_rows);
        }
        *has_table = true;
        TRY(pack(call, &table));
    }
    return STATUS_OK;
}
