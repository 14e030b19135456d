/* Describing a token that the grammar has no place for: what it is, and what could have stood there. */
#include "grammar/syntax_error.h"

#include "base/characters.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "grammar/keywords.h"
#include "grammar/lookahead.h"
#include "grammar/unsupported.h"

enum {
    MOST_EXPECTED = 6, /* a longer list helps nobody */
    LONGEST_SUGGESTED = 24
};

/* What could have stood there, learnt while the automaton has not yet seen the token. */
struct expectation {
    int count; /* may be above MOST_EXPECTED */
    const char *choices[MOST_EXPECTED];
    bool is_reserved_name;
    char word[LONGEST_SUGGESTED + 1];
    struct suggestion keyword;
    const char *counterpart; /* of a word from another dialect */
};

static const struct {
    int kind;
    const char *description;
} plain_tokens[] = {
    { TOKEN_CLAUSE_WORD, "a name" },
    { TOKEN_NUMBER, "a number" },
    { TOKEN_STRING, "a string" },
    { TOKEN_PICTURE_STRING, "a picture such as X(8) or S9(4)V99" },
    { TOKEN_VOLUME, "a volume such as $DATA01" },
    { TOKEN_LEFT_PAREN, "\"(\"" },
    { TOKEN_RIGHT_PAREN, "\")\"" },
    { TOKEN_RIGHT_BRACKET, "\"]\"" },
    { TOKEN_COMMA, "a comma" },
    { TOKEN_SEMICOLON, "a semicolon" },
    { TOKEN_EQUAL, "\"=\"" },
    { TOKEN_STAR, "\"*\"" },
    { TOKEN_FINISH, "the end of the statement" },
};

static void expect(struct expectation *expectation, const char *choice)
{
    if (expectation->count < MOST_EXPECTED)
        expectation->choices[expectation->count] = choice;
    expectation->count++;
}

static bool takes_keyword(const struct automaton *automaton, const struct keyword *keyword)
{
    return automaton_takes(automaton, keyword->token) || (keyword->reserved && keyword->other_token != 0 &&
                                                          automaton_takes(automaton, keyword->other_token));
}

static void list_choices(const struct automaton *automaton, struct expectation *expectation)
{
    if (automaton_takes(automaton, TOKEN_CASE)) {
        expect(expectation, "an expression");
        return;
    }
    if (automaton_takes(automaton, TOKEN_VARCHAR)) {
        expect(expectation, "a data type");
        return;
    }
    if (automaton_takes(automaton, TOKEN_USING) && automaton_takes(automaton, TOKEN_JOIN)) {
        expect(expectation, "ON or USING for the join");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(plain_tokens); i++) {
        if (automaton_takes(automaton, plain_tokens[i].kind))
            expect(expectation, plain_tokens[i].description);
    }
    for (int i = 0; keyword_at(i) != NULL; i++) {
        if (takes_keyword(automaton, keyword_at(i)) && keyword_at(i)->token != TOKEN_PG_CATALOG)
            expect(expectation, keyword_at(i)->word);
    }
}

static bool lacks_parenthesis(const struct automaton *automaton, struct token token)
{
    return token.kind == TOKEN_FINISH && automaton_takes(automaton, TOKEN_RIGHT_PAREN) &&
           !automaton_takes(automaton, TOKEN_CASE);
}

static void find_near_keyword(const struct automaton *automaton, struct slice word,
                              struct expectation *expectation)
{
    if (word.length == 0 || word.length > LONGEST_SUGGESTED || !character_starts_word(word.data[0]))
        return;
    for (size_t i = 0; i < word.length; i++)
        expectation->word[i] = character_upper(word.data[i]);
    expectation->word[word.length] = '\0';
    expectation->keyword.wanted = expectation->word;

    /* From the last, so that FROM wins its tie with FOR, and WHERE with WHEN. */
    int count = 0;
    while (keyword_at(count) != NULL)
        count++;
    for (int i = count - 1; i >= 0; i--) {
        if (takes_keyword(automaton, keyword_at(i)))
            suggest_consider(&expectation->keyword, keyword_at(i)->word);
    }
}

/* Whether the statement would go on well if the reserved word were a name. In "SELECT a, FROM t" it would,
 * with t as its alias, but there it is an expression that is missing. */
static bool is_reserved_name(const struct parser *parser, const struct automaton *automaton,
                             struct token token)
{
    if (!keyword_is_reserved(parser_text(parser, token.span)) ||
        !automaton_takes(automaton, TOKEN_CLAUSE_WORD) ||
        !lookahead_accepts(automaton, &parser->lexer, TOKEN_IDENTIFIER))
        return false;
    struct lexer ahead = parser->lexer;
    struct token next = lexer_next(&ahead, TOKEN_IDENTIFIER);
    bool starts_clause =
        next.kind == TOKEN_IDENTIFIER || next.other_kind == TOKEN_IDENTIFIER || next.kind == TOKEN_LEFT_PAREN;
    return !starts_clause || !automaton_takes(automaton, TOKEN_CASE);
}

static int report_unclosed(struct parser *parser, struct span span)
{
    char first = parser_text(parser, span).data[0];
    const char *message = "The string has no closing quote. A quote inside a string is written twice.";
    if (first == '/')
        message = "The comment has no closing */.";
    else if (first == '"')
        message = "The name has no closing double quote.";
    return diag_error_at(parser->diag, ERR_UNCLOSED_QUOTE, span, "%s", message);
}

