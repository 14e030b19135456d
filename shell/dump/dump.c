/* Writes the script of mxci --dump. It is one transaction: each definition in the order of DEFINITIONS,
 * with a table's rows straight after it, and so before any foreign key or trigger; then the
 * next value of each identity and sequence; the subscriptions; and last comments, users and grants.
 *
 * A table's subscriptions of one kind share a log, which is written once. Each is created at the place where
 * what it keeps begins; and if it has read some of that, restarted at the place that it has come to.
 *
 * Counters are not part of a snapshot. They are read after it is taken, so they can only be ahead of it. */
#include "shell/dump/dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/interrupt.h"
#include "shell/base/name.h"
#include "shell/core/report.h"
#include "shell/dump/cursor.h"
#include "shell/dump/insert.h"
#include "shell/dump/literal.h"

enum {
    OVERFLOWED = 8553,
    GIGABYTE = 1024 * 1024 * 1024
};

/* The columns of the queries below. All that name a table begin alike. */
enum {
    COLUMN_CATALOG,
    COLUMN_SCHEMA,
    COLUMN_OBJECT,
    DEFINITION_TYPE,
    DEFINITION_SQL,
    IDENTITY_COLUMN = COLUMN_OBJECT + 1,
    IDENTITY_NEXT,
    SUBSCRIPTION_TABLE = COLUMN_OBJECT + 1,
    SUBSCRIPTION_LIMIT,
    SUBSCRIPTION_SQL,
    SUBSCRIPTION_READS_CHANGES,
    SUBSCRIPTION_IS_RESTART,
    SUBSCRIPTION_OWN_ROWS
};

static const char counters_query[] =
    "SELECT last_syskey, commit_number FROM information_schema.syskeys, information_schema.database_status";
static const char identities_query[] =
    "SELECT table_catalog, table_schema, table_name, column_name, next_value "
    "FROM information_schema.identity_columns UNION ALL "
    "SELECT sequence_catalog, sequence_schema, sequence_name, '', next_value "
    "FROM information_schema.sequences";
static const char definitions_query[] =
    "SELECT object_catalog, object_schema, object_name, object_type, sql_text "
    "FROM information_schema.definitions WHERE object_type NOT IN ('SUBSCRIPTION', 'COMMENT', 'USER', "
    "'GRANT') ORDER BY sequence_number";
static const char comments_query[] =
    "SELECT object_catalog, object_schema, object_name, object_type, sql_text "
    "FROM information_schema.definitions WHERE object_type IN ('COMMENT', 'USER', 'GRANT') "
    "ORDER BY sequence_number";
static const char overflowed_query[] = "SELECT subscription_catalog, subscription_schema, subscription_name "
                                       "FROM information_schema.subscriptions WHERE state = 'OVERFLOWED'";
/* A row for each such place, with the number of rows from there to the next. */
static const char subscriptions_query[] =
    "WITH places AS (SELECT s.*, is_restart, rows_behind + (1 - is_restart) * rows_retained AS from_end "
    "  FROM information_schema.subscriptions s, (VALUES (0), (1)) AS step (is_restart) "
    "  WHERE is_restart = 0 OR rows_retained > 0) "
    "SELECT table_catalog, table_schema, subscription_name, p.table_name, backlog_limit, sql_text, "
    "  reads_changes = 'YES', is_restart, from_end - "
    "  (SELECT COALESCE(MAX(o.from_end), 0) FROM places o "
    "   WHERE (o.table_catalog, o.table_schema, o.table_name, o.reads_changes) = "
    "         (p.table_catalog, p.table_schema, p.table_name, p.reads_changes) "
    "   AND (o.from_end, o.subscription_name) < (p.from_end, p.subscription_name)) "
    "FROM places p JOIN information_schema.definitions ON object_type = 'SUBSCRIPTION' AND "
    "  (object_catalog, object_schema, object_name) = (table_catalog, table_schema, subscription_name) "
    "ORDER BY 1, 2, 4, reads_changes, from_end DESC, subscription_name DESC";

/* Gives the texts of the first `count` columns, none of which is NULL. */
static bool read_texts(struct shell *shell, const struct dump_cursor *cursor, int count, const char **texts)
{
    for (int i = 0; i < count; i++) {
        texts[i] = mx_column_text(cursor->stmt, i, NULL);
        if (texts[i] == NULL)
            return dump_out_of_memory(shell);
    }
    return true;
}

static char *table_name(const char *const *parts)
{
    return name_spell(parts, COLUMN_OBJECT + 1, NAME_QUOTED);
}

