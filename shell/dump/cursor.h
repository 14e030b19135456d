/* Running the queries from which a dump is written. A function that gives false has reported why, unless the
 * cause is an interrupt or a failure of the output. */
#ifndef SHELL_DUMP_CURSOR_H
#define SHELL_DUMP_CURSOR_H

#include "shell/core/shell.h"

/* A query, and whether it is on a row. The caller frees the statement, whatever the result. */
struct dump_cursor {
    mx_stmt *stmt;
    bool has_row;
};

/* Whether to go on after a call of the library. */
bool dump_succeeded(struct shell *shell, int code);
bool dump_out_of_memory(struct shell *shell);

/* These leave the cursor on its first row, if there is one. dump_start is for one that is prepared. */
bool dump_query(struct shell *shell, const char *sql, struct dump_cursor *cursor);
bool dump_start(struct shell *shell, struct dump_cursor *cursor);

bool dump_advance(struct shell *shell, struct dump_cursor *cursor);

#endif
