/* The types of a declare section that are not C's. The engine's grammar reads each, and it is rewritten as
 * the C type that holds its values. */
#include "ast/expr.h"
#include "esql/c_source/c_declaration.h"
#include "grammar/lexer.h"
#include "grammar/parse.h"
#include "mxesql.h"

static const char sql_types[] = "VARCHAR NUMERIC DECIMAL DATE TIME TIMESTAMP TIMESTAMPTZ INTERVAL PIC "
                                "PICTURE SMALLINT LARGEINT NCHAR DATETIME";

static bool accept_word(struct c_parser *parser, const char *choices)
{
    if (!word_is_in_any_case(parser->token.text, choices))
        return false;
    c_parser_advance(parser);
    return true;
}

static void skip_sizes(struct c_parser *parser)
{
    if (word_is(parser->token.text, "("))
        c_parser_skip_group(parser);
}

static void skip_picture(struct c_parser *parser)
{
    struct lexer lexer = { parser->lexer.text, parser->token.span.offset, parser->unit->source.length };
    int end = span_end(lexer_next(&lexer, TOKEN_PIC).span);
    while (parser->token.span.offset < end && parser->token.kind != C_EXEC_SQL)
        c_parser_advance(parser);
    if (!accept_word(parser, "COMP COMPUTATIONAL") && accept_word(parser, "DISPLAY") &&
        accept_word(parser, "SIGN") && accept_word(parser, "IS"))
        accept_word(parser, "LEADING");
}

static void skip_type(struct c_parser *parser)
{
    if (accept_word(parser, "PIC PICTURE")) {
        skip_picture(parser);
        return;
    }
    bool is_interval = accept_word(parser, "INTERVAL DATETIME");
    c_parser_advance(parser);
    skip_sizes(parser);
    if (accept_word(parser, "WITH") && accept_word(parser, "TIME"))
        accept_word(parser, "ZONE");
    if (is_interval && accept_word(parser, "TO")) {
        c_parser_advance(parser);
        skip_sizes(parser);
    }
}

static int parse_type(struct unit *unit, struct span span, struct type *type)
{
    const char *cast =
        arena_printf(&unit->arena, "CAST(NULL AS %.*s)", span.length, unit->source.text + span.offset);
    TRY_ALLOC(cast);
    struct ast_expr *expr;
    int status = parse_expression(&unit->arena, &unit->diag, slice_of_string(cast), &expr);
    unit_place_conditions(unit, span);
    TRY(status);
    if (expr->kind != AST_CAST)
        return unit_error(unit, span, "Syntax error in the type.");
    *type = expr->cast;
    return STATUS_OK;
}

static int hold_in_integer(struct unit *unit, struct span span, const struct type *type, struct c_type *held)
{
    if (type->kind == TYPE_NUMERIC && type->precision > 18)
        return unit_refuse(unit, span, "A NUMERIC host variable of more than 18 digits", "Use DECIMAL.");
    held->form = type->is_unsigned ? MX_ESQL_UNSIGNED : MX_ESQL_SIGNED;
    held->is_short = type->kind == TYPE_SMALLINT || type_digits(type) <= 4;
    const char *wide = type_digits(type) <= 9 ? "long" : "long long";
    writer_printf(&unit->writer, " %s%s ", type->is_unsigned ? "unsigned " : "",
                  held->is_short ? "short" : wide);
    return STATUS_OK;
}

static int hold_in_text(struct unit *unit, const struct type *type, struct c_specifiers *specifiers)
{
    struct c_type *held = &specifiers->type;
    if (type->kind == TYPE_DECIMAL) {
        held->form = MX_ESQL_DECIMAL;
        specifiers->text_bytes = type->precision + 2;
    } else if (type_is_text(type)) {
        held->form = type->kind == TYPE_CHAR ? MX_ESQL_CHAR : MX_ESQL_VARCHAR;
        specifiers->text_bytes = type->length > 0 ? type->length + 1 : 0;
    } else {
        held->form = MX_ESQL_DATETIME;
        TRY_ALLOC(held->sql_type = arena_strdup(&unit->arena, type_name(type).text));
        specifiers->text_bytes = type_temporal_length(type) + 1;
    }
    writer_printf(&unit->writer, " char ");
    return STATUS_OK;
}

