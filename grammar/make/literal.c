/* Constructors of literals, and of the bare numbers and strings that clauses take. */
#include "grammar/make/literal.h"

#include <limits.h>

#include "base/utf8.h"
#include "grammar/characters.h"
#include "grammar/make/expr.h"
#include "grammar/make/name.h"
#include "value/literal.h"

static int make_literal(struct parser *parser, struct span from, struct type type, struct value value,
                        struct ast_expr **expr)
{
    TRY(make_leaf(parser, AST_LITERAL, from, expr));
    (*expr)->literal = (struct ast_literal){ type, value };
    return STATUS_OK;
}

/* The text of a string token, which ends in a NUL. */
static int read_string(struct parser *parser, struct token token, struct slice *text)
{
    struct slice source = parser_text(parser, token.span);
    int prefix = (int)((const char *)memchr(source.data, '\'', source.length) - source.data);
    if (source.data[0] == '_')
        TRY(make_character_set(parser, (struct span){ token.span.offset + 1, prefix - 1 }));
    TRY_ALLOC(text->data = make_unquoted(parser, slice_from(source, (size_t)prefix), &text->length));
    return STATUS_OK;
}

int make_text(struct parser *parser, struct token token, const char **text)
{
    struct slice string;
    TRY(read_string(parser, token, &string));
    *text = string.data;
    return STATUS_OK;
}

static int read_integer(struct parser *parser, struct span span, struct slice digits, bool negative,
                        int64_t *integer)
{
    int128 magnitude = 0;
    size_t count = 0;
    for (; count < digits.length && character_is_digit(digits.data[count]); count++) {
        magnitude = magnitude * 10 + (digits.data[count] - '0');
        if (magnitude > (int128)INT64_MAX + negative)
            return diag_error_at(parser->diag, ERR_OVERFLOW, span, "The number %s is out of range.",
                                 parser_excerpt(parser, span).text);
    }
    if (count == 0 || count < digits.length)
        return diag_error_at(parser->diag, ERR_SYNTAX, span, "Syntax error at %s. Expected a whole number.",
                             parser_excerpt(parser, span).text);
    *integer = (int64_t)(negative ? -magnitude : magnitude);
    return STATUS_OK;
}

int make_integer(struct parser *parser, struct token token, bool negative, int64_t *integer)
{
    return read_integer(parser, token.span, parser_text(parser, token.span), negative, integer);
}

int make_size(struct parser *parser, struct token token, int *size)
{
    int64_t integer;
    TRY(make_integer(parser, token, false, &integer));
    if (integer > INT_MAX)
        return diag_error_at(parser->diag, ERR_BAD_TYPE, token.span, "The size %s is too large.",
                             parser_excerpt(parser, token.span).text);
    *size = (int)integer;
    return STATUS_OK;
}

int make_largeint(struct parser *parser, struct span from, int64_t integer, struct ast_expr **expr)
{
    return make_literal(parser, from, type_of(TYPE_LARGEINT), value_exact(integer), expr);
}

int make_quoted_integer(struct parser *parser, struct token token, struct ast_expr **expr)
{
    struct slice text;
    TRY(read_string(parser, token, &text));
    bool negative = text.data[0] == '-';
    int64_t integer;
    TRY(read_integer(parser, token.span, slice_from(text, negative ? 1 : 0), negative, &integer));
    return make_largeint(parser, token.span, integer, expr);
}

int make_number(struct parser *parser, struct token token, struct ast_expr **expr)
{
    TRY(make_leaf(parser, AST_LITERAL, token.span, expr));
    struct ast_literal *literal = &(*expr)->literal;
    int status =
        literal_number(parser->diag, parser_text(parser, token.span), &literal->type, &literal->value);
    return diag_locate(parser->diag, status, token.span);
}

int make_string(struct parser *parser, struct token token, struct ast_expr **expr)
{
    struct slice text;
    TRY(read_string(parser, token, &text));
    return make_literal(parser, token.span, literal_string_type(text), value_bytes(text.data, text.length),
                        expr);
}

static int hex_digit(char character)
{
    char upper = character_upper(character);
    if (upper >= 'A' && upper <= 'F')
        return upper - 'A' + 10;
    return character_is_digit(character) ? character - '0' : -1;
}

