/* The lexer of C. It must agree with the compiler on what is a comment, a literal and a directive. */
#include "esql/c_source/c_lexer.h"

#include <strings.h>

#include "base/characters.h"

enum {
    LONGEST_RAW_DELIMITER = 16
};

static bool is_among(struct slice text, const char *choices,
                     int (*compare)(const char *, const char *, size_t))
{
    while (*choices != '\0') {
        size_t length = strcspn(choices, " ");
        if (length == text.length && compare(text.data, choices, length) == 0)
            return true;
        choices += length + (choices[length] == ' ');
    }
    return false;
}

bool word_is(struct slice text, const char *choices)
{
    return is_among(text, choices, strncmp);
}

bool word_is_in_any_case(struct slice text, const char *choices)
{
    return is_among(text, choices, strncasecmp);
}

/* A backslash joins its line to the next, wherever it stands. */
static const char *past_splices(const char *at)
{
    while (at[0] == '\\' && at[1] == '\n')
        at += 2;
    return at;
}

static const char *following(const char *at)
{
    return *at == '\0' ? at : past_splices(at + 1);
}

/* Gives `at` itself if no comment starts there. */
static const char *past_comment(const char *at)
{
    const char *second = following(at);
    if (*at != '/' || (*second != '/' && *second != '*'))
        return at;
    at = following(second);
    if (*second == '/') {
        while (*at != '\0' && *at != '\n')
            at = following(at);
        return at;
    }
    while (*at != '\0' && (*at != '*' || *following(at) != '/'))
        at = following(at);
    return following(following(at));
}

static const char *past_separators(const char *at)
{
    for (;;) {
        const char *next = past_comment(past_splices(at));
        if (character_is_blank(*next))
            next++;
        if (next == at)
            return at;
        at = next;
    }
}

/* One that is not closed ends with its line. */
static const char *past_quoted(const char *at)
{
    char quote = *at;
    for (at = following(at); *at != '\0' && *at != '\n'; at = following(at)) {
        if (*at == quote)
            return at + 1;
        if (*at == '\\')
            at = following(at);
    }
    return at;
}

/* From the quote of R"delimiter( ... )delimiter". */
static const char *past_raw_string(const char *quote)
{
    size_t length = strcspn(quote + 1, "( \n");
    if (length > LONGEST_RAW_DELIMITER || quote[1 + length] != '(')
        return past_quoted(quote);
    for (const char *at = strchr(quote, ')'); at != NULL; at = strchr(at + 1, ')')) {
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    }
    return quote + strlen(quote);
}

static bool is_in_name(char character)
{
    return character_is_word_or_not_ascii(character) || character == '$';
}

static struct slice name_at(const char *at)
{
    size_t length = 0;
    while (is_in_name(at[length]))
        length++;
    return slice_of(at, length);
}

static const char *past_number(const char *at)
{
    while (is_in_name(*at) || *at == '.' || (*at == '\'' && is_in_name(at[1])))
        at++;
    return at;
}

static const char *past_line(const char *at)
{
    while (*at != '\0' && *at != '\n') {
        const char *next = *at == '"' || *at == '\'' ? past_quoted(at) : past_comment(at);
        at = next == at ? following(at) : next;
    }
    return at;
}

static bool is_if_zero(const char *directive, const char *end)
{
    struct slice name = name_at(past_separators(directive + 1));
    const char *condition = past_separators(name.data + name.length);
    return word_is(name, "if") && condition < end && *condition == '0' &&
           past_separators(condition + 1) >= end;
}

static const char *past_directive(const char *directive)
{
    const char *end = past_line(directive);
    if (!is_if_zero(directive, end))
        return end;
    for (int depth = 0; *end != '\0';) {
        const char *line = past_separators(end);
        struct slice name = name_at(*line == '#' ? past_separators(line + 1) : "");
        if (depth == 0 && word_is(name, "else elif elifdef elifndef endif"))
            break;
        depth += word_is(name, "if ifdef ifndef") - word_is(name, "endif");
        end = past_line(line);
    }
    return end;
}

static const char *past_word(const char *start, enum c_token_kind *kind)
{
    struct slice word = name_at(start);
    const char *end = start + word.length;
    if (*end == '"' && word_is(word, "R LR uR UR u8R")) {
        *kind = C_LITERAL;
        return past_raw_string(end);
    }
    *kind = C_WORD;
    if (!word_is_in_any_case(word, "EXEC"))
        return end;
    struct slice second = name_at(past_separators(end));
    if (!word_is_in_any_case(second, "SQL"))
        return end;
    *kind = C_EXEC_SQL;
    return second.data + second.length;
}

static const char *past_token(const char *at, enum c_token_kind *kind)
{
    *kind = C_LITERAL;
    if (*at == '"' || *at == '\'')
        return past_quoted(at);
    if (character_is_digit(*at))
        return past_number(at);
    if (is_in_name(*at))
        return past_word(at, kind);
    if (*at == '#') {
        *kind = C_DIRECTIVE;
        return past_directive(at);
    }
    if (*at == '\0') {
        *kind = C_END;
        return at;
    }
    *kind = C_SYMBOL;
    return at + (at[0] == '-' && at[1] == '>' ? 2 : 1);
}

struct c_token c_lexer_next(struct c_lexer *lexer)
{
    struct c_token token;
    const char *start = past_separators(lexer->text + lexer->position);
    const char *end = past_token(start, &token.kind);
    token.span = (struct span){ (int)(start - lexer->text), (int)(end - start) };
    token.text = slice_of(start, (size_t)(end - start));
    lexer->position = span_end(token.span);
    return token;
}
