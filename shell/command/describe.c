/* GET, INVOKE, SHOWDDL and their like from other shells, as queries of INFORMATION_SCHEMA. Their text is
 * constant: a name is only ever the value of a parameter. */
#include "shell/command/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "shell/base/name.h"
#include "shell/base/text.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"
#include "shell/format/format.h"
#include "shell/sql/rows.h"
#include "shell/sql/sql.h"

enum {
    NAME_WIDTH = 33,
    LINE_WIDTH = 79,
    WRAP_INDENT = 6
};

/* Something that a name can stand for. */
struct kind {
    const char *noun;
    int part_count;
    int missing;       /* the error when there is none */
    const char *query; /* has a row if there is one, and that says in a word what it is */
};

struct name {
    int count;
    char *parts[3];  /* catalog, schema, object: the values of ?c, ?s and ?o */
    char *full;      /* as SQL writes it */
    char actual[16]; /* what the kind's query said */
};

struct listing {
    const char *word; /* after GET */
    const char *title;
    const struct kind *subject;
    const char *query;

    /* The layout in a transcript. `row` counts from 0, and without it the rows are a query's; `end` may be
     * NULL. */
    void (*begin)(struct output *out, const struct listing *listing, const struct name *name);
    void (*row)(struct output *out, mx_stmt *stmt, int64_t row);
    const char *end;
};

#define OF_TABLE "table_catalog = ?c AND table_schema = ?s"
#define OF_OBJECT                                                                                            \
    "object_catalog = ?c AND object_schema = ?s "                                                            \
    "AND (table_name = ?o OR object_type IN ('INDEX', 'SUBSCRIPTION', 'TRIGGER', 'COMMENT') AND "            \
    "object_name = ?o)"

static const struct kind catalog = {
    "catalog", 1, ERROR_NO_CATALOG,
    "SELECT 'Catalog' FROM information_schema.schemata WHERE catalog_name = ?c"
};
static const struct kind schema = {
    "schema", 2, ERROR_NO_SCHEMA,
    "SELECT 'Schema' FROM information_schema.schemata WHERE catalog_name = ?c AND schema_name = ?s"
};
static const struct kind table = {
    "table or view", 3, ERROR_NO_TABLE,
    "SELECT TRIM(CASE table_type WHEN 'VIEW' THEN 'view' ELSE 'table' END) FROM information_schema.tables "
    "WHERE " OF_TABLE " AND table_name = ?o"
};
static const struct kind object = {
    "table, view, index, sequence, trigger or subscription", 3, ERROR_NO_TABLE,
    "SELECT object_type FROM information_schema.definitions WHERE " OF_OBJECT
};

/* Puts the session's defaults before the parts that were written. False if memory ran out. */
static bool complete_name(const mx_conn *conn, struct name *name, int count)
{
    int missing = count - name->count;
    memmove(name->parts + missing, name->parts, (size_t)name->count * sizeof *name->parts);
    name->count = count;
    for (int i = 0; i < missing; i++)
        name->parts[i] = strdup(mx_setting(conn, i == 0 ? "CATALOG" : "SCHEMA", NULL));
    for (int i = 0; i < missing; i++) {
        if (name->parts[i] == NULL)
            return false;
    }
    name->full = name_spell((const char *const *)name->parts, count, NAME_QUOTED_IF_NEEDED);
    return name->full != NULL;
}

static bool need_parts(struct scan *scan, struct name *name, int most)
{
    do {
        name->parts[name->count] = scan_need_name(scan);
        if (name->parts[name->count++] == NULL)
            return false;
    } while (name->count < most && scan_words(scan, "."));
    return true;
}

/* The caller frees *stmt, whatever the outcome. */
static enum outcome open_query(struct shell *shell, const char *query, const struct name *name,
                               mx_stmt **stmt)
{
    static const char *const params[] = { "c", "s", "o" };
    int code = mx_prepare(shell->conn, query, 0, stmt);
    for (size_t i = 0; code == MX_OK && i < COUNT_OF(params) && name->parts[i] != NULL; i++)
        code = mx_bind_text(*stmt, mx_param_index(*stmt, params[i]), name->parts[i], strlen(name->parts[i]));
    return sql_outcome(shell, code == MX_OK ? mx_execute(*stmt) : code);
}