/* Reads \\, \XXXX or \+XXXXXX, and returns its size; or 0 if the text starts with none of them. */
static size_t read_escape(struct slice text, uint32_t *code_point)
{
    *code_point = '\\';
    if (text.length > 1 && text.data[1] == '\\')
        return 2;
    bool is_long = text.length > 1 && text.data[1] == '+';
    size_t size = is_long ? 8 : 5;
    *code_point = 0;
    for (size_t i = is_long ? 2 : 1; i < size; i++) {
        if (i >= text.length || hex_digit(text.data[i]) < 0)
            return 0;
        *code_point = *code_point * 16 + (uint32_t)hex_digit(text.data[i]);
    }
    bool is_surrogate = *code_point >= 0xD800 && *code_point <= 0xDFFF;
    return is_surrogate || *code_point > 0x10FFFF ? 0 : size;
}

/* No character is longer than its escape. */
int make_unicode_string(struct parser *parser, struct token token, struct ast_expr **expr)
{
    struct slice source;
    TRY(read_string(parser, token, &source));
    char *text = arena_strndup(parser->arena, source.data, source.length);
    TRY_ALLOC(text);
    size_t length = 0;
    for (size_t at = 0; at < source.length;) {
        if (source.data[at] != '\\') {
            text[length++] = source.data[at++];
            continue;
        }
        uint32_t code_point;
        size_t size = read_escape(slice_from(source, at), &code_point);
        if (size == 0)
            return diag_error_at(parser->diag, ERR_SYNTAX, token.span,
                                 "The backslash at character %zu of %s starts no escape. Write \\\\, or a "
                                 "character's code point as \\XXXX or \\+XXXXXX in hexadecimal.",
                                 utf8_count(source.data, at) + 1, parser_excerpt(parser, token.span).text);
        length += utf8_encode(code_point, text + length);
        at += size;
    }
    text[length] = '\0';
    return make_literal(parser, token.span, literal_string_type(slice_of(text, length)),
                        value_bytes(text, length), expr);
}

int make_blob(struct parser *parser, struct token token, struct ast_expr **expr)
{
    size_t length;
    char *bytes = make_unquoted(parser, slice_from(parser_text(parser, token.span), 1), &length);
    TRY_ALLOC(bytes);
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == ' ')
            continue;
        int high = hex_digit(bytes[i]);
        int low = hex_digit(bytes[++i]);
        if (high < 0 || low < 0)
            return diag_error_at(parser->diag, ERR_SYNTAX, token.span,
                                 "The literal %s must have two hexadecimal digits for each byte.",
                                 parser_excerpt(parser, token.span).text);
        bytes[count++] = (char)(high * 16 + low);
    }
    return make_literal(parser, token.span, type_of(TYPE_BLOB), value_bytes(bytes, count), expr);
}

int make_boolean(struct parser *parser, struct token token, struct ast_expr **expr)
{
    return make_literal(parser, token.span, type_of(TYPE_BOOLEAN), value_exact(token.kind == TOKEN_TRUE),
                        expr);
}

int make_null(struct parser *parser, struct span from, struct ast_expr **expr)
{
    return make_literal(parser, from, type_of(TYPE_UNKNOWN), value_null(), expr);
}

int make_datetime(struct parser *parser, struct token keyword, struct token string, struct ast_expr **expr)
{
    struct slice text;
    TRY(read_string(parser, string, &text));
    TRY(make_leaf(parser, AST_LITERAL, keyword.span, expr));
    struct ast_literal *literal = &(*expr)->literal;
    int status =
        literal_datetime(parser->diag, make_type_kind(keyword), text, &literal->type, &literal->value);
    return diag_locate(parser->diag, status, string.span);
}

int make_interval(struct parser *parser, struct token keyword, bool negative, struct token string,
                  struct declared_type *qualifier, struct ast_expr **expr)
{
    struct slice text;
    TRY(read_string(parser, string, &text));
    TRY(make_checked_type(parser, qualifier));
    struct value value;
    TRY(diag_locate(parser->diag, literal_interval(parser->diag, &qualifier->type, text, &value),
                    string.span));
    if (negative)
        value.exact = -value.exact;
    return make_literal(parser, keyword.span, qualifier->type, value, expr);
}
