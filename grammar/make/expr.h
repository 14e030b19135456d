/* Constructors of expressions, other than literals, parameters and calls. */
#ifndef GRAMMAR_MAKE_EXPR_H
#define GRAMMAR_MAKE_EXPR_H

#include "grammar/make/type.h"
#include "grammar/parser.h"

/* A list that lasts for the enclosing block. The constructors copy the lists that they are given. */
#define OPERANDS(...)                                                                                        \
    ((struct ast_exprs){ (int)(sizeof((struct ast_expr *[]){ __VA_ARGS__ }) / sizeof(struct ast_expr *)),    \
                         (struct ast_expr *[]){ __VA_ARGS__ } })
#define NO_OPERANDS ((struct ast_exprs){ 0 })

int make_exprs(struct parser *parser, struct ast_exprs *list, struct ast_expr *expr);
int make_leaf(struct parser *parser, enum ast_expr_kind kind, struct span from, struct ast_expr **expr);
int make_node(struct parser *parser, enum ast_expr_kind kind, struct span from, struct ast_exprs args,
              struct ast_expr **expr);
int make_column_reference(struct parser *parser, struct ast_names path, struct ast_expr **expr);
int make_parenthesized(struct parser *parser, struct span from, struct ast_exprs list,
                       struct ast_expr **expr);

/* Makes *left the AND or the OR of itself and `right`. */
int make_chain(struct parser *parser, enum ast_expr_kind kind, struct ast_expr **left,
               struct ast_expr *right);

int make_not(struct parser *parser, struct span from, struct ast_expr *operand, struct ast_expr **expr);

/* Puts a NOT above *expr. */
int make_negated_if(struct parser *parser, bool negated, struct ast_expr **expr);

int make_predicate(struct parser *parser, enum ast_expr_kind kind, bool negated, struct ast_exprs args,
                   struct ast_expr **expr);
int make_null_test(struct parser *parser, bool negated, struct ast_expr *operand, struct ast_expr **expr);
int make_comparison(struct parser *parser, struct ast_expr *left, enum ast_comparison comparison,
                    struct ast_expr *right, struct ast_expr **expr);
int make_subquery(struct parser *parser, enum ast_expr_kind kind, struct span from, struct ast_query *query,
                  struct ast_expr **expr);
int make_quantified(struct parser *parser, enum ast_expr_kind kind, struct ast_expr *left,
                    enum ast_comparison comparison, struct ast_query *query, struct ast_expr **expr);
int make_in_query(struct parser *parser, bool negated, struct ast_expr *left, struct ast_query *query,
                  struct ast_expr **expr);
int make_in_list(struct parser *parser, bool negated, struct ast_expr *left, struct ast_exprs list,
                 struct ast_expr **expr);
/* (end - start) DAY(4) */
int make_elapsed(struct parser *parser, struct span from, struct ast_exprs list,
                 struct declared_type *qualifier, struct ast_expr **expr);

int make_cast(struct parser *parser, struct span from, struct ast_expr *operand,
              const struct declared_type *declared, struct ast_expr **expr);
int make_when(struct parser *parser, struct ast_exprs *whens, struct ast_expr *test, struct ast_expr *result);

/* `operand` and `otherwise` may be NULL. */
int make_case(struct parser *parser, struct span from, struct ast_expr *operand, struct ast_exprs whens,
              struct ast_expr *otherwise, struct ast_expr **expr);

int make_postfix_cast(struct parser *parser, struct ast_expr *operand, struct declared_type *declared,
                      struct ast_expr **expr);
int make_array_test(struct parser *parser, enum ast_expr_kind kind, struct ast_expr *left,
                    enum ast_comparison comparison, struct ast_expr *array, struct ast_expr **expr);

#endif
