/* Prints views of INFORMATION_SCHEMA in Prometheus's text format, version 0.0.4. That wants all samples of
 * a metric together, so each metric's lines are gathered while its view is read. */

#include "shell/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "shell/base/interrupt.h"
#include "shell/core/report.h"

enum {
    MOST_METRICS = 16 /* of one view */
};

struct metric {
    const char *name;  /* of a counter, if it ends in _total */
    const char *value; /* in SQL; NULL gives no sample */
    const char *help;
};

#define TABLE_LABELS "table_catalog AS \"catalog\", table_schema AS \"schema\", table_name AS \"table\""

static const struct view {
    const char *labels;
    const char *from;
    struct metric metrics[MOST_METRICS];
} views[] = {
    { TABLE_LABELS,
      "table_activity",
      { { "table_rows", "row_count", "Committed rows, held or not." },
        { "table_rows_held", "rows_held", "Rows that transactions have locked." },
        { "table_oldest_row_seconds", "COALESCE(oldest_row_seconds, 0)",
          "How long the oldest row that nobody holds has waited." },
        { "table_consumers", "consumers", "Open cursors that dequeue from it." },
        { "table_consumers_waiting", "consumers_waiting", "Consumers that wait for a row." },
        { "table_subscribers", "subscribers", "Open cursors that read it as a channel." },
        { "table_bytes", "bytes_on_disk", "Its size on disk, with its indexes." },
        { "table_rows_published_total", "rows_published", "Rows inserted or updated." },
        { "table_rows_consumed_total", "rows_consumed", "Rows dequeued and committed." },
        { "table_rows_rolled_back_total", "rows_rolled_back", "Rows dequeued and given back." },
        { "table_rows_discarded_total", "rows_discarded", "Rows dequeued that a join did not match." },
        { "table_rows_uncomputable_total", "rows_uncomputable",
          "Rows passed over because a WHERE or SET ON ROLLBACK failed on them." } } },
    { TABLE_LABELS ", subscription_name AS \"subscription\"",
      "subscriptions",
      { { "subscription_rows_behind", "rows_behind", "Rows that it has yet to read." },
        { "subscription_bytes_behind", "bytes_behind", "The size of those rows." },
        { "subscription_seconds_behind", "seconds_behind", "The age of the first of them." },
        { "subscription_rows_retained", "rows_retained", "Rows that it has read and still keeps." },
        { "subscription_overflowed", "CASE state WHEN 'OVERFLOWED' THEN 1 ELSE 0 END",
          "1 if it has passed its limit and lost rows." } } },
    { TABLE_LABELS ", row_key AS \"key\", h.connection_id AS \"connection\", process_id AS \"pid\", program "
                   "AS \"program\"",
      "held_rows h LEFT JOIN mx.information_schema.connections c ON c.connection_id = h.connection_id"
      " GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY 8 DESC LIMIT 20",
      { { "held_row_seconds", "MAX(held_seconds)",
          "How long a row has been held, for the 20 held longest." } } },
    { "node_address AS \"node\"",
      "nodes",
      { { "node_is_leader", "CASE node_role WHEN 'LEADER' THEN 1 ELSE 0 END", "1 if it leads the cluster." },
        { "node_is_joining", "CASE node_role WHEN 'JOINING' THEN 1 ELSE 0 END", "1 if it has no vote yet." },
        { "node_is_reachable", "CASE node_role WHEN 'UNREACHABLE' THEN 0 ELSE 1 END",
          "1 if it has answered within a second." },
        { "node_lag_entries", "lag_entries", "Entries of the Raft log that it has yet to apply." },
        { "node_last_contact_seconds", "last_contact_seconds", "How long ago it last answered." } } },
    { "",
      "database_status",
      { { "commits_total", "commit_number", "The number of the last commit." },
        { "archive_behind", "CASE is_archive_behind WHEN 'YES' THEN 1 ELSE 0 END",
          "1 if the archive cannot be written." } } },
};

