/* What a connection knows of the values in a table: a sample of its rows, taken when the planner first asks
 * and again when the table has changed much. Nothing is stored, so nothing can be out of date for long. */
#ifndef CATALOG_STATISTICS_H
#define CATALOG_STATISTICS_H

#include <stdint.h>

#include "base/arena.h"

struct diag;
struct record;
struct table;
struct txn;
struct type;
struct value;

struct column_statistics {
    double distinct; /* about how many values the table has, NULL aside */
    int count;       /* of the sample's rows */
    int value_count;
    struct value *values; /* those that are not NULL, in ascending order */
};

/* A zeroed one has not been taken. */
struct table_sample {
    struct arena arena;
    double table_rows; /* when it was taken */
    int64_t expires;
    int count;
    struct record *rows;
    struct column_statistics **columns; /* each is NULL until it is asked for */
};

void statistics_forget(struct table_sample *sample);

/* Forgets a sample that no longer fits a table of so many rows. What the call below gives lasts until then.
 */
void statistics_age(const struct table *table, double rows);

/* *statistics is NULL if there are too few rows to say anything of those that are to come. */
int statistics_of(struct txn *txn, struct diag *diag, const struct table *table, double rows, int column,
                  const struct column_statistics **statistics);

/* The fraction of the sample's rows whose value is below this one, or with `or_equal` not above it. */
double statistics_below(const struct column_statistics *statistics, const struct type *column,
                        const struct type *type, const struct value *value, bool or_equal);

#endif
