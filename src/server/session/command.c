/* The table of commands, plain SQL with its tag, and the small commands of a session. */
#include "server/session/command.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/session/rows.h"
#include "server/session/words.h"

bool command_done(struct session *session, const char *tag, int64_t count)
{
    if (count < 0)
        (void)snprintf(session->tag, sizeof session->tag, "%s", tag);
    else
        (void)snprintf(session->tag, sizeof session->tag, "%s %" PRId64, tag, count);
    return true;
}

bool command_syntax_error(struct session *session, const char *syntax)
{
    return session_error(session, "42601", "Syntax error. Write %s.", syntax);
}

/* The verb, and for a definition the kind of object. */
static bool tag_by_words(struct session *session, const char *text)
{
    bool has_object = false;
    size_t length = 0;
    text = words_skip(text);
    for (const char *const *verb = (const char *const[]){ "CREATE", "ALTER", "DROP", NULL }; *verb != NULL;
         verb++)
        has_object |= words_take(&(const char *){ text }, *verb);
    for (int word = 0; word <= has_object; word++) {
        for (const char *at = text; isalpha((unsigned char)*at) && length < sizeof session->tag - 2; at++)
            session->tag[length++] = (char)toupper((unsigned char)*at);
        session->tag[length++] = word < has_object ? ' ' : '\0';
        words_pass(&text);
        (void)(words_take(&text, "OR REPLACE") || words_take(&text, "UNIQUE"));
    }
    return true;
}

static bool run_sql(struct session *session, struct portal *portal, int64_t most)
{
    static const char *const tags[] = {
        [MX_STATEMENT_SELECT] = "SELECT",   [MX_STATEMENT_INSERT] = "INSERT 0",
        [MX_STATEMENT_UPDATE] = "UPDATE",   [MX_STATEMENT_DELETE] = "DELETE",
        [MX_STATEMENT_EXPLAIN] = "EXPLAIN", [MX_STATEMENT_MERGE] = "MERGE",
    };
    struct fetch fetch = { .most = most, .send = rows_send_data, .context = portal };
    enum mx_statement_kind kind = mx_statement_kind(portal->handle);
    bool has_rows = mx_column_count(portal->handle) > 0;
    if (portal->state == PORTAL_DONE && !has_rows)
        return session_error(session, "55000", "The portal has been run already.");
    session->settings_may_have_changed |= (mx_statement_traits(portal->handle) & MX_SETS_SESSION) != 0;
    if (!rows_open(session, portal) || (has_rows && !rows_fetch(session, portal, &fetch)))
        return false;
    if (has_rows && !fetch.is_at_end) {
        wire_send_empty(session->wire, 's');
        return true;
    }
    if (kind == MX_STATEMENT_OTHER)
        return tag_by_words(session, portal->statement->text);
    return command_done(session, tags[kind],
                        kind == MX_STATEMENT_EXPLAIN ? -1
                        : has_rows                   ? fetch.count
                                                     : mx_row_count(session->conn));
}

static bool keep_from_engine(struct session *session, struct statement *statement, const char *rest)
{
    (void)session;
    (void)statement;
    (void)rest;
    return true;
}

static const mx_stmt *no_rows(struct session *session, const struct statement *statement)
{
    (void)session;
    (void)statement;
    return NULL;
}

static bool run_empty(struct session *session, struct portal *portal, int64_t most)
{
    (void)portal;
    (void)most;
    wire_send_empty(session->wire, 'I');
    return true;
}

static bool rewrite_show(struct session *session, struct statement *statement, const char *rest)
{
    struct bytes name = { 0 };
    struct bytes sql = { 0 };
    if (words_take(&rest, "TIME ZONE"))
        put_format(&name, "TimeZone");
    else if (words_take(&rest, "TRANSACTION ISOLATION LEVEL"))
        put_format(&name, "transaction_isolation");
    else if (rest[0] != '"')
        (void)words_take_name(&rest, &name);
    if (name.length > 0 && words_at_end(rest))
        put_format(&sql, "SELECT CURRENT_SETTING('%s') AS \"%s\"", name.data, name.data);
    bytes_free(&name);
    statement->sql = sql.data;
    return sql.data != NULL || command_syntax_error(session, "SHOW name");
}

static bool run_show(struct session *session, struct portal *portal, int64_t most)
{
    return run_sql(session, portal, most) && (session->tag[0] == '\0' || command_done(session, "SHOW", -1));
}

static bool run_deallocate(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    const char *rest = command_rest(portal->statement);
    struct bytes *name = &session->scratch;
    name->length = 0;
    (void)words_take(&rest, "PREPARE");
    bool is_all = words_take(&rest, "ALL");
    if ((!is_all && !words_take_name(&rest, name)) || !words_at_end(rest))
        return command_syntax_error(session, "DEALLOCATE {name | ALL}");
    if (!is_all && statement_find(session, name->data) == NULL)
        return session_error(session, "26000", "There is no prepared statement \"%s\".", name->data);
    statement_close(session, is_all ? NULL : name->data);
    return command_done(session, is_all ? "DEALLOCATE ALL" : "DEALLOCATE", -1);
}

