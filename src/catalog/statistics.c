/* Keeping a table's sample, and working out a column's statistics from it. */
#include "catalog/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "txn/mvcc/scan.h"
#include "txn/parts.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "value/type.h"
#include "value/value.h"

enum {
    FEWEST_ROWS = 100,
    MOST_BYTES = 256 * 1024
};

#define LIFETIME (10 * SECOND)
#define TOLERATED_GROWTH 1.25

void statistics_forget(struct table_sample *sample)
{
    arena_free(&sample->arena);
    *sample = (struct table_sample){ 0 };
}

void statistics_age(const struct table *table, double rows)
{
    struct table_sample *sample = table->sample;
    if (sample->columns != NULL &&
        (rows > sample->table_rows * TOLERATED_GROWTH || rows * TOLERATED_GROWTH < sample->table_rows ||
         clock_coarse() > sample->expires))
        statistics_forget(sample);
}

static int keep_row(void *context, const struct record *record)
{
    struct table_sample *sample = context;
    if (sample->arena.size + record->row.length > MOST_BYTES)
        return STATUS_END;
    struct record kept = { .row = slice_of(arena_copy(&sample->arena, record->row.data, record->row.length),
                                           record->row.length) };
    TRY_ALLOC(kept.row.data);
    struct record *rows = arena_grow(&sample->arena, sample->rows, (size_t)sample->count, sizeof *rows);
    TRY_ALLOC(rows);
    rows[sample->count++] = kept;
    sample->rows = rows;
    return STATUS_OK;
}

static int take_sample(struct txn *txn, const struct table *table, double rows)
{
    struct table_sample *sample = table->sample;
    statistics_forget(sample);
    TRY(scan_sample(txn_mvcc(txn), &table->layout, rows, keep_row, sample));
    sample->table_rows = rows;
    sample->expires = clock_coarse() + LIFETIME;
    TRY_ALLOC(sample->columns =
                  ARENA_ARRAY(&sample->arena, struct column_statistics *, table->layout.column_count));
    return STATUS_OK;
}

static int compare_values(const void *a, const void *b, void *type)
{
    return value_comparator(type, type)(type, a, type, b);
}

/* Neighbours in the table are not independent draws, so a run of one value counts as one. A run that may go
 * on past its place counts as two. */
static int collapse_runs(const struct column_statistics *statistics, struct type *type, struct value *draws)
{
    int count = 0;
    for (int i = 0, start = 0; i < statistics->value_count; i++) {
        if (compare_values(&statistics->values[start], &statistics->values[i], type) != 0)
            start = i;
        if (i == start || i == start + SAMPLE_NEIGHBOURS - 1)
            draws[count++] = statistics->values[i];
    }
    return count;
}

/* By the estimator of Haas and Stokes, which PostgreSQL uses too: values that were met once stand for unseen
 * ones. */
static double count_distinct(struct value *draws, int count, struct type *type, double sampled_share)
{
    double seen = 0;
    double once = 0;
    qsort_r(draws, (size_t)count, sizeof *draws, compare_values, type);
    for (int i = 0, start = 0; i < count; i++) {
        if (i + 1 < count && compare_values(&draws[i], &draws[i + 1], type) == 0)
            continue;
        seen++;
        once += i == start;
        start = i + 1;
    }
    return seen == 0 ? 1 : count * seen / (count - once + once * fmin(1, sampled_share));
}

static int study_column(struct diag *diag, const struct table *table, int column)
{
    struct table_sample *sample = table->sample;
    struct type type = table->layout.types[column];
    struct column_statistics *made = ARENA_NEW(&sample->arena, struct column_statistics);
    TRY_ALLOC(made);
    TRY_ALLOC(made->values = ARENA_ARRAY(&sample->arena, struct value, sample->count));
    for (; made->count < sample->count; made->count++) {
        TRY(layout_read(&table->layout, diag, &sample->rows[made->count], 1, &column, &made->value_count,
                        made->values));
        made->value_count += !made->values[made->value_count].is_null;
    }
    struct value *draws = ARENA_ARRAY(&sample->arena, struct value, sample->count);
    TRY_ALLOC(draws);
    made->distinct =
        count_distinct(draws, collapse_runs(made, &type, draws), &type, made->count / sample->table_rows);
    qsort_r(made->values, (size_t)made->value_count, sizeof *made->values, compare_values, &type);
    sample->columns[column] = made;
    return STATUS_OK;
}

int statistics_of(struct txn *txn, struct diag *diag, const struct table *table, double rows, int column,
                  const struct column_statistics **statistics)
{
    struct table_sample *sample = table->sample;
    *statistics = NULL;
    if (rows <= FEWEST_ROWS)
        return STATUS_OK;
    if (sample->columns == NULL)
        TRY(take_sample(txn, table, rows));
    int status =
        sample->count == 0 || sample->columns[column] != NULL ? STATUS_OK : study_column(diag, table, column);
    *statistics = sample->columns[column];

    /* The rows are the latest, so another's ALTER TABLE may have changed their types. */
    if (status != -ERR_DAMAGED)
        return status;
    diag_forget_error(diag);
    return STATUS_OK;
}

double statistics_below(const struct column_statistics *statistics, const struct type *column,
                        const struct type *type, const struct value *value, bool or_equal)
{
    value_compare_fn *compare = value_comparator(column, type);
    int low = 0;
    for (int high = statistics->value_count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare(column, &statistics->values[middle], type, value) < or_equal)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low / statistics->count;
}
