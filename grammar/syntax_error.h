/* Describing a token that the grammar has no place for. */
#ifndef GRAMMAR_SYNTAX_ERROR_H
#define GRAMMAR_SYNTAX_ERROR_H

#include "grammar/automaton.h"

/* `token` is the latest that the parser's lexer gave, and has not been fed. Always gives an error. */
int syntax_error(struct parser *parser, struct automaton *automaton, struct token token);

/* For a token that fits: an error if it is a reserved word, and what follows shows that a name was meant. */
int syntax_check_keyword(struct parser *parser, const struct automaton *automaton, struct token token);

#endif
