/* --dump: the database as an SQL script that makes it again. */
#ifndef SHELL_DUMP_H
#define SHELL_DUMP_H

#include "shell/shell.h"

/* Reports a directory that is missing, which opening would make into an empty database. NULL is the default.
 */
bool dump_finds_directory(struct shell *shell, const char *directory);

/* Writes the script to standard output. Its COMMIT is written only if all else was. */
enum exit_status dump_run(struct shell *shell);

#endif
