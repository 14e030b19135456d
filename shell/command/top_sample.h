/* One reading of INFORMATION_SCHEMA.TABLE_ACTIVITY and SUBSCRIPTIONS, and the rates since the one before. */
#ifndef SHELL_COMMAND_TOP_SAMPLE_H
#define SHELL_COMMAND_TOP_SAMPLE_H

#include <time.h>

#include "shell/core/shell.h"

enum figure {
    FIGURE_ROWS,
    FIGURE_HELD,
    FIGURE_PUBLISHED,
    FIGURE_CONSUMED,
    FIGURE_ROLLED_BACK,
    FIGURE_WAITING,
    FIGURE_CONSUMERS,
    FIGURE_SUBSCRIBERS,
    FIGURE_BYTES,
    FIGURE_COUNT
};

struct sampled_table {
    char *name; /* qualified as far as need be */
    int64_t figures[FIGURE_COUNT];
    bool has_rates;
    double rates[FIGURE_COUNT]; /* of growth, in a second */
};

/* A zeroed one is empty. Queues and channels come first, and the deepest first among them. */
struct sample {
    struct sampled_table *tables;
    size_t count;
    size_t capacity;
    char **overflowed; /* the names of the subscriptions that have passed their limits */
    size_t overflowed_count;
    time_t time;
    double monotonic_time;
};

double sample_clock(void); /* monotonic, in seconds */

/* Replaces the sample with a new one. Gives an SQLCODE, which the connection describes unless it is
 * MX_NO_MEMORY. *query starts as NULL, and is the caller's to free. */
int sample_take(mx_conn *conn, mx_stmt **query, struct sample *sample);
void sample_free(struct sample *sample);

#endif
