/* Constructors of calls: of functions, of operators, and of what has a syntax of its own. */
#ifndef GRAMMAR_MAKE_CALL_H
#define GRAMMAR_MAKE_CALL_H

#include "grammar/make/expr.h"

/* `name` must last as long as the tree. */
int make_function(struct parser *parser, struct span from, const char *name, struct ast_exprs args,
                  struct ast_expr **expr);

/* name(args) as it was written. */
int make_call(struct parser *parser, struct ast_name name, bool distinct, struct ast_exprs args,
              struct ast_expr **expr);

int make_star_call(struct parser *parser, struct ast_name name, struct ast_expr **expr);

/* A call of the function that the keyword names. */
int make_keyword_call(struct parser *parser, struct token keyword, struct ast_exprs args,
                      struct ast_expr **expr);

int make_extract(struct parser *parser, struct span from, struct ast_name field, struct ast_expr *source,
                 struct ast_expr **expr);
int make_translate(struct parser *parser, struct span from, struct ast_expr *source,
                   struct ast_name translation, struct ast_expr **expr);
int make_like(struct parser *parser, struct token keyword, bool negated, struct ast_exprs args,
              struct ast_expr **expr);
int make_operator(struct parser *parser, struct token symbol, struct ast_expr *left, struct ast_expr *right,
                  struct ast_expr **expr);
int make_signed(struct parser *parser, struct token sign, struct ast_expr *operand, struct ast_expr **expr);

/* JSON_VALUE(args RETURNING type) */
int make_returning(struct parser *parser, struct ast_name name, struct ast_exprs args,
                   const struct declared_type *type, struct ast_expr **expr);

int make_sequence_use(struct parser *parser, struct span from, const struct ast_object_name *name,
                      enum sequence_action action, struct ast_exprs args, struct ast_expr **expr);

#endif
