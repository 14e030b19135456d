/* The INSERT statements of a dump. */
#ifndef SHELL_DUMP_INSERT_H
#define SHELL_DUMP_INSERT_H

#include "shell/core/shell.h"

/* Writes statements that put the rows of `source`, in their order and with any SYSKEY, into `target`. The two
 * are SQL, for FROM and INSERT INTO. For a change log, `log_items` is the rest of the select list; else NULL.
 * False on failure, as in cursor.h. */
bool dump_rows(struct shell *shell, const char *source, const char *target, const char *log_items);

#endif
