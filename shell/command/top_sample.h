/* One reading of the views of INFORMATION_SCHEMA that TOP shows, and the rates since the one before. */
#ifndef SHELL_COMMAND_TOP_SAMPLE_H
#define SHELL_COMMAND_TOP_SAMPLE_H

#include <time.h>

#include "shell/core/shell.h"

enum figure {
    FIGURE_ROWS,
    FIGURE_HELD,
    FIGURE_OLDEST, /* in seconds, or -1 */
    FIGURE_PUBLISHED,
    FIGURE_CONSUMED,
    FIGURE_ROLLED_BACK,
    FIGURE_WAITING,
    FIGURE_UNCOMPUTABLE,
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
    char **notes; /* a line for each node, each subscription, and each of the rows held longest */
    size_t note_count;
    size_t headline_count; /* the first of them, which go above the tables: nodes, and overflowed
                              subscriptions */
    time_t time;
    double monotonic_time;
};

double sample_clock(void); /* monotonic, in seconds */

/* As 45s, 3m05s, 2h30m or 4d12h. */
struct age_text {
    char text[32];
};
struct age_text sample_age(int64_t seconds);

/* Replaces the sample with a new one. Gives an SQLCODE, which the connection describes unless it is
 * MX_NO_MEMORY. */
int sample_take(mx_conn *conn, struct sample *sample);
void sample_free(struct sample *sample);

#endif
