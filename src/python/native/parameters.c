/* Python's values as parameters. Numbers, strings and bytes are taken here; mxengine.values.adapt spells the
 * rest. */
#include <stdio.h>
#include <string.h>

#include "mxengine.h"
#include "python/native/native.h"

/* One value, in a form that can be read without the GIL. Its bytes belong to an object that is kept. */
struct cell {
    enum mx_type_kind kind;
    enum mx_array_kind form; /* MX_ARRAY_NONE for NULL */
    union {
        int64_t integer;
        double real;
        const char *bytes;
    };
    size_t length;
};

/* Rows of values. */
struct table {
    struct cell *cells;
    int width;
    int row_count;
    PyObject *kept; /* a list, or NULL */
};

static bool read_bytes(PyObject *value, struct cell *cell)
{
    Py_ssize_t length = 0;
    cell->form = PyBytes_Check(value) ? MX_ARRAY_BLOB : MX_ARRAY_TEXT;
    if (cell->form == MX_ARRAY_BLOB) {
        cell->bytes = PyBytes_AS_STRING(value);
        length = PyBytes_GET_SIZE(value);
    } else if ((cell->bytes = PyUnicode_AsUTF8AndSize(value, &length)) == NULL &&
               PyErr_ExceptionMatches(PyExc_UnicodeError)) {
        PyErr_Clear();
        raise_error(-8433, "22021", "A string has a lone surrogate, which is not Unicode.");
    }
    cell->length = (size_t)length;
    return cell->bytes != NULL;
}

/* Takes over the reference. */
static bool keep(struct table *table, PyObject *object)
{
    if (object != NULL && table->kept == NULL)
        table->kept = PyList_New(0);
    bool is_kept = object != NULL && table->kept != NULL && PyList_Append(table->kept, object) == 0;
    Py_XDECREF(object);
    return is_kept;
}

static bool read_cell(struct table *table, PyObject *value, struct cell *cell)
{
    int overflow = 1;
    *cell = (struct cell){ 0 };
    if (value == Py_None)
        return true;
    if (PyLong_Check(value) && !PyBool_Check(value)) {
        *cell = (struct cell){ MX_TYPE_LARGEINT, MX_ARRAY_INT64,
                               .integer = PyLong_AsLongLongAndOverflow(value, &overflow) };
        if (overflow == 0)
            return true;
    } else if (PyFloat_Check(value)) {
        *cell = (struct cell){ MX_TYPE_DOUBLE, MX_ARRAY_DOUBLE, .real = PyFloat_AS_DOUBLE(value) };
        return true;
    } else if (PyUnicode_Check(value) || PyBytes_Check(value)) {
        cell->kind = PyBytes_Check(value) ? MX_TYPE_BLOB : MX_TYPE_VARCHAR;
        return read_bytes(value, cell);
    }
    PyObject *adapted = PyObject_CallOneArg(imports.adapt, value);
    PyObject *spelling = NULL;
    int kind = 0;
    if (!keep(table, adapted) || !PyArg_ParseTuple(adapted, "iO", &kind, &spelling))
        return false;
    cell->kind = (enum mx_type_kind)kind;
    return read_bytes(spelling, cell);
}

/* The rows are tuples, which no other thread can change. */
static bool read_table(struct table *table, PyObject *const *rows)
{
    table->cells = PyMem_Calloc((size_t)table->row_count * (size_t)table->width, sizeof *table->cells);
    if (table->cells == NULL)
        return PyErr_NoMemory() != NULL;
    struct cell *cell = table->cells;
    for (int row = 0; row < table->row_count; row++) {
        Py_ssize_t count = PyTuple_Size(rows[row]);
        char message[96];
        if (count >= 0 && count != table->width) {
            (void)snprintf(message, sizeof message, "The statement has %d parameter(s), and is given %zd.",
                           table->width, count);
            raise_error(-15019, "07001", message);
        }
        if (count != table->width)
            return false;
        for (int i = 0; i < table->width; i++) {
            if (!read_cell(table, PyTuple_GET_ITEM(rows[row], i), cell++))
                return false;
        }
    }
    return true;
}

static void free_table(struct table *table)
{
    PyMem_Free(table->cells);
    Py_XDECREF(table->kept);
}

