/* The only calls that go against the order of the binder's subfolders. SQL is recursive: an expression can
 * contain a query, a query can contain a DELETE, and a view's column can stand for an expression. */
#ifndef BIND_CORE_RECURSION_H
#define BIND_CORE_RECURSION_H

#include "bind/core/scope.h"

/* expr/expr.c. Reads the column's slot, or binds the expression that it stands for. */
int bind_column_value(struct binder *binder, const struct named_column *column, struct span span,
                      struct expr **expr);

/* queue/outer_filter.c. Called for each column that is named. `block` is the one that has it. */
int outer_filter_note_column(struct binder *binder, const struct block *block,
                             const struct named_column *column, const struct ast_expr *ast);

/* query/subquery.c */
int bind_scalar_subquery(struct binder *binder, const struct ast_expr *ast, struct expr **expr);
int bind_exists(struct binder *binder, const struct ast_expr *ast, struct expr **expr);
int bind_quantified(struct binder *binder, const struct ast_expr *ast, struct expr **expr);
int bind_row_subquery(struct binder *binder, const struct ast_expr *ast, struct expr_list *row);

/* change/change.c. An UPDATE or DELETE in a FROM clause. */
int bind_embedded(struct binder *binder, const struct ast_change *ast, struct relation *relation);

#endif
