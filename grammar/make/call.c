/* Constructors of calls: of functions, of operators, and of what has a syntax of its own. */
#include "grammar/make/call.h"

#include "grammar/keywords.h"
#include "value/literal.h"

/* Functions that take a bare word as one of their arguments. */
static const struct {
    const char *function;
    int arg;
} word_arguments[] = {
    { "DATEADD", 0 }, { "DATEDIFF", 0 }, { "DATEFORMAT", 1 }, { "TIMESTAMPADD", 0 }, { "TIMESTAMPDIFF", 0 },
};

static const char *const sequence_functions[] = {
    "DIFF1",         "DIFF2",      "LASTNOTNULL",     "MOVINGAVG",  "MOVINGCOUNT",
    "MOVINGMAX",     "MOVINGMIN",  "MOVINGSTDDEV",    "MOVINGSUM",  "MOVINGVARIANCE",
    "OFFSET",        "RUNNINGAVG", "RUNNINGCOUNT",    "RUNNINGMAX", "RUNNINGMIN",
    "RUNNINGSTDDEV", "RUNNINGSUM", "RUNNINGVARIANCE", "THIS",
};

static const char *const sequence_readers[] = { "CURRVAL", "NEXTVAL", "SEQNUM" };
static const char *const groupings[] = { "CUBE", "GROUPING", "ROLLUP" };

static const char *const extracted_fields[] = {
    "YEAR",      "QUARTER",   "MONTH", "WEEK",   "DAY",    "DAYOFMONTH",
    "DAYOFWEEK", "DAYOFYEAR", "HOUR",  "MINUTE", "SECOND",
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
    const char *feature = NULL;
    if (is_among(name.text, sequence_functions, COUNT_OF(sequence_functions)))
        feature = "The sequence function";
    else if (is_among(name.text, sequence_readers, COUNT_OF(sequence_readers)))
        feature = "Reading a sequence with";
    else if (is_among(name.text, groupings, COUNT_OF(groupings)))
        feature = "The grouping operation";
    if (feature == NULL)
        return STATUS_OK;
    return diag_error_at(parser->diag, ERR_UNSUPPORTED, name.span, "%s %s is not supported.", feature,
                         name.text);
}

static void turn_into_string(struct ast_expr *expr, const char *word)
{
    struct slice text = slice_of(word, strlen(word));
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

int make_call(struct parser *parser, struct ast_name name, bool distinct, struct ast_exprs args,
              struct ast_expr **expr)
{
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
        return diag_error_at(parser->diag, ERR_SYNTAX, field.span,
                             "EXTRACT has no field %s. Write YEAR, QUARTER, MONTH, WEEK, DAY, DAYOFWEEK, "
                             "DAYOFMONTH, DAYOFYEAR, HOUR, MINUTE or SECOND.",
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

int make_like(struct parser *parser, bool negated, struct ast_exprs args, struct ast_expr **expr)
{
    TRY(make_function(parser, args.items[0]->span, "LIKE", args, expr));
    return make_negated_if(parser, negated, expr);
}

int make_operator(struct parser *parser, struct token symbol, struct ast_expr *left, struct ast_expr *right,
                  struct ast_expr **expr)
{
    const char *name = symbol.kind == TOKEN_PERCENT_SIGN ? "MOD" : lexer_symbol(symbol.kind);
    return make_function(parser, left->span, name, OPERANDS(left, right), expr);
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