static bool write_rows(struct shell *shell, const char *const *name_parts)
{
    char *table = table_name(name_parts);
    bool done = table == NULL ? dump_out_of_memory(shell) : dump_rows(shell, table, table, NULL);
    free(table);
    return done;
}

static bool write_definition(struct shell *shell, const struct dump_cursor *definition)
{
    const char *texts[DEFINITION_SQL + 1] = { NULL };
    texts[DEFINITION_TYPE] = mx_column_text(definition->stmt, DEFINITION_TYPE, NULL);
    texts[DEFINITION_SQL] = mx_column_text(definition->stmt, DEFINITION_SQL, NULL);
    if (texts[DEFINITION_TYPE] == NULL || texts[DEFINITION_SQL] == NULL)
        return dump_out_of_memory(shell);
    output_text(&shell->out, texts[DEFINITION_SQL]);
    output_text(&shell->out, ";\n");
    if (strcmp(texts[DEFINITION_TYPE], "TABLE") != 0)
        return true;
    return read_texts(shell, definition, COLUMN_OBJECT + 1, texts) && write_rows(shell, texts);
}

static bool write_restart(struct shell *shell, const struct dump_cursor *identity)
{
    const char *texts[IDENTITY_COLUMN + 1];
    if (!read_texts(shell, identity, IDENTITY_COLUMN + 1, texts))
        return false;
    struct dump_text text = { .out = &shell->out };
    bool is_sequence = texts[IDENTITY_COLUMN][0] == '\0';
    for (int i = COLUMN_CATALOG; i <= COLUMN_OBJECT; i++) {
        dump_put(&text, i > COLUMN_CATALOG ? "." : is_sequence ? "ALTER SEQUENCE " : "ALTER TABLE ");
        dump_put_name(&text, texts[i]);
    }
    if (!is_sequence) {
        dump_put(&text, " ALTER COLUMN ");
        dump_put_name(&text, texts[IDENTITY_COLUMN]);
    }
    dump_put(&text, " RESTART WITH ");
    if (!dump_put_value(&text, identity->stmt, IDENTITY_NEXT))
        return dump_out_of_memory(shell);
    dump_put(&text, ";\n");
    return true;
}

/* The rows from the place to the next go to the table's log. */
static bool write_log(struct shell *shell, mx_stmt *row, const char *subscription, const char *table)
{
    bool is_feed = mx_column_int64(row, SUBSCRIPTION_READS_CHANGES) != 0;
    char *source;
    char *target;
    if (asprintf(&source, "%s(%s) AS kept LIMIT %" PRId64,
                 mx_column_int64(row, SUBSCRIPTION_IS_RESTART) != 0 ? "BACKLOG" : "HISTORY", subscription,
                 mx_column_int64(row, SUBSCRIPTION_OWN_ROWS)) < 0)
        return dump_out_of_memory(shell);
    if (asprintf(&target, "STREAM(%s%s)", is_feed ? "CHANGES OF " : "", table) < 0)
        target = NULL;
    bool done = target == NULL ? dump_out_of_memory(shell)
                               : dump_rows(shell, source, target, is_feed ? ", FEED.*, OLD.*" : ", FEED.*");
    free(source);
    free(target);
    return done;
}

/* In a dump, a limit of 1073741824 stands for none; see STREAM_BACKLOG_LIMIT in session/settings.c. */
static void write_limit(struct shell *shell, mx_stmt *row)
{
    int64_t limit = mx_column_int64(row, SUBSCRIPTION_LIMIT);
    output_text(&shell->out, "CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT ");
    if (mx_column_is_null(row, SUBSCRIPTION_LIMIT))
        output_text(&shell->out, "'SYSTEM';\n");
    else if (limit == GIGABYTE)
        output_text(&shell->out, "'1G';\n");
    else
        output_printf(&shell->out, "'%" PRId64 "';\n", limit);
}

static bool write_place(struct shell *shell, mx_stmt *row, const char *name, const char *table)
{
    const char *definition = mx_column_text(row, SUBSCRIPTION_SQL, NULL);
    if (definition == NULL)
        return dump_out_of_memory(shell);
    if (mx_column_int64(row, SUBSCRIPTION_IS_RESTART) != 0) {
        output_printf(&shell->out, "ALTER SUBSCRIPTION %s RESTART;\n", name);
    } else {
        write_limit(shell, row);
        output_printf(&shell->out, "%s;\nCONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT RESET;\n", definition);
    }
    return write_log(shell, row, name, table);
}

