/* The lexer. It must agree with split.c on what is a quote and what is a comment. */
#include "grammar/lexer.h"

#include "grammar/characters.h"
#include "grammar/keywords.h"

/* A symbol stands before any that is a prefix of it, and before other spellings of its token. */
static const struct symbol {
    char text[3];
    int kind;
} symbols[] = {
    { ",", TOKEN_COMMA },        { "(", TOKEN_LEFT_PAREN },
    { ")", TOKEN_RIGHT_PAREN },  { "=", TOKEN_EQUAL },
    { ".", TOKEN_DOT },          { "+", TOKEN_PLUS },
    { "-", TOKEN_MINUS },        { "**", TOKEN_POWER },
    { "*", TOKEN_STAR },         { "/", TOKEN_SLASH },
    { "<=", TOKEN_LESS_EQUAL },  { "<>", TOKEN_NOT_EQUAL },
    { "<", TOKEN_LESS },         { ">=", TOKEN_GREATER_EQUAL },
    { ">", TOKEN_GREATER },      { "!=", TOKEN_NOT_EQUAL },
    { "||", TOKEN_CONCATENATE }, { "%", TOKEN_PERCENT_SIGN },
    { "[", TOKEN_LEFT_BRACKET }, { "]", TOKEN_RIGHT_BRACKET },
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

/* A keyword, a regular identifier, or a string with a prefix: X'..', N'..', U&'..' or _CHARSET'..'. */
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
    return keyword->token;
}

static int read_parameter(struct lexer *lexer)
{
    bool needs_name = peek(lexer, 0) == ':';
    lexer->position++;
    bool has_name = character_starts_word(peek(lexer, 0));
    if (has_name)
        skip_while(lexer, character_is_in_word);
    return end_of_word(lexer, has_name || !needs_name ? TOKEN_PARAMETER : TOKEN_ILLEGAL);
}

static bool is_in_volume(char character)
{
    return character_is_in_word(character) || character == '$' || character == '.';
}

/* [\node.]$volume[.subvolume.file] */
static int read_volume(struct lexer *lexer)
{
    lexer->position++;
    if (peek(lexer, 0) == '$') {
        lexer->position++;
        return TOKEN_ILLEGAL;
    }
    if (!character_starts_word(peek(lexer, 0)))
        return end_of_word(lexer, TOKEN_ILLEGAL);
    skip_while(lexer, is_in_volume);
    return TOKEN_VOLUME;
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
        if (text[0] == first && (text[1] == '\0' || text[1] == peek(lexer, 1))) {
            lexer->position += text[1] == '\0' ? 1 : 2;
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
    case ':':
        return read_parameter(lexer);
    case '$':
    case '\\':
        return read_volume(lexer);
    default:
        return read_symbol(lexer);
    }
}

struct token lexer_next(struct lexer *lexer, int previous)
{
    struct token token = { .kind = TOKEN_UNCLOSED };
    if (skip_separators(lexer, &token.span.offset))
        token.kind = read_token(lexer, previous, &token.other_kind);
    token.span.length = lexer->position - token.span.offset;
    return token;
}
