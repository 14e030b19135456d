/* One line on standard error that shows how far a load or another long task has come. It is drawn only on a
 * terminal, and leaves no trace. */
#ifndef SHELL_OUTPUT_PROGRESS_H
#define SHELL_OUTPUT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one draws nothing. */
struct progress {
    bool wanted;
    bool shown;
    int64_t total;    /* bytes; 0 if that is not known */
    int64_t began_at; /* of a run of activities, in milliseconds; or 0 */
    int64_t drawn_at; /* milliseconds */
};

void progress_start(struct progress *progress, int64_t total);

/* Draws at most ten times a second, unless a wait follows. */
void progress_show(struct progress *progress, int64_t done, int64_t rows, bool before_wait);

/* For a task that names its activities; it needs no progress_start. A short task draws nothing. */
void progress_show_activity(struct progress *progress, const char *activity, double fraction);
void progress_end_activities(struct progress *progress);

void progress_clear(struct progress *progress);

#endif
