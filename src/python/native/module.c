/* The extension's module: its types, and the engine's lists. */
#include "mxengine.h"
#include "python/native/native.h"

struct imports imports;

static PyObject *reserved_words(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    PyObject *words = PyList_New(0);
    const char *word;
    bool is_reserved;
    for (int i = 0; words != NULL && (word = mx_keyword(i, &is_reserved)) != NULL; i++) {
        PyObject *text = PyUnicode_FromString(word);
        if (text == NULL || (is_reserved && PyList_Append(words, text) < 0))
            Py_CLEAR(words);
        Py_XDECREF(text);
    }
    return words;
}

static bool import_from(const char *module_name, const char *name, PyObject **object)
{
    PyObject *module = PyImport_ImportModule(module_name);
    *object = module == NULL ? NULL : PyObject_GetAttrString(module, name);
    Py_XDECREF(module);
    return *object != NULL;
}

static PyObject *note_main_thread(PyObject *module, PyObject *ident)
{
    (void)module;
    imports.main_thread = PyLong_AsUnsignedLong(ident);
    return PyErr_Occurred() != NULL ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    { "reserved_words", reserved_words, METH_NOARGS, NULL },
    { "note_main_thread", note_main_thread, METH_O, NULL },
    { 0 },
};

static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "mxengine._native", .m_size = -1,
                                  .m_methods = functions };

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(bugprone-reserved-identifier) */

PyMODINIT_FUNC PyInit__native(void)
{
    if (!import_from("mxengine.errors", "error_for", &imports.error_for) ||
        !import_from("mxengine.errors", "warn", &imports.warn) ||
        !import_from("mxengine.values", "adapt", &imports.adapt) ||
        !import_from("mxengine.values", "describe", &imports.describe))
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module != NULL &&
        (PyModule_AddType(module, &connection_type) < 0 || PyModule_AddType(module, &statement_type) < 0 ||
         PyModule_AddStringConstant(module, "version", mx_version()) < 0))
        Py_CLEAR(module);
    return module;
}
