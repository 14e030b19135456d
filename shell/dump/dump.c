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
    "SELECT sequence_catalog, sequence_schema, sequence_name, '', next_value FROM "
    "information_schema.sequences";
static const char definitions_query[] =
    "SELECT object_catalog, object_schema, object_name, object_type, sql_text "
    "FROM information_schema.definitions WHERE object_type NOT IN ('SUBSCRIPTION', 'COMMENT', 'USER', "
    "'GRANT') ORDER BY "
    "sequence_number";

static const char comments_query[] =
    "SELECT object_catalog, object_schema, object_name, object_type, sql_text "
    "FROM information_schema.definitions WHERE object_type IN ('COMMENT', 'USER', 'GRANT') ORDER BY "
    "sequence_number";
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

struct dump {
    struct shell *shell;
    struct dump_text text;
};

/* Gives the texts of the first `count` columns, none of which is NULL. */
static bool read_texts(struct dump *dump, const struct dump_cursor *cursor, int count, const char **texts)
{
    for (int i = 0; i < count; i++) {
        texts[i] = mx_column_text(cursor->stmt, i, NULL);
        if (texts[i] == NULL)
            return dump_out_of_memory(dump->shell);
    }
    return true;
}

static char *table_name(const char *const *parts)
{
    return name_spell(parts, COLUMN_OBJECT + 1, NAME_QUOTED);
}

static bool write_rows(struct dump *dump, const char *const *name_parts)
{
    char *table = table_name(name_parts);
    bool done = table == NULL ? dump_out_of_memory(dump->shell) : dump_rows(dump->shell, table, table, NULL);
    free(table);
    return done;
}

static bool write_definition(struct dump *dump, const struct dump_cursor *definition)
{
    const char *texts[DEFINITION_SQL + 1] = { NULL };
    texts[DEFINITION_TYPE] = mx_column_text(definition->stmt, DEFINITION_TYPE, NULL);
    texts[DEFINITION_SQL] = mx_column_text(definition->stmt, DEFINITION_SQL, NULL);
    if (texts[DEFINITION_TYPE] == NULL || texts[DEFINITION_SQL] == NULL)
        return dump_out_of_memory(dump->shell);
    dump_put(&dump->text, texts[DEFINITION_SQL]);
    dump_put(&dump->text, ";\n");
    if (strcmp(texts[DEFINITION_TYPE], "TABLE") != 0)
        return true;
    return read_texts(dump, definition, COLUMN_OBJECT + 1, texts) && write_rows(dump, texts);
}

static bool write_restart(struct dump *dump, const struct dump_cursor *identity)
{
    const char *texts[IDENTITY_COLUMN + 1];
    if (!read_texts(dump, identity, IDENTITY_COLUMN + 1, texts))
        return false;
    bool is_sequence = texts[IDENTITY_COLUMN][0] == '\0';
    for (int i = COLUMN_CATALOG; i <= COLUMN_OBJECT; i++) {
        dump_put(&dump->text, i > COLUMN_CATALOG ? "." : is_sequence ? "ALTER SEQUENCE " : "ALTER TABLE ");
        dump_put_name(&dump->text, texts[i]);
    }
    if (!is_sequence) {
        dump_put(&dump->text, " ALTER COLUMN ");
        dump_put_name(&dump->text, texts[IDENTITY_COLUMN]);
    }
    dump_put(&dump->text, " RESTART WITH ");
    if (!dump_put_value(&dump->text, identity->stmt, IDENTITY_NEXT))
        return dump_out_of_memory(dump->shell);
    dump_put(&dump->text, ";\n");
    return true;
}

/* The rows from the place to the next go to the table's log. */
static bool write_log(struct dump *dump, mx_stmt *row, const char *subscription, const char *table)
{
    bool is_feed = mx_column_int64(row, SUBSCRIPTION_READS_CHANGES) != 0;
    char *source;
    char *target;
    if (asprintf(&source, "%s(%s) AS kept LIMIT %" PRId64,
                 mx_column_int64(row, SUBSCRIPTION_IS_RESTART) != 0 ? "BACKLOG" : "HISTORY", subscription,
                 mx_column_int64(row, SUBSCRIPTION_OWN_ROWS)) < 0)
        return dump_out_of_memory(dump->shell);
    if (asprintf(&target, "STREAM(%s%s)", is_feed ? "CHANGES OF " : "", table) < 0)
        target = NULL;
    bool done = target == NULL
                    ? dump_out_of_memory(dump->shell)
                    : dump_rows(dump->shell, source, target, is_feed ? ", FEED.*, OLD.*" : ", FEED.*");
    free(source);
    free(target);
    return done;
}

/* In a dump, a limit of 1073741824 stands for none; see STREAM_BACKLOG_LIMIT in session/settings.c. */
static void write_limit(struct dump *dump, mx_stmt *row)
{
    int64_t limit = mx_column_int64(row, SUBSCRIPTION_LIMIT);
    dump_put(&dump->text, "CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT ");
    if (mx_column_is_null(row, SUBSCRIPTION_LIMIT))
        dump_put(&dump->text, "'SYSTEM';\n");
    else if (limit == GIGABYTE)
        dump_put(&dump->text, "'1G';\n");
    else
        output_printf(dump->text.out, "'%" PRId64 "';\n", limit);
}

