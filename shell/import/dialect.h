/* Telling how a file is written from its start, its name, and the columns that its header should name. */
#ifndef SHELL_IMPORT_DIALECT_H
#define SHELL_IMPORT_DIALECT_H

#include "shell/import/record.h"
#include "shell/import/table.h"

/* For an input that has just been started. */
struct dialect dialect_find(const struct input *input, const struct table *table);

#endif
