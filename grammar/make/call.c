/* Constructors of calls: of functions, of operators, and of what has a syntax of its own. */
#include "grammar/make/call.h"

#include "grammar/keywords.h"
#include "grammar/make/name.h"
#include "value/literal.h"

/* Functions that take a bare word as one of their arguments. */
static const struct {
    const char *function;
    int arg;
} word_arguments[] = {
    { "DATEADD", 0 }, { "DATEDIFF", 0 }, { "DATEFORMAT", 1 }, { "TIMESTAMPADD", 0 }, { "TIMESTAMPDIFF", 0 },
};

static const char *const extracted_fields[] = {
    "YEAR",   "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFMONTH", "DAYOFWEEK", "DAYOFYEAR", "HOUR",
    "MINUTE", "SECOND",  "EPOCH", "DOW",  "DOY", "ISODOW",     "ISOWEEK",   "ISOYEAR",
};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (name[0] == names[i][0] && strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

static int refuse_unbuilt(struct parser *parser, struct ast_name name)
{
    static const char *const of_arrays[] = { "ARRAY_AGG",       "REGEXP_MATCH",
                                             "REGEXP_MATCHES",  "REGEXP_SPLIT_TO_ARRAY",
                                             "STRING_TO_ARRAY", "UNNEST" };

    if (!is_among(name.text, of_arrays, COUNT_OF(of_arrays)))
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_UNSUPPORTED, name.span,
                         "%s is not supported, as there are no arrays. Use JSON_AGG, JSON_ARRAY_ELEMENTS, "
                         "REGEXP_SUBSTR or REGEXP_SPLIT_TO_TABLE.",
                         name.text);
}

static void turn_into_string(struct ast_expr *expr, const char *word)
{
    struct slice text = slice_of_string(word);
    expr->kind = AST_LITERAL;
    expr->literal = (struct ast_literal){ literal_string_type(text), value_bytes(text.data, text.length) };
}

static void quote_word_argument(const char *function, struct ast_exprs args)
{
    for (size_t i = 0; i < COUNT_OF(word_arguments); i++) {
        if (word_arguments[i].arg >= args.count || strcmp(function, word_arguments[i].function) != 0)
            continue;
        struct ast_expr *arg = args.items[word_arguments[i].arg];
        if (arg->kind == AST_DEFAULT)
            turn_into_string(arg, "DEFAULT");
        else if (arg->kind == AST_COLUMN && arg->column.table.object == NULL)
            turn_into_string(arg, arg->column.name);
    }
}

int make_function(struct parser *parser, struct span from, const char *name, struct ast_exprs args,
                  struct ast_expr **expr)
{
    TRY(make_node(parser, AST_CALL, from, args, expr));
    (*expr)->call.name = name;
    return STATUS_OK;
}

int make_sequence_use(struct parser *parser, struct span from, const struct ast_object_name *name,
                      enum sequence_action action, struct ast_exprs args, struct ast_expr **expr)
{
    TRY(make_node(parser, AST_SEQUENCE, from, args, expr));
    (*expr)->sequence = (struct ast_sequence_use){ *name, action };
    return STATUS_OK;
}

/* NEXTVAL('s') and its like, and SQL/MX's SEQNUM(s). STATUS_END for any other call. */
static int make_sequence_call(struct parser *parser, struct ast_name function, struct ast_exprs args,
                              struct ast_expr **expr)
{
    static const char *const names[] = {
        [SEQUENCE_NEXT] = "NEXTVAL", [SEQUENCE_CURRENT] = "CURRVAL", [SEQUENCE_SET] = "SETVAL", "SEQNUM"
    };
    size_t action = 0;
    while (action < COUNT_OF(names) && strcmp(names[action], function.text) != 0)
        action++;
    if (action == COUNT_OF(names))
        return STATUS_END;
    const struct ast_expr *written = args.count == 0 ? NULL : args.items[0];
    while (written != NULL &&
           (written->kind == AST_CAST || (written->kind == AST_CALL && written->arg_count == 1 &&
                                          strcmp(written->call.name, "TO_REGCLASS") == 0)))
        written = written->args[0];
    bool is_quoted = written != NULL && parser_text(parser, written->span).data[0] == '\'';
    if (written == NULL || written->kind != (is_quoted ? AST_LITERAL : AST_COLUMN) ||
        (action == SEQUENCE_SET ? args.count < 2 || args.count > 3 : args.count > 1))
        return diag_error_at(parser->diag, ERR_NO_FUNCTION, function.span,
                             "Write %s('sequence'%s), with the name as a literal.", function.text,
                             action == SEQUENCE_SET ? ", value [, is_taken]" : "");
    struct ast_names path;
    struct ast_object_name *name;
    struct span inside = { written->span.offset - !is_quoted, written->span.length + 2 * !is_quoted };
    TRY(make_quoted_path(parser, (struct token){ .span = inside }, &path));
    TRY(make_object_name(parser, path, NAME_OF_OBJECT, &name));
    return make_sequence_use(parser, function.span, name,
                             action > SEQUENCE_SET ? SEQUENCE_NEXT : (enum sequence_action)action,
                             (struct ast_exprs){ args.count - 1, args.items + 1 }, expr);
}

