/* Names and values as SQL that gives them back exactly. */
#ifndef SHELL_DUMP_LITERAL_H
#define SHELL_DUMP_LITERAL_H

#include "shell/shell.h"

/* Where SQL goes, and how long its current statement has become. */
struct dump_text {
    struct output *out;
    size_t length;
};

void dump_put(struct dump_text *text, const char *sql);

/* Always in quotes, so that no later keyword can change its meaning. */
void dump_put_name(struct dump_text *text, const char *name);

/* The literal for a column of the current row. False if the value could not be had; see the diagnostics. */
bool dump_put_value(struct dump_text *text, mx_stmt *row, int column);

#endif
