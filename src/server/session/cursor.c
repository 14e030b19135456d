/* DECLARE, FETCH, MOVE and CLOSE. A cursor is a portal, and goes only forward. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "server/session/command.h"
#include "server/session/rows.h"
#include "server/session/words.h"

struct declaration {
    bool is_binary;
    bool is_held;
    const char *query;
};

/* The name goes in session->scratch. */
static bool read_declaration(struct session *session, const char *text, struct declaration *said)
{
    session->scratch.length = 0;
    bool has_name = words_take_name(&text, &session->scratch) && session->scratch.length > 0;
    said->is_binary = words_take(&text, "BINARY");
    (void)(words_take(&text, "INSENSITIVE") || words_take(&text, "ASENSITIVE"));
    (void)words_take(&text, "NO SCROLL");
    if (words_take(&text, "SCROLL"))
        return session_error(session, "0A000", "A SCROLL cursor is not supported.");
    bool has_cursor = words_take(&text, "CURSOR");
    said->is_held = words_take(&text, "WITH HOLD");
    (void)words_take(&text, "WITHOUT HOLD");
    if (!has_name || !has_cursor || !words_take(&text, "FOR"))
        return command_syntax_error(session, "DECLARE name [BINARY] CURSOR [WITH HOLD] FOR query");
    said->query = text;
    return true;
}

bool cursor_rewrite(struct session *session, struct statement *statement, const char *rest)
{
    struct declaration said = { .query = "" };
    return read_declaration(session, rest, &said) &&
           ((statement->sql = strdup(said.query)) != NULL || session_out_of_memory(session));
}

/* For WHERE CURRENT OF. The engine reads a regular name in upper case. */
static bool tell_name(struct session *session, const struct portal *cursor)
{
    struct bytes *name = &session->scratch;
    bool is_regular = cursor->name[strspn(cursor->name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
    name->length = 0;
    words_put_quoted(name, '"', cursor->name, strlen(cursor->name), is_regular);
    return name->is_failed ? session_out_of_memory(session)
                           : session_check(session, mx_set_cursor_name(cursor->handle, name->data));
}

/* The cursor takes over the portal's handle, which has the parameters. */
bool cursor_declare(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    struct declaration said = { .query = "" };
    struct statement *statement = portal->statement;
    if (!read_declaration(session, command_rest(statement), &said))
        return false;
    if (portal->handle == NULL || mx_statement_kind(portal->handle) != MX_STATEMENT_SELECT)
        return session_error(session, "42601", "A cursor needs a query.");
    if (session->block == BLOCK_NONE && !said.is_held)
        return session_error(session, "25P01", "A cursor needs a transaction block, or WITH HOLD.");
    (void)mx_free(statement->handle);
    statement->handle = portal->handle;
    portal->handle = NULL;
    struct portal *cursor = portal_create(session, session->scratch.data, statement);
    if (cursor == NULL)
        return false;
    cursor->is_cursor = true;
    cursor->is_binary = malloc(sizeof *cursor->is_binary);
    if (cursor->is_binary == NULL)
        return session_out_of_memory(session);
    cursor->is_binary[cursor->format_count++] = said.is_binary;
    cursor->is_held = tell_name(session, cursor) && rows_open(session, cursor) && said.is_held;
    return cursor->state == PORTAL_OPEN && command_done(session, "DECLARE CURSOR", -1);
}

/* The name goes in session->scratch. A count of 0 is all. */
static bool read_fetch(struct session *session, const char *text, int64_t *count)
{
    char *end;
    (void)(words_take(&text, "NEXT") || words_take(&text, "FORWARD"));
    *count = words_take(&text, "ALL") ? 0 : 1;
    if (isdigit((unsigned char)text[0]) && (*count = strtoll(text, &end, 10)) > 0)
        text = words_skip(end);
    (void)(words_take(&text, "FROM") || words_take(&text, "IN"));
    session->scratch.length = 0;
    return words_take_name(&text, &session->scratch) && words_at_end(text);
}

const mx_stmt *cursor_rows(struct session *session, const struct statement *statement)
{
    int64_t count;
    const struct portal *cursor = read_fetch(session, command_rest(statement), &count)
                                      ? portal_find(session, session->scratch.data)
                                      : NULL;
    return cursor == NULL ? NULL : cursor->handle;
}

static struct portal *require_cursor(struct session *session)
{
    struct portal *cursor = portal_find(session, session->scratch.data);
    if (cursor != NULL && cursor->name[0] != '\0' && mx_column_count(cursor->handle) > 0)
        return cursor;
    (void)session_error(session, "34000", "There is no cursor \"%s\".", session->scratch.data);
    return NULL;
}

static bool pass_over(struct session *session, mx_stmt *handle, const void *context)
{
    (void)context;
    return (mx_statement_traits(handle) & MX_TAKES_ROWS) == 0 ||
           session_error(session, "0A000",
                         "MOVE is not supported on a dequeue or a subscription, whose rows it would lose.");
}

bool cursor_fetch(struct session *session, struct portal *portal, int64_t most)
{
    const char *verb = portal->statement->command->words;
    struct fetch fetch = { .send = strcmp(verb, "MOVE") == 0 ? pass_over : rows_send_data };
    if (!read_fetch(session, command_rest(portal->statement), &fetch.most))
        return session_error(session, "0A000",
                             "A cursor goes only forward. Write %s [count | ALL] FROM name.", verb);
    struct portal *cursor = require_cursor(session);
    if (cursor == NULL)
        return false;
    fetch.context = portal->format_count > 0 ? portal : cursor;
    fetch.most = most > 0 && (fetch.most == 0 || most < fetch.most) ? most : fetch.most;
    return rows_open(session, cursor) && rows_fetch(session, cursor, &fetch) &&
           command_done(session, verb, fetch.count);
}

bool cursor_close(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    const char *rest = command_rest(portal->statement);
    session->scratch.length = 0;
    bool is_all = words_take(&rest, "ALL");
    if ((!is_all && !words_take_name(&rest, &session->scratch)) || !words_at_end(rest))
        return command_syntax_error(session, "CLOSE {name | ALL}");
    struct portal *cursor = is_all ? NULL : require_cursor(session);
    if (is_all)
        portals_close(session, true);
    else if (cursor != NULL)
        portal_close(session, cursor);
    return (is_all || cursor != NULL) &&
           command_done(session, is_all ? "CLOSE CURSOR ALL" : "CLOSE CURSOR", -1);
}