static const char *text_at(mx_stmt *stmt, int column)
{
    const char *text = mx_column_text(stmt, column, NULL);
    return text != NULL ? text : "";
}

static enum outcome look_up(struct shell *shell, const struct kind *kind, struct name *name)
{
    mx_stmt *stmt;
    enum outcome outcome = open_query(shell, kind->query, name, &stmt);
    if (outcome == OUTCOME_DONE) {
        int code = mx_fetch(stmt);
        if (code == MX_OK)
            (void)snprintf(name->actual, sizeof name->actual, "%s", text_at(stmt, 0));
        else if (code == MX_NO_DATA)
            report_error(shell, kind->missing, "The %s %s does not exist.", kind->noun, name->full);
        outcome = code == MX_NO_DATA ? OUTCOME_FAILED : sql_outcome(shell, code);
    }
    (void)mx_free(stmt);
    return outcome;
}

static enum outcome lay_out(struct shell *shell, const struct listing *listing, const struct name *name,
                            mx_stmt *stmt)
{
    output_gap(&shell->out);
    if (listing->begin != NULL)
        listing->begin(&shell->out, listing, name);
    int code;
    for (int64_t row = 0; (code = mx_fetch(stmt)) == MX_OK; row++)
        listing->row(&shell->out, stmt, row);
    if (listing->end != NULL)
        output_text(&shell->out, listing->end);
    return sql_status(shell, MX_STATEMENT_OTHER, sql_outcome(shell, code), 0);
}

/* LIST_COUNT is for the user's queries: it must not cut a definition short. */
static enum outcome print_as_rows(struct shell *shell, mx_stmt *stmt)
{
    int64_t list_count = shell->list_count;
    int64_t count;
    shell->list_count = 0;
    enum outcome outcome = rows_print(shell, stmt, &count);
    shell->list_count = list_count;
    return outcome;
}

static enum outcome print_listing(struct shell *shell, const struct listing *listing, const struct name *name)
{
    mx_stmt *stmt;
    enum outcome outcome = open_query(shell, listing->query, name, &stmt);
    if (outcome == OUTCOME_DONE && shell->settings.format->transcript && listing->row != NULL)
        outcome = lay_out(shell, listing, name, stmt);
    else if (outcome == OUTCOME_DONE)
        outcome = print_as_rows(shell, stmt);
    (void)mx_free(stmt);
    return outcome;
}

/* Takes the rest of the command: the subject's name if it is `named`, or else nothing. */
static enum outcome run_listing(struct scan *scan, const struct listing *listing, bool named)
{
    struct shell *shell = scan->shell;
    const struct kind *kind = listing->subject;
    struct name name = { 0 };
    enum outcome outcome = OUTCOME_FAILED;
    if ((!named || need_parts(scan, &name, kind->part_count)) && scan_need_end(scan))
        outcome = complete_name(shell->conn, &name, kind->part_count) ? look_up(shell, kind, &name)
                                                                      : command_out_of_memory(shell);
    if (outcome == OUTCOME_DONE)
        outcome = print_listing(shell, listing, &name);
    for (int i = 0; i < name.count; i++)
        free(name.parts[i]);
    free(name.full);
    return outcome;
}

static void begin_list(struct output *out, const struct listing *listing, const struct name *name)
{
    output_printf(out, "%s in %s %s\n", listing->title, name->actual, name->full);
    output_repeat(out, '=',
                  strlen(listing->title) + strlen(" in  ") + strlen(name->actual) +
                      text_width(name->full, strlen(name->full)));
    output_text(out, "\n");
    output_gap(out);
}

static void print_list_row(struct output *out, mx_stmt *stmt, int64_t row)
{
    (void)row;
    output_printf(out, "%s\n", text_at(stmt, 0));
}

