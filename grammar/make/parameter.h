/* Numbering parameters in order of first appearance. */
#ifndef GRAMMAR_MAKE_PARAMETER_H
#define GRAMMAR_MAKE_PARAMETER_H

#include "grammar/parser.h"

int make_parameter(struct parser *parser, struct token token, struct ast_expr **expr);

/* Copies the text just read, which the catalog is to keep. `what` starts the error for a parameter in it. */
int make_stored_text(struct parser *parser, struct span span, const char *what, const char **sql);

#endif
