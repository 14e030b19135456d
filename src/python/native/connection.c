/* A connection as a Python object: claiming it, its errors, and signals during its waits. */
#include <string.h>

#include "mxengine.h"
#include "python/native/native.h"

static void raise_made(PyObject *error)
{
    if (error != NULL)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
}

void *raise_error(int code, const char *sqlstate, const char *message)
{
    raise_made(PyObject_CallFunction(imports.error_for, "iss", code, sqlstate, message));
    return NULL;
}

static void *raise_misuse(const char *message)
{
    char sqlstate[6];
    (void)mx_error_summary(MX_MISUSE, sqlstate, NULL);
    return raise_error(MX_MISUSE, sqlstate, message);
}

static bool check_idle(const struct connection *connection)
{
    if (connection->is_claimed)
        raise_misuse("The connection is in use by another thread, or by the call that a signal has "
                     "interrupted. Give each thread its own.");
    return !connection->is_claimed;
}

static bool check_usable(const struct connection *connection)
{
    if (connection->handle == NULL)
        raise_misuse("The connection is closed.");
    return connection->handle != NULL && check_idle(connection);
}

bool connection_claim(struct connection *connection)
{
    if (!check_usable(connection))
        return false;
    connection->is_claimed = true;
    while (connection->orphan_count > 0)
        (void)mx_free(connection->orphans[--connection->orphan_count]);
    return true;
}

/* Without memory to note it, the statement stays until the connection is closed. */
void connection_free_statement(struct connection *connection, mx_stmt *handle)
{
    if (connection->handle == NULL)
        return;
    if (!connection->is_claimed) {
        (void)mx_free(handle);
        return;
    }
    mx_stmt **orphans =
        PyMem_Realloc(connection->orphans, (connection->orphan_count + 1) * sizeof(mx_stmt *));
    if (orphans != NULL) {
        connection->orphans = orphans;
        orphans[connection->orphan_count++] = handle;
    }
}

/* Python runs the handlers of signals only in its main thread. One that raises ends the call. */
static bool handle_signals(void *context, enum mx_activity activity, int64_t blocker)
{
    (void)activity;
    (void)blocker;
    struct connection *connection = context;
    if (connection->thread == NULL || PyThread_get_thread_ident() != imports.main_thread)
        return true;
    PyEval_RestoreThread(connection->thread);
    bool goes_on = PyErr_Occurred() == NULL && PyErr_CheckSignals() == 0;
    release_gil(connection);
    return goes_on;
}

static bool give_warnings(const mx_conn *handle)
{
    for (int i = 0; i < mx_condition_count(handle); i++) {
        const mx_condition *condition = mx_condition_at(handle, i);
        PyObject *none = PyObject_CallFunction(imports.warn, "iss", condition->code, condition->sqlstate,
                                               condition->message);
        if (none == NULL)
            return false;
        Py_DECREF(none);
    }
    return true;
}

bool retake_gil(struct connection *connection, int code)
{
    PyEval_RestoreThread(connection->thread);
    connection->thread = NULL;
    if (PyErr_Occurred() != NULL) {
        mx_withdraw_cancel(connection->handle);
        return false;
    }
    if (code == MX_WOULD_WAIT || code >= 0)
        return code == MX_WOULD_WAIT || give_warnings(connection->handle);
    const mx_condition *error = mx_condition_at(connection->handle, 0);
    if (error == NULL)
        PyErr_NoMemory();
    else
        raise_made(PyObject_CallFunction(imports.error_for, "isszzz", code, error->sqlstate, error->message,
                                         error->table, error->column, error->constraint));
    return false;
}

const char *sql_text(PyObject *sql)
{
    const char *text = NULL;
    if (!PyUnicode_Check(sql))
        return raise_misuse("A statement must be a str.");
    return PyArg_Parse(sql, "s", &text) ? text : NULL;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)keywords;
    const char *directory = NULL;
    const char *options = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(args, "z#s", &directory, &length, &options))
        return NULL;
    if (directory != NULL && strlen(directory) != (size_t)length)
        return raise_misuse("The name of the directory has a NUL.");
    struct connection *connection = (struct connection *)type->tp_alloc(type, 0);
    if (connection == NULL)
        return NULL;
    release_gil(connection);
    int code = mx_open(directory, options, &connection->handle);
    if (retake_gil(connection, code))
        (void)mx_set_wait_handler(connection->handle, handle_signals, connection);
    else
        Py_CLEAR(connection);
    return (PyObject *)connection;
}

/* It is closed before the GIL is released, so no cancel can race with that. */
static void close_handle(struct connection *connection)
{
    mx_conn *handle = connection->handle;
    connection->handle = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    (void)mx_close(handle);
    PyEval_RestoreThread(thread);
}

