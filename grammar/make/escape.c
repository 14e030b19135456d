/* Turning ODBC's escapes into what they stand for. */
#include "grammar/make/escape.h"

#include <string.h>

#include "grammar/make/expr.h"
#include "grammar/make/type.h"
#include "value/literal.h"

static int unknown_escape(struct parser *parser, struct ast_name word)
{
    return diag_error_at(
        parser->diag, ERR_SYNTAX, word.span,
        "Syntax error at %s. In braces, write d, t or ts and a string, fn and a function, or oj and a join.",
        parser_excerpt(parser, word.span).text);
}

/* CONVERT(value, SQL_INTEGER) */
static int make_conversion(struct parser *parser, struct span from, struct ast_expr **expr)
{
    static const struct {
        const char *name;
        enum type_kind kind;
    } types[] = {
        { "SQL_BIGINT", TYPE_LARGEINT },     { "SQL_CHAR", TYPE_VARCHAR },
        { "SQL_DATE", TYPE_DATE },           { "SQL_DECIMAL", TYPE_DECFLOAT },
        { "SQL_DOUBLE", TYPE_DOUBLE },       { "SQL_FLOAT", TYPE_DOUBLE },
        { "SQL_INTEGER", TYPE_INTEGER },     { "SQL_LONGVARCHAR", TYPE_VARCHAR },
        { "SQL_NUMERIC", TYPE_DECFLOAT },    { "SQL_REAL", TYPE_REAL },
        { "SQL_SMALLINT", TYPE_SMALLINT },   { "SQL_TIME", TYPE_TIME },
        { "SQL_TIMESTAMP", TYPE_TIMESTAMP }, { "SQL_VARCHAR", TYPE_VARCHAR },
    };
    const struct ast_expr *target = (*expr)->args[1];
    for (size_t i = 0; target->kind == AST_COLUMN && i < COUNT_OF(types); i++) {
        if (strcmp(target->column.name, types[i].name) == 0)
            return make_cast(parser, from, (*expr)->args[0],
                             &(struct declared_type){ .type = type_of(types[i].kind) }, expr);
    }
    return diag_error_at(parser->diag, ERR_BAD_TYPE, target->span,
                         "CONVERT needs one of ODBC's types, such as SQL_INTEGER or SQL_VARCHAR.");
}

int make_escape(struct parser *parser, struct span from, struct ast_name word, struct ast_expr **expr)
{
    struct ast_expr *inside = *expr;
    if (strcmp(word.text, "FN") == 0 && inside->kind == AST_CALL &&
        strcmp(inside->call.name, "CONVERT") == 0 && inside->arg_count == 2)
        return make_conversion(parser, from, expr);
    inside->span = parser_span(parser, from);
    if (strcmp(word.text, "FN") == 0)
        return STATUS_OK;
    enum type_kind kind = strcmp(word.text, "D") == 0   ? TYPE_DATE
                          : strcmp(word.text, "T") == 0 ? TYPE_TIME
                                                        : TYPE_TIMESTAMP;
    if ((kind == TYPE_TIMESTAMP && strcmp(word.text, "TS") != 0) || inside->kind != AST_LITERAL ||
        !type_is_text(&inside->literal.type))
        return unknown_escape(parser, word);
    struct ast_literal *literal = &inside->literal;
    return diag_locate(
        parser->diag,
        literal_datetime(parser->diag, kind, literal->value.bytes, &literal->type, &literal->value),
        inside->span);
}

int make_join_escape(struct parser *parser, struct ast_name word)
{
    return strcmp(word.text, "OJ") == 0 ? STATUS_OK : unknown_escape(parser, word);
}