struct gathered {
    FILE *lines;
    char *text;
    size_t length;
};

static int count_metrics(const struct view *view)
{
    int count = 0;
    while (count < MOST_METRICS && view->metrics[count].name != NULL)
        count++;
    return count;
}

static int open_view(mx_conn *conn, const struct view *view, mx_stmt **query)
{
    char sql[2048];
    int length = snprintf(sql, sizeof sql, "SELECT %s", view->labels);
    for (int i = 0; i < count_metrics(view); i++)
        length += snprintf(sql + length, sizeof sql - (size_t)length, "%s %s",
                           i > 0 || view->labels[0] != '\0' ? "," : "", view->metrics[i].value);
    (void)snprintf(sql + length, sizeof sql - (size_t)length, " FROM mx.information_schema.%s", view->from);
    int code = mx_prepare(conn, sql, 0, query);
    return code == MX_OK ? mx_execute(*query) : code;
}

static void write_label(FILE *lines, mx_stmt *row, int column)
{
    (void)fprintf(lines, "%c%s=\"", column == 0 ? '{' : ',', mx_column_name(row, column));
    for (const char *at = mx_column_text(row, column, NULL); at != NULL && *at != '\0'; at++) {
        if (strchr("\\\"\n", *at) != NULL)
            (void)putc('\\', lines);
        (void)putc(*at == '\n' ? 'n' : *at, lines);
    }
    (void)putc('"', lines);
}

static void write_samples(const struct view *view, mx_stmt *row, const struct gathered *gathered)
{
    int label_count = mx_column_count(row) - count_metrics(view);
    for (int i = 0; i < count_metrics(view); i++) {
        const char *value = mx_column_text(row, label_count + i, NULL);
        if (value == NULL)
            continue;
        (void)fprintf(gathered[i].lines, "mxengine_%s", view->metrics[i].name);
        for (int column = 0; column < label_count; column++)
            write_label(gathered[i].lines, row, column);
        (void)fprintf(gathered[i].lines, "%s %s\n", label_count > 0 ? "}" : "", value);
    }
}

static int print_view(struct shell *shell, const struct view *view)
{
    struct gathered gathered[MOST_METRICS] = { 0 };
    mx_stmt *query = NULL;
    int code = open_view(shell->conn, view, &query);
    for (int i = 0; code == MX_OK && i < count_metrics(view); i++) {
        gathered[i].lines = open_memstream(&gathered[i].text, &gathered[i].length);
        code = gathered[i].lines == NULL ? MX_NO_MEMORY : code;
    }
    while (code == MX_OK && (code = mx_fetch(query)) == MX_OK)
        write_samples(view, query, gathered);
    for (int i = 0; i < MOST_METRICS && gathered[i].lines != NULL; i++) {
        const char *name = view->metrics[i].name;
        code = fclose(gathered[i].lines) != 0 ? MX_NO_MEMORY : code;
        if (code == MX_NO_DATA) {
            output_printf(&shell->out, "# HELP mxengine_%s %s\n# TYPE mxengine_%s %s\n", name,
                          view->metrics[i].help, name, strstr(name, "_total") != NULL ? "counter" : "gauge");
            output_write(&shell->out, gathered[i].text, gathered[i].length);
        }
        free(gathered[i].text);
    }
    if (code == MX_NO_MEMORY)
        report_error(shell, ERROR_NO_MEMORY, "Out of memory while reading the metrics.");
    else if (code != MX_NO_DATA && !interrupt_pending())
        report_conditions(shell);
    (void)mx_free(query);
    return code;
}

enum exit_status metrics_run(struct shell *shell)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (print_view(shell, &views[i]) != MX_NO_DATA)
            return interrupt_pending() ? EXIT_INTERRUPTED : EXIT_FAILED;
    }
    return report_flush(shell) ? EXIT_OK : EXIT_FAILED;
}
