/* Turns a command into calls of the public API, and their results into a reply. */
#include "tests/support/command.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/text.h"

/* One command as it is carried out. */
struct call {
    struct client *client;
    struct reply *reply;
    mx_stmt **cursor;
    const char *argument;
};

/* Keeps a text on one line, and a C string. */
static void add_escaped(struct buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\n' || text[i] == '\0')
            text_add(out, text[i] == '\n' ? "\\n" : "\\0");
        else
            text_add_bytes(out, &text[i], 1);
    }
}

bool command_note(const mx_conn *conn, int code, struct reply *reply)
{
    if (code < 0) {
        reply->head.kind = REPLY_ERROR;
        reply->head.error = -code;
        text_add(&reply->texts[TEXT_MESSAGE], conn ? mx_error_message(conn) : "");
        return false;
    }
    for (int i = 0; i < mx_condition_count(conn); i++) {
        const mx_condition *warning = mx_condition_at(conn, i);
        char number[16];
        snprintf(number, sizeof number, "%d ", warning->code);
        text_add(&reply->texts[TEXT_WARNINGS], number);
        add_escaped(&reply->texts[TEXT_WARNINGS], warning->message, strlen(warning->message));
        text_add(&reply->texts[TEXT_WARNINGS], "\n");
    }
    return true;
}

static bool note(struct call *call, int code)
{
    return command_note(call->client->conn, code, call->reply);
}

static void describe_columns(struct call *call, const mx_stmt *stmt)
{
    struct buffer *names = &call->reply->texts[TEXT_COLUMNS];
    struct buffer *types = &call->reply->texts[TEXT_TYPES];
    for (int i = 0; i < mx_column_count(stmt); i++) {
        text_add(names, i > 0 ? "," : "");
        text_add(names, mx_column_name(stmt, i));
        text_add(types, i > 0 ? "," : "");
        text_add(types, mx_column_type(stmt, i)->sql);
    }
}

/* ---- Parameters ---- */

/* Takes a quoted string off the front of *rest. False if it has no end. */
static bool take_quoted(const char **rest, struct buffer *text)
{
    for (const char *at = *rest + 1; *at != '\0'; at++) {
        if (*at == '\'' && *++at != '\'') {
            *rest = at;
            return true;
        }
        text_add_bytes(text, at, 1);
    }
    return false;
}

/* Binds the value at the front of *rest and takes it off. False if it is no value. */
static bool bind_value(mx_stmt *stmt, int param, const char **rest, int *code)
{
    struct buffer text = { 0 };
    bool is_value = true;
    if (**rest == '\'') {
        is_value = take_quoted(rest, &text);
        *code = mx_bind_text(stmt, param, text_of(&text), text.length);
    } else {
        text_add_bytes(&text, *rest, strcspn(*rest, ", "));
        *rest += text.length;
        const char *word = text_of(&text);
        int64_t integer;
        char *end;
        if (take_words(&word, "NULL")) {
            *code = mx_bind_null(stmt, param);
        } else if (take_number(&word, &integer)) {
            *code = mx_bind_int64(stmt, param, integer);
        } else {
            *code = mx_bind_double(stmt, param, strtod(word, &end));
            is_value = end != word && *end == '\0';
        }
    }
    buffer_free(&text);
    return is_value;
}

static bool bind_all(struct call *call, mx_stmt *stmt)
{
    const char *rest = text_of(&call->client->bindings);
    call->client->bindings.length = 0;
    for (int param = 0; *rest != '\0'; param++) {
        int code;
        if (!bind_value(stmt, param, &rest, &code)) {
            reply_fault(call->reply, "BIND takes numbers, quoted strings and NULL, apart by commas");
            return false;
        }
        if (!note(call, code))
            return false;
        rest += strspn(rest, ", ");
    }
    return true;
}

static void run_bind(struct call *call)
{
    call->client->bindings.length = 0;
    text_add(&call->client->bindings, call->argument);
}

/* ---- Rows ---- */

static bool add_row(struct call *call, mx_stmt *stmt)
{
    struct buffer *rows = &call->reply->texts[TEXT_ROWS];
    text_add(rows, call->reply->head.rows++ > 0 ? "; " : "");
    for (int i = 0; i < mx_column_count(stmt); i++) {
        size_t length = 0;
        const char *cell = mx_column_text(stmt, i, &length);
        if ((cell == NULL) != mx_column_is_null(stmt, i)) {
            reply_fault(call->reply, "mx_column_text and mx_column_is_null disagree");
            return false;
        }
        text_add(rows, i > 0 ? "," : "");
        while (cell && length > 0 && cell[length - 1] == ' ')
            length--;
        if (cell)
            add_escaped(rows, cell, length);
        else
            text_add(rows, "NULL");
    }
    return true;
}

static void fetch_all(struct call *call, mx_stmt *stmt)
{
    call->reply->head.kind = REPLY_ROWS;
    int code = mx_fetch(stmt);
    while (note(call, code) && code == MX_OK && add_row(call, stmt))
        code = mx_fetch(stmt);
}