int make_call(struct parser *parser, struct ast_name name, bool distinct, struct ast_exprs args,
              struct ast_expr **expr)
{
    int status = make_sequence_call(parser, name, args, expr);
    if (status != STATUS_END)
        return status;
    TRY(refuse_unbuilt(parser, name));
    if (args.count > 0)
        quote_word_argument(name.text, args);
    TRY(make_function(parser, name.span, name.text, args, expr));
    (*expr)->call.distinct = distinct;
    return STATUS_OK;
}

int make_star_call(struct parser *parser, struct ast_name name, struct ast_expr **expr)
{
    TRY(make_call(parser, name, false, NO_OPERANDS, expr));
    (*expr)->call.star = true;
    return STATUS_OK;
}

int make_keyword_call(struct parser *parser, struct token keyword, struct ast_exprs args,
                      struct ast_expr **expr)
{
    const char *name = keyword.kind == TOKEN_CURRENT ? "CURRENT_TIMESTAMP"
                                                     : keyword_find(parser_text(parser, keyword.span))->word;
    return make_function(parser, keyword.span, name, args, expr);
}

int make_extract(struct parser *parser, struct span from, struct ast_name field, struct ast_expr *source,
                 struct ast_expr **expr)
{
    if (!is_among(field.text, extracted_fields, COUNT_OF(extracted_fields)))
        return diag_error_at(
            parser->diag, ERR_SYNTAX, field.span,
            "EXTRACT has no field %s. Write YEAR, QUARTER, MONTH, WEEK, DAY, DAYOFWEEK, "
            "DAYOFMONTH, DAYOFYEAR, HOUR, MINUTE, SECOND, EPOCH, DOW, DOY, ISODOW, ISOWEEK or ISOYEAR.",
            parser_excerpt(parser, field.span).text);
    return make_function(parser, from, field.text, OPERANDS(source), expr);
}

int make_translate(struct parser *parser, struct span from, struct ast_expr *source,
                   struct ast_name translation, struct ast_expr **expr)
{
    struct ast_expr *word;
    TRY(make_leaf(parser, AST_LITERAL, translation.span, &word));
    word->span = translation.span;
    turn_into_string(word, translation.text);
    return make_function(parser, from, "TRANSLATE", OPERANDS(source, word), expr);
}

int make_like(struct parser *parser, struct token keyword, bool negated, struct ast_exprs args,
              struct ast_expr **expr)
{
    TRY(make_function(parser, args.items[0]->span, keyword.kind == TOKEN_LIKE ? "LIKE" : "ILIKE", args,
                      expr));
    return make_negated_if(parser, negated, expr);
}

int make_operator(struct parser *parser, struct token symbol, struct ast_expr *left, struct ast_expr *right,
                  struct ast_expr **expr)
{
    struct slice text = parser_text(parser, symbol.span);
    const char *name =
        symbol.kind == TOKEN_PERCENT_SIGN ? "MOD" : arena_strndup(parser->arena, text.data, text.length);
    TRY_ALLOC(name);
    bool negated = name[0] == '!';
    TRY(make_function(parser, left->span, name + negated, OPERANDS(left, right), expr));
    return make_negated_if(parser, negated, expr);
}

int make_signed(struct parser *parser, struct token sign, struct ast_expr *operand, struct ast_expr **expr)
{
    if (operand->kind != AST_LITERAL || !type_is_number(&operand->literal.type))
        return make_function(parser, sign.span, lexer_symbol(sign.kind), OPERANDS(operand), expr);
    struct ast_literal *literal = &operand->literal;
    if (sign.kind == TOKEN_MINUS && type_is_exact(&literal->type))
        literal->value.exact = -literal->value.exact;
    else if (sign.kind == TOKEN_MINUS)
        literal->value.real = 0 - literal->value.real; /* unlike negation, never a negative zero */
    operand->span = parser_span(parser, sign.span);
    *expr = operand;
    return STATUS_OK;
}

int make_returning(struct parser *parser, struct ast_name name, struct ast_exprs args,
                   const struct declared_type *type, struct ast_expr **expr)
{
    if (strcmp(name.text, "JSON_VALUE") != 0)
        return parser_refuse(parser, name.span, "RETURNING in a function other than JSON_VALUE");
    TRY(make_call(parser, name, false, args, expr));
    return make_cast(parser, name.span, *expr, type, expr);
}
