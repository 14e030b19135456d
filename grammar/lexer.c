/* The lexer. It must agree with split.c on what is a quote and what is a comment. */
#include "grammar/lexer.h"

#include "base/c_locale.h"
#include "base/characters.h"
#include "grammar/keywords.h"

/* A symbol stands before any that is a prefix of it, and before other spellings of its token. */
static const struct symbol {
    char text[4];
    int kind;
} symbols[] = {
    { ",", TOKEN_COMMA },        { ";", TOKEN_SEMICOLON },    { "(", TOKEN_LEFT_PAREN },
    { ")", TOKEN_RIGHT_PAREN },  { "=", TOKEN_EQUAL },        { ".", TOKEN_DOT },
    { "+", TOKEN_PLUS },         { "->>", TOKEN_OPERATOR },   { "->", TOKEN_OPERATOR },
    { "-", TOKEN_MINUS },        { "**", TOKEN_POWER },       { "*", TOKEN_STAR },
    { "/", TOKEN_SLASH },        { "<=", TOKEN_LESS_EQUAL },  { "<>", TOKEN_NOT_EQUAL },
    { "<@", TOKEN_OPERATOR },    { "<", TOKEN_LESS },         { ">=", TOKEN_GREATER_EQUAL },
    { ">", TOKEN_GREATER },      { "!=", TOKEN_NOT_EQUAL },   { "||", TOKEN_CONCATENATE },
    { "%", TOKEN_PERCENT_SIGN }, { "[", TOKEN_LEFT_BRACKET }, { "]", TOKEN_RIGHT_BRACKET },
    { "{", TOKEN_LEFT_BRACE },   { "}", TOKEN_RIGHT_BRACE },  { "::", TOKEN_DOUBLE_COLON },
    { ":", TOKEN_COLON },        { "#>>", TOKEN_OPERATOR },   { "#>", TOKEN_OPERATOR },
    { "@>", TOKEN_OPERATOR },    { "~*", TOKEN_OPERATOR },    { "~", TOKEN_OPERATOR },
    { "!~*", TOKEN_OPERATOR },   { "!~", TOKEN_OPERATOR },    { "^", TOKEN_CARET },
};

/* Keywords that have a token of their own before a certain word, since they can start something else in the
 * same place. The second reading is then as a name, or for a reserved word its usual one. */
static const struct {
    int first;
    int kind;
    const char *second;
} phrases[] = {
    { TOKEN_AT, TOKEN_AT_TIME, "TIME" },
    { TOKEN_SKIP, TOKEN_SKIP_LOCKED, "LOCKED" },
    { TOKEN_WITH, TOKEN_WITH_ORDINALITY, "ORDINALITY" },
    { TOKEN_WITH, TOKEN_WITH_TIME, "TIME" },
};

const char *lexer_symbol(int kind)
{
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (symbols[i].kind == kind)
            return symbols[i].text;
    }
    return NULL;
}

/* NUL past the end. */
static char peek(const struct lexer *lexer, int ahead)
{
    if (ahead >= lexer->end - lexer->position)
        return '\0';
    return lexer->text[lexer->position + ahead];
}

static void skip_while(struct lexer *lexer, bool (*belongs)(char))
{
    while (lexer->position < lexer->end && belongs(lexer->text[lexer->position]))
        lexer->position++;
}

/* Moves past the next `closer`, or to the end if there is none. */
static bool skip_past(struct lexer *lexer, const char *closer)
{
    size_t length = strlen(closer);
    const char *found =
        memmem(lexer->text + lexer->position, (size_t)(lexer->end - lexer->position), closer, length);
    lexer->position = found == NULL ? lexer->end : (int)(found + length - lexer->text);
    return found != NULL;
}

/* Skips blanks and comments, and sets *start to what follows them. False at a comment that is not closed. */
static bool skip_separators(struct lexer *lexer, int *start)
{
    for (;;) {
        skip_while(lexer, character_is_blank);
        *start = lexer->position;
        if (peek(lexer, 0) == '-' && peek(lexer, 1) == '-') {
            skip_past(lexer, "\n");
        } else if (peek(lexer, 0) == '/' && peek(lexer, 1) == '*') {
            lexer->position += 2;
            if (!skip_past(lexer, "*/"))
                return false;
        } else {
            return true;
        }
    }
}

static int read_quoted(struct lexer *lexer, int kind)
{
    const char quote[] = { peek(lexer, 0), '\0' };
    do {
        lexer->position++;
        if (!skip_past(lexer, quote))
            return TOKEN_UNCLOSED;
    } while (peek(lexer, 0) == quote[0]);
    return kind;
}

