/* The lexer, the keywords, and the writing of names. */
#include "grammar/lexer.h"

#include "grammar/identifier.h"
#include "grammar/keywords.h"
#include "tests/unit/unit.h"

static void check_first_token(const char *text, int previous, int kind, int offset, int length)
{
    struct lexer lexer = { text, 0, (int)strlen(text) };
    struct token token = lexer_next(&lexer, previous);
    bool right = token.kind == kind && token.span.offset == offset && token.span.length == length;
    UNIT_ASSERT_TEXT(right ? text : "another token", text);
}

static void tokens_have_their_kind_and_extent(void)
{
    static const struct {
        const char *text;
        int kind;
        int offset;
        int length;
    } examples[] = {
        { " \t\r\n", TOKEN_FINISH, 4, 0 },
        { "-- a\n/* b */ sElEcT", TOKEN_SELECT, 13, 6 },
        { "selects_1.a", TOKEN_IDENTIFIER, 0, 9 },
        { "\"a\"\"b\" c", TOKEN_IDENTIFIER, 0, 6 },
        { "'it''s' 'x'", TOKEN_STRING, 0, 7 },
        { "n'a'", TOKEN_STRING, 0, 4 },
        { "_ISO88591'a'", TOKEN_STRING, 0, 12 },
        { "x'00'", TOKEN_HEX_STRING, 0, 5 },
        { "date'2026-01-31'", TOKEN_DATE, 0, 4 },
        { "1.5e-3+", TOKEN_NUMBER, 0, 6 },
        { ".5.", TOKEN_NUMBER, 0, 2 },
        { "1.,", TOKEN_NUMBER, 0, 2 },
        { "12abc ", TOKEN_ILLEGAL, 0, 5 },
        { "1e+", TOKEN_ILLEGAL, 0, 2 },
        { "?,", TOKEN_PARAMETER, 0, 1 },
        { "?[10],", TOKEN_PARAMETER, 0, 5 },
        { "$12+", TOKEN_PARAMETER, 0, 3 },
        { "$a$;$$;$a$ x", TOKEN_STRING, 0, 10 },
        { "?select ", TOKEN_PARAMETER, 0, 7 },
        { ":a_1", TOKEN_PARAMETER, 0, 4 },
        { "?1", TOKEN_ILLEGAL, 0, 2 },
        { ": a", TOKEN_COLON, 0, 1 },
        { "\\node.$data.sub.file)", TOKEN_VOLUME, 0, 20 },
        { "***", TOKEN_POWER, 0, 2 },
        { "<=>", TOKEN_LESS_EQUAL, 0, 2 },
        { "!=", TOKEN_NOT_EQUAL, 0, 2 },
        { "| |", TOKEN_ILLEGAL, 0, 1 },
        { "caf\xC3\xA9 ", TOKEN_ILLEGAL, 0, 5 },
        { " 'a''", TOKEN_UNCLOSED, 1, 4 },
        { " /*/", TOKEN_UNCLOSED, 1, 3 },
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        check_first_token(examples[i].text, 0, examples[i].kind, examples[i].offset, examples[i].length);
}

static void a_picture_is_one_token_after_pic(void)
{
    check_first_token("S9(4) V99 COMP", TOKEN_PIC, TOKEN_PICTURE_STRING, 0, 9);
    check_first_token("x ( 8 ) not null", TOKEN_PICTURE, TOKEN_PICTURE_STRING, 0, 7);
    check_first_token("X(8)", TOKEN_IDENTIFIER, TOKEN_IDENTIFIER, 0, 1);
}

static void keywords_are_sorted_and_found(void)
{
    for (int i = 0; keyword_at(i) != NULL; i++) {
        const char *word = keyword_at(i)->word;
        CU_ASSERT_PTR_EQUAL(keyword_find(slice_of(word, strlen(word))), keyword_at(i));
        CU_ASSERT(i == 0 || strcmp(keyword_at(i - 1)->word, word) < 0);
    }
    CU_ASSERT_PTR_NULL(keyword_at(-1));
    CU_ASSERT_PTR_NULL(keyword_find(slice_of("SELEC", 5)));
    CU_ASSERT_TRUE(keyword_is_reserved(slice_of("select", 6)));
    CU_ASSERT_FALSE(keyword_is_reserved(slice_of("stream", 6)));
}

static void names_are_quoted_only_if_they_need_it(void)
{
    static const char *const examples[][2] = {
        { "T_1", "T_1" },   { "STREAM", "STREAM" }, { "ORDER", "\"ORDER\"" },
        { "Ab", "\"Ab\"" }, { "1A", "\"1A\"" },     { "A\"B", "\"A\"\"B\"" },
    };
    struct buffer buffer = { 0 };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        buffer.length = 0;
        CU_ASSERT_EQUAL(identifier_append(&buffer, examples[i][0]), STATUS_OK);
        UNIT_ASSERT_TEXT(buffer.data, examples[i][1]);
    }
    buffer_free(&buffer);
}

UNIT_SUITE(UNIT_CASE(tokens_have_their_kind_and_extent), UNIT_CASE(a_picture_is_one_token_after_pic),
           UNIT_CASE(keywords_are_sorted_and_found), UNIT_CASE(names_are_quoted_only_if_they_need_it))