static bool run_discard(struct session *session, struct portal *portal, int64_t most)
{
    (void)portal;
    (void)most;
    portals_close(session, true);
    statement_close(session, NULL);
    session->settings_may_have_changed = true;
    return session_exec(session, "RESET ALL") && command_done(session, "DISCARD ALL", -1);
}

/* Pools send it to clean a connection, and nobody can be listening. */
static bool run_unlisten(struct session *session, struct portal *portal, int64_t most)
{
    (void)portal;
    (void)most;
    return command_done(session, "UNLISTEN", -1);
}

static bool refuse_prepare(struct session *session, struct statement *statement, const char *rest)
{
    (void)statement;
    (void)rest;
    return session_error(
        session, "0A000",
        "PREPARE and EXECUTE as statements are not supported. The driver's prepared statements are.");
}

static const struct command empty = { .words = "", .rewrite = keep_from_engine, .run = run_empty };

/* The first that fits counts. BEGIN before anything else starts a compound statement. */
static const struct command commands[] = {
    { .words = "BEGIN", .run = transaction_begin },
    { .words = "START TRANSACTION", .run = transaction_begin },
    { .words = "COMMIT", .run = transaction_commit, .ends_failure = true },
    { .words = "END", .run = transaction_commit, .ends_failure = true },
    { .words = "ROLLBACK FOR", .run = run_sql },
    { .words = "ROLLBACK WORK FOR", .run = run_sql },
    { .words = "ROLLBACK", .run = transaction_roll_back, .ends_failure = true },
    { .words = "ABORT", .run = transaction_roll_back, .ends_failure = true },
    { .words = "SAVEPOINT", .run = transaction_savepoint },
    { .words = "DECLARE", .rewrite = cursor_rewrite, .run = cursor_declare, .rows = no_rows },
    { .words = "FETCH", .rewrite = keep_from_engine, .run = cursor_fetch, .rows = cursor_rows },
    { .words = "MOVE", .rewrite = keep_from_engine, .run = cursor_fetch },
    { .words = "CLOSE", .rewrite = keep_from_engine, .run = cursor_close },
    { .words = "COPY", .rewrite = copy_rewrite, .run = copy_run, .rows = no_rows },
    { .words = "SHOW", .rewrite = rewrite_show, .run = run_show },
    { .words = "DEALLOCATE", .rewrite = keep_from_engine, .run = run_deallocate },
    { .words = "DISCARD ALL", .rewrite = keep_from_engine, .run = run_discard },
    { .words = "UNLISTEN", .rewrite = keep_from_engine, .run = run_unlisten },
    { .words = "ALTER CLUSTER", .rewrite = keep_from_engine, .run = alter_cluster },
    { .words = "PREPARE", .rewrite = refuse_prepare },
    { .words = "EXECUTE", .rewrite = refuse_prepare },
    { .words = "", .run = run_sql },
};

static bool begins_compound(const char *rest)
{
    return !words_at_end(rest) && !words_take(&rest, "WORK") && !words_take(&rest, "TRANSACTION") &&
           !words_take(&rest, "ISOLATION") && !words_take(&rest, "READ");
}

static const struct command *find_command(const char *text)
{
    const struct command *command = commands;
    if (words_at_end(text))
        return &empty;
    while (!words_take(&text, command->words))
        command++;
    return command == commands && begins_compound(text) ? &commands[COUNT_OF(commands) - 1] : command;
}

const char *command_rest(const struct statement *statement)
{
    const char *text = words_skip(statement->text);
    (void)words_take(&text, statement->command->words);
    return text;
}

bool command_may_run(struct session *session, const struct statement *statement)
{
    if (session->block != BLOCK_FAILED || statement->command->ends_failure || statement->command == &empty)
        return true;
    return session_error(session, "25P02",
                         "current transaction is aborted by an earlier error, and takes only ROLLBACK.");
}

struct statement *command_parse(struct session *session, const char *text, size_t length, struct reader oids)
{
    struct statement *statement = statement_create(session, text, length);
    if (statement == NULL)
        return NULL;
    const struct command *command = statement->command = find_command(words_skip(statement->text));
    statement->sql = command->rewrite == NULL ? statement->text : NULL;
    if (command_may_run(session, statement) &&
        (command->rewrite == NULL || command->rewrite(session, statement, command_rest(statement))) &&
        statement_prepare(session, statement, oids))
        return statement;
    statement_release(session, statement);
    return NULL;
}

const mx_stmt *command_rows(struct session *session, const struct statement *statement, const mx_stmt *own)
{
    return statement->command->rows == NULL ? own : statement->command->rows(session, statement);
}