static int bind(mx_stmt *handle, int param, const struct cell *cell)
{
    switch (cell->form) {
    case MX_ARRAY_INT64:
        return mx_bind_int64(handle, param, cell->integer);
    case MX_ARRAY_DOUBLE:
        return mx_bind_double(handle, param, cell->real);
    case MX_ARRAY_TEXT:
        return mx_bind_text(handle, param, cell->bytes, cell->length);
    case MX_ARRAY_BLOB:
        return mx_bind_blob(handle, param, cell->bytes, cell->length);
    default:
        return mx_bind_null(handle, param);
    }
}

/* A NULL has the kind of the value before it, so that it does not have the statement compiled again. */
static int execute_row(struct statement *statement, const struct table *table)
{
    for (int i = 0; i < table->width; i++) {
        if (table->cells[i].form != MX_ARRAY_NONE)
            statement->kinds[i] = table->cells[i].kind;
    }
    int code =
        table->width == 0 ? MX_OK : mx_expect_params(statement->handle, statement->kinds, table->width);
    for (int i = 0; code == MX_OK && i < table->width; i++)
        code = bind(statement->handle, i, &table->cells[i]);
    return code == MX_OK ? mx_execute(statement->handle) : code;
}

bool parameters_execute(struct statement *statement, PyObject *values)
{
    struct table table = { .width = mx_param_count(statement->handle), .row_count = 1 };
    bool succeeded = read_table(&table, &values);
    if (succeeded) {
        release_gil(statement->connection);
        succeeded = retake_gil(statement->connection, execute_row(statement, &table));
    }
    free_table(&table);
    return succeeded;
}

/* ---- Rowsets ---- */

static bool fits_arrays(const struct statement *statement, const mx_array *arrays, const struct cell *row,
                        int width)
{
    for (int i = 0; i < width; i++) {
        if (row[i].form != MX_ARRAY_NONE && arrays[i].kind != MX_ARRAY_NONE &&
            (row[i].form != arrays[i].kind || row[i].kind != statement->kinds[i]))
            return false;
    }
    return true;
}

/* Fills the arrays with the rows from `first` on for as long as each column keeps to one kind. Gives their
 * number. */
static int fill_arrays(struct statement *statement, const struct table *table, int first, mx_array *arrays)
{
    int count = 0;
    for (int i = 0; i < table->width; i++)
        arrays[i].kind = MX_ARRAY_NONE;
    for (; first + count < table->row_count; count++) {
        const struct cell *row = table->cells + (size_t)(first + count) * (size_t)table->width;
        if (!fits_arrays(statement, arrays, row, table->width))
            break;
        for (int i = 0; i < table->width; i++) {
            memcpy((int64_t *)arrays[i].values + count, &row[i].integer, sizeof(int64_t));
            arrays[i].lengths[count] = row[i].length;
            arrays[i].is_null[count] = row[i].form == MX_ARRAY_NONE;
            if (row[i].form != MX_ARRAY_NONE) {
                arrays[i].kind = row[i].form;
                statement->kinds[i] = row[i].kind;
            }
        }
    }
    for (int i = 0; i < table->width; i++)
        arrays[i].kind = arrays[i].kind == MX_ARRAY_NONE ? MX_ARRAY_INT64 : arrays[i].kind;
    return count;
}

static int execute_rowsets(struct statement *statement, const struct table *table, mx_array *arrays,
                           int64_t *row_count)
{
    int code = MX_OK;
    for (int first = 0, count = 0; code == MX_OK && first < table->row_count; first += count) {
        count = fill_arrays(statement, table, first, arrays);
        code = mx_expect_params(statement->handle, statement->kinds, table->width);
        if (code == MX_OK)
            code = mx_execute_rows(statement->handle, arrays, table->width, count);
        *row_count += mx_row_count(statement->connection->handle);
    }
    return code;
}

bool parameters_execute_many(struct statement *statement, PyObject *rows, int64_t *row_count)
{
    Py_ssize_t count = PyTuple_Size(rows);
    if (count < 0)
        return false;
    struct table table = { .width = mx_param_count(statement->handle), .row_count = (int)count };
    mx_array *arrays = arrays_create(table.width, table.row_count);
    bool succeeded = arrays != NULL && read_table(&table, PySequence_Fast_ITEMS(rows));
    if (succeeded) {
        release_gil(statement->connection);
        succeeded = retake_gil(statement->connection, execute_rowsets(statement, &table, arrays, row_count));
    }
    PyMem_Free(arrays);
    free_table(&table);
    return succeeded;
}