static int read_escape_string(struct lexer *lexer)
{
    for (lexer->position++; lexer->position < lexer->end; lexer->position++) {
        if (peek(lexer, 0) == '\'' && peek(lexer, 1) != '\'') {
            lexer->position++;
            return TOKEN_STRING;
        }
        lexer->position += peek(lexer, 0) == '\'' || peek(lexer, 0) == '\\';
    }
    lexer->position = lexer->end;
    return TOKEN_UNCLOSED;
}

/* Takes the next word if it is this one. */
static bool take_word(struct lexer *lexer, const char *word)
{
    int start;
    if (!skip_separators(lexer, &start))
        return false;
    skip_while(lexer, character_is_word_or_not_ascii);
    return keyword_compare(slice_of(lexer->text + start, (size_t)(lexer->position - start)), word) == 0;
}

/* A token that runs straight into more letters or digits is illegal, together with them. */
static int end_of_word(struct lexer *lexer, int kind)
{
    if (!character_is_word_or_not_ascii(peek(lexer, 0)))
        return kind;
    skip_while(lexer, character_is_word_or_not_ascii);
    return TOKEN_ILLEGAL;
}

static int read_number(struct lexer *lexer)
{
    skip_while(lexer, character_is_digit);
    if (peek(lexer, 0) == '.') {
        lexer->position++;
        skip_while(lexer, character_is_digit);
    }
    if (character_upper(peek(lexer, 0)) == 'E') {
        int first_digit = peek(lexer, 1) == '+' || peek(lexer, 1) == '-' ? 2 : 1;
        if (character_is_digit(peek(lexer, first_digit))) {
            lexer->position += first_digit;
            skip_while(lexer, character_is_digit);
        }
    }
    return end_of_word(lexer, TOKEN_NUMBER);
}

/* A keyword, a regular identifier, or a string with a prefix: X'..', N'..', E'..', U&'..' or _CHARSET'..'. */
static int read_word(struct lexer *lexer, int *other_kind)
{
    const char *start = lexer->text + lexer->position;
    skip_while(lexer, character_is_in_word);
    struct slice word = slice_of(start, (size_t)(lexer->text + lexer->position - start));
    if (word.length == 1 && character_upper(*start) == 'U' && peek(lexer, 0) == '&' &&
        peek(lexer, 1) == '\'') {
        lexer->position++;
        return read_quoted(lexer, TOKEN_UNICODE_STRING);
    }
    if (peek(lexer, 0) == '\'') {
        if (word.length == 1 && character_upper(*start) == 'E')
            return read_escape_string(lexer);
        if (word.length == 1 && character_upper(*start) == 'X')
            return read_quoted(lexer, TOKEN_HEX_STRING);
        if ((word.length == 1 && character_upper(*start) == 'N') || *start == '_')
            return read_quoted(lexer, TOKEN_STRING);
    }
    if (end_of_word(lexer, TOKEN_IDENTIFIER) == TOKEN_ILLEGAL)
        return TOKEN_ILLEGAL;
    const struct keyword *keyword = keyword_find(word);
    if (keyword == NULL)
        return TOKEN_IDENTIFIER;
    *other_kind = keyword->other_token;
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        struct lexer ahead = *lexer;
        if (phrases[i].first == keyword->token && take_word(&ahead, phrases[i].second)) {
            *other_kind = *other_kind != 0 ? *other_kind : keyword->token;
            return phrases[i].kind;
        }
    }

    return keyword->token;
}

/* ?, ?name, :name or ?[n]. */
static int read_parameter(struct lexer *lexer)
{
    lexer->position++;
    struct lexer ahead = *lexer;
    if (peek(lexer, 0) == '[' && character_is_digit(peek(lexer, 1))) {
        ahead.position++;
        skip_while(&ahead, character_is_digit);
    }
    if (ahead.position > lexer->position && peek(&ahead, 0) == ']') {
        lexer->position = ahead.position + 1;
        return TOKEN_PARAMETER;
    }
    if (character_starts_word(peek(lexer, 0)))
        skip_while(lexer, character_is_in_word);
    return end_of_word(lexer, TOKEN_PARAMETER);
}

static bool is_in_volume(char character)
{
    return character_is_in_word(character) || character == '$' || character == '.';
}

/* [\node.]$volume[.subvolume.file] */
static int read_volume(struct lexer *lexer)
{
    lexer->position++;
    if (!character_starts_word(peek(lexer, 0)))
        return end_of_word(lexer, TOKEN_ILLEGAL);
    skip_while(lexer, is_in_volume);
    return TOKEN_VOLUME;
}

