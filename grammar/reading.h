/* Deciding between the two readings of a word: above all, whether it is a keyword or a name. */
#ifndef GRAMMAR_READING_H
#define GRAMMAR_READING_H

#include "grammar/automaton.h"

/* In both, `lexer` stands just after the token. */

/* Sets token->kind to the reading that fits. False if neither does. */
bool reading_choose(const struct automaton *automaton, const struct lexer *lexer, struct token *token);

/* Whether a token of this kind would fit, and so would the tokens that reading_choose looks at after it. */
bool reading_holds(const struct automaton *automaton, const struct lexer *lexer, int kind);

#endif