static void destroy(PyObject *self)
{
    struct connection *connection = (struct connection *)self;
    close_handle(connection);
    PyMem_Free(connection->orphans);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *close_connection(PyObject *self, PyObject *unused)
{
    (void)unused;
    if (!check_idle((struct connection *)self))
        return NULL;
    close_handle((struct connection *)self);
    Py_RETURN_NONE;
}

static PyObject *run(PyObject *self, PyObject *sql)
{
    struct connection *connection = (struct connection *)self;
    const char *text = sql_text(sql);
    if (text == NULL || !connection_claim(connection))
        return NULL;
    release_gil(connection);
    bool succeeded = retake_gil(connection, mx_exec(connection->handle, text));
    connection->is_claimed = false;
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static PyObject *prepare(PyObject *self, PyObject *args)
{
    struct connection *connection = (struct connection *)self;
    PyObject *sql = NULL;
    int is_polled = 0;
    const char *text = PyArg_ParseTuple(args, "Op", &sql, &is_polled) ? sql_text(sql) : NULL;
    if (text == NULL || !connection_claim(connection))
        return NULL;
    mx_stmt *handle = NULL;
    release_gil(connection);
    int code = mx_prepare(connection->handle, text, MX_WITH_HOLD | (is_polled ? MX_POLLED : 0), &handle);
    PyObject *statement = NULL;
    if (retake_gil(connection, code))
        statement = statement_create(connection, handle, is_polled);
    else
        (void)mx_free(handle);
    connection->is_claimed = false;
    return statement;
}

static PyObject *abort_transaction(PyObject *self, PyObject *unused)
{
    (void)unused;
    struct connection *connection = (struct connection *)self;
    if (!connection_claim(connection))
        return NULL;
    release_gil(connection);
    bool succeeded = retake_gil(connection, mx_abort_transaction(connection->handle));
    connection->is_claimed = false;
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static PyObject *cancel(PyObject *self, PyObject *unused)
{
    (void)unused;
    mx_cancel(((struct connection *)self)->handle);
    Py_RETURN_NONE;
}

static PyObject *withdraw_cancel(PyObject *self, PyObject *unused)
{
    (void)unused;
    if (!check_idle((struct connection *)self))
        return NULL;
    mx_withdraw_cancel(((struct connection *)self)->handle);
    Py_RETURN_NONE;
}

static PyObject *get_descriptor(PyObject *self, PyObject *unused)
{
    (void)unused;
    struct connection *connection = (struct connection *)self;
    int descriptor = -1;
    if (!connection_claim(connection))
        return NULL;
    release_gil(connection);
    bool succeeded = retake_gil(connection, mx_poll_descriptor(connection->handle, &descriptor));
    connection->is_claimed = false;
    return succeeded ? PyLong_FromLong(descriptor) : NULL;
}

static PyObject *get_setting(PyObject *self, PyObject *name)
{
    const struct connection *connection = (struct connection *)self;
    const char *text = NULL;
    if (!PyArg_Parse(name, "s", &text) || !check_usable(connection))
        return NULL;
    return Py_BuildValue("z", mx_setting(connection->handle, text, NULL));
}

static PyObject *in_transaction(PyObject *self, void *unused)
{
    (void)unused;
    const struct connection *connection = (struct connection *)self;
    return check_usable(connection)
               ? PyBool_FromLong(mx_transaction_state(connection->handle) >= MX_TRANSACTION_OPEN)
               : NULL;
}

static PyObject *is_closed(PyObject *self, void *unused)
{
    (void)unused;
    return PyBool_FromLong(((struct connection *)self)->handle == NULL);
}

static PyMethodDef methods[] = {
    { "close", close_connection, METH_NOARGS, NULL },
    { "run", run, METH_O, NULL },
    { "prepare", prepare, METH_VARARGS, NULL },
    { "abort", abort_transaction, METH_NOARGS, NULL },
    { "setting", get_setting, METH_O, NULL },
    { "cancel", cancel, METH_NOARGS, NULL },
    { "withdraw_cancel", withdraw_cancel, METH_NOARGS, NULL },
    { "descriptor", get_descriptor, METH_NOARGS, NULL },
    { 0 },
};

static PyGetSetDef properties[] = {
    { .name = "in_transaction", .get = in_transaction },
    { .name = "closed", .get = is_closed },
    { 0 },
};

PyTypeObject connection_type = {
    .ob_base.ob_base.ob_refcnt = 1,
    .tp_name = "mxengine._native.Connection",
    .tp_basicsize = sizeof(struct connection),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = create,
    .tp_dealloc = destroy,
    .tp_methods = methods,
    .tp_getset = properties,
};
