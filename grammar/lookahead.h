/* Deciding whether a word is a keyword or a name, by looking at the tokens after it. The lexer gives such
 * a word two token kinds, its two "readings". */
#ifndef GRAMMAR_LOOKAHEAD_H
#define GRAMMAR_LOOKAHEAD_H

#include "grammar/automaton.h"

/* In both, `lexer` stands just after the token. */

/* Sets token->kind to the reading that fits. False if neither does. */
bool lookahead_choose(const struct automaton *automaton, const struct lexer *lexer, struct token *token);

/* Whether a token of this kind would fit, and so would the tokens that lookahead_choose looks at after it. */
bool lookahead_accepts(const struct automaton *automaton, const struct lexer *lexer, int kind);

#endif
