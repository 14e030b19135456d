/* The script is one transaction: each definition in the order of DEFINITIONS, with a table's rows straight
 * after it, and so before any foreign key; then the next value of each identity; and last the subscriptions.
 *
 * A table's subscriptions share its log. So the hindmost is created first, then come the rows that only it
 * has yet to read, then the next one, and so on.
 *
 * Counters are not part of a snapshot. They are read after it is taken, so they can only be ahead of it. */
#include "shell/dump/dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/dump/literal.h"
#include "shell/interrupt.h"
#include "shell/name.h"
#include "shell/report.h"

enum {
    NO_SUCH_COLUMN = -4001,
    OVERFLOWED = 8553,
    BATCH_BYTES = 32 * 1024 /* an INSERT ends with the row that makes it this long */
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
    SUBSCRIPTION_OWN_ROWS /* NULL if it has overflowed */
};

static const char last_syskey_query[] = "SELECT last_syskey FROM information_schema.syskeys";
static const char identities_query[] =
    "SELECT table_catalog, table_schema, table_name, column_name, next_value "
    "FROM information_schema.identity_columns";
static const char definitions_query[] =
    "SELECT object_catalog, object_schema, object_name, object_type, sql_text "
    "FROM information_schema.definitions WHERE object_type <> 'SUBSCRIPTION' ORDER BY sequence_number";
static const char subscriptions_query[] =
    "SELECT table_catalog, table_schema, subscription_name, table_name, backlog_limit, rows_behind - "
    "  (SELECT COALESCE(MAX(o.rows_behind), 0) FROM information_schema.subscriptions o "
    "   WHERE (o.table_catalog, o.table_schema, o.table_name) = "
    "         (s.table_catalog, s.table_schema, s.table_name) "
    "   AND (o.rows_behind, o.subscription_name) < (s.rows_behind, s.subscription_name)) "
    "FROM information_schema.subscriptions s "
    "ORDER BY table_catalog, table_schema, table_name, rows_behind DESC, subscription_name DESC";

struct dump {
    struct shell *shell;
    struct dump_text text;
};

/* A query, and whether it is on a row. */
struct cursor {
    mx_stmt *stmt;
    bool has_row;
};

/* Whether to go on after a call. It reports the call's error, but no interrupt or failure of the output. */
static bool succeeded(struct dump *dump, int code)
{
    if (interrupt_pending() || dump->shell->out.error != 0)
        return false;
    if (code < 0)
        report_conditions(dump->shell);
    return code >= 0;
}

static bool out_of_memory(struct dump *dump)
{
    report_error(dump->shell, ERROR_NO_MEMORY, "Out of memory while dumping.");
    return false;
}

static bool advance(struct dump *dump, struct cursor *cursor)
{
    int code = mx_fetch(cursor->stmt);
    cursor->has_row = code == MX_OK;
    return succeeded(dump, code);
}

static bool start(struct dump *dump, struct cursor *cursor)
{
    return succeeded(dump, mx_execute(cursor->stmt)) && advance(dump, cursor);
}

/* The caller frees the statement, whatever the result. */
static bool query(struct dump *dump, const char *sql, struct cursor *cursor)
{
    return succeeded(dump, mx_prepare(dump->shell->conn, sql, 0, &cursor->stmt)) && start(dump, cursor);
}

/* Gives the texts of the first `count` columns, none of which is NULL. */
static bool read_texts(struct dump *dump, const struct cursor *cursor, int count, const char **texts)
{
    for (int i = 0; i < count; i++) {
        texts[i] = mx_column_text(cursor->stmt, i, NULL);
        if (texts[i] == NULL)
            return out_of_memory(dump);
    }
    return true;
}

static char *table_name(const char *const *parts)
{
    return name_spell(parts, COLUMN_OBJECT + 1, NAME_QUOTED);
}

static void begin_insert(struct dump *dump, const char *table, mx_stmt *rows)
{
    dump->text.length = 0;
    dump_put(&dump->text, "INSERT INTO ");
    dump_put(&dump->text, table);
    for (int i = 0; i < mx_column_count(rows); i++) {
        dump_put(&dump->text, i == 0 ? " (" : ", ");
        dump_put_name(&dump->text, mx_column_name(rows, i));
    }
    dump_put(&dump->text, ") VALUES");
}