static const char *advice_on(struct slice token)
{
    char first = token.data[0];
    if (slice_equal(token, slice_of("$$", 2)))
        return " A string is written in single quotes.";
    if (first == '?' || first == ':' || first == '$')
        return " A parameter is written ?, ?name or :name, and a conversion CAST(value AS type).";
    if (first == '`')
        return " A name is quoted with double quotes.";
    if (character_is_digit(first) || first == '.')
        return " It is neither a number nor a name.";
    return "";
}

static int report_illegal(struct parser *parser, struct span span)
{
    struct slice text = parser_text(parser, span);
    for (size_t i = 0; i < text.length; i++) {
        uint32_t code_point;
        utf8_decode(text.data + i, text.length - i, &code_point);
        if (code_point < ' ' || code_point >= 0x7F)
            return diag_error_at(parser->diag, ERR_SYNTAX, span,
                                 "Syntax error: the character U+%04X can stand only in a string or in a name "
                                 "in double quotes.",
                                 (unsigned)code_point);
    }
    return diag_error_at(parser->diag, ERR_SYNTAX, span, "Syntax error at \"%s\".%s",
                         parser_excerpt(parser, span).text, advice_on(text));
}

static int report_reserved(struct parser *parser, struct span span)
{
    const char *word = keyword_find(parser_text(parser, span))->word;
    return diag_error_at(parser->diag, ERR_RESERVED_WORD, span,
                         "%s is a reserved word. To use it as a name, put it in double quotes: \"%s\".", word,
                         word);
}

/* Whether a reserved word that fits here as a keyword is nonetheless meant as a name, as in (check INT). */
static bool is_misread(const struct parser *parser, const struct automaton *automaton, struct token token)
{
    if (token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_FINISH ||
        !character_starts_word(parser->lexer.text[token.span.offset]) ||
        !is_reserved_name(parser, automaton, token) ||
        lookahead_accepts(automaton, &parser->lexer, token.kind))
        return false;
    if (!automaton_takes(automaton, TOKEN_CASE))
        return true;

    /* Among expressions it is more often an operand that is missing, as in SELECT DISTINCT FROM t. */
    struct lexer ahead = parser->lexer;
    int next = lexer_next(&ahead, TOKEN_IDENTIFIER).kind;
    return next == TOKEN_COMMA || next == TOKEN_EQUAL ||
           (next == TOKEN_FROM && token.kind != TOKEN_DISTINCT && token.kind != TOKEN_ALL);
}

int syntax_check_keyword(struct parser *parser, const struct automaton *automaton, struct token token)
{
    return is_misread(parser, automaton, token) ? report_reserved(parser, token.span) : STATUS_OK;
}

/* What to write for a word of another dialect, or NULL. */
static const char *counterpart_of(const char *word)
{
    if (strcmp(word, "AUTOINCREMENT") == 0)
        return "GENERATED BY DEFAULT AS IDENTITY after an integer type";
    return strcmp(word, "DATETIME") == 0 ? "TIMESTAMP" : NULL;
}

static int report_unexpected(struct parser *parser, struct token token, const struct expectation *expectation)
{
    struct diag *diag = parser->diag;
    if (token.kind == TOKEN_FINISH) {
        diag_add(diag, -ERR_SYNTAX, parser->last, "Syntax error: the statement ends too soon.");
    } else {
        const char *quote = strchr("'\"", parser_text(parser, token.span).data[0]) == NULL ? "\"" : "";
        diag_add(diag, -ERR_SYNTAX, token.span, "Syntax error at %s%s%s.", quote,
                 parser_excerpt(parser, token.span).text, quote);
    }
    if (expectation->count > 0 && expectation->count <= MOST_EXPECTED) {
        char list[DIAG_MESSAGE_SIZE / 2] = "";
        char *end = list;
        for (int i = 0; i < expectation->count; i++) {
            if (i > 0)
                end = stpcpy(end, i == expectation->count - 1 ? " or " : ", ");
            end = stpcpy(end, expectation->choices[i]);
        }
        diag_append(diag, "Expected %s.", list);
    }
    if (expectation->counterpart != NULL)
        diag_append(diag, "Write %s.", expectation->counterpart);
    else
        suggest_append(&expectation->keyword, diag);
    return -ERR_SYNTAX;
}

int syntax_error(struct parser *parser, struct automaton *automaton, struct token token)
{
    struct expectation expectation = { .is_reserved_name = is_reserved_name(parser, automaton, token) };
    if (lacks_parenthesis(automaton, token))
        expect(&expectation, "\")\"");
    else
        list_choices(automaton, &expectation);
    find_near_keyword(automaton, parser_text(parser, token.span), &expectation);
    expectation.counterpart = counterpart_of(expectation.word);

    /* A misspelt keyword is often taken for an alias, and then the error is found one token later. */
    struct slice previous = parser_text(parser, parser->last);
    if (expectation.keyword.best == NULL && keyword_find(previous) == NULL)
        find_near_keyword(automaton, previous, &expectation);

    /* Actions that were waiting for a token may find fault with the text before it, or refuse a feature. */
    automaton_feed(automaton, token);
    TRY(parser->status);
    TRY(refuse_unsupported(parser, token));

    if (token.kind == TOKEN_UNCLOSED)
        return report_unclosed(parser, token.span);
    if (token.kind == TOKEN_ILLEGAL)
        return report_illegal(parser, token.span);
    if (expectation.is_reserved_name)
        return report_reserved(parser, token.span);
    return report_unexpected(parser, token, &expectation);
}
