/* What the C that mxsqlc writes calls at run time. A program needs only the last section, and mxsqlc(1).
 *
 * Compiled programs depend on these layouts and numbers, so none changes. A later version may add numbers,
 * flags and members at the end of a structure; `version` says which members a program has. A member that does
 * not apply is 0 or NULL.
 *
 * This is included ahead of a program's own text, so it includes nothing that reads a feature-test macro, and
 * names no parameters. */
#ifndef MX_ESQL_H
#define MX_ESQL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

#define MX_ESQL_VERSION 2

/* ---- Host variables ---- */

/* How a value is laid out. */
enum mx_esql_form {
    MX_ESQL_SIGNED = 1, /* an integer of `size` bytes; with a precision, NUMERIC, times 10 to the scale */
    MX_ESQL_UNSIGNED,
    MX_ESQL_FLOAT,     /* float or double, by `size` */
    MX_ESQL_DECIMAL,   /* char[precision + 2]: a sign, digits and a NUL */
    MX_ESQL_CHAR,      /* char[n + 1], padded with blanks; or a lone char */
    MX_ESQL_VARCHAR,   /* char[n + 1], ending at a NUL */
    MX_ESQL_COUNTED,   /* struct { short len; char val[n]; }, with n as the precision */
    MX_ESQL_DATETIME,  /* text in a char array, of the DATE, TIME, TIMESTAMP or INTERVAL in `sql_type` */
    MX_ESQL_ROW_INDEX, /* no variable, but the input that KEY BY names: the element's index, from 0 */
    MX_ESQL_CONSTANT   /* no variable, but the integer in `precision` */
};

/* Added to a form, for a variable that is more than one parameter or target. */
#define MX_ESQL_ROLES 0xF00
#define MX_ESQL_DESCRIPTOR 0x100   /* a string, alone in its list: the descriptor that stands for the list */
#define MX_ESQL_TABLE_SIZE 0x200   /* an input that begins ROWSET(...); the constant 0 if no size is given */
#define MX_ESQL_TABLE_COLUMN 0x400 /* one of the inputs that follow it */

/* The n of ROWSET [n]; or -1, which is refused, if that is too many. */
#define MX_ESQL_MOST_ROWS 1000000000
#define MX_ESQL_ROWS(array)                                                                                  \
    (sizeof(array) / sizeof((array)[0]) > MX_ESQL_MOST_ROWS ? -1 : (int)(sizeof(array) / sizeof((array)[0])))

struct mx_esql_variable {
    int form;
    int precision;
    int scale;
    const char *sql_type; /* as CAST takes it, such as "INTERVAL DAY(3) TO SECOND"; a constant */
    void *address;        /* an input is only read */
    size_t size;          /* of the variable, or of one element of a rowset */
    int rows;             /* n of ROWSET [n] */
    short *indicator;
    int indicator_rows;
};

/* ---- Statements ---- */

/* Beside each are the members that it uses. A cursor is described whole at its OPEN. */
enum mx_esql_kind {
    MX_ESQL_STATIC = 1,        /* sql, directives, inputs, sizes; outputs for INTO */
    MX_ESQL_OPEN,              /* cursor, flags, sql, directives, inputs, input_size */
    MX_ESQL_OPEN_PREPARED,     /* cursor, flags, prepared, inputs, input_size */
    MX_ESQL_FETCH,             /* cursor, outputs */
    MX_ESQL_CLOSE,             /* cursor */
    MX_ESQL_PREPARE,           /* prepared, text, directives */
    MX_ESQL_EXECUTE,           /* prepared, inputs, outputs, sizes */
    MX_ESQL_EXECUTE_IMMEDIATE, /* text, directives */
    MX_ESQL_DEALLOCATE,        /* prepared */
    MX_ESQL_DECLARE_PREPARED,  /* cursor, flags, prepared: for a cursor that a host variable names */
    MX_ESQL_OPEN_DECLARED,     /* cursor, inputs, input_size: opens that cursor */
    MX_ESQL_GET_DIAGNOSTICS,   /* items, outputs; condition for EXCEPTION */

    /* These have the descriptor's name as their text. */
    MX_ESQL_ALLOCATE_DESCRIPTOR, /* condition for WITH MAX */
    MX_ESQL_DEALLOCATE_DESCRIPTOR,
    MX_ESQL_DESCRIBE_INPUT,  /* prepared */
    MX_ESQL_DESCRIBE_OUTPUT, /* prepared */
    MX_ESQL_GET_DESCRIPTOR,  /* items, outputs; condition for VALUE */
    MX_ESQL_SET_DESCRIPTOR,  /* items, inputs; condition for VALUE */

    /* A compound statement is a run of these. After a step has failed or found no row, the others do nothing,
     * and the end gives the outcome. */
    MX_ESQL_BEGIN_COMPOUND,
    MX_ESQL_STEP, /* as MX_ESQL_STATIC */
    MX_ESQL_TEST, /* the same, with no outputs; it gives 0 if its query has a row */
    MX_ESQL_END_COMPOUND
};

