/* What only a terminal sees: colour, the status line and a full screen. None reaches a file, a pipe or the
 * log. */
#ifndef SHELL_CORE_SCREEN_H
#define SHELL_CORE_SCREEN_H

#include "shell/core/shell.h"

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

/* Takes the status line away, so that something can be written meanwhile, and puts it back. */
void screen_uncover(bool uncovers);

/* Switches standard output to a blank screen, and standard input to single keys. A resize then interrupts a
 * wait. False, with nothing done, unless both are a terminal that can do that. */
bool screen_enter_full(struct shell *shell);
void screen_leave_full(void);

/* Neither is 0. */
void screen_size(size_t *lines, size_t *columns);

/* For drawing on that screen. */
#define SCREEN_HOME "\033[H"
#define SCREEN_END_LINE "\033[K\n"
#define SCREEN_END_PAGE "\033[J"

/* From here on, a signal that stops or ends the shell first takes away what it has drawn, and Ctrl-Z waits
 * until the shell does not have the database locked. */
void screen_catch_signals(void);

#endif
