/* Recognising, where the grammar has failed, a phrase of PostgreSQL's that is not built here. */
#ifndef GRAMMAR_UNSUPPORTED_H
#define GRAMMAR_UNSUPPORTED_H

#include "grammar/parser.h"

/* Refuses the phrase that `token` is in. STATUS_OK if it is in none. */
int refuse_unsupported(struct parser *parser, struct token token);

#endif
