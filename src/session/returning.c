/* The rows of INSERT, UPDATE or DELETE ... RETURNING. The change is finished when it is executed, whether
 * or not anyone fetches, so its rows are kept in a spool. */
#include "session/cursor.h"
#include "session/wait.h"

struct returned_row {
    struct type *types;
    struct value *values;
    struct buffer bytes;
};

static int keep_row(mx_stmt *stmt, struct returned_row *row)
{
    const struct bound_statement *bound = stmt->program->bound;
    for (int i = 0; i < bound->column_count; i++) {
        row->types[i] = bound->slots[bound->columns[i].slot].type;
        row->values[i] = stmt->program->run->slots[bound->columns[i].slot];
    }
    row->bytes.length = 0;
    TRY(row_encode(&row->bytes, row->types, row->values, bound->column_count));
    return spool_append(&stmt->returned, buffer_slice(&row->bytes));
}

int returning_collect(mx_stmt *stmt)
{
    struct arena *arena = &stmt->program->run->execution;
    struct returned_row row = { 0 };
    TRY_ALLOC(row.types = ARENA_ARRAY(arena, struct type, statement_column_count(stmt)));
    TRY_ALLOC(row.values = ARENA_ARRAY(arena, struct value, statement_column_count(stmt)));
    spool_clear(&stmt->returned);
    int status = STATUS_OK;
    while (status == STATUS_OK && (status = wait_for_row(stmt->program, NULL)) == STATUS_OK)
        status = keep_row(stmt, &row);
    buffer_free(&row.bytes);
    return end_is_ok(status);
}

int returning_next(mx_stmt *stmt)
{
    const struct bound_statement *bound = stmt->program->bound;
    struct slice bytes;
    struct row_reader reader;
    stmt->conn->row_count = stmt->program->run->tally.changed;
    TRY(spool_next(&stmt->returned, &bytes));
    bool is_whole = row_open(&reader, bytes);
    for (int i = 0; is_whole && i < bound->column_count; i++) {
        int slot = bound->columns[i].slot;
        is_whole = row_field(&reader, i, &bound->slots[slot].type, &stmt->program->run->slots[slot]);
    }
    return is_whole ? STATUS_OK : diag_error(&stmt->conn->diag, ERR_IO, "A temporary file was damaged.");
}
