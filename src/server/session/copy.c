/* Reading a COPY statement, and making of it the INSERT or the query that the engine runs with the client's
 * privileges. */
#include "server/session/copy.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/session/command.h"
#include "server/session/words.h"

static bool refuse(struct session *session, const char *text)
{
    return session_error(session, "0A000",
                         "COPY is not supported with \"%.20s\". It takes FORMAT, HEADER, NULL, and a "
                         "DELIMITER and a QUOTE of one byte.",
                         text);
}

static bool take_value(const char **text, struct bytes *value)
{
    value->length = 0;
    (void)words_take(text, "AS");
    return words_take_string(text, value) || words_take_name(text, value);
}

static bool take_character(const char **text, struct bytes *value, char *character)
{
    if (!take_value(text, value) || value->length != 1 || strchr("\r\n\\", value->data[0]) != NULL)
        return false;
    *character = value->data[0];
    return true;
}

static bool take_switch(const char **text)
{
    (void)(words_take(text, "TRUE") || words_take(text, "ON") || words_take(text, "1") ||
           words_take(text, "'true'") || words_take(text, "'on'"));
    return !words_take(text, "FALSE") && !words_take(text, "OFF") && !words_take(text, "0") &&
           !words_take(text, "'false'");
}

static bool take_format(const char **text, struct bytes *value, struct copy *copy)
{
    static const char *const names[] = { [COPY_TEXT] = "text", [COPY_CSV] = "csv", [COPY_BINARY] = "binary" };
    (void)words_take(text, "FORMAT");
    bool is_taken = take_value(text, value);
    for (size_t i = 0; is_taken && i < COUNT_OF(names); i++) {
        copy->format = (enum copy_format)i;
        if (strcasecmp(value->data, names[i]) == 0)
            return true;
    }
    return false;
}

/* The older syntax has the same words, with no parentheses or commas. */
static bool take_option(const char **text, struct bytes *value, struct copy *copy, bool *has_null)
{
    if (words_take(text, "WITH") || words_take(text, "(") || words_take(text, ",") || words_take(text, ")"))
        return true;
    if (words_take(text, "HEADER")) {
        copy->has_header = take_switch(text);
        return true;
    }
    if (words_take(text, "FREEZE")) { /* it only spares PostgreSQL a later VACUUM */
        (void)take_switch(text);
        return true;
    }
    if (words_take(text, "DELIMITER"))
        return take_character(text, value, &copy->delimiter);
    if (words_take(text, "QUOTE"))
        return take_character(text, value, &copy->quote);
    if (words_take(text, "ENCODING"))
        return take_value(text, value) &&
               (strcasecmp(value->data, "UTF8") == 0 || strcasecmp(value->data, "UTF-8") == 0);
    if (!words_take(text, "NULL"))
        return take_format(text, value, copy);
    *has_null = true;
    return take_value(text, value) &&
           snprintf(copy->null, sizeof copy->null, "%s", value->data) < (int)sizeof copy->null;
}

static struct reader take_part(const char **text, bool is_name)
{
    const char *start = *text;
    if (is_name != (start[0] == '(')) {
        do
            words_pass(text);
        while (is_name && words_take(text, "."));
    }
    return (struct reader){ .next = start, .left = (size_t)(*text - start) };
}

static bool read_copy(struct session *session, const char *text, struct copy *copy)
{
    bool has_null = false;
    *copy = (struct copy){ .query = take_part(&text, false), .quote = '"' };
    if (copy->query.left == 0) {
        copy->table = take_part(&text, true);
        copy->columns = take_part(&text, false);
    }
    copy->is_from = copy->query.left == 0 && words_take(&text, "FROM");
    if (!copy->is_from && !words_take(&text, "TO"))
        return command_syntax_error(
            session, "COPY table [(columns)] FROM STDIN, or COPY {table [(columns)] | (query)} TO STDOUT");
    if (!words_take(&text, "STDIN") && !words_take(&text, "STDOUT"))
        return session_error(session, "42501",
                             "Permission denied: no client reaches the server's files or programs. Use STDIN "
                             "or STDOUT, as psql's \\copy does.");
    while (!words_at_end(text)) {
        const char *option = text;
        if (!take_option(&text, &session->scratch, copy, &has_null))
            return refuse(session, option);
    }
    if (copy->delimiter == '\0')
        copy->delimiter = copy->format == COPY_CSV ? ',' : '\t';
    if (!has_null && copy->format == COPY_TEXT)
        (void)snprintf(copy->null, sizeof copy->null, "\\N");
    return true;
}

