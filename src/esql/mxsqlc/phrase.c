/* Cutting an embedded statement out of the C text, and matching its words. */
#include "esql/mxsqlc/phrase.h"

#include <strings.h>

#include "grammar/characters.h"
#include "grammar/identifier.h"

/* A statement's text without comments and spliced line ends, and where each byte of it came from. */
struct extract {
    const char *source;
    int position;
    char *text; /* these two are NULL when it is only measured */
    int *origins;
    int length;
};

static char current(struct extract *extract)
{
    while (strncmp(extract->source + extract->position, "\\\n", 2) == 0)
        extract->position += 2;
    return extract->source[extract->position];
}

static void keep(struct extract *extract, char byte)
{
    if (extract->text != NULL) {
        extract->text[extract->length] = byte;
        extract->origins[extract->length] = extract->position;
    }
    extract->length++;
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
static const char *extract_statement(struct extract *extract)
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

static int cut_tokens(struct phrase *phrase, const struct extract *extract)
{
    struct lexer lexer = { .text = extract->text, .end = extract->length - 1 };
    struct token token = { 0 };
    do {
        int last_end = lexer.position;
        token = lexer_next(&lexer, token.kind);
        TRY_ALLOC(phrase->tokens = arena_grow(&phrase->unit->arena, phrase->tokens, (size_t)phrase->count,
                                              sizeof *phrase->tokens));
        int origin = extract->origins[token.span.offset];
        phrase->tokens[phrase->count++] = (struct sql_token){
            .kind = token.kind,
            .text = slice_of(extract->text + token.span.offset, (size_t)token.span.length),
            .span = { origin, extract->origins[span_end(token.span)] - origin },
            .follows_gap = token.span.offset > last_end,
        };
    } while (token.kind != TOKEN_FINISH);
    return STATUS_OK;
}

int phrase_read(struct phrase *phrase, struct unit *unit, struct span start, int *end)
{
    *phrase = (struct phrase){ .unit = unit };
    struct extract extract = { .source = unit->source.text, .position = span_end(start) };
    struct extract measure = extract;
    const char *fault = extract_statement(&measure);
    *end = measure.position;
    if (fault != NULL) {
        bool lacks_semicolon = *end == unit->source.length || is_at_exec_sql(&measure);
        return unit_error(unit, lacks_semicolon ? start : ((struct span){ *end, 1 }), "%s", fault);
    }
    if (measure.length > UNIT_LONGEST_STATEMENT_MIB * 1024 * 1024)
        return unit_error(unit, start,
                          "The statement is longer than %d MiB. Pass long values in host variables.",
                          UNIT_LONGEST_STATEMENT_MIB);
    TRY_ALLOC(extract.text = ARENA_ARRAY(&unit->arena, char, measure.length));
    TRY_ALLOC(extract.origins = ARENA_ARRAY(&unit->arena, int, measure.length));
    extract_statement(&extract);
    return cut_tokens(phrase, &extract);
}

const struct sql_token *phrase_peek(const struct phrase *phrase, int ahead)
{
    return &phrase->tokens[phrase->next + ahead < phrase->count ? phrase->next + ahead : phrase->count - 1];
}

const struct sql_token *phrase_take(struct phrase *phrase)
{
    const struct sql_token *token = phrase_peek(phrase, 0);
    if (token->kind != TOKEN_FINISH)
        phrase->next++;
    return token;
}

bool phrase_accept(struct phrase *phrase, const char *words)
{
    int matched = 0;
    for (; *words != '\0'; matched++) {
        size_t length = strcspn(words, " ");
        struct slice text = phrase_peek(phrase, matched)->text;
        if (text.length != length || strncasecmp(text.data, words, length) != 0)
            return false;
        words += length + (words[length] == ' ');
    }
    phrase->next += matched;
    return true;
}

bool phrase_is_at(const struct phrase *phrase, const char *words)
{
    struct phrase trial = *phrase;
    return phrase_accept(&trial, words);
}

int phrase_expected(const struct phrase *phrase, const char *what)
{
    const struct sql_token *token = phrase_peek(phrase, 0);
    if (token->kind == TOKEN_FINISH)
        return unit_error(phrase->unit, token->span, "Syntax error at the end of the statement: expected %s.",
                          what);
    return unit_error(phrase->unit, token->span, "Syntax error at %.*s: expected %s.",
                      SLICE_ARGS(token->text), what);
}

int phrase_expect(struct phrase *phrase, const char *words)
{
    return phrase_accept(phrase, words) ? STATUS_OK : phrase_expected(phrase, words);
}

int phrase_expect_end(struct phrase *phrase)
{
    return phrase_peek(phrase, 0)->kind == TOKEN_FINISH ? STATUS_OK : phrase_expected(phrase, "a semicolon");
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

int sql_token_name(struct unit *unit, const struct sql_token *token, const char **name)
{
    const char *value = value_of(&unit->arena, token);
    TRY_ALLOC(value);
    if (*value == '\0')
        return unit_error(unit, token->span, "A name cannot be empty.");
    struct buffer written = { 0 };
    *name = identifier_append(&written, value) == STATUS_OK ? arena_strdup(&unit->arena, written.data) : NULL;
    buffer_free(&written);
    return *name == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}

int phrase_take_name(struct phrase *phrase, const char *what, const char **name)
{
    if (!sql_token_is_name(phrase_peek(phrase, 0)))
        return phrase_expected(phrase, what);
    return sql_token_name(phrase->unit, phrase_take(phrase), name);
}

int phrase_take_string(struct phrase *phrase, const char *what, const char **value)
{
    const struct sql_token *token = phrase_peek(phrase, 0);
    if (token->kind != TOKEN_STRING || token->text.data[0] != '\'')
        return phrase_expected(phrase, what);
    TRY_ALLOC(*value = value_of(&phrase->unit->arena, phrase_take(phrase)));
    return STATUS_OK;
}
