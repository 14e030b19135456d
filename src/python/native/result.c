/* Fetched rowsets as Python's rows. Numbers, strings and bytes are made here; for the rest,
 * mxengine.values.describe gives a function of their text. */
#include "mxengine.h"
#include "python/native/native.h"

/* The members of a layout. */
enum {
    LAYOUT_ROW_TYPE = 1,
    LAYOUT_CONVERTERS
};

mx_array *arrays_create(int count, int capacity)
{
    size_t cells = (size_t)count * (size_t)capacity;
    mx_array *arrays = PyMem_Malloc((size_t)count * sizeof *arrays +
                                    cells * (sizeof(int64_t) + sizeof(size_t) + sizeof(bool)));
    if (arrays == NULL)
        return (mx_array *)PyErr_NoMemory();
    int64_t *values = (int64_t *)(arrays + count);
    size_t *lengths = (size_t *)(values + cells);
    bool *nulls = (bool *)(lengths + cells);
    for (size_t i = 0, first = 0; i < (size_t)count; i++, first += (size_t)capacity)
        arrays[i] = (mx_array){ MX_ARRAY_NONE, values + first, lengths + first, nulls + first };
    return arrays;
}

/* DDL can change a statement's columns. */
static uint64_t signature_of(const mx_stmt *handle)
{
    uint64_t signature = 1;
    for (int i = 0; i < mx_column_count(handle); i++) {
        const char *texts[] = { mx_column_name(handle, i), mx_column_type(handle, i)->sql };
        for (size_t n = 0; n < Py_ARRAY_LENGTH(texts); n++) {
            do
                signature = (signature ^ (unsigned char)*texts[n]) * UINT64_C(0x100000001b3);
            while (*texts[n]++ != '\0');
        }
    }
    return signature;
}

static PyObject *list_columns(const mx_stmt *handle)
{
    PyObject *columns = PyTuple_New(mx_column_count(handle));
    for (int i = 0; columns != NULL && i < mx_column_count(handle); i++) {
        const mx_type *type = mx_column_type(handle, i);
        PyObject *column =
            Py_BuildValue("siiiiii", mx_column_name(handle, i), type->kind, type->length, type->precision,
                          type->scale_varies ? -1 : type->scale, type->nullable, type->first_field);
        PyTuple_SET_ITEM(columns, i, column);
        if (column == NULL)
            Py_CLEAR(columns);
    }
    return columns;
}

bool result_describe(struct result *result, const mx_stmt *handle)
{
    uint64_t signature = signature_of(handle);
    if (mx_column_count(handle) == 0 || signature == result->signature)
        return true;
    result_free(result);
    result->layout = PyObject_CallFunction(imports.describe, "(N)", list_columns(handle));
    if (result->layout == NULL)
        return false;
    result->signature = signature;
    result->count = mx_column_count(handle);
    return true;
}

static PyObject *converter_of(const struct result *result, int column)
{
    return PyTuple_GET_ITEM(PyTuple_GET_ITEM(result->layout, LAYOUT_CONVERTERS), column);
}

static enum mx_array_kind form_of(enum mx_type_kind kind)
{
    if (kind == MX_TYPE_REAL || kind == MX_TYPE_DOUBLE)
        return MX_ARRAY_DOUBLE;
    if (kind >= MX_TYPE_BOOLEAN && kind <= MX_TYPE_DECIMAL)
        return MX_ARRAY_INT64;
    return kind == MX_TYPE_BLOB ? MX_ARRAY_BLOB : MX_ARRAY_TEXT;
}

bool result_reserve(struct result *result, const mx_stmt *handle, int capacity)
{
    if (capacity <= result->capacity)
        return true;
    mx_array *arrays = arrays_create(result->count, capacity);
    if (arrays == NULL)
        return false;
    PyMem_Free(result->arrays);
    result->arrays = arrays;
    result->capacity = capacity;
    for (int i = 0; i < result->count; i++)
        arrays[i].kind =
            converter_of(result, i) != Py_None ? MX_ARRAY_TEXT : form_of(mx_column_type(handle, i)->kind);
    return true;
}

static PyObject *make_value(const struct result *result, const mx_stmt *handle, int column, int row)
{
    const mx_array *array = &result->arrays[column];
    if (array->is_null[row])
        Py_RETURN_NONE;
    if (array->kind == MX_ARRAY_DOUBLE)
        return PyFloat_FromDouble(((const double *)array->values)[row]);
    if (array->kind == MX_ARRAY_INT64) {
        int64_t integer = ((const int64_t *)array->values)[row];
        return (uint64_t)integer <= 1 && mx_column_type(handle, column)->kind == MX_TYPE_BOOLEAN
                   ? PyBool_FromLong(integer)
                   : PyLong_FromLongLong(integer);
    }
    const char *bytes = ((const char **)array->values)[row];
    if (array->kind == MX_ARRAY_BLOB)
        return PyBytes_FromStringAndSize(bytes, (Py_ssize_t)array->lengths[row]);
    PyObject *value = PyUnicode_FromStringAndSize(bytes, (Py_ssize_t)array->lengths[row]);
    if (value != NULL && converter_of(result, column) != Py_None)
        Py_SETREF(value, PyObject_CallOneArg(converter_of(result, column), value));
    return value;
}

/* The collector need not visit a row that holds no container. */
static PyObject *make_row(const struct result *result, const mx_stmt *handle, int row)
{
    PyTypeObject *type = (PyTypeObject *)PyTuple_GET_ITEM(result->layout, LAYOUT_ROW_TYPE);
    PyObject *made = type->tp_alloc(type, result->count);
    bool has_container = false;
    for (int i = 0; made != NULL && i < result->count; i++) {
        PyObject *value = make_value(result, handle, i, row);
        PyTuple_SET_ITEM(made, i, value);
        if (value == NULL)
            Py_CLEAR(made);
        else
            has_container |= PyType_IS_GC(Py_TYPE(value));
    }
    if (made != NULL && !has_container)
        PyObject_GC_UnTrack(made);
    return made;
}

PyObject *result_rows(const struct result *result, const mx_stmt *handle, int row_count)
{
    PyObject *rows = PyList_New(row_count);
    for (int i = 0; rows != NULL && i < row_count; i++) {
        PyObject *row = make_row(result, handle, i);
        PyList_SET_ITEM(rows, i, row);
        if (row == NULL)
            Py_CLEAR(rows);
    }
    return rows;
}

void result_free(struct result *result)
{
    PyMem_Free(result->arrays);
    Py_XDECREF(result->layout);
    *result = (struct result){ 0 };
}
