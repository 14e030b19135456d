/* ODBC's escapes, which stand in braces. */
#ifndef GRAMMAR_MAKE_ESCAPE_H
#define GRAMMAR_MAKE_ESCAPE_H

#include "grammar/parser.h"

/* {d 'date'}, {t 'time'}, {ts 'timestamp'} or {fn call}. */
int make_escape(struct parser *parser, struct span from, struct ast_name word, struct ast_expr **expr);

/* An error unless the word is that of {oj join}. */
int make_join_escape(struct parser *parser, struct ast_name word);

#endif
