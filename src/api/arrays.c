/* The public calls that execute from, and fetch into, a program's arrays. */
#include "api/columns.h"
#include "session/rowset.h"

static bool holds_bytes(const mx_array *array)
{
    return array->kind == MX_ARRAY_TEXT || array->kind == MX_ARRAY_BLOB;
}

static int check_arrays(mx_stmt *stmt, const char *noun, int wanted, const mx_array *arrays, int count)
{
    struct diag *diag = &stmt->conn->diag;
    if (count != wanted)
        return diag_error(diag, ERR_MISUSE, "There are %d array(s) for the statement's %d %s(s).", count,
                          wanted, noun);
    if (arrays == NULL && count > 0)
        return diag_error(diag, ERR_MISUSE, "The pointer to the arrays is NULL.");
    for (int i = 0; i < count; i++) {
        if ((unsigned)arrays[i].kind > MX_ARRAY_BLOB)
            return diag_error(diag, ERR_MISUSE, "Array %d is of an unknown kind (%d).", i,
                              (int)arrays[i].kind);
        if (arrays[i].kind != MX_ARRAY_NONE && arrays[i].values == NULL)
            return diag_error(diag, ERR_MISUSE, "Array %d has no values.", i);
        if (arrays[i].kind == MX_ARRAY_BLOB && arrays[i].lengths == NULL)
            return diag_error(diag, ERR_MISUSE, "Array %d is of BLOBs, so it needs lengths.", i);
    }
    return STATUS_OK;
}

static int bind_bytes(mx_stmt *stmt, int param, const mx_array *array, int row)
{
    struct type type = type_of(array->kind == MX_ARRAY_TEXT ? TYPE_VARCHAR : TYPE_BLOB);
    const char *bytes = array->kind == MX_ARRAY_TEXT ? ((const char **)array->values)[row]
                                                     : ((const void **)array->values)[row];
    if (bytes == NULL && array->lengths == NULL)
        return diag_error(&stmt->conn->diag, ERR_MISUSE,
                          "Array %d has a NULL pointer. For an SQL NULL, set is_null.", param);
    return parameter_bind(stmt, param, &type,
                          value_bytes(bytes, array->lengths != NULL ? array->lengths[row] : strlen(bytes)));
}

static int bind_element(mx_stmt *stmt, int param, const mx_array *array, int row)
{
    struct type type = type_of(array->kind == MX_ARRAY_DOUBLE ? TYPE_DOUBLE : TYPE_LARGEINT);
    if (array->is_null != NULL && array->is_null[row])
        return parameter_bind(stmt, param, &type, value_null());
    if (holds_bytes(array))
        return bind_bytes(stmt, param, array, row);
    if (array->kind == MX_ARRAY_DOUBLE)
        return parameter_bind(stmt, param, &type, value_real(((double *)array->values)[row]));
    int64_t number =
        array->kind == MX_ARRAY_INT32 ? ((int32_t *)array->values)[row] : ((int64_t *)array->values)[row];
    return parameter_bind(stmt, param, &type, value_exact(number));
}

static int bind_row(void *context, mx_stmt *stmt, int row)
{
    const mx_array *arrays = context;
    for (int param = 0; param < mx_param_count(stmt); param++) {
        if (arrays[param].kind != MX_ARRAY_NONE)
            TRY(bind_element(stmt, param, &arrays[param], row));
    }
    return STATUS_OK;
}

static int execute_rows(mx_stmt *stmt, const mx_array *params, int param_count, int row_count)
{
    TRY(call_begin(stmt->conn));
    TRY(check_arrays(stmt, "parameter", mx_param_count(stmt), params, param_count));
    if (row_count < 0)
        return diag_error(&stmt->conn->diag, ERR_MISUSE, "A rowset cannot have %d rows.", row_count);
    return rowset_execute(stmt, &(struct rowset){ row_count, bind_row, (void *)params });
}

