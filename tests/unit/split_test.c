/* The statement splitter. */
#include "grammar/split.h"

#include "grammar/lexer.h"
#include "tests/unit/unit.h"

#include <string.h>

static const struct example {
    const char *text;
    enum split_state state;
    size_t start; /* not looked at unless there is a token */
    size_t end;
} examples[] = {
    { "", SPLIT_EMPTY, 0, 0 },
    { " -- a; b", SPLIT_EMPTY, 0, 8 },
    { "/* ; */ /***/\n", SPLIT_EMPTY, 0, 14 },
    { "/*/ ;", SPLIT_COMMENT, 0, 5 },
    { " ;;", SPLIT_COMPLETE, 1, 2 },
    { "--\n a; b;", SPLIT_COMPLETE, 4, 6 },
    { " -", SPLIT_STATEMENT, 1, 2 },
    { " -;", SPLIT_COMPLETE, 1, 3 },
    { " /-- ;", SPLIT_STATEMENT, 1, 6 },
    { "-/* ; */;", SPLIT_COMPLETE, 0, 9 },
    { "a 'it''s;", SPLIT_QUOTE, 0, 9 },
    { " \"a;'--\";", SPLIT_COMPLETE, 1, 9 },
    { "a '/*' -- '\n;", SPLIT_COMPLETE, 0, 13 },
};

static void check(const struct example *example, enum split_state state, const struct split *split)
{
    CU_ASSERT_EQUAL(state, example->state);
    CU_ASSERT_EQUAL(split->end, example->end);
    if (state != SPLIT_EMPTY && state != SPLIT_COMMENT)
        CU_ASSERT_EQUAL(split->start, example->start);
}

static void text_may_be_cut_anywhere(void)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        size_t length = strlen(examples[i].text);
        for (size_t cut = 0; cut <= length; cut++) {
            struct split split = { 0 };
            split_statement(examples[i].text, cut, &split);
            check(&examples[i], split_statement(examples[i].text, length, &split), &split);
        }
    }
}

static void text_may_come_a_byte_at_a_time(void)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct split split = { 0 };
        enum split_state state = SPLIT_EMPTY;
        for (size_t length = 0; length <= strlen(examples[i].text); length++)
            state = split_statement(examples[i].text, length, &split);
        check(&examples[i], state, &split);
    }
}

/* What the splitter should say, worked out from the lexer's tokens. */
static struct example lex(const char *text, int length)
{
    struct lexer lexer = { text, 0, length };
    struct token token = lexer_next(&lexer, 0);
    struct example found = { text, SPLIT_EMPTY, (size_t)token.span.offset, (size_t)length };
    for (; token.kind != TOKEN_FINISH; token = lexer_next(&lexer, 0)) {
        char first = text[token.span.offset];
        if (first == ';')
            return (struct example){ text, SPLIT_COMPLETE, found.start, (size_t)lexer.position };
        found.state = SPLIT_STATEMENT;
        if (token.kind == TOKEN_UNCLOSED)
            found.state = first == '/' ? SPLIT_COMMENT : SPLIT_QUOTE;
    }
    return found;
}

static void every_short_text_splits_as_it_lexes(void)
{
    static const char alphabet[] = "-/*'\";\nx";
    enum {
        LENGTH = 5
    };
    for (unsigned number = 0; number < 1U << (3 * LENGTH); number++) {
        char text[LENGTH];
        for (int i = 0; i < LENGTH; i++)
            text[i] = alphabet[number >> (3 * i) & 7];
        struct example expected = lex(text, LENGTH);
        struct split split = { 0 };
        check(&expected, split_statement(text, LENGTH, &split), &split);
    }
}

UNIT_SUITE(UNIT_CASE(text_may_be_cut_anywhere), UNIT_CASE(text_may_come_a_byte_at_a_time),
           UNIT_CASE(every_short_text_splits_as_it_lexes))
