/* Constructors of literals, and of the bare numbers and strings that clauses take. */
#include "grammar/make/literal.h"

#include <limits.h>

#include "base/characters.h"
#include "base/utf8.h"
#include "grammar/make/expr.h"
#include "grammar/make/name.h"
#include "value/interval.h"
#include "value/literal.h"
#include "value/numeral.h"
#include "value/scan.h"
#include "value/text.h"

static int make_literal(struct parser *parser, struct span from, struct type type, struct value value,
                        struct ast_expr **expr)
{
    TRY(make_leaf(parser, AST_LITERAL, from, expr));
    (*expr)->literal = (struct ast_literal){ type, value };
    return STATUS_OK;
}

/* Takes what follows a backslash in E'...', and writes what it stands for. Gives its size, or 0 if it is
 * wrong. */
static size_t take_c_escape(struct slice *in, char *out)
{
    static const char letters[] = "bfnrt";
    uint32_t number;
    if (scan_in_base(in, 8, 1, 3, &number)) {
        *out = (char)number;
        return 1;
    }
    char letter = in->data[0];
    *in = slice_from(*in, 1);
    if (letter == 'u' || letter == 'U') {
        int digits = letter == 'u' ? 4 : 8;
        return scan_in_base(in, 16, digits, digits, &number) && text_is_character(number)
                   ? utf8_encode(number, out)
                   : 0;
    }
    const char *known = strchr(letters, letter);
    *out = (char)(known != NULL ? "\b\f\n\r\t"[known - letters] : letter);
    if (letter == 'x' && scan_in_base(in, 16, 1, 2, &number))
        *out = (char)number;
    return 1;
}

static int read_escape_string(struct parser *parser, struct token token, struct slice *text)
{
    struct slice in = parser_text(parser, (struct span){ token.span.offset + 2, token.span.length - 3 });
    char *out = arena_zalloc(parser->arena, in.length + 1, 1);
    TRY_ALLOC(out);
    *text = slice_of(out, 0);
    size_t size = 1;
    for (; in.length > 0 && size > 0; text->length += size) {
        char byte = out[text->length] = in.data[0];
        in = slice_from(in, byte == '\'' ? 2 : 1);
        size = byte == '\\' ? take_c_escape(&in, out + text->length) : 1;
    }
    if (size > 0 && utf8_valid_prefix(out, text->length) == text->length && strlen(out) == text->length)
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_NOT_UTF8, token.span,
                         "The escapes of %s do not make UTF-8 text without NUL.",
                         parser_excerpt(parser, token.span).text);
}

/* The text of a string token, which ends in a NUL. */
static int read_string(struct parser *parser, struct token token, struct slice *text)
{
    struct slice source = parser_text(parser, token.span);
    if (character_upper(source.data[0]) == 'E')
        return read_escape_string(parser, token, text);
    if (source.data[0] == '$') {
        size_t tag = strcspn(source.data + 1, "$") + 2;
        text->length = source.length - 2 * tag;
        TRY_ALLOC(text->data = arena_strndup(parser->arena, source.data + tag, text->length));
        return STATUS_OK;
    }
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

static int read_integer(struct parser *parser, struct span span, struct slice text, bool negative,
                        int64_t *integer)
{
    struct numeral numeral = { .whole = scan_digits(&text), .is_negative = negative };
    int128 number;
    if (!numeral_round(&numeral, 0, &number) || !exact_is_small(number))
        return diag_error_at(parser->diag, ERR_OVERFLOW, span, "The number %s is out of range.",
                             parser_excerpt(parser, span).text);
    if (numeral.whole.length == 0 || text.length > 0)
        return diag_error_at(parser->diag, ERR_SYNTAX, span, "Syntax error at %s. Expected a whole number.",
                             parser_excerpt(parser, span).text);
    *integer = (int64_t)number;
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
    bool negative = scan_byte(&text, '-');
    int64_t integer;
    TRY(read_integer(parser, token.span, text, negative, &integer));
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

/* Reads \\, \XXXX or \+XXXXXX, and returns its size; or 0 if the text starts with none of them. */
static size_t read_escape(struct slice text, uint32_t *code_point)
{
    *code_point = '\\';
    if (text.length > 1 && text.data[1] == '\\')
        return 2;
    int digits = text.length > 1 && text.data[1] == '+' ? 6 : 4;
    struct slice rest = slice_from(text, digits == 6 ? 2 : 1);
    return scan_in_base(&rest, 16, digits, digits, code_point) && text_is_character(*code_point)
               ? text.length - rest.length
               : 0;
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
        if (!text_read_hex(&bytes[count], slice_of(&bytes[i], 2)))
            return diag_error_at(parser->diag, ERR_SYNTAX, token.span,
                                 "The literal %s must have two hexadecimal digits for each byte.",
                                 parser_excerpt(parser, token.span).text);
        count++;
        i++;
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

int make_worded_interval(struct parser *parser, struct span from, bool negative, struct ast_expr **string)
{
    struct slice text = (*string)->literal.value.bytes;
    struct span span = (*string)->span;
    struct type type;
    int128 amount;
    int status = interval_read_words(parser->diag, ERR_INTERVAL_LITERAL, text, &type, &amount);
    if (status == STATUS_END)
        return diag_error_at(parser->diag, ERR_INTERVAL_LITERAL, span,
                             "%s is not an interval. Give each number a unit, as in INTERVAL '2 hours 30 "
                             "minutes' or INTERVAL '90' SECOND.",
                             value_quote_text(text).text);
    TRY(diag_locate(parser->diag, status, span));
    return make_literal(parser, from, type, value_exact(negative ? -amount : amount), string);
}
