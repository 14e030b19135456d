/* Sizing the columns of a table from its first rows, which are held back for the purpose. */
#ifndef SHELL_FORMAT_LOOKAHEAD_H
#define SHELL_FORMAT_LOOKAHEAD_H

#include "shell/format/format.h"

/* A zeroed one is empty. */
struct lookahead {
    struct held_row *first;
    struct held_row *last;
    size_t rows;
    size_t bytes;
};

/* Copies the current row. False if there is no room for it. */
bool lookahead_hold(struct lookahead *lookahead, const struct result *result);

/* Fits the columns to the rows held, prints those, and forgets them. The current row is lost. */
void lookahead_release(struct lookahead *lookahead, struct output *out, const struct format *format,
                       struct result *result);

#endif
