/* Carrying a cursor's rows to standard output. */
#ifndef SHELL_SQL_ROWS_H
#define SHELL_SQL_ROWS_H

#include "shell/core/shell.h"

/* Before the execution of a statement for rows_print: has its rows committed as they are delivered. */
void rows_choose_acknowledgement(struct shell *shell, mx_stmt *stmt);

/* Prints the rows of an open cursor, and says in *count how many. It closes the cursor only if every row was
 * written; otherwise the caller's mx_free gives back those that are not acknowledged. */
enum outcome rows_print(struct shell *shell, mx_stmt *stmt, int64_t *count);

/* Whether LIST_COUNT stops a query that has printed so many rows. Its status line then says so. */
bool rows_limit_reached(const struct shell *shell, int64_t count);

/* FETCH: moves an open cursor, and prints that row as a result of its own. *count is 1, or 0 if there was
 * none. The cursor is left as it is, unless a dequeued row cannot be written: that aborts the transaction. */
enum outcome rows_fetch(struct shell *shell, mx_stmt *stmt, int64_t *count);

/* Writes the cursor's current row as one line of JSON. False if memory ran out. */
bool rows_write_json(struct output *out, mx_stmt *stmt);

#endif
