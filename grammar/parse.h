/* The entry point of the parser: SQL text in, a syntax tree (src/ast) out. */
#ifndef GRAMMAR_PARSE_H
#define GRAMMAR_PARSE_H

#include "base/arena.h"
#include "base/bytes.h"
#include "base/diag.h"

struct ast_statement;
struct ast_expr;
struct ast_query;

/* Parses the first statement of `text`, up to and including its semicolon if it has one, and says in *used
 * how many bytes that was. *statement is NULL if there were only blanks and comments before the end or the
 * semicolon. The tree lives in `arena` and does not point into `text`; its spans count from text.data. */
int parse_statement(struct arena *arena, struct diag *diag, struct slice text,
                    struct ast_statement **statement, size_t *used);

/* Parses an expression that the catalog keeps as text. */
int parse_expression(struct arena *arena, struct diag *diag, struct slice text, struct ast_expr **expr);

/* Parses the WHEN and the action of a trigger. */
int parse_action(struct arena *arena, struct diag *diag, struct slice text, struct ast_statement **action);

/* Parses the query of a view. */
int parse_query(struct arena *arena, struct diag *diag, struct slice text, struct ast_query **query);

#endif
