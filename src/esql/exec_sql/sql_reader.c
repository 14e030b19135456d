/* Cutting an embedded statement out of the C text, and matching its words. */
#include "esql/exec_sql/sql_reader.h"

#include <strings.h>

#include "base/characters.h"
#include "grammar/identifier.h"
#include "grammar/split.h"

#define LONGEST_STATEMENT ((size_t)UNIT_LONGEST_STATEMENT_MIB * 1024 * 1024)

/* A statement's text without comments and spliced line ends, and where each byte of it came from. */
struct extract {
    const char *source;
    int position;
    struct buffer text;
    struct buffer origins; /* an int for each byte */
    int status;
};

static char current(struct extract *extract)
{
    while (strncmp(extract->source + extract->position, "\\\n", 2) == 0)
        extract->position += 2;
    return extract->source[extract->position];
}

static void keep(struct extract *extract, char byte)
{
    if (extract->status == STATUS_OK && extract->text.length <= LONGEST_STATEMENT)
        extract->status = first_error(buffer_append_byte(&extract->text, byte),
                                      buffer_append(&extract->origins, &extract->position, sizeof(int)));
    extract->position++;
}

static bool keep_quoted(struct extract *extract)
{
    char quote = current(extract);
    do
        keep(extract, current(extract));
    while (current(extract) != quote && current(extract) != '\0');
    if (current(extract) == '\0')
        return false;
    keep(extract, quote);
    return true;
}

/* A comment is SQL's, C's or C++'s. Gives NULL if none starts here. */
static const char *comment_closer(const char *at)
{
    if (strncmp(at, "--", 2) == 0 || strncmp(at, "//", 2) == 0)
        return "\n";
    return strncmp(at, "/*", 2) == 0 ? "*/" : NULL;
}

static bool is_at_exec_sql(const struct extract *extract)
{
    const char *at = extract->source + extract->position;
    return character_upper(at[0]) == 'E' && !character_is_in_word(at[-1]) && at[-1] != ':' &&
           c_lexer_peek((struct c_lexer){ extract->source, extract->position }).kind == C_EXEC_SQL;
}

/* Stops after the semicolon, which it keeps. On failure it stops at the quote, the comment or the next EXEC
 * SQL, or at the end. */
static const char *extract_to_semicolon(struct extract *extract)
{
    for (char byte = current(extract); byte != ';'; byte = current(extract)) {
        int start = extract->position;
        const char *closer = comment_closer(extract->source + start);
        if (byte == '\0')
            return "The statement has no semicolon.";
        if (is_at_exec_sql(extract))
            return "The statement has no semicolon before the next EXEC SQL.";
        if (closer != NULL) {
            const char *end = strstr(extract->source + start + 2, closer);
            if (end == NULL)
                return "The comment is not closed.";
            keep(extract, ' ');
            extract->position = (int)(end + strlen(closer) - extract->source);
        } else if (byte != '\'' && byte != '"') {
            keep(extract, byte);
        } else if (!keep_quoted(extract)) {
            extract->position = start;
            return "The quote is not closed.";
        }
    }
    keep(extract, ';');
    return NULL;
}

static bool begins_section(struct slice text)
{
    struct lexer lexer = { .text = text.data, .end = (int)text.length };
    bool begins = lexer_next(&lexer, 0).kind == TOKEN_BEGIN;
    struct span second = lexer_next(&lexer, TOKEN_BEGIN).span;
    return begins &&
           word_is_in_any_case(slice_of(text.data + second.offset, (size_t)second.length), "DECLARE");
}

/* A body, as of a trigger or a compound statement, has semicolons of its own. */
static const char *extract_statement(struct extract *extract)
{
    struct split split = { 0 };
    for (;;) {
        const char *fault = extract_to_semicolon(extract);
        struct slice text = buffer_slice(&extract->text);
        if (fault != NULL && split.end > 0)
            return "The statement has a body that does not end. Is an END missing?";
        if (fault != NULL || extract->status != STATUS_OK || text.length > LONGEST_STATEMENT ||
            begins_section(text) || split_statement(text.data, text.length, &split) == SPLIT_COMPLETE)
            return fault;
    }
}

static int cut_tokens(struct sql_reader *reader, const struct extract *extract)
{
    const char *text = arena_strndup(&reader->unit->arena, extract->text.data, extract->text.length);
    TRY_ALLOC(text);
    const int *origins = (const int *)extract->origins.data;
    struct lexer lexer = { .text = text, .end = (int)extract->text.length - 1 };
    struct token token = { 0 };
    do {
        int last_end = lexer.position;
        token = lexer_next(
            &lexer, token.kind == TOKEN_STRING ? 0 : token.kind); /* there too, :name is a host variable */
        TRY_ALLOC(reader->tokens = arena_grow(&reader->unit->arena, reader->tokens, (size_t)reader->count,
                                              sizeof *reader->tokens));
        int origin = origins[token.span.offset];
        reader->tokens[reader->count++] = (struct sql_token){
            .kind = token.kind,
            .text = slice_of(text + token.span.offset, (size_t)token.span.length),
            .span = { origin, origins[span_end(token.span)] - origin },
            .follows_gap = token.span.offset > last_end,
        };
    } while (token.kind != TOKEN_FINISH);
    return STATUS_OK;
}

