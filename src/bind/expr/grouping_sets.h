/* ROLLUP, CUBE and GROUPING SETS. Each row is joined to a row for each set, which says what keys that set
 * has. The keys that it lacks are made NULL, and the rows are then grouped once, by their set and by all the
 * keys. */
#ifndef BIND_EXPR_GROUPING_SETS_H
#define BIND_EXPR_GROUPING_SETS_H

#include "ast/expr.h"

struct binder;
struct expr;
struct grouping;
struct rel;

/* Binds one expression of GROUP BY, and adds it to the innermost block's keys. */
typedef int bind_key_fn(struct binder *binder, const void *context, const struct ast_expr *key, int *slot);

int bind_group_by(struct binder *binder, struct ast_exprs ast, bind_key_fn *bind_key, const void *context);

/* GROUPING(key, ...) */
int bind_grouping(struct binder *binder, const struct ast_expr *ast, struct expr **expr);

/* Puts the join with the sets, and the making of the keys, on top of *rel. */
int grouping_sets_expand(struct binder *binder, const struct grouping *grouping, struct rel **rel);

#endif