static bool write_subscription(struct shell *shell, const struct dump_cursor *subscription)
{
    const char *texts[SUBSCRIPTION_TABLE + 1];
    if (!read_texts(shell, subscription, SUBSCRIPTION_TABLE + 1, texts))
        return false;
    char *name = table_name(texts);
    texts[COLUMN_OBJECT] = texts[SUBSCRIPTION_TABLE];
    char *table = table_name(texts);
    bool done = name == NULL || table == NULL ? dump_out_of_memory(shell)
                                              : write_place(shell, subscription->stmt, name, table);
    free(name);
    free(table);
    return done;
}

static bool write_each(struct shell *shell, struct dump_cursor *cursor,
                       bool (*write_one)(struct shell *, const struct dump_cursor *))
{
    while (cursor->has_row) {
        if (!write_one(shell, cursor) || !dump_advance(shell, cursor))
            return false;
    }
    return true;
}

static bool report_overflow(struct shell *shell, const struct dump_cursor *subscription)
{
    const char *texts[COLUMN_OBJECT + 1];
    if (!read_texts(shell, subscription, COLUMN_OBJECT + 1, texts))
        return false;
    char *name = table_name(texts);
    if (name == NULL)
        return dump_out_of_memory(shell);
    report_error(shell, OVERFLOWED,
                 "Subscription %s has overflowed its limit and lost rows, so no dump can be whole. Drop it, "
                 "create it again if it is needed, and then dump.",
                 name);
    free(name);
    return true;
}

static bool backlogs_are_whole(struct shell *shell)
{
    struct dump_cursor overflowed = { 0 };
    bool are_whole = dump_query(shell, overflowed_query, &overflowed) && !overflowed.has_row;
    (void)write_each(shell, &overflowed, report_overflow);
    (void)mx_free(overflowed.stmt);
    return are_whole;
}

/* The setting is never 0, which would say that this is no restore. */
static void write_opening(struct shell *shell, int64_t last_syskey, int64_t last_commit)
{
    output_printf(
        &shell->out,
        "-- A dump of an mxengine database. To restore it: mxci --format csv -i FILE NEW_DIRECTORY\n"
        "CONTROL QUERY DEFAULT RESTORE_SYSKEYS '%" PRId64 "';\n"
        "CONTROL QUERY DEFAULT RESTORE_COMMITS '%" PRId64 "';\nBEGIN WORK;\n",
        last_syskey > 0 ? last_syskey : 1, last_commit);
}

/* The identities are read before anything is written, since a table that is dropped loses its count. */
static bool write_script(struct shell *shell)
{
    struct dump_cursor counters = { 0 };
    struct dump_cursor identities = { 0 };
    struct dump_cursor definitions = { 0 };
    struct dump_cursor subscriptions = { 0 };
    struct dump_cursor comments = { 0 };
    bool done =
        dump_succeeded(shell, mx_exec(shell->conn, "BEGIN WORK ISOLATION LEVEL SERIALIZABLE, READ ONLY")) &&
        dump_query(shell, identities_query, &identities) && dump_query(shell, counters_query, &counters) &&
        dump_query(shell, definitions_query, &definitions) &&
        dump_query(shell, subscriptions_query, &subscriptions) &&
        dump_query(shell, comments_query, &comments) && backlogs_are_whole(shell);
    if (done)
        write_opening(shell, mx_column_int64(counters.stmt, 0), mx_column_int64(counters.stmt, 1));
    done = done && write_each(shell, &definitions, write_definition) &&
           write_each(shell, &identities, write_restart) &&
           write_each(shell, &subscriptions, write_subscription) &&
           write_each(shell, &comments, write_definition);
    if (done)
        output_text(&shell->out, "COMMIT WORK;\nCONTROL QUERY DEFAULT RESTORE_SYSKEYS RESET;\n"
                                 "CONTROL QUERY DEFAULT RESTORE_COMMITS RESET;\n");
    (void)mx_free(counters.stmt);
    (void)mx_free(identities.stmt);
    (void)mx_free(definitions.stmt);
    (void)mx_free(subscriptions.stmt);
    (void)mx_free(comments.stmt);
    return done;
}

enum exit_status dump_run(struct shell *shell)
{
    bool done = write_script(shell);
    if (output_flush(&shell->out) && done)
        return EXIT_OK;
    if (interrupt_pending()) {
        report_note(shell, "The dump was interrupted, and is not complete.");
        return EXIT_INTERRUPTED;
    }
    if (shell->out.error != 0)
        report_error(shell, ERROR_IO, "Cannot write the dump to standard output: %s.",
                     strerror(shell->out.error));
    return EXIT_FAILED;
}