/* $1, $tag$text$tag$ or a volume. */
static int read_dollar(struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    ahead.position++;
    if (character_is_digit(peek(&ahead, 0))) {
        *lexer = ahead;
        skip_while(lexer, character_is_digit);
        return end_of_word(lexer, TOKEN_PARAMETER);
    }
    skip_while(&ahead, character_is_word_or_not_ascii);
    if (peek(&ahead, 0) != '$')
        return read_volume(lexer);
    int start = ++ahead.position;
    int length = start - lexer->position;
    const char *closer = memmem(lexer->text + start, (size_t)(lexer->end - start),
                                lexer->text + lexer->position, (size_t)length);
    lexer->position = closer == NULL ? lexer->end : (int)(closer - lexer->text) + length;
    return closer == NULL ? TOKEN_UNCLOSED : TOKEN_STRING;
}

static bool is_in_picture(char character)
{
    char upper = character_upper(character);
    return upper == 'S' || upper == '9' || upper == 'V' || upper == 'X';
}

/* Reads "(n)", with any blanks before and inside it, if that is what comes next. */
static void read_repetition(struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    skip_while(&ahead, character_is_blank);
    if (peek(&ahead, 0) != '(')
        return;
    ahead.position++;
    skip_while(&ahead, character_is_blank);
    skip_while(&ahead, character_is_digit);
    skip_while(&ahead, character_is_blank);
    if (peek(&ahead, 0) == ')')
        lexer->position = ahead.position + 1;
}

/* Such as X(8), S9(4)V99 or 9(4) V9(2). Finds the extent only: make/type.c checks the form. */
static int read_picture(struct lexer *lexer)
{
    while (is_in_picture(peek(lexer, 0))) {
        lexer->position++;
        read_repetition(lexer);
        struct lexer ahead = *lexer;
        skip_while(&ahead, character_is_blank);
        if (character_upper(peek(&ahead, 0)) == 'V' && peek(&ahead, 1) == '9')
            *lexer = ahead;
    }
    return TOKEN_PICTURE_STRING;
}

static int read_symbol(struct lexer *lexer)
{
    char first = peek(lexer, 0);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        const char *text = symbols[i].text;
        int length = 0;
        while (text[length] != '\0' && text[length] == peek(lexer, length))
            length++;
        if (text[length] == '\0') {
            lexer->position += length;
            return symbols[i].kind;
        }
    }
    if (character_is_word_or_not_ascii(first))
        return end_of_word(lexer, TOKEN_ILLEGAL);
    lexer->position++;
    return TOKEN_ILLEGAL;
}

static int read_token(struct lexer *lexer, int previous, int *other_kind)
{
    if (lexer->position == lexer->end)
        return TOKEN_FINISH;
    char first = peek(lexer, 0);
    if ((previous == TOKEN_PIC || previous == TOKEN_PICTURE) && is_in_picture(first))
        return read_picture(lexer);
    if (character_starts_word(first))
        return read_word(lexer, other_kind);
    if (character_is_digit(first) || (first == '.' && character_is_digit(peek(lexer, 1))))
        return read_number(lexer);
    switch (first) {
    case '\'':
        return read_quoted(lexer, TOKEN_STRING);
    case '"':
        return read_quoted(lexer, TOKEN_IDENTIFIER);
    case '?':
        return read_parameter(lexer);
    case ':':
        return character_starts_word(peek(lexer, 1)) && previous != TOKEN_STRING ? read_parameter(lexer)
                                                                                 : read_symbol(lexer);
    case '$':
        return read_dollar(lexer);
    case '\\':
        return read_volume(lexer);
    default:
        return read_symbol(lexer);
    }
}

/* PostgreSQL's tools write an operator such as ~ as OPERATOR(pg_catalog.~). */
static void unwrap_operator(struct lexer *lexer, struct token *token)
{
    static const char opening[] = "OPERATOR(pg_catalog.";
    struct lexer inside = { lexer->text, token->span.offset + (int)strlen(opening), lexer->end };
    if (inside.position >= lexer->end ||
        c_strncasecmp(lexer->text + token->span.offset, opening, strlen(opening)) != 0)
        return;
    int start = inside.position;
    int kind = read_symbol(&inside);
    if (kind != TOKEN_ILLEGAL && peek(&inside, 0) == ')') {
        *token = (struct token){ .kind = kind, .span = { start, inside.position - start } };
        lexer->position = inside.position + 1;
    }
}

struct token lexer_next(struct lexer *lexer, int previous)
{
    struct token token = { .kind = TOKEN_UNCLOSED };
    if (skip_separators(lexer, &token.span.offset))
        token.kind = read_token(lexer, previous, &token.other_kind);
    token.span.length = lexer->position - token.span.offset;
    if (token.kind == TOKEN_IDENTIFIER && peek(lexer, 0) == '(')
        unwrap_operator(lexer, &token);
    return token;
}