static const struct listing lists[] = {
    { "TABLES", "Tables", &schema,
      "SELECT table_name FROM information_schema.tables WHERE " OF_TABLE
      " AND table_type <> 'VIEW' ORDER BY 1",
      begin_list, print_list_row, NULL },
    { "VIEWS", "Views", &schema,
      "SELECT table_name FROM information_schema.views WHERE " OF_TABLE " ORDER BY 1", begin_list,
      print_list_row, NULL },
    { "INDEXES", "Indexes", &schema,
      "SELECT index_name FROM information_schema.indexes WHERE " OF_TABLE " ORDER BY 1", begin_list,
      print_list_row, NULL },
    { "SUBSCRIPTIONS", "Subscriptions", &schema,
      "SELECT subscription_name FROM information_schema.subscriptions WHERE " OF_TABLE " ORDER BY 1",
      begin_list, print_list_row, NULL },
    { "SEQUENCES", "Sequences", &schema,
      "SELECT sequence_name FROM information_schema.sequences WHERE sequence_catalog = ?c AND "
      "sequence_schema = ?s ORDER BY 1",
      begin_list, print_list_row, NULL },
    { "TRIGGERS", "Triggers", &schema,
      "SELECT DISTINCT trigger_name FROM information_schema.triggers WHERE trigger_catalog = ?c AND "
      "trigger_schema = ?s ORDER BY 1",
      begin_list, print_list_row, NULL },
    { "SCHEMAS", "Schemas", &catalog,
      "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = ?c ORDER BY 1", begin_list,
      print_list_row, NULL },
};

enum outcome describe_get(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    const char *implied = command_find(shell, shell->statement->text)->implied;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (implied != NULL && strcmp(implied, lists[i].word) == 0)
            return run_listing(&scan, &lists[i], !scan_at_end(&scan));
        if (!scan_words(&scan, lists[i].word))
            continue;
        bool named = scan_words(&scan, "IN");
        if (named)
            (void)scan_words(&scan, lists[i].subject->noun);
        return run_listing(&scan, &lists[i], named);
    }
    scan_expected(&scan, "TABLES, VIEWS, INDEXES, SEQUENCES, TRIGGERS, SUBSCRIPTIONS or SCHEMAS");
    return OUTCOME_FAILED;
}

static void begin_columns(struct output *out, const struct listing *listing, const struct name *name)
{
    (void)listing;
    time_t now = time(NULL);
    char moment[32];
    output_printf(out, "-- Definition of %s %s\n-- Definition current  %s\n  (\n", name->actual, name->full,
                  ctime_r(&now, moment) != NULL ? moment : "\n");
}

/* Adds two texts, which a line break never parts, to a line that is so far *width wide. */
static void print_clause(struct output *out, size_t *width, const char *words, const char *value)
{
    size_t needed = strlen(words) + text_width(value, strlen(value));
    bool wraps = *width + 1 + needed > LINE_WIDTH;
    output_printf(out, "%s%*s%s%s", wraps ? "\n" : "", wraps ? WRAP_INDENT : 1, "", words, value);
    *width = (wraps ? WRAP_INDENT : *width + 1) + needed;
}

static void print_column(struct output *out, mx_stmt *stmt, int64_t row)
{
    const char *stored = text_at(stmt, 0);
    char *name = name_spell(&stored, 1, NAME_QUOTED_IF_NEEDED);
    const char *shown = name != NULL ? name : stored;
    size_t width = text_width(shown, strlen(shown));
    size_t padding = width < NAME_WIDTH - 1 ? NAME_WIDTH - 1 - width : 0;
    output_printf(out, "  %c %s%*s", row == 0 ? ' ' : ',', shown, (int)padding, "");
    free(name);
    width += strlen("  , ") + padding;

    bool nullable = strcmp(text_at(stmt, 3), "YES") == 0;
    print_clause(out, &width, "", text_at(stmt, 1));
    if (!mx_column_is_null(stmt, 4))
        print_clause(out, &width, "GENERATED ",
                     strcmp(text_at(stmt, 4), "ALWAYS") == 0 ? "ALWAYS AS IDENTITY"
                                                             : "BY DEFAULT AS IDENTITY");
    else if (!mx_column_is_null(stmt, 2))
        print_clause(out, &width, "DEFAULT ", text_at(stmt, 2));
    else
        print_clause(out, &width, nullable ? "DEFAULT NULL" : "NO DEFAULT", "");
    if (!nullable)
        print_clause(out, &width, "NOT NULL NOT DROPPABLE", "");
    output_text(out, "\n");
}