/* The catalog shows them to a user who may only INSERT. If there is no such table, the INSERT will say so. */
static int count_columns(struct session *session, const struct copy *copy)
{
    int count = 1;
    for (const char *at = copy->columns.next + 1;
         copy->columns.left > 0 && at < copy->columns.next + copy->columns.left; words_pass(&at))
        count += *at == ',';
    mx_stmt *query = NULL;
    if (copy->columns.left == 0 &&
        mx_prepare(session->conn,
                   "SELECT MAX(attnum) FROM pg_catalog.pg_attribute WHERE attrelid = (SELECT "
                   "TO_REGCLASS(TRIM(CAST(? AS TEXT))))",
                   0, &query) == MX_OK &&
        mx_bind_text(query, 0, copy->table.next, copy->table.left) == MX_OK && mx_execute(query) == MX_OK &&
        mx_fetch(query) == MX_OK && !mx_column_is_null(query, 0))
        count = (int)mx_column_int64(query, 0);
    (void)mx_free(query);
    return count;
}

/* A line's end comes after each part, which may end in a comment. */
bool copy_rewrite(struct session *session, struct statement *statement, const char *rest)
{
    struct copy copy;
    struct bytes sql = { 0 };
    if (!read_copy(session, rest, &copy))
        return false;
    int table = (int)copy.table.left;
    int columns = (int)copy.columns.left;
    if (copy.is_from) {
        put_format(&sql, "INSERT INTO %.*s\n%.*s\nVALUES (?", table, copy.table.next, columns,
                   copy.columns.next);
        for (int i = count_columns(session, &copy); i > 1; i--)
            put_format(&sql, ", ?");
        put_format(&sql, ")");
    } else if (copy.query.left > 0 || columns > 0) {
        struct reader inside = copy.query.left > 0 ? copy.query : copy.columns;
        const char *end = memrchr(inside.next, ')', inside.left);
        put_format(&sql, "%s%.*s\n", columns > 0 ? "SELECT " : "",
                   end == NULL ? 0 : (int)(end - inside.next - 1), inside.next + 1);
    } else {
        put_format(&sql, "SELECT * ");
    }
    if (!copy.is_from && table > 0)
        put_format(&sql, "FROM %.*s", table, copy.table.next);
    statement->sql = sql.data;
    return !sql.is_failed || session_out_of_memory(session);
}

void copy_send_start(struct session *session, const struct copy *copy, int column_count)
{
    struct bytes *out = wire_begin(session->wire, copy->is_from ? 'G' : 'H');
    put_integer(out, 1, copy->format == COPY_BINARY);
    put_integer(out, 2, column_count);
    for (int i = 0; i < column_count; i++)
        put_integer(out, 2, copy->format == COPY_BINARY);
    wire_end(session->wire);
}

bool copy_run(struct session *session, struct portal *portal, int64_t most)
{
    (void)most;
    struct copy copy;
    if (!read_copy(session, command_rest(portal->statement), &copy))
        return false;
    if (!copy.is_from && mx_column_count(portal->handle) == 0)
        return session_error(session, "0A000", "COPY TO needs a statement that gives rows.");
    int64_t count = copy.is_from ? copy_in(session, &copy, portal->handle) : copy_out(session, &copy, portal);
    return count >= 0 && command_done(session, "COPY", count);
}
