/* --dump: the database as an SQL script that makes it again. */
#ifndef SHELL_DUMP_DUMP_H
#define SHELL_DUMP_DUMP_H

#include "shell/core/shell.h"

/* Writes the script to standard output. Its COMMIT is written only if all else was. */
enum exit_status dump_run(struct shell *shell);

#endif
