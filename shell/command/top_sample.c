/* Queries the views of activity for TOP, and computes rates from two samples. Tables are matched between
 * samples by name. */
#include "shell/command/top_sample.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/clock.h"
#include "shell/base/macros.h"

/* Each begins with a name. After that, the first has the columns of enum figure. */
static const char tables_query[] =
    "SELECT table_catalog, table_schema, table_name, row_count, rows_held, COALESCE(oldest_row_seconds, -1),"
    " rows_published, rows_consumed, rows_rolled_back, consumers_waiting, rows_uncomputable, consumers,"
    " subscribers, bytes_on_disk FROM mx.information_schema.table_activity";
static const char subscriptions_query[] =
    "SELECT subscription_catalog, subscription_schema, subscription_name, rows_behind, seconds_behind"
    " FROM mx.information_schema.subscriptions WHERE state <> 'UNCOMMITTED'"
    " ORDER BY rows_behind DESC, 1, 2, 3";
static const char held_rows_query[] =
    "SELECT table_catalog, table_schema, table_name, held_seconds, row_key, h.connection_id,"
    " COALESCE(' (' || program || ', process ' || CAST(process_id AS TEXT) || ')', '')"
    " FROM mx.information_schema.held_rows h"
    " LEFT JOIN mx.information_schema.connections c ON c.connection_id = h.connection_id"
    " ORDER BY held_seconds DESC LIMIT 10";
static const char nodes_query[] =
    "SELECT node_role || COALESCE(', behind by ' || CAST(lag_entries AS TEXT), '') ||"
    " CASE is_this_node WHEN 'YES' THEN ', this one' ELSE"
    " COALESCE(', heard ' || CAST(CAST(last_contact_seconds AS NUMERIC(12, 1)) AS TEXT) || 's ago', '') END,"
    " node_address FROM mx.information_schema.nodes ORDER BY node_address";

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
    for (size_t i = 0; i < sample->note_count; i++)
        free(sample->notes[i]);
    free(sample->notes);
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
    struct sampled_table *tables = reallocarray(sample->tables, sample->count + 1, sizeof *tables);
    if (tables == NULL)
        return false;
    sample->tables = tables;
    struct sampled_table *table = &sample->tables[sample->count++];
    *table = (struct sampled_table){ .name = name_object(conn, query) };
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        table->figures[figure] = mx_column_int64(query, NAME_PARTS + figure);
    return table->name != NULL;
}

struct age_text sample_age(int64_t seconds)
{
    struct age_text age;
    int64_t minutes = seconds / 60;
    int64_t hours = minutes / 60;
    if (minutes == 0)
        (void)snprintf(age.text, sizeof age.text, "%ds", (int)seconds);
    else if (hours == 0)
        (void)snprintf(age.text, sizeof age.text, "%dm%02ds", (int)minutes, (int)(seconds % 60));
    else if (hours < 24)
        (void)snprintf(age.text, sizeof age.text, "%dh%02dm", (int)hours, (int)(minutes % 60));
    else
        (void)snprintf(age.text, sizeof age.text, "%dd%02dh", (int)(hours / 24), (int)(hours % 24));
    return age;
}

PRINTF_LIKE(2) static bool add_note(struct sample *sample, const char *format, ...)
{
    char **notes = reallocarray(sample->notes, sample->note_count + 1, sizeof *notes);
    if (notes == NULL)
        return false;
    sample->notes = notes;
    va_list arguments;
    va_start(arguments, format);
    bool is_added = vasprintf(&notes[sample->note_count], format, arguments) >= 0;
    va_end(arguments);
    sample->note_count += is_added;
    return is_added;
}

/* In a note the names come last, so that a narrow screen cuts only those. */
static bool add_subscription(mx_conn *conn, mx_stmt *query, struct sample *sample)
{
    char *name = name_object(conn, query);
    bool has_overflowed = mx_column_is_null(query, NAME_PARTS);
    bool is_added =
        name != NULL &&
        (has_overflowed ? add_note(sample, "OVERFLOWED, rows lost: subscription %s", name)
                        : add_note(sample, "Behind by %" PRId64 " row(s) and %s: subscription %s",
                                   mx_column_int64(query, NAME_PARTS),
                                   sample_age(mx_column_int64(query, NAME_PARTS + 1)).text, name));
    sample->headline_count += is_added && has_overflowed;
    free(name);
    return is_added;
}

static bool add_held_row(mx_conn *conn, mx_stmt *query, struct sample *sample)
{
    char *name = name_object(conn, query);
    const char *key = mx_column_text(query, NAME_PARTS + 1, NULL);
    const char *process = mx_column_text(query, NAME_PARTS + 3, NULL);
    bool is_added = name != NULL && key != NULL && process != NULL &&
                    add_note(sample, "Held for %s by connection %" PRId64 "%s: %s %s",
                             sample_age(mx_column_int64(query, NAME_PARTS)).text,
                             mx_column_int64(query, NAME_PARTS + 2), process, name, key);
    free(name);
    return is_added;
}

static bool add_node(mx_conn *conn, mx_stmt *query, struct sample *sample)
{
    (void)conn;
    const char *state = mx_column_text(query, 0, NULL);
    const char *address = mx_column_text(query, 1, NULL);
    bool is_added = state != NULL && address != NULL && add_note(sample, "%s: node %s", state, address);
    sample->headline_count += is_added;
    return is_added;
}

typedef bool add_fn(mx_conn *conn, mx_stmt *query, struct sample *sample);

static int read_view(mx_conn *conn, const char *sql, add_fn *add, struct sample *sample)
{
    mx_stmt *query;
    int code = mx_prepare(conn, sql, 0, &query);
    if (code == MX_OK)
        code = mx_execute(query);
    while (code == MX_OK && (code = mx_fetch(query)) == MX_OK)
        code = add(conn, query, sample) ? MX_OK : MX_NO_MEMORY;
    (void)mx_free(query);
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

int sample_take(mx_conn *conn, struct sample *sample)
{
    struct sample earlier = *sample;
    *sample = (struct sample){ 0 };
    int code = read_view(conn, tables_query, add_table, sample);
    sample->time = time(NULL);
    sample->monotonic_time = sample_clock();
    if (code == MX_OK)
        code = read_view(conn, nodes_query, add_node, sample);
    if (code == MX_OK)
        code = read_view(conn, subscriptions_query, add_subscription, sample);
    if (code == MX_OK)
        code = read_view(conn, held_rows_query, add_held_row, sample);
    if (code == MX_OK && sample->count > 0) {
        if (earlier.count > 0)
            work_out_rates(sample, &earlier);
        qsort(sample->tables, sample->count, sizeof *sample->tables, by_interest);
    }
    sample_free(&earlier);
    return code;
}
