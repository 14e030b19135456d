/* After an error in an extended query, messages are passed over up to the next Sync. */
#include "server/session/protocol.h"

#include <stdlib.h>
#include <string.h>

#include "server/session/command.h"
#include "server/session/rows.h"
#include "server/session/words.h"

static bool check_end(struct session *session, const struct reader *body)
{
    return reader_is_done(body) || session_error(session, "08P01", "A message is malformed.");
}

/* A count of 2 bytes, and then so many items. */
static struct reader take_list(struct reader *body, size_t item_size)
{
    size_t size = (uint16_t)take_integer(body, 2) * item_size;
    const char *items = take_bytes(body, size);
    return (struct reader){ .next = items, .left = items == NULL ? 0 : size };
}

static bool run_portal(struct session *session, struct portal *portal, int64_t most)
{
    if (!command_may_run(session, portal->statement))
        return false;
    if (!portal->is_cursor)
        return portal->statement->command->run(session, portal, most);
    return session_error(session, "0A000", "A cursor is read with FETCH.");
}

static void describe_portal(struct session *session, const struct portal *portal)
{
    const mx_stmt *rows =
        portal->is_cursor ? portal->handle : command_rows(session, portal->statement, portal->handle);
    const struct portal *formats = session->portals;
    while (formats->handle != rows && formats->next != NULL)
        formats = formats->next;
    rows_describe(session, rows, portal->format_count > 0 ? portal : formats);
}

static bool run_simple(struct session *session, const char *text, size_t length)
{
    struct statement *statement = command_parse(session, text, length, (struct reader){ 0 });
    struct portal *portal = statement == NULL ? NULL : portal_create(session, "", statement);
    statement_release(session, statement);
    if (portal == NULL)
        return false;
    if (mx_column_count(command_rows(session, portal->statement, portal->handle)) > 0)
        describe_portal(session, portal);
    bool succeeded = run_portal(session, portal, 0);
    if ((portal = portal_find(session, "")) != NULL)
        portal_close(session, portal);
    return succeeded;
}

/* The last statement's tag waits for the commit. */
static bool run_all(struct session *session, const char *text)
{
    size_t left = strlen(text);
    do {
        mx_split split = { 0 };
        size_t length = mx_split_statement(text, left, &split) == MX_SPLIT_COMPLETE ? split.end : left;
        session_send_tag(session);
        if (!run_simple(session, text, length))
            return false;
        const char *next = text + length;
        while (*words_skip(next) == ';')
            next = words_skip(next) + 1;
        left -= (size_t)(next - text);
        text = next;
    } while (*words_skip(text) != '\0' && !*session->must_end);
    return !*session->must_end && transaction_end_implicit(session);
}

/* The text is copied, since a COPY in it reads other messages. */
static bool query(struct session *session, struct reader *body)
{
    char *text = strdup(take_string(body));
    statement_close(session, "");
    if (!(text == NULL ? session_out_of_memory(session) : check_end(session, body) && run_all(session, text)))
        transaction_fail(session);
    free(text);
    session_send_tag(session);
    if (!*session->must_end)
        session_send_ready(session);
    return true;
}

static bool parse(struct session *session, struct reader *body)
{
    const char *name = take_string(body);
    const char *text = take_string(body);
    struct reader oids = take_list(body, 4);
    if (name[0] == '\0')
        statement_close(session, "");
    struct statement *statement =
        check_end(session, body) ? command_parse(session, text, strlen(text), oids) : NULL;
    bool succeeded = statement != NULL && statement_keep(session, statement, name);
    statement_release(session, statement);
    if (succeeded)
        wire_send_empty(session->wire, '1');
    return succeeded;
}

static struct statement *require_statement(struct session *session, const char *name)
{
    struct statement *statement = statement_find(session, name);
    if (statement == NULL)
        (void)session_error(session, "26000", "There is no prepared statement \"%.255s\".", name);
    return statement;
}

static struct portal *require_portal(struct session *session, const char *name)
{
    struct portal *portal = portal_find(session, name);
    if (portal == NULL)
        (void)session_error(session, "34000", "There is no portal \"%.255s\".", name);
    return portal;
}

static bool bind_values(struct session *session, const struct portal *portal, struct reader *body)
{
    const struct statement *statement = portal->statement;
    struct reader formats = take_list(body, 2);
    int count = (uint16_t)take_integer(body, 2);
    if (count != statement->param_count || (formats.left > 2 && formats.left != 2 * (size_t)count))
        return session_error(session, "08P01",
                             "The statement has %d parameter(s), and is given %d, or too few formats.",
                             statement->param_count, count);
    bool is_binary = false;
    for (int i = 0; i < count; i++) {
        int64_t length = take_integer(body, 4);
        struct reader value = { .next = take_bytes(body, length < 0 ? 0 : (size_t)length),
                                .left = (size_t)length };
        is_binary = formats.left > 0 ? take_integer(&formats, 2) != 0 : is_binary;
        if (body->is_malformed || i >= mx_param_count(portal->handle))
            continue;
        int code = length < 0 ? mx_bind_null(portal->handle, i)
                              : decode_value(portal->handle, i, type_by_oid(statement->param_oids[i]),
                                             is_binary, value, &session->scratch);
        if (code == DECODE_MALFORMED)
            return session_error(session, is_binary ? "22P03" : "22P02",
                                 "Parameter $%d is not in the %s form of a supported type; its oid is %d.",
                                 i + 1, is_binary ? "binary" : "text", statement->param_oids[i]);
        if (!session_check(session, code))
            return false;
    }
    return true;
}

