/* One run of one system: producers send for a set time, and consumers take all that was sent. It ends the
 * process unless each message arrived exactly once, or on a channel once at each consumer and in order. */
#ifndef TESTS_BENCH_QUEUES_TRIAL_H
#define TESTS_BENCH_QUEUES_TRIAL_H

#include "tests/bench/queues/driver.h"

enum {
    MOST_RUNS = 99,
    HANG_SECONDS = 120 /* a process that is this much overdue is ended */
};

/* What the user chose. */
struct effort {
    int runs;
    int64_t microseconds; /* for which a run sends */
    int64_t backlog;      /* messages that are in a queue before a run begins */
};

struct workload {
    struct mode mode;
    int producers;
    int consumers; /* with none, the one producer takes each transaction back before it sends the next */
};

enum figure {
    FIGURE_RATE,        /* messages a second, from the first send to the last acknowledgement */
    FIGURE_MEDIAN_WAKE, /* when paced: microseconds from before the send until the consumer has the message */
    FIGURE_SLOW_WAKE,   /* likewise, the 99th percentile */
    FIGURE_MEMORY,      /* the processes' mean private memory at their end, in KiB */
    FIGURE_COUNT
};

void trial_run(const struct driver *chosen, struct workload wanted, struct effort effort,
               double figures[FIGURE_COUNT]);

/* Sorts the values, and gives the one that lies this far up, from 0 to 1. */
double trial_quantile(double *values, int64_t count, double fraction);

#endif
