/* A query's columns: what they are, and their values in the row that the cursor is on. */
#include "api/statement.h"

int mx_column_count(const mx_stmt *stmt)
{
    return stmt == NULL || stmt->program == NULL ? 0 : stmt->program->bound->column_count;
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

static bool find_cell(mx_stmt *stmt, int column, const struct type **type, struct value *value)
{
    if (stmt == NULL)
        return false;
    if (!has_column(stmt, column)) {
        diag_add(diag_for_failure(stmt), -ERR_MISUSE, NO_SPAN,
                 "There is no column %d: the statement has %d, counted from 0.", column,
                 mx_column_count(stmt));
        return false;
    }
    if (stmt->state != CURSOR_ON_ROW) {
        diag_add(diag_for_failure(stmt), -ERR_NO_CURRENT_ROW, NO_SPAN, "The cursor is not on a row.");
        return false;
    }
    int slot = stmt->program->bound->columns[column].slot;
    *type = &stmt->program->bound->slots[slot].type;
    *value = stmt->program->run->slots[slot];
    return true;
}

bool mx_column_is_null(mx_stmt *stmt, int column)
{
    const struct type *type;
    struct value value;
    return find_cell(stmt, column, &type, &value) && value.is_null;
}

/* False for NULL too. */
static bool find_number(mx_stmt *stmt, int column, enum type_kind kind, struct value *value)
{
    const struct type *type;
    if (!find_cell(stmt, column, &type, value) || value->is_null)
        return false;
    if (kind == TYPE_LARGEINT && (type->kind == TYPE_BOOLEAN || type->kind == TYPE_INTEGER))
        return true;
    if (!type_is_number(type)) {
        diag_add(diag_for_failure(stmt), -ERR_BAD_CAST, NO_SPAN,
                 "Column %s is of type %s, not a number. Read it with mx_column_text.",
                 mx_column_name(stmt, column), type_name(type).text);
        return false;
    }
    struct type wanted = type_of(kind);
    struct diag diag;
    diag_clear(&diag);
    int status = value_convert(&diag, &stmt->row_arena, CONVERT_CAST, type, &wanted, value);
    if (status != STATUS_OK)
        diag_add(diag_for_failure(stmt), status, NO_SPAN, "%s",
                 diag_failed(&diag) ? diag.conditions[0].message : "");
    return status == STATUS_OK;
}

int64_t mx_column_int64(mx_stmt *stmt, int column)
{
    struct value value;
    return find_number(stmt, column, TYPE_LARGEINT, &value) ? (int64_t)value.exact : 0;
}

double mx_column_double(mx_stmt *stmt, int column)
{
    struct value value;
    return find_number(stmt, column, TYPE_DOUBLE, &value) ? value.real : 0;
}

static const char *text_of(mx_stmt *stmt, const struct type *type, const struct value *value, size_t *length)
{
    if (type_is_text(type)) {
        *length = value->bytes.length;
        return arena_strndup(&stmt->row_arena, value->bytes.data, *length);
    }
    if (type->kind != TYPE_BLOB) {
        struct value_text text = value_text(type, value);
        *length = text.length;
        return arena_strndup(&stmt->row_arena, text.text, *length);
    }
    struct buffer hex = { 0 };
    bool is_formatted = value_format(&hex, type, value) == STATUS_OK;
    const char *text = is_formatted ? arena_strndup(&stmt->row_arena, hex.data, hex.length) : NULL;
    *length = hex.length;
    buffer_free(&hex);
    return text;
}

const char *mx_column_text(mx_stmt *stmt, int column, size_t *length)
{
    const struct type *type;
    struct value value;
    size_t size = 0;
    const char *text = NULL;
    if (find_cell(stmt, column, &type, &value) && !value.is_null) {
        text = text_of(stmt, type, &value, &size);
        if (text == NULL)
            call_end(stmt->conn, STATUS_NO_MEMORY);
    }
    if (length != NULL)
        *length = text == NULL ? 0 : size;
    return text;
}
