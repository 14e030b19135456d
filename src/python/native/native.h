/* mxengine._native: the engine's connections and statements as Python objects. mxengine/_native.pyi describes
 * them.
 *
 * Each method claims its connection, and releases the GIL round every call that may wait. A second claim
 * fails, so neither another thread nor a signal handler can enter the engine meanwhile. */
#ifndef PYTHON_NATIVE_NATIVE_H
#define PYTHON_NATIVE_NATIVE_H

#define PY_SSIZE_T_CLEAN

#include <Python.h>
#include <structmember.h>

#include "mxengine.h"

struct connection {
    PyObject base;
    mx_conn *handle; /* NULL once it is closed, which frees its statements */
    bool is_claimed;
    PyThreadState *thread; /* that has released the GIL */
    mx_stmt **orphans;     /* dropped while it was claimed, and freed at the next claim */
    size_t orphan_count;
};

/* Room for a rowset, and what its columns become. */
struct result {
    uint64_t signature; /* of their names and types */
    int count;
    int capacity;
    mx_array *arrays;
    PyObject *layout; /* what mxengine.values.describe gives, or NULL */
};

struct statement {
    PyObject base;
    struct connection *connection;
    mx_stmt *handle;
    bool is_polled;
    enum mx_type_kind *kinds; /* that its parameters have last had */
    PyObject *names;          /* of its parameters */
    int kind;
    unsigned traits;
    struct result result;
};

/* What the extension takes from the package's Python. */
struct imports {
    PyObject *error_for;
    PyObject *warn;
    PyObject *adapt;
    PyObject *describe;
    unsigned long main_thread;
};

extern struct imports imports;
extern PyTypeObject connection_type;
extern PyTypeObject statement_type;

/* Whatever gives false or NULL here has raised an exception. */

/* connection.c */
void *raise_error(int code, const char *sqlstate, const char *message);
bool connection_claim(struct connection *connection);
void connection_free_statement(struct connection *connection, mx_stmt *handle);

static inline void release_gil(struct connection *connection)
{
    connection->thread = PyEval_SaveThread();
}

/* Takes the GIL back after a call that gave `code`, and raises its error or gives its warnings. */
bool retake_gil(struct connection *connection, int code);

/* NULL for a string that is none, or has a NUL. */
const char *sql_text(PyObject *sql);

/* statement.c. It takes over the handle. */
PyObject *statement_create(struct connection *connection, mx_stmt *handle, bool is_polled);

/* parameters.c: runs the statement for a tuple of values, or for a tuple of such. The connection is claimed.
 */
bool parameters_execute(struct statement *statement, PyObject *values);
bool parameters_execute_many(struct statement *statement, PyObject *rows, int64_t *row_count);

/* result.c. Arrays of any kind, in one block from PyMem_Malloc. */
mx_array *arrays_create(int count, int capacity);

/* The first is for after each execution. */
bool result_describe(struct result *result, const mx_stmt *handle);
bool result_reserve(struct result *result, const mx_stmt *handle, int capacity);
PyObject *result_rows(const struct result *result, const mx_stmt *handle, int row_count);
void result_free(struct result *result);

#endif
