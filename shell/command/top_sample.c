/* Queries the views of activity for TOP, and computes rates from two samples. Tables are matched between
 * samples by name. */
#include "shell/command/top_sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/clock.h"

/* After the name, the columns are in the order of enum figure. The rows that have none are subscriptions. */
#define QUERY                                                                                                \
    "SELECT table_catalog, table_schema, table_name, row_count, rows_held, rows_published, rows_consumed,"   \
    " rows_rolled_back, consumers_waiting, consumers, subscribers, bytes_on_disk"                            \
    " FROM mx.information_schema.table_activity"                                                             \
    " UNION ALL SELECT subscription_catalog, subscription_schema, subscription_name,"                        \
    " NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL"                                                  \
    " FROM mx.information_schema.subscriptions WHERE state = 'OVERFLOWED'"

enum {
    NAME_PARTS = 3
};

double sample_clock(void)
{
    return (double)clock_microseconds(CLOCK_MONOTONIC) / 1e6;
}

void sample_free(struct sample *sample)
{
    for (size_t i = 0; i < sample->count; i++)
        free(sample->tables[i].name);
    free(sample->tables);
    for (size_t i = 0; i < sample->overflowed_count; i++)
        free(sample->overflowed[i]);
    free(sample->overflowed);
    *sample = (struct sample){ 0 };
}

static char *name_object(mx_conn *conn, mx_stmt *query)
{
    const char *catalog = mx_column_text(query, 0, NULL);
    const char *schema = mx_column_text(query, 1, NULL);
    const char *table = mx_column_text(query, 2, NULL);
    if (catalog == NULL || schema == NULL || table == NULL)
        return NULL;
    char *name;
    int length;
    if (strcmp(catalog, mx_setting(conn, "CATALOG", NULL)) != 0)
        length = asprintf(&name, "%s.%s.%s", catalog, schema, table);
    else if (strcmp(schema, mx_setting(conn, "SCHEMA", NULL)) != 0)
        length = asprintf(&name, "%s.%s", schema, table);
    else
        length = asprintf(&name, "%s", table);
    return length < 0 ? NULL : name;
}

static bool add_table(mx_conn *conn, mx_stmt *query, struct sample *sample)
{
    if (sample->count == sample->capacity) {
        size_t capacity = sample->capacity * 2 + 16;
        struct sampled_table *tables = realloc(sample->tables, capacity * sizeof *tables);
        if (tables == NULL)
            return false;
        sample->tables = tables;
        sample->capacity = capacity;
    }
    struct sampled_table *table = &sample->tables[sample->count++];
    *table = (struct sampled_table){ .name = name_object(conn, query) };
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        table->figures[figure] = mx_column_int64(query, NAME_PARTS + figure);
    return table->name != NULL;
}

static bool add_overflowed(mx_conn *conn, mx_stmt *query, struct sample *sample)
{
    char **names = reallocarray(sample->overflowed, sample->overflowed_count + 1, sizeof *names);
    if (names == NULL)
        return false;
    sample->overflowed = names;
    names[sample->overflowed_count] = name_object(conn, query);
    return names[sample->overflowed_count++] != NULL;
}

static bool add_row(mx_conn *conn, mx_stmt *query, struct sample *sample)
{
    return mx_column_is_null(query, NAME_PARTS + FIGURE_HELD) ? add_overflowed(conn, query, sample)
                                                              : add_table(conn, query, sample);
}

static int read_tables(mx_conn *conn, mx_stmt **query, struct sample *sample)
{
    int code = *query == NULL ? mx_prepare(conn, QUERY, 0, query) : MX_OK;
    if (code == MX_OK)
        code = mx_execute(*query);
    while (code == MX_OK && (code = mx_fetch(*query)) == MX_OK)
        code = add_row(conn, *query, sample) ? MX_OK : MX_NO_MEMORY;
    sample->time = time(NULL);
    sample->monotonic_time = sample_clock();
    return code == MX_NO_DATA ? MX_OK : code;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct sampled_table *)a)->name, ((const struct sampled_table *)b)->name);
}

static bool is_streamed(const struct sampled_table *table)
{
    return table->figures[FIGURE_CONSUMERS] > 0 || table->figures[FIGURE_SUBSCRIBERS] > 0 ||
           table->figures[FIGURE_CONSUMED] > 0 || table->figures[FIGURE_ROLLED_BACK] > 0;
}

static int by_interest(const void *a, const void *b)
{
    const struct sampled_table *first = a;
    const struct sampled_table *second = b;
    if (is_streamed(first) != is_streamed(second))
        return is_streamed(first) ? -1 : 1;
    if (first->figures[FIGURE_ROWS] != second->figures[FIGURE_ROWS])
        return first->figures[FIGURE_ROWS] > second->figures[FIGURE_ROWS] ? -1 : 1;
    return by_name(a, b);
}

static void work_out_rates(struct sample *sample, struct sample *earlier)
{
    qsort(earlier->tables, earlier->count, sizeof *earlier->tables, by_name);
    for (struct sampled_table *table = sample->tables; table < sample->tables + sample->count; table++) {
        const struct sampled_table *before =
            bsearch(table, earlier->tables, earlier->count, sizeof *table, by_name);
        table->has_rates = before != NULL;
        for (int figure = 0; table->has_rates && figure < FIGURE_COUNT; figure++)
            table->rates[figure] = (double)(table->figures[figure] - before->figures[figure]) /
                                   (sample->monotonic_time - earlier->monotonic_time);
    }
}

int sample_take(mx_conn *conn, mx_stmt **query, struct sample *sample)
{
    struct sample earlier = *sample;
    *sample = (struct sample){ 0 };
    int code = read_tables(conn, query, sample);
    if (code == MX_OK && sample->count > 0) {
        if (earlier.count > 0)
            work_out_rates(sample, &earlier);
        qsort(sample->tables, sample->count, sizeof *sample->tables, by_interest);
    }
    sample_free(&earlier);
    return code;
}
