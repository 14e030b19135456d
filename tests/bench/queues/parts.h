/* The parts of the benchmark. Each prints its own table. */
#ifndef TESTS_BENCH_QUEUES_PARTS_H
#define TESTS_BENCH_QUEUES_PARTS_H

#include "tests/bench/queues/trial.h"

enum {
    SYSTEM_COUNT = 4
};

/* The name of a row of the comparison, or NULL past the last. */
const char *comparison_row_name(int index);

/* Runs a row. `systems` has ours first, and NULL for each that is left out. */
void comparison_run_row(int index, const struct driver *const systems[SYSTEM_COUNT], struct effort effort);

/* These are of our engine alone. */
void growth_with_depth(struct effort effort);
void growth_with_connections(struct effort effort);
void stalls_measure(struct effort effort);
void stops_measure(struct effort effort);
void recovery_measure(struct effort effort);
void alter_measure(struct effort effort);
void tenants_measure(struct effort effort);

/* This one starts a PostgreSQL of its own. */
void feed_measure(struct effort effort);

#endif