static bool write_row(struct dump *dump, const char *table, mx_stmt *row)
{
    for (int i = 0; i < mx_column_count(row); i++) {
        dump_put(&dump->text, i == 0 ? "\n  (" : ", ");
        if (!dump_put_value(&dump->text, row, i))
            return out_of_memory(dump);
    }
    dump_put(&dump->text, ")");
    if (dump->text.length + strlen("\n;") <= (size_t)LONGEST_STATEMENT_MIB * 1024 * 1024)
        return true;
    report_error(
        dump->shell, ERROR_LIMIT,
        "A row of %s cannot be dumped: its INSERT is longer than the %d MiB that a statement can have.",
        table, LONGEST_STATEMENT_MIB);
    return false;
}

static bool write_inserts(struct dump *dump, const char *table, struct cursor *rows)
{
    while (rows->has_row) {
        begin_insert(dump, table, rows->stmt);
        size_t batch_end = dump->text.length + BATCH_BYTES;
        for (bool more = true; more;) {
            if (!write_row(dump, table, rows->stmt) || !advance(dump, rows))
                return false;
            more = rows->has_row && dump->text.length < batch_end;
            dump_put(&dump->text, more ? "," : ";\n");
        }
    }
    return true;
}

static int prepare_scan(struct dump *dump, const char *items, const char *source, mx_stmt **stmt)
{
    char *sql;
    if (asprintf(&sql, "SELECT %s FROM %s", items, source) < 0)
        return MX_NO_MEMORY;
    int code = mx_prepare(dump->shell->conn, sql, 0, stmt);
    free(sql);
    return code;
}

/* A query with no condition gives them in the order of storage. */
static bool copy_rows(struct dump *dump, const char *source, const char *target)
{
    struct cursor rows = { 0 };
    int code = prepare_scan(dump, "SYSKEY, *", source, &rows.stmt);
    if (code == NO_SUCH_COLUMN)
        code = prepare_scan(dump, "*", source, &rows.stmt);
    bool done = code == MX_NO_MEMORY
                    ? out_of_memory(dump)
                    : succeeded(dump, code) && start(dump, &rows) && write_inserts(dump, target, &rows);
    (void)mx_free(rows.stmt);
    return done;
}

static bool write_rows(struct dump *dump, const char *const *name_parts)
{
    char *table = table_name(name_parts);
    bool done = table == NULL ? out_of_memory(dump) : copy_rows(dump, table, table);
    free(table);
    return done;
}

static bool write_definition(struct dump *dump, const struct cursor *definition)
{
    const char *texts[DEFINITION_SQL + 1] = { NULL };
    texts[DEFINITION_TYPE] = mx_column_text(definition->stmt, DEFINITION_TYPE, NULL);
    texts[DEFINITION_SQL] = mx_column_text(definition->stmt, DEFINITION_SQL, NULL);
    if (texts[DEFINITION_TYPE] == NULL || texts[DEFINITION_SQL] == NULL)
        return out_of_memory(dump);
    dump_put(&dump->text, texts[DEFINITION_SQL]);
    dump_put(&dump->text, ";\n");
    if (strcmp(texts[DEFINITION_TYPE], "TABLE") != 0)
        return true;
    return read_texts(dump, definition, COLUMN_OBJECT + 1, texts) && write_rows(dump, texts);
}

static bool write_restart(struct dump *dump, const struct cursor *identity)
{
    const char *texts[IDENTITY_COLUMN + 1];
    if (!read_texts(dump, identity, IDENTITY_COLUMN + 1, texts))
        return false;
    for (int i = COLUMN_CATALOG; i <= COLUMN_OBJECT; i++) {
        dump_put(&dump->text, i == COLUMN_CATALOG ? "ALTER TABLE " : ".");
        dump_put_name(&dump->text, texts[i]);
    }
    dump_put(&dump->text, " ALTER COLUMN ");
    dump_put_name(&dump->text, texts[IDENTITY_COLUMN]);
    dump_put(&dump->text, " RESTART WITH ");
    if (!dump_put_value(&dump->text, identity->stmt, IDENTITY_NEXT))
        return out_of_memory(dump);
    dump_put(&dump->text, ";\n");
    return true;
}

