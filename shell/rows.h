/* Carrying a cursor's rows to standard output. */
#ifndef SHELL_ROWS_H
#define SHELL_ROWS_H

#include "shell/shell.h"

/* Prints the rows of an open cursor, and says in *count how many. It closes the cursor only if every row was
 * written; otherwise the caller's mx_free gives back those that are not acknowledged. */
enum outcome rows_print(struct shell *shell, mx_stmt *stmt, int64_t *count);

#endif