#define MX_ESQL_WITH_HOLD 1U

/* The items of GET DIAGNOSTICS: those of the statement, then those of a condition. Then those of a
 * descriptor, and of one of its values. */
enum mx_esql_item {
    MX_ESQL_NUMBER = 1,
    MX_ESQL_MORE,
    MX_ESQL_COMMAND_FUNCTION,
    MX_ESQL_DYNAMIC_FUNCTION,
    MX_ESQL_ROW_COUNT,
    MX_ESQL_LAST_SYSKEY,

    MX_ESQL_CONDITION_NUMBER = 100,
    MX_ESQL_RETURNED_SQLSTATE,
    MX_ESQL_SQLCODE,
    MX_ESQL_MESSAGE_TEXT,
    MX_ESQL_MESSAGE_LENGTH,
    MX_ESQL_MESSAGE_OCTET_LENGTH,
    MX_ESQL_CATALOG_NAME,
    MX_ESQL_SCHEMA_NAME,
    MX_ESQL_TABLE_NAME,
    MX_ESQL_COLUMN_NAME,
    MX_ESQL_CONSTRAINT_NAME,
    MX_ESQL_CURSOR_NAME,
    MX_ESQL_CLASS_ORIGIN,
    MX_ESQL_SUBCLASS_ORIGIN,
    MX_ESQL_ROW_NUMBER,
    MX_ESQL_NSK_CODE,

    MX_ESQL_COUNT = 200,
    MX_ESQL_ROWSET_SIZE,

    MX_ESQL_TYPE = 300,
    MX_ESQL_DATETIME_CODE,
    MX_ESQL_LENGTH,
    MX_ESQL_OCTET_LENGTH,
    MX_ESQL_RETURNED_LENGTH,
    MX_ESQL_RETURNED_OCTET_LENGTH,
    MX_ESQL_PRECISION,
    MX_ESQL_LEADING_PRECISION,
    MX_ESQL_SCALE,
    MX_ESQL_NULLABLE,
    MX_ESQL_NAME,
    MX_ESQL_UNNAMED,
    MX_ESQL_VARIABLE_DATA,
    MX_ESQL_INDICATOR_DATA,
    MX_ESQL_VARIABLE_POINTER,
    MX_ESQL_INDICATOR_POINTER,
    MX_ESQL_ROWSET_VAR_LAYOUT_SIZE,
    MX_ESQL_ROWSET_IND_LAYOUT_SIZE
};

/* What the source says of one statement. It is static and constant: its address is its identity.
 *
 * Names are as SQL writes them, so in any case unless they are in double quotes. */
struct mx_esql_statement {
    int version; /* MX_ESQL_VERSION */
    int kind;
    unsigned flags;
    const void *module; /* an address that stands for the source file, which owns the names that it spells */
    const char *sql;    /* without INTO and ROWSET FOR; its parameter i is inputs[i] */

    /* The CONTROL QUERY DEFAULT, SET CATALOG and SET SCHEMA statements in force at its place, in the order
     * of the source, and then NULL. The last two stand for DECLARE CATALOG and DECLARE SCHEMA. */
    const char *const *directives;

    const char *cursor;   /* also that of WHERE CURRENT OF, which stays in `sql` */
    const char *prepared; /* the name that PREPARE gives */
    const int *items;     /* one for each output, or in SET DESCRIPTOR for each input */
};

/* The host variables of one execution. */
struct mx_esql_arguments {
    const struct mx_esql_variable *inputs;
    int input_count;
    const struct mx_esql_variable *outputs;
    int output_count;

    /* Strings. These names are the thread's own, and any source file may use them. */
    const struct mx_esql_variable *cursor; /* in place of the statement's */
    const struct mx_esql_variable *prepared;
    const struct mx_esql_variable *text; /* or NULL, and then the statement's `sql` is the text */

    /* Integers. */
    const struct mx_esql_variable *input_size;
    const struct mx_esql_variable *output_size;
    const struct mx_esql_variable *condition; /* from 1 */
};

/* Runs a statement on the thread's connection, and gives its SQLCODE: 0, 100, a warning's number or an
 * error's negated. `sqlstate` has room for five characters and a NUL. It and `arguments` may be NULL. */
int mx_esql_run(const struct mx_esql_statement * /*statement*/,
                const struct mx_esql_arguments * /*arguments*/, char * /*sqlstate*/);

/* ---- For programs ---- */

/* The connection of the calling thread, which is opened if it has none, for use with mxengine.h: to give to
 * mx_cancel, say. NULL if it cannot be opened; GET DIAGNOSTICS says why. The thread owns it until it ends.
 * Never close it. */
struct mx_conn *mx_esql_connection(void);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