/* The first `count` rows of the backlog go to the table's log. */
static bool write_backlog(struct dump *dump, const char *subscription, const char *table, int64_t count)
{
    char *source;
    char *target;
    if (asprintf(&source, "BACKLOG(%s) LIMIT %" PRId64, subscription, count) < 0)
        return out_of_memory(dump);
    if (asprintf(&target, "STREAM(%s)", table) < 0)
        target = NULL;
    bool done = target == NULL ? out_of_memory(dump) : copy_rows(dump, source, target);
    free(source);
    free(target);
    return done;
}

/* The comment has no name in it, since a name can hold a line break. */
static bool write_named_subscription(struct dump *dump, mx_stmt *row, const char *name, const char *table)
{
    if (mx_column_is_null(row, SUBSCRIPTION_OWN_ROWS)) {
        dump_put(&dump->text, "-- A subscription that had overflowed is left out here.\n");
        report_warning(dump->shell, OVERFLOWED,
                       "Subscription %s has overflowed, and is left out of the dump.", name);
        return true;
    }
    output_printf(dump->text.out, "CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT '%" PRId64 "';\n",
                  mx_column_int64(row, SUBSCRIPTION_LIMIT));
    output_printf(dump->text.out, "CREATE SUBSCRIPTION %s ON %s;\n", name, table);
    dump_put(&dump->text, "CONTROL QUERY DEFAULT STREAM_BACKLOG_LIMIT RESET;\n");
    return write_backlog(dump, name, table, mx_column_int64(row, SUBSCRIPTION_OWN_ROWS));
}

static bool write_subscription(struct dump *dump, const struct cursor *subscription)
{
    const char *texts[SUBSCRIPTION_TABLE + 1];
    if (!read_texts(dump, subscription, SUBSCRIPTION_TABLE + 1, texts))
        return false;
    char *name = table_name(texts);
    texts[COLUMN_OBJECT] = texts[SUBSCRIPTION_TABLE];
    char *table = table_name(texts);
    bool done = name == NULL || table == NULL
                    ? out_of_memory(dump)
                    : write_named_subscription(dump, subscription->stmt, name, table);
    free(name);
    free(table);
    return done;
}

static bool write_each(struct dump *dump, struct cursor *cursor,
                       bool (*write_one)(struct dump *, const struct cursor *))
{
    while (cursor->has_row) {
        if (!write_one(dump, cursor) || !advance(dump, cursor))
            return false;
    }
    return true;
}

/* The setting is never 0, which would say that this is no restore. */
static void write_opening(struct dump *dump, int64_t last_syskey)
{
    output_printf(
        dump->text.out,
        "-- A dump of an mxengine database. To restore it: mxci --format csv -i FILE NEW_DIRECTORY\n"
        "CONTROL QUERY DEFAULT RESTORE_SYSKEYS '%" PRId64 "';\nBEGIN WORK;\n",
        last_syskey > 0 ? last_syskey : 1);
}

/* The identities are read before anything is written, since a table that is dropped loses its count. */
static bool write_script(struct dump *dump)
{
    struct cursor syskeys = { 0 };
    struct cursor identities = { 0 };
    struct cursor definitions = { 0 };
    struct cursor subscriptions = { 0 };
    bool done =
        succeeded(dump, mx_exec(dump->shell->conn, "BEGIN WORK ISOLATION LEVEL SERIALIZABLE, READ ONLY")) &&
        query(dump, identities_query, &identities) && query(dump, last_syskey_query, &syskeys) &&
        query(dump, definitions_query, &definitions) && query(dump, subscriptions_query, &subscriptions);
    if (done)
        write_opening(dump, mx_column_int64(syskeys.stmt, 0));
    done = done && write_each(dump, &definitions, write_definition) &&
           write_each(dump, &identities, write_restart) &&
           write_each(dump, &subscriptions, write_subscription);
    if (done)
        dump_put(&dump->text, "COMMIT WORK;\nCONTROL QUERY DEFAULT RESTORE_SYSKEYS RESET;\n");
    (void)mx_free(syskeys.stmt);
    (void)mx_free(identities.stmt);
    (void)mx_free(definitions.stmt);
    (void)mx_free(subscriptions.stmt);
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