static void fetched_one(struct call *call, int code)
{
    call->reply->head.kind = code == MX_OK ? REPLY_ROWS : REPLY_END;
    if (note(call, code) && code == MX_OK)
        add_row(call, *call->cursor);
}

static void run_fetch(struct call *call)
{
    describe_columns(call, *call->cursor);
    if (strcmp(call->argument, "ALL") == 0)
        fetch_all(call, *call->cursor);
    else if (*call->argument == '\0')
        fetched_one(call, mx_fetch(*call->cursor));
    else
        reply_fault(call->reply, "only ALL may follow FETCH");
}

static void run_try_fetch(struct call *call)
{
    describe_columns(call, *call->cursor);
    fetched_one(call, mx_try_fetch(*call->cursor));
}

/* ---- Statements ---- */

static bool execute(struct call *call, mx_stmt *stmt)
{
    if (!bind_all(call, stmt) || !note(call, mx_execute(stmt)))
        return false;
    describe_columns(call, stmt);
    return true;
}

/* The statement that was the cursor stays as it is until the connection closes. */
static bool prepare_cursor(struct call *call)
{
    unsigned flags = take_words(&call->argument, "HELD") ? MX_WITH_HOLD : 0;
    mx_stmt *stmt;
    if (!note(call, mx_prepare(call->client->conn, call->argument, flags, &stmt)))
        return false;
    *call->cursor = stmt;
    return true;
}

static void run_prepare(struct call *call)
{
    if (prepare_cursor(call))
        describe_columns(call, *call->cursor);
}

static void run_execute(struct call *call)
{
    execute(call, *call->cursor);
}

static void run_open(struct call *call)
{
    if (prepare_cursor(call))
        run_execute(call);
}

static void run_name(struct call *call)
{
    note(call, mx_set_cursor_name(*call->cursor, call->argument));
}

static void run_close(struct call *call)
{
    note(call, mx_close_cursor(*call->cursor));
}

static void run_free(struct call *call)
{
    note(call, mx_free(*call->cursor));
    *call->cursor = NULL;
}

static void run_exec(struct call *call)
{
    note(call, mx_exec(call->client->conn, call->argument));
}

static bool has_several_statements(const char *sql)
{
    mx_split first = { 0 };
    mx_split second = { 0 };
    return mx_split_statement(sql, strlen(sql), &first) == MX_SPLIT_COMPLETE &&
           mx_split_statement(sql + first.end, strlen(sql + first.end), &second) != MX_SPLIT_EMPTY;
}

static void run_sql(struct call *call)
{
    mx_conn *conn = call->client->conn;
    mx_stmt *stmt = NULL;
    if (has_several_statements(call->argument))
        run_exec(call);
    else if (note(call, mx_prepare(conn, call->argument, 0, &stmt)) && execute(call, stmt) &&
             mx_column_count(stmt) > 0)
        fetch_all(call, stmt);
    call->reply->head.changed = mx_row_count(conn);
    if (mx_free(stmt) != MX_OK)
        reply_fault(call->reply, "mx_free failed");
}

/* ---- Dispatch ---- */

static const struct verb {
    const char *words;
    void (*run)(struct call *);
    bool takes_argument;
    bool needs_cursor;
} verbs[] = {
    { .words = "BIND", .run = run_bind, .takes_argument = true },
    { .words = "CLOSE", .run = run_close, .needs_cursor = true },
    { .words = "EXEC", .run = run_exec, .takes_argument = true },
    { .words = "EXECUTE", .run = run_execute, .needs_cursor = true },
    { .words = "FETCH", .run = run_fetch, .takes_argument = true, .needs_cursor = true },
    { .words = "FREE", .run = run_free, .needs_cursor = true },
    { .words = "NAME", .run = run_name, .takes_argument = true, .needs_cursor = true },
    { .words = "OPEN", .run = run_open, .takes_argument = true },
    { .words = "PREPARE", .run = run_prepare, .takes_argument = true },
    { .words = "TRY FETCH", .run = run_try_fetch, .needs_cursor = true },
};

/* If the call is of this verb, takes the verb and its cursor's number off the argument. */
static bool take_verb(struct call *call, const struct verb *verb)
{
    size_t length = strlen(verb->words);
    if (strncmp(call->argument, verb->words, length) != 0)
        return false;
    const char *rest = call->argument + length;
    int number = 1;
    if (rest[0] == '.' && isdigit((unsigned char)rest[1])) {
        number = rest[1] - '0';
        rest += 2;
    }
    if (*rest != '\0' && (*rest != ' ' || !verb->takes_argument))
        return false;
    call->argument = rest + strspn(rest, " ");
    call->cursor = &call->client->cursors[number];
    return true;
}

void command_run(struct client *client, const char *command, struct reply *reply)
{
    struct call call = { .client = client, .reply = reply, .argument = command };
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (!take_verb(&call, &verbs[i]))
            continue;
        if (verbs[i].needs_cursor && !*call.cursor)
            reply_fault(reply, "the connection has no such cursor; OPEN or PREPARE it first");
        else
            verbs[i].run(&call);
        reply->head.changed = mx_row_count(client->conn);
        return;
    }
    run_sql(&call);
}