int mx_execute_rows(mx_stmt *stmt, const mx_array *params, int param_count, int row_count)
{
    return stmt == NULL ? MX_MISUSE
                        : call_end(stmt->conn, execute_rows(stmt, params, param_count, row_count));
}

static int store_bytes(mx_stmt *stmt, int column, const mx_array *array, int row)
{
    struct slice bytes;
    if (array->kind == MX_ARRAY_TEXT) {
        TRY(column_text(stmt, column, &bytes));
        ((const char **)array->values)[row] = bytes.data;
    } else {
        TRY(column_bytes(stmt, column, &bytes));
        ((const void **)array->values)[row] = bytes.data;
    }
    if (array->lengths != NULL)
        array->lengths[row] = bytes.length;
    return STATUS_OK;
}

static int store_number(mx_stmt *stmt, int column, const mx_array *array, int row)
{
    static const enum type_kind kinds[] = {
        [MX_ARRAY_INT32] = TYPE_INTEGER, [MX_ARRAY_INT64] = TYPE_LARGEINT, [MX_ARRAY_DOUBLE] = TYPE_DOUBLE
    };
    struct value number;
    TRY(column_number(stmt, column, kinds[array->kind], &number));
    if (array->kind == MX_ARRAY_INT32)
        ((int32_t *)array->values)[row] = (int32_t)number.exact;
    else if (array->kind == MX_ARRAY_INT64)
        ((int64_t *)array->values)[row] = (int64_t)number.exact;
    else
        ((double *)array->values)[row] = number.real;
    return STATUS_OK;
}

static int store_element(mx_stmt *stmt, int column, const mx_array *array, int row)
{
    const struct type *type;
    bool is_null = column_value(stmt, column, &type).is_null;
    if (array->is_null != NULL)
        array->is_null[row] = is_null;
    else if (is_null)
        return diag_error(&stmt->conn->diag, ERR_NO_INDICATOR,
                          "Column %s is NULL, and its array has no is_null.", mx_column_name(stmt, column));
    return holds_bytes(array) ? store_bytes(stmt, column, array, row)
                              : store_number(stmt, column, array, row);
}

static int store_row(void *context, mx_stmt *stmt, int row)
{
    const mx_array *arrays = context;
    for (int column = 0; column < mx_column_count(stmt); column++) {
        if (arrays[column].kind != MX_ARRAY_NONE)
            TRY(store_element(stmt, column, &arrays[column], row));
    }
    return STATUS_OK;
}

static int fetch_rows(mx_stmt *stmt, const struct rowset *rows, int column_count, bool may_wait,
                      int *row_count)
{
    TRY(call_begin(stmt->conn));
    if (row_count == NULL)
        return diag_error(&stmt->conn->diag, ERR_MISUSE, "The pointer for the number of rows is NULL.");
    if (rows->size < 1)
        return diag_error(&stmt->conn->diag, ERR_MISUSE, "A rowset cannot be fetched into %d rows.",
                          rows->size);
    TRY(check_arrays(stmt, "column", mx_column_count(stmt), rows->context, column_count));
    return rowset_fetch(stmt, rows, may_wait, row_count);
}

static int fetch_call(mx_stmt *stmt, const struct rowset *rows, int column_count, bool may_wait,
                      int *row_count)
{
    if (row_count != NULL)
        *row_count = 0;
    return stmt == NULL ? MX_MISUSE
                        : call_end(stmt->conn, fetch_rows(stmt, rows, column_count, may_wait, row_count));
}

int mx_fetch_rows(mx_stmt *stmt, const mx_array *columns, int column_count, int capacity, int *row_count)
{
    return fetch_call(stmt, &(struct rowset){ capacity, store_row, (void *)columns }, column_count, true,
                      row_count);
}

int mx_try_fetch_rows(mx_stmt *stmt, const mx_array *columns, int column_count, int capacity, int *row_count)
{
    return fetch_call(stmt, &(struct rowset){ capacity, store_row, (void *)columns }, column_count, false,
                      row_count);
}
