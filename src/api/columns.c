/* The public calls that describe a query's columns, and read them in the row that the cursor is on. */
#include "api/columns.h"

#include "value/exact.h"

int mx_column_count(const mx_stmt *stmt)
{
    return stmt == NULL ? 0 : statement_column_count(stmt);
}

static bool has_column(const mx_stmt *stmt, int column)
{
    return column >= 0 && column < mx_column_count(stmt);
}

const char *mx_column_name(const mx_stmt *stmt, int column)
{
    return has_column(stmt, column) ? stmt->program->bound->columns[column].name : NULL;
}

const char *mx_column_heading(const mx_stmt *stmt, int column)
{
    return has_column(stmt, column) ? stmt->program->bound->columns[column].heading : NULL;
}

const mx_type *mx_column_type(const mx_stmt *stmt, int column)
{
    return has_column(stmt, column) ? &stmt->column_types[column] : NULL;
}

/* Getters leave the diagnostics alone unless they fail, so a failure takes the place of what is there. */
static struct diag *diag_for_failure(mx_stmt *stmt)
{
    diag_forget_error(&stmt->conn->diag);
    return &stmt->conn->diag;
}

static bool has_cell(mx_stmt *stmt, int column)
{
    if (stmt == NULL)
        return false;
    if (!has_column(stmt, column))
        diag_add(diag_for_failure(stmt), -ERR_MISUSE, NO_SPAN,
                 "There is no column %d: the statement has %d, counted from 0.", column,
                 mx_column_count(stmt));
    else if (stmt->state != CURSOR_ON_ROW)
        diag_add(diag_for_failure(stmt), -ERR_NO_CURRENT_ROW, NO_SPAN, "The cursor is not on a row.");
    return has_column(stmt, column) && stmt->state == CURSOR_ON_ROW;
}

static int refuse_type(mx_stmt *stmt, int column, const char *wanted)
{
    return diag_error(diag_for_failure(stmt), ERR_BAD_CAST,
                      "Column %s is of type %s, not %s. Read it as text.", mx_column_name(stmt, column),
                      mx_column_type(stmt, column)->sql, wanted);
}

bool mx_column_is_null(mx_stmt *stmt, int column)
{
    const struct type *type;
    return has_cell(stmt, column) && column_value(stmt, column, &type).is_null;
}

int column_number(mx_stmt *stmt, int column, enum type_kind kind, struct value *number)
{
    const struct type *type;
    struct type wanted = type_of(kind);
    *number = column_value(stmt, column, &type);
    if (number->is_null) {
        *number = kind == TYPE_DOUBLE ? value_real(0) : value_exact(0);
        return STATUS_OK;
    }
    if ((kind != TYPE_DOUBLE && type->kind == TYPE_BOOLEAN) ||
        (kind == TYPE_LARGEINT && type_is_fixed(type) && type->scale == 0 && exact_is_small(number->exact)))
        return STATUS_OK;
    if (!type_is_number(type))
        return refuse_type(stmt, column, "a number");
    struct diag diag;
    diag_clear(&diag);
    int status = value_convert(&diag, &stmt->row_arena, CONVERT_CAST, type, &wanted, number);
    if (status != STATUS_OK)
        diag_add(diag_for_failure(stmt), status, NO_SPAN, "%s",
                 diag_failed(&diag) ? diag.conditions[0].message : "");
    return status;
}

int64_t mx_column_int64(mx_stmt *stmt, int column)
{
    struct value number;
    return has_cell(stmt, column) && column_number(stmt, column, TYPE_LARGEINT, &number) == STATUS_OK
               ? (int64_t)number.exact
               : 0;
}

double mx_column_double(mx_stmt *stmt, int column)
{
    struct value number;
    return has_cell(stmt, column) && column_number(stmt, column, TYPE_DOUBLE, &number) == STATUS_OK
               ? number.real
               : 0;
}

static int keep(mx_stmt *stmt, struct slice bytes, struct slice *kept)
{
    TRY_ALLOC(kept->data = arena_strndup(&stmt->row_arena, bytes.data, bytes.length));
    kept->length = bytes.length;
    return STATUS_OK;
}

int column_text(mx_stmt *stmt, int column, struct slice *text)
{
    const struct type *type;
    struct value value = column_value(stmt, column, &type);
    *text = slice_of(NULL, 0);
    if (value.is_null)
        return STATUS_OK;
    if (type_is_text(type) || type->kind == TYPE_JSON)
        return keep(stmt, value.bytes, text);
    if (type_representation(type) != AS_BYTES) {
        struct value_text formatted = value_text(type, &value);
        return keep(stmt, slice_of(formatted.text, formatted.length), text);
    }
    struct buffer hex = { 0 };
    int status = value_format(&hex, type, &value);
    if (status == STATUS_OK)
        status = keep(stmt, buffer_slice(&hex), text);
    buffer_free(&hex);
    return status;
}

int column_bytes(mx_stmt *stmt, int column, struct slice *bytes)
{
    const struct type *type;
    struct value value = column_value(stmt, column, &type);
    *bytes = slice_of(NULL, 0);
    if (value.is_null)
        return STATUS_OK;
    return type_representation(type) == AS_BYTES ? keep(stmt, value.bytes, bytes)
                                                 : refuse_type(stmt, column, "a BLOB or a string");
}

typedef int column_reader(mx_stmt *stmt, int column, struct slice *bytes);

static const char *read_cell(mx_stmt *stmt, int column, column_reader *read, size_t *length)
{
    struct slice bytes = { 0 };
    if (has_cell(stmt, column) && read(stmt, column, &bytes) == STATUS_NO_MEMORY)
        call_end(stmt->conn, STATUS_NO_MEMORY);
    if (length != NULL)
        *length = bytes.length;
    return bytes.data;
}

const char *mx_column_text(mx_stmt *stmt, int column, size_t *length)
{
    return read_cell(stmt, column, column_text, length);
}

const void *mx_column_blob(mx_stmt *stmt, int column, size_t *length)
{
    return read_cell(stmt, column, column_bytes, length);
}
