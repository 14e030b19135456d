/* Expressions that are defined by others, in SQL. */
#ifndef BIND_EXPR_TEMPLATE_H
#define BIND_EXPR_TEMPLATE_H

#include "base/diag.h"

struct ast_expr;
struct binder;
struct expr;

/* Parses `sql`, in which $1 and so on stand for `args`. All else in it is placed at `span`. */
int template_fill(struct binder *binder, struct span span, const char *sql, struct ast_expr *const *args,
                  struct ast_expr **ast);

/* The same, and binds it. */
int bind_template(struct binder *binder, struct span span, const char *sql, struct ast_expr *const *args,
                  struct expr **expr);

/* ARRAY(query), or a function of pg_catalog. STATUS_END for any other call. */
int bind_postgres_call(struct binder *binder, const struct ast_expr *ast, struct expr **expr);

/* A parameter in the text of such a function, which may be in a subquery there. */
int bind_template_argument(struct binder *binder, const struct ast_expr *parameter, struct expr **expr);

#endif