static int read_type(struct c_parser *parser, struct c_specifiers *specifiers)
{
    struct unit *unit = parser->unit;
    struct span whole = parser->token.span;
    bool is_unsigned = !accept_word(parser, "signed") && accept_word(parser, "unsigned");
    struct c_token keyword = parser->token;
    skip_type(parser);
    struct span span = span_through(keyword.span, parser->last);
    is_unsigned |= !accept_word(parser, "signed") && accept_word(parser, "unsigned");
    writer_comment_out(&unit->writer, span_through(whole, parser->last));

    if (word_is_in_any_case(keyword.text, "NCHAR DATETIME"))
        return diag_error_at(&unit->diag, ERR_UNSUPPORTED, span,
                             "A host variable of type %.*s is not supported.", SLICE_ARGS(keyword.text));
    struct type type = type_of(TYPE_VARCHAR);
    if (!word_is_in_any_case(keyword.text, "VARCHAR") || span.length > keyword.span.length)
        TRY(parse_type(unit, span, &type));
    type.is_unsigned |= is_unsigned;
    if (type.kind == TYPE_DECFLOAT) /* a variable needs a fixed size, and has the original's: (9, 0) */
        type =
            (struct type){ .kind = word_is_in_any_case(keyword.text, "NUMERIC") ? TYPE_NUMERIC : TYPE_DECIMAL,
                           .precision = type_of(TYPE_NUMERIC).precision,
                           .is_unsigned = type.is_unsigned };
    specifiers->has_type = true;
    if (type.kind == TYPE_NUMERIC || type.kind == TYPE_DECIMAL) {
        specifiers->type.precision = type.precision;
        specifiers->type.scale = type.scale;
    }
    if (type_is_exact(&type) && type.kind != TYPE_DECIMAL)
        return hold_in_integer(unit, span, &type, &specifiers->type);
    return hold_in_text(unit, &type, specifiers);
}

static int read_rowset(struct c_parser *parser, struct c_specifiers *specifiers)
{
    struct span keyword = parser->token.span;
    c_parser_advance(parser);
    struct span bracket = parser->token.span;
    struct c_token size = c_lexer_peek(parser->lexer);
    c_parser_skip_group(parser);
    bracket = span_through(bracket, parser->last);
    specifiers->rows = slice_of(parser->lexer.text + bracket.offset, (size_t)bracket.length);
    writer_comment_out(&parser->unit->writer, span_through(keyword, bracket));
    if (word_is(size.text, "] 0 -"))
        return unit_report(parser->unit,
                           unit_error(parser->unit, size.span, "A ROWSET has at least one row."));
    return STATUS_OK;
}

static int read_character_set(struct c_parser *parser)
{
    struct span first = parser->token.span;
    c_parser_advance(parser);
    c_parser_advance(parser);
    accept_word(parser, "IS");
    if (!accept_word(parser, "ISO88591 UTF8"))
        return unit_report(parser->unit,
                           unit_refuse(parser->unit, parser->token.span,
                                       "A host variable's CHARACTER SET other than ISO88591 or UTF8", NULL));
    writer_comment_out(&parser->unit->writer, span_through(first, parser->last));
    return STATUS_OK;
}

int sql_type_read(struct c_parser *parser, struct c_specifiers *specifiers)
{
    struct c_token word = parser->token;
    struct c_token next = c_lexer_peek(parser->lexer);
    if (word_is_in_any_case(word.text, "CHARACTER") && word_is_in_any_case(next.text, "SET"))
        return read_character_set(parser);
    if (specifiers->has_type || c_names_find(&parser->unit->names, word.text, C_TYPEDEF) != NULL)
        return STATUS_END;
    if (word_is_in_any_case(word.text, "ROWSET") && word_is(next.text, "["))
        return read_rowset(parser, specifiers);
    if (word_is_in_any_case(word.text, "signed unsigned")) {
        struct c_token third = c_lexer_peek((struct c_lexer){ parser->lexer.text, span_end(next.span) });
        if (!word_is_in_any_case(next.text, "NUMERIC DECIMAL SMALLINT") ||
            (third.kind != C_WORD && !word_is(third.text, "(")))
            return STATUS_END;
    } else if (!word_is_in_any_case(word.text, sql_types)) {
        return STATUS_END;
    }
    int status = read_type(parser, specifiers);
    if (status != STATUS_OK) {
        /* The names are still declared, so that their uses raise no more errors. */
        specifiers->has_type = true;
        specifiers->type.form = MX_ESQL_SIGNED;
    }
    return unit_report(parser->unit, status);
}