enum outcome describe_invoke(struct shell *shell, const char *arguments)
{
    static const struct listing columns = {
        .subject = &table,
        .query = "SELECT column_name, column_type, column_default, is_nullable, identity_generation "
                 "FROM information_schema.columns WHERE " OF_TABLE " AND table_name = ?o "
                 "ORDER BY ordinal_position",
        .begin = begin_columns,
        .row = print_column,
        .end = "  )\n",
    };
    return run_listing(&(struct scan){ shell, arguments }, &columns, true);
}

static void print_definition(struct output *out, mx_stmt *stmt, int64_t row)
{
    output_printf(out, "%s%s\n;\n", row > 0 ? "\n" : "", text_at(stmt, 0));
}

enum outcome describe_ddl(struct shell *shell, const char *arguments)
{
    static const struct listing definitions = {
        .subject = &object,
        .query = "SELECT sql_text FROM information_schema.definitions WHERE " OF_OBJECT
                 " ORDER BY sequence_number",
        .row = print_definition,
    };
    return run_listing(&(struct scan){ shell, arguments }, &definitions, true);
}

enum outcome describe_schema(struct shell *shell, const char *arguments)
{
    static const struct listing definitions = {
        .subject = &schema,
        .query = "SELECT sql_text FROM information_schema.definitions WHERE object_catalog = ?c AND "
                 "object_schema = ?s ORDER BY sequence_number",
        .row = print_definition,
    };
    struct scan scan = { shell, arguments };
    return scan_at_end(&scan) ? run_listing(&scan, &definitions, false) : describe_ddl(shell, arguments);
}

enum outcome describe_tables(struct shell *shell, const char *arguments)
{
    static const struct listing tables = {
        .title = "Tables and views",
        .subject = &schema,
        .query = "SELECT table_name FROM information_schema.tables WHERE " OF_TABLE " ORDER BY 1",
        .begin = begin_list,
        .row = print_list_row,
    };
    struct scan scan = { shell, arguments };
    return run_listing(&scan, &tables, scan_words(&scan, "FROM") || scan_words(&scan, "IN"));
}

enum outcome describe_columns(struct shell *shell, const char *arguments)
{
    static const struct listing columns = {
        .subject = &table,
        .query = "SELECT column_name AS name, column_type AS type, is_nullable AS nullable, "
                 "COALESCE((SELECT STRING_AGG(DISTINCT constraint_type, ', ') FROM "
                 "information_schema.table_constraints "
                 "NATURAL JOIN information_schema.key_column_usage k WHERE " OF_TABLE
                 " AND table_name = ?o AND k.column_name = c.column_name), '') AS keys, "
                 "COALESCE(column_default, 'GENERATED ' || identity_generation, '') AS \"DEFAULT\" "
                 "FROM information_schema.columns c WHERE " OF_TABLE
                 " AND table_name = ?o ORDER BY ordinal_position",
    };
    const struct format *format = shell->settings.format;
    if (format == &format_mxci) /* it would make each column 80 wide */
        shell->settings.format = &format_box;
    enum outcome outcome = run_listing(&(struct scan){ shell, arguments }, &columns, true);
    shell->settings.format = format;
    return outcome;
}

enum outcome describe_relation(struct shell *shell, const char *arguments)
{
    static const struct listing attached = {
        .subject = &table,
        .query = "SELECT sql_text FROM information_schema.definitions WHERE " OF_OBJECT
                 " AND object_type <> 'TABLE' ORDER BY sequence_number",
        .row = print_definition,
    };
    struct scan scan = { shell, arguments };
    (void)scan_words(&scan, "+");
    if (scan_at_end(&scan))
        return describe_tables(shell, scan.next);
    enum outcome outcome = describe_columns(shell, scan.next);
    return outcome == OUTCOME_DONE && shell->settings.format->transcript ? run_listing(&scan, &attached, true)
                                                                         : outcome;
}
