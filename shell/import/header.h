/* Finding a file's format, delimiter and header. What the user has said is never overruled. */
#ifndef SHELL_IMPORT_HEADER_H
#define SHELL_IMPORT_HEADER_H

#include "shell/import/record.h"
#include "shell/import/table.h"

/* Sets the dialect, and passes over the lines above the header. `titles` counts those that are not blank. */
bool header_find(struct records *records, const struct table *table, unsigned long *titles);

#endif
