/* The text that is being translated, and the messages about places in it. */
#ifndef ESQL_C_SOURCE_SOURCE_H
#define ESQL_C_SOURCE_SOURCE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"

struct source {
    const char *name;
    const char *text; /* without a byte-order mark; every line ends in \n, and a NUL follows the last */
    int length;
    int *line_starts;
    int line_count;
};

int source_load(struct source *source, struct arena *arena, const char *name, struct slice bytes);

/* Counts from 1. */
int source_line(const struct source *source, int offset);

/* Appends "name:line:column: error: message". The column counts characters, from 1. */
int source_describe(const struct source *source, const struct condition *condition, struct buffer *messages);

#endif
