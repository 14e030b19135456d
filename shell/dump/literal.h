/* Names and values as SQL that gives them back exactly. */
#ifndef SHELL_DUMP_LITERAL_H
#define SHELL_DUMP_LITERAL_H

#include "shell/core/shell.h"

enum {
    LITERAL_GROWTH = 5 /* the most bytes of a literal for one of its value */
};

/* Where SQL goes, and how much of it has. */
struct dump_text {
    struct output *out;
    size_t length;
};

void dump_put(struct dump_text *text, const char *sql);

/* Always in quotes, so that no later keyword can change its meaning. */
void dump_put_name(struct dump_text *text, const char *name);

/* The literal for some of the text of a string or a BLOB, as mx_column_text gives it. */
void dump_put_string(struct dump_text *text, bool is_blob, const char *bytes, size_t length);

/* The literal for a column of the current row. False if the value could not be had; see the diagnostics. */
bool dump_put_value(struct dump_text *text, mx_stmt *row, int column);

#endif