static int read_tokens(struct sql_reader *reader, struct extract *extract, struct span start)
{
    struct unit *unit = reader->unit;
    const char *fault = extract_statement(extract);
    TRY(extract->status);
    if (fault != NULL) {
        bool lacks_semicolon = extract->position == unit->source.length || is_at_exec_sql(extract);
        return unit_error(unit, lacks_semicolon ? start : ((struct span){ extract->position, 1 }), "%s",
                          fault);
    }
    if (extract->text.length > LONGEST_STATEMENT)
        return unit_error(unit, start,
                          "The statement is longer than %d MiB. Pass long values in host variables.",
                          UNIT_LONGEST_STATEMENT_MIB);
    return cut_tokens(reader, extract);
}

int reader_read(struct sql_reader *reader, struct unit *unit, struct span start, int *end)
{
    *reader = (struct sql_reader){ .unit = unit };
    struct extract extract = { .source = unit->source.text, .position = span_end(start) };
    int status = read_tokens(reader, &extract, start);
    *end = extract.position;
    buffer_free(&extract.text);
    buffer_free(&extract.origins);
    return status;
}

int reader_take_part(struct sql_reader *reader, int count, struct sql_reader *part)
{
    *part = (struct sql_reader){ .unit = reader->unit, .count = count + 1 };
    TRY_ALLOC(part->tokens = arena_copy(&reader->unit->arena, reader_peek(reader, 0),
                                        (size_t)part->count * sizeof *part->tokens));
    part->tokens[count].kind = TOKEN_FINISH;
    reader->next += count;
    return STATUS_OK;
}

const struct sql_token *reader_peek(const struct sql_reader *reader, int ahead)
{
    return &reader->tokens[reader->next + ahead < reader->count ? reader->next + ahead : reader->count - 1];
}

const struct sql_token *reader_take(struct sql_reader *reader)
{
    const struct sql_token *token = reader_peek(reader, 0);
    if (token->kind != TOKEN_FINISH)
        reader->next++;
    return token;
}

bool reader_accept(struct sql_reader *reader, const char *words)
{
    int matched = 0;
    for (; *words != '\0'; matched++) {
        size_t length = strcspn(words, " ");
        struct slice text = reader_peek(reader, matched)->text;
        if (text.length != length || strncasecmp(text.data, words, length) != 0)
            return false;
        words += length + (words[length] == ' ');
    }
    reader->next += matched;
    return true;
}

bool reader_is_at(const struct sql_reader *reader, const char *words)
{
    struct sql_reader trial = *reader;
    return reader_accept(&trial, words);
}

int reader_expected(const struct sql_reader *reader, const char *what)
{
    const struct sql_token *token = reader_peek(reader, 0);
    if (token->kind == TOKEN_FINISH)
        return unit_error(reader->unit, token->span, "Syntax error at the end of the statement: expected %s.",
                          what);
    return unit_error(reader->unit, token->span, "Syntax error at %.*s: expected %s.",
                      SLICE_ARGS(token->text), what);
}

int reader_expect(struct sql_reader *reader, const char *words)
{
    return reader_accept(reader, words) ? STATUS_OK : reader_expected(reader, words);
}

int reader_expect_end(struct sql_reader *reader)
{
    return reader_peek(reader, 0)->kind == TOKEN_FINISH ? STATUS_OK : reader_expected(reader, "a semicolon");
}

bool sql_token_is_word(const struct sql_token *token)
{
    for (size_t i = 0; i < token->text.length; i++) {
        if (!character_is_in_word(token->text.data[i]))
            return false;
    }
    return token->text.length > 0 && character_starts_word(token->text.data[0]);
}

bool sql_token_is_name(const struct sql_token *token)
{
    return token->kind == TOKEN_IDENTIFIER || sql_token_is_word(token);
}

bool sql_token_is_host(const struct sql_token *token)
{
    return token->kind == TOKEN_PARAMETER && token->text.data[0] == ':';
}

/* What is between the quotes, or else the word in upper case. */
static char *value_of(struct arena *arena, const struct sql_token *token)
{
    struct slice text = token->text;
    char *value = ARENA_ARRAY(arena, char, text.length + 1);
    if (value == NULL)
        return NULL;
    if (sql_token_is_word(token)) {
        for (size_t i = 0; i < text.length; i++)
            value[i] = character_upper(text.data[i]);
        return value;
    }
    for (size_t i = 1, length = 0; i + 1 < text.length; i += text.data[i] == text.data[0] ? 2 : 1)
        value[length++] = text.data[i];
    return value;
}

int reader_take_name(struct sql_reader *reader, const char *what, const char **name)
{
    struct unit *unit = reader->unit;
    if (!sql_token_is_name(reader_peek(reader, 0)))
        return reader_expected(reader, what);
    const struct sql_token *token = reader_take(reader);
    const char *value = value_of(&unit->arena, token);
    TRY_ALLOC(value);
    if (*value == '\0')
        return unit_error(unit, token->span, "A name cannot be empty.");
    struct buffer written = { 0 };
    *name = identifier_append(&written, value) == STATUS_OK ? arena_strdup(&unit->arena, written.data) : NULL;
    buffer_free(&written);
    return *name == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}

int reader_take_string(struct sql_reader *reader, const char *what, const char **value)
{
    const struct sql_token *token = reader_peek(reader, 0);
    if (token->kind != TOKEN_STRING || token->text.data[0] != '\'')
        return reader_expected(reader, what);
    TRY_ALLOC(*value = value_of(&reader->unit->arena, reader_take(reader)));
    return STATUS_OK;
}
