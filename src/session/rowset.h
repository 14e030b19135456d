/* Many rows in one call, from and to whatever the caller keeps them in. The public calls use these for
 * arrays, and embedded SQL for host variables. They are parts of a call: call_begin comes before, and
 * call_end after.
 *
 * An error from a row's function fails the call as the engine's own would. Its condition is given the row. */
#ifndef SESSION_ROWSET_H
#define SESSION_ROWSET_H

#include "session/statement.h"

struct rowset {
    int size;
    int (*each)(void *context, mx_stmt *stmt, int row);
    void *context;
};

/* Runs a change without RETURNING once for each row, as one statement. `each` binds, with parameter_bind. */
int rowset_execute(mx_stmt *stmt, const struct rowset *rows);

/* Opens a query's cursor on the rows that it gives for each of at least one row; see
 * exec/program/param_sets.h. `each` binds, and is called during fetches too, so `rows` must last as long as
 * the cursor. */
int rowset_open(mx_stmt *stmt, const struct rowset *rows);

/* One fetch of up to rows->size rows. `each` reads the row that the cursor is on, with column_value. */
int rowset_fetch(mx_stmt *stmt, const struct rowset *rows, bool may_wait, int *fetched);

/* If `status` is an error, says that it concerns this row. Returns `status`. */
int rowset_note_row(mx_stmt *stmt, int row, int status);

#endif
