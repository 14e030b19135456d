/* One line on standard error that shows how far a load has come. It is drawn only on a terminal, and leaves
 * no trace. */
#ifndef SHELL_PROGRESS_H
#define SHELL_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one draws nothing. */
struct progress {
    bool wanted;
    bool shown;
    int64_t total;    /* bytes; 0 if that is not known */
    int64_t drawn_at; /* milliseconds */
};

void progress_start(struct progress *progress, int64_t total);

/* Draws at most ten times a second, unless a wait follows. */
void progress_show(struct progress *progress, int64_t done, int64_t rows, bool before_wait);

void progress_clear(struct progress *progress);

#endif
