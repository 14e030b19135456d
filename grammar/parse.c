/* Parsing one statement: checking its size and its UTF-8, and feeding its tokens to the parser that Lemon
 * generates. */
#include "grammar/parse.h"

#include "base/utf8.h"
#include "grammar/lookahead.h"
#include "grammar/split.h"
#include "grammar/syntax_error.h"

static int check_text(struct diag *diag, struct slice text)
{
    if (text.length > LIMIT_STATEMENT_BYTES)
        return diag_error(diag, ERR_LIMIT,
                          "The statement is longer than %d MiB. Pass large values as parameters.",
                          LIMIT_STATEMENT_BYTES / (1024 * 1024));
    if (text.length == 0)
        return STATUS_OK;
    size_t valid = utf8_valid_prefix(text.data, text.length);
    if (valid < text.length)
        return diag_error_at(diag, ERR_NOT_UTF8, ((struct span){ (int)valid, 1 }),
                             "The statement is not UTF-8: byte %zu is 0x%02X.", valid + 1,
                             (unsigned char)text.data[valid]);
    const char *nul = memchr(text.data, '\0', text.length);
    if (nul != NULL)
        return diag_error_at(diag, ERR_SYNTAX, ((struct span){ (int)(nul - text.data), 1 }),
                             "Syntax error: the statement holds a NUL character.");
    return STATUS_OK;
}

static int feed_tokens(struct parser *parser, struct automaton *automaton)
{
    if (parser->goal != 0)
        automaton_feed(automaton, (struct token){ .kind = parser->goal });
    struct token token = lexer_next(&parser->lexer, parser->goal);
    if (token.kind == TOKEN_FINISH && parser->goal == 0)
        return STATUS_OK;
    struct span first = token.span;
    for (;; token = lexer_next(&parser->lexer, token.kind)) {
        if (!lookahead_choose(automaton, &parser->lexer, &token))
            return syntax_error(parser, automaton, token);
        TRY(syntax_check_keyword(parser, automaton, token));
        automaton_feed(automaton, token);
        TRY(parser->status);
        if (token.kind == TOKEN_FINISH)
            break;
        parser->last = token.span;
    }
    if (parser->statement != NULL) {
        parser->statement->span = parser_span(parser, first);
        parser->statement->parameter_count = parser->parameters.count;
        parser->statement->parameter_names = parser->parameters.names;
        parser->statement->rowset_size = parser->parameters.rowset_size;
    }
    return STATUS_OK;
}

static int parse(struct parser *parser, struct slice text)
{
    TRY(check_text(parser->diag, text));
    parser->lexer = (struct lexer){ .text = text.length == 0 ? "" : text.data, .end = (int)text.length };
    return automaton_run(parser, feed_tokens);
}

int parse_statement(struct arena *arena, struct diag *diag, struct slice text,
                    struct ast_statement **statement, size_t *used)
{
    *statement = NULL;
    size_t longest = (size_t)LIMIT_STATEMENT_BYTES + 1;
    struct split split = { 0 };
    enum split_state state =
        split_statement(text.data, text.length < longest ? text.length : longest, &split);
    *used = split.end;

    struct parser parser = { .arena = arena, .diag = diag };
    TRY(parse(&parser, slice_of(text.data, state == SPLIT_COMPLETE ? split.end - 1 : split.end)));
    if (parser.embedded != NULL) {
        struct slice whole = parser_text(&parser, parser.statement->span);
        parser.embedded->statement_offset = parser.statement->span.offset;
        TRY_ALLOC(parser.embedded->statement_text = arena_strndup(arena, whole.data, whole.length));
    }
    *statement = parser.statement;
    return STATUS_OK;
}

int parse_expression(struct arena *arena, struct diag *diag, struct slice text, struct ast_expr **expr)
{
    struct parser parser = { .arena = arena, .diag = diag, .goal = TOKEN_START_EXPRESSION };
    TRY(parse(&parser, text));
    *expr = parser.expr;
    return STATUS_OK;
}

int parse_query(struct arena *arena, struct diag *diag, struct slice text, struct ast_query **query)
{
    struct parser parser = { .arena = arena, .diag = diag, .goal = TOKEN_START_QUERY };
    TRY(parse(&parser, text));
    *query = parser.query;
    return STATUS_OK;
}

int parse_action(struct arena *arena, struct diag *diag, struct slice text, struct ast_statement **action)
{
    struct parser parser = { .arena = arena, .diag = diag, .goal = TOKEN_START_ACTION };
    TRY(parse(&parser, text));
    *action = parser.statement;
    return STATUS_OK;
}
