/* What only a terminal sees: colour and the status line. Neither reaches a file, a pipe or the log. */
#ifndef SHELL_SCREEN_H
#define SHELL_SCREEN_H

#include "shell/shell.h"

enum colour {
    COLOUR_NONE,
    COLOUR_ERROR,
    COLOUR_WARNING
};

/* For all that is written to the output from now on. */
void screen_colour(struct output *output, enum colour colour);

/* mx_fetch, with a status line for as long as a stream waits. Standard output must have been flushed, at the
 * end of a line. */
int screen_fetch(struct shell *shell, mx_stmt *stmt, int64_t rows_so_far);

#endif