static bool write_place(struct dump *dump, mx_stmt *row, const char *name, const char *table)
{
    const char *definition = mx_column_text(row, SUBSCRIPTION_SQL, NULL);
    if (definition == NULL)
        return dump_out_of_memory(dump->shell);
    if (mx_column_int64(row, SUBSCRIPTION_IS_RESTART) != 0) {
        output_printf(dump->text.out, "ALTER SUBSCRIPTION %s RESTART;\n", name);
    } else {
        write_limit(dump, row);
        output_printf(dump->text.out, "%s;\nCONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT RESET;\n", definition);
    }
    return write_log(dump, row, name, table);
}

static bool write_subscription(struct dump *dump, const struct dump_cursor *subscription)
{
    const char *texts[SUBSCRIPTION_TABLE + 1];
    if (!read_texts(dump, subscription, SUBSCRIPTION_TABLE + 1, texts))
        return false;
    char *name = table_name(texts);
    texts[COLUMN_OBJECT] = texts[SUBSCRIPTION_TABLE];
    char *table = table_name(texts);
    bool done = name == NULL || table == NULL ? dump_out_of_memory(dump->shell)
                                              : write_place(dump, subscription->stmt, name, table);
    free(name);
    free(table);
    return done;
}

static bool write_each(struct dump *dump, struct dump_cursor *cursor,
                       bool (*write_one)(struct dump *, const struct dump_cursor *))
{
    while (cursor->has_row) {
        if (!write_one(dump, cursor) || !dump_advance(dump->shell, cursor))
            return false;
    }
    return true;
}

static bool report_overflow(struct dump *dump, const struct dump_cursor *subscription)
{
    const char *texts[COLUMN_OBJECT + 1];
    if (!read_texts(dump, subscription, COLUMN_OBJECT + 1, texts))
        return false;
    char *name = table_name(texts);
    if (name == NULL)
        return dump_out_of_memory(dump->shell);
    report_error(dump->shell, OVERFLOWED,
                 "Subscription %s has overflowed its limit and lost rows, so no dump can be whole. Drop it, "
                 "create it again if it is needed, and then dump.",
                 name);
    free(name);
    return true;
}

static bool backlogs_are_whole(struct dump *dump)
{
    struct dump_cursor overflowed = { 0 };
    bool are_whole = dump_query(dump->shell, overflowed_query, &overflowed) && !overflowed.has_row;
    (void)write_each(dump, &overflowed, report_overflow);
    (void)mx_free(overflowed.stmt);
    return are_whole;
}

/* The setting is never 0, which would say that this is no restore. */
static void write_opening(struct dump *dump, int64_t last_syskey, int64_t last_commit)
{
    output_printf(
        dump->text.out,
        "-- A dump of an mxengine database. To restore it: mxci --format csv -i FILE NEW_DIRECTORY\n"
        "CONTROL QUERY DEFAULT RESTORE_SYSKEYS '%" PRId64 "';\n"
        "CONTROL QUERY DEFAULT RESTORE_COMMITS '%" PRId64 "';\nBEGIN WORK;\n",
        last_syskey > 0 ? last_syskey : 1, last_commit);
}

/* The identities are read before anything is written, since a table that is dropped loses its count. */
static bool write_script(struct dump *dump)
{
    struct dump_cursor counters = { 0 };
    struct dump_cursor identities = { 0 };
    struct dump_cursor definitions = { 0 };
    struct dump_cursor subscriptions = { 0 };

    struct dump_cursor comments = { 0 };
    bool done = dump_succeeded(dump->shell, mx_exec(dump->shell->conn,
                                                    "BEGIN WORK ISOLATION LEVEL SERIALIZABLE, READ ONLY")) &&
                dump_query(dump->shell, identities_query, &identities) &&
                dump_query(dump->shell, counters_query, &counters) &&
                dump_query(dump->shell, definitions_query, &definitions) &&
                dump_query(dump->shell, subscriptions_query, &subscriptions) &&
                dump_query(dump->shell, comments_query, &comments) && backlogs_are_whole(dump);
    if (done)
        write_opening(dump, mx_column_int64(counters.stmt, 0), mx_column_int64(counters.stmt, 1));
    done = done && write_each(dump, &definitions, write_definition) &&
           write_each(dump, &identities, write_restart) &&
           write_each(dump, &subscriptions, write_subscription) &&
           write_each(dump, &comments, write_definition);
    if (done)
        dump_put(&dump->text, "COMMIT WORK;\nCONTROL QUERY DEFAULT RESTORE_SYSKEYS RESET;\n"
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
    struct dump dump = { .shell = shell, .text.out = &shell->out };
    bool done = write_script(&dump);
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
