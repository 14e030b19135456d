/* A prepared statement and its cursor, as a Python object. */
#include "mxengine.h"
#include "python/native/native.h"

enum {
    LARGEST_ROWSET = 1024
};

static PyObject *parameter_names(const mx_stmt *handle)
{
    PyObject *names = PyTuple_New(mx_param_count(handle));
    for (int i = 0; names != NULL && i < mx_param_count(handle); i++) {
        PyObject *name = Py_BuildValue("z", mx_param_name(handle, i));
        PyTuple_SET_ITEM(names, i, name);
        if (name == NULL)
            Py_CLEAR(names);
    }
    return names;
}

PyObject *statement_create(struct connection *connection, mx_stmt *handle, bool is_polled)
{
    struct statement *statement = (struct statement *)statement_type.tp_alloc(&statement_type, 0);
    if (statement == NULL) {
        (void)mx_free(handle);
        return NULL;
    }
    statement->connection = (struct connection *)Py_NewRef((PyObject *)connection);
    statement->handle = handle;
    statement->is_polled = is_polled;
    statement->kind = (int)mx_statement_kind(handle);
    statement->traits = mx_statement_traits(handle);
    statement->names = parameter_names(handle);
    statement->kinds = PyMem_Calloc((size_t)mx_param_count(handle), sizeof *statement->kinds);
    if (statement->names != NULL && statement->kinds != NULL)
        return (PyObject *)statement;
    Py_DECREF(statement);
    return PyErr_NoMemory();
}

static void destroy(PyObject *self)
{
    struct statement *statement = (struct statement *)self;
    connection_free_statement(statement->connection, statement->handle);
    result_free(&statement->result);
    PyMem_Free(statement->kinds);
    Py_XDECREF(statement->names);
    Py_DECREF(statement->connection);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *execute(PyObject *self, PyObject *values)
{
    struct statement *statement = (struct statement *)self;
    if (!connection_claim(statement->connection))
        return NULL;
    bool succeeded =
        parameters_execute(statement, values) && result_describe(&statement->result, statement->handle);
    statement->connection->is_claimed = false;
    return succeeded ? PyLong_FromLongLong(mx_row_count(statement->connection->handle)) : NULL;
}

static PyObject *execute_many(PyObject *self, PyObject *rows)
{
    struct statement *statement = (struct statement *)self;
    int64_t row_count = 0;
    if (!connection_claim(statement->connection))
        return NULL;
    bool succeeded = parameters_execute_many(statement, rows, &row_count);
    statement->connection->is_claimed = false;
    return succeeded ? PyLong_FromLongLong(row_count) : NULL;
}

/* A row that was taken and cannot be given must not be committed. */
static PyObject *fetch_rows(struct statement *statement, int capacity)
{
    struct result *result = &statement->result;
    int row_count = 0;
    if (!result_reserve(result, statement->handle, capacity))
        return NULL;
    release_gil(statement->connection);
    int code = (statement->is_polled ? mx_try_fetch_rows : mx_fetch_rows)(
        statement->handle, result->arrays, result->count, capacity, &row_count);
    PyObject *rows = NULL;
    if (retake_gil(statement->connection, code))
        rows = code == MX_WOULD_WAIT ? Py_NewRef(Py_None) : result_rows(result, statement->handle, row_count);
    if (rows == NULL && row_count > 0 && (statement->traits & MX_TAKES_ROWS) != 0)
        (void)mx_abort_transaction(statement->connection->handle);
    return rows;
}

static PyObject *fetch(PyObject *self, PyObject *most)
{
    struct statement *statement = (struct statement *)self;
    long capacity = PyLong_AsLong(most);
    if ((capacity == -1 && PyErr_Occurred() != NULL) || !connection_claim(statement->connection))
        return NULL;
    PyObject *rows = fetch_rows(statement, (int)Py_MAX(1, Py_MIN(capacity, LARGEST_ROWSET)));
    statement->connection->is_claimed = false;
    return rows;
}

/* These two keep the GIL and raise nothing, since a finalizer may call them at any moment. */
static PyObject *call_if_idle(PyObject *self, int (*call)(mx_stmt *handle))
{
    const struct statement *statement = (struct statement *)self;
    const struct connection *connection = statement->connection;
    return PyBool_FromLong(connection->handle != NULL && !connection->is_claimed &&
                           call(statement->handle) == MX_OK);
}

static PyObject *close_cursor(PyObject *self, PyObject *unused)
{
    (void)unused;
    return call_if_idle(self, mx_close_cursor);
}

static PyObject *stop_waiting(PyObject *self, PyObject *unused)
{
    (void)unused;
    return call_if_idle(self, mx_stop_waiting);
}

static PyObject *rows_allowed(PyObject *self, PyObject *unused)
{
    (void)unused;
    const struct statement *statement = (struct statement *)self;
    if (!connection_claim(statement->connection))
        return NULL;
    statement->connection->is_claimed = false;
    return PyLong_FromLongLong(mx_rows_allowed(statement->handle));
}

static PyMethodDef methods[] = {
    { "execute", execute, METH_O, NULL },
    { "execute_many", execute_many, METH_O, NULL },
    { "fetch", fetch, METH_O, NULL },
    { "close_cursor", close_cursor, METH_NOARGS, NULL },
    { "stop_waiting", stop_waiting, METH_NOARGS, NULL },
    { "rows_allowed", rows_allowed, METH_NOARGS, NULL },
    { 0 },
};

static PyMemberDef members[] = {
    { "names", T_OBJECT, offsetof(struct statement, names), READONLY, NULL },
    { "kind", T_INT, offsetof(struct statement, kind), READONLY, NULL },
    { "traits", T_UINT, offsetof(struct statement, traits), READONLY, NULL },
    { "layout", T_OBJECT, offsetof(struct statement, result.layout), READONLY, NULL },
    { 0 },
};

PyTypeObject statement_type = {
    .ob_base.ob_base.ob_refcnt = 1,
    .tp_name = "mxengine._native.Statement",
    .tp_basicsize = sizeof(struct statement),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = destroy,
    .tp_methods = methods,
    .tp_members = members,
};
