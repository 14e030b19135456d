/* Constructors of literals, and of the bare numbers and strings that clauses take. */
#ifndef GRAMMAR_MAKE_LITERAL_H
#define GRAMMAR_MAKE_LITERAL_H

#include "grammar/make/type.h"

/* Bare strings and numbers. */
int make_text(struct parser *parser, struct token token, const char **text);
int make_integer(struct parser *parser, struct token token, bool negative, int64_t *integer);
int make_size(struct parser *parser, struct token token, int *size);

/* Literals. */
int make_largeint(struct parser *parser, struct span from, int64_t integer, struct ast_expr **expr);
int make_quoted_integer(struct parser *parser, struct token token, struct ast_expr **expr);
int make_number(struct parser *parser, struct token token, struct ast_expr **expr);
int make_string(struct parser *parser, struct token token, struct ast_expr **expr);
int make_unicode_string(struct parser *parser, struct token token, struct ast_expr **expr);
int make_blob(struct parser *parser, struct token token, struct ast_expr **expr);
int make_boolean(struct parser *parser, struct token token, struct ast_expr **expr);
int make_null(struct parser *parser, struct span from, struct ast_expr **expr);
int make_datetime(struct parser *parser, struct token keyword, struct token string, struct ast_expr **expr);
int make_interval(struct parser *parser, struct token keyword, bool negative, struct token string,
                  struct declared_type *qualifier, struct ast_expr **expr);

/* Turns a string literal into the interval that it spells with its units. */
int make_worded_interval(struct parser *parser, struct span from, bool negative, struct ast_expr **string);

#endif
