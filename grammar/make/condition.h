/* The conditions of WHERE and HAVING, where a row needs no parentheses: last, first > 'MOSS', 'ANN'. */
#ifndef GRAMMAR_MAKE_CONDITION_H
#define GRAMMAR_MAKE_CONDITION_H

#include "grammar/parser.h"

/* `pieces` is the clause as it reads if its commas part whole expressions. */
int make_condition(struct parser *parser, struct ast_exprs pieces, struct ast_expr **condition);

/* Adds a member to *row, which may be a single value so far. */
int make_longer_row(struct parser *parser, struct ast_expr **row, struct ast_expr *member);

#endif