static bool take_result_formats(struct session *session, struct portal *portal, struct reader *body)
{
    struct reader formats = take_list(body, 2);
    if (formats.left > 0 && (portal->is_binary = calloc(formats.left / 2, sizeof *portal->is_binary)) == NULL)
        return session_out_of_memory(session);
    while (formats.left > 0)
        portal->is_binary[portal->format_count++] = take_integer(&formats, 2) != 0;
    return check_end(session, body);
}

static bool bind(struct session *session, struct reader *body)
{
    const char *name = take_string(body);
    struct statement *statement = require_statement(session, take_string(body));
    struct portal *portal = statement != NULL && command_may_run(session, statement)
                                ? portal_create(session, name, statement)
                                : NULL;
    if (portal == NULL)
        return false;
    if (!bind_values(session, portal, body) || !take_result_formats(session, portal, body)) {
        portal_close(session, portal);
        return false;
    }
    wire_send_empty(session->wire, '2');
    return true;
}

static bool describe_statement(struct session *session, const struct statement *statement)
{
    const mx_stmt *handle = statement->handle;
    for (const struct portal *portal = session->portals; handle == NULL && portal != NULL;
         portal = portal->next)
        handle = portal->statement == statement ? portal->handle : NULL;
    struct bytes *out = wire_begin(session->wire, 't');
    put_integer(out, 2, statement->param_count);
    for (int i = 0; i < statement->param_count; i++)
        put_integer(out, 4, statement->param_oids[i]);
    wire_end(session->wire);
    rows_describe(session, command_rows(session, statement, handle), NULL);
    return true;
}

static bool describe(struct session *session, struct reader *body)
{
    bool is_statement = take_integer(body, 1) == 'S';
    const char *name = take_string(body);
    if (!check_end(session, body))
        return false;
    if (is_statement)
        return require_statement(session, name) != NULL &&
               describe_statement(session, statement_find(session, name));
    const struct portal *portal = require_portal(session, name);
    if (portal != NULL)
        describe_portal(session, portal);
    return portal != NULL;
}

static bool execute(struct session *session, struct reader *body)
{
    const char *name = take_string(body);
    int64_t most = take_integer(body, 4);
    struct portal *portal = check_end(session, body) ? require_portal(session, name) : NULL;
    if (portal == NULL || !run_portal(session, portal, most < 0 ? 0 : most))
        return false;
    session_send_tag(session);
    return true;
}

static bool close_named(struct session *session, struct reader *body)
{
    bool is_statement = take_integer(body, 1) == 'S';
    const char *name = take_string(body);
    if (!check_end(session, body))
        return false;
    if (is_statement)
        statement_close(session, name);
    else if (portal_find(session, name) != NULL)
        portal_close(session, portal_find(session, name));
    wire_send_empty(session->wire, '3');
    return true;
}

static bool synchronize(struct session *session, struct reader *body)
{
    (void)body;
    (void)transaction_end_implicit(session);
    session_send_ready(session);
    return true;
}

static bool flush(struct session *session, struct reader *body)
{
    (void)body;
    (void)wire_flush(session->wire);
    return true;
}

static bool call_function(struct session *session, struct reader *body)
{
    (void)session_error(session, "0A000",
                        "The message FunctionCall is not supported, and nor are large objects.");
    transaction_fail(session);
    return synchronize(session, body);
}

/* What is still on its way from a COPY that has failed. */
static bool ignore(struct session *session, struct reader *body)
{
    (void)session;
    (void)body;
    return true;
}

static bool (*const handlers[UINT8_MAX + 1])(struct session *session, struct reader *body) = {
    ['Q'] = query,         ['P'] = parse,       ['B'] = bind,        ['D'] = describe,
    ['E'] = execute,       ['C'] = close_named, ['S'] = synchronize, ['H'] = flush,
    ['F'] = call_function, ['d'] = ignore,      ['c'] = ignore,      ['f'] = ignore,
};

static bool read_message(struct session *session, char *type, struct reader *body)
{
    enum wire_status status = wire_read(session->wire, LONGEST_MESSAGE, type, body);
    if (status == WIRE_TOO_LONG)
        return report(session->wire, "FATAL", "54000", "A message has at most %d MiB.",
                      LONGEST_MESSAGE >> 20);
    if (status != WIRE_OK || *type == 'X')
        return false;
    if (handlers[(unsigned char)*type] == NULL)
        return report(session->wire, "FATAL", "08P01", "There is no message of type %d.", *type);

    /* A cancel is for what was running when it came. */
    mx_withdraw_cancel(session->conn);
    return !*session->must_end && !session->wire->is_broken;
}

void protocol_serve(struct session *session)
{
    char type = 0;
    struct reader body;
    for (bool is_skipping = false; read_message(session, &type, &body);) {
        is_skipping &= type != 'S';
        if (is_skipping || handlers[(unsigned char)type](session, &body))
            continue;
        is_skipping = true;
        transaction_fail(session);
        (void)wire_flush(session->wire);
    }
    portals_close(session, true);
    statement_close(session, NULL);
    bytes_free(&session->scratch);
    bytes_free(&session->reported);
}
