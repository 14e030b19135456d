/* Grouping: aggregates, the keys of GROUP BY, and the rule that nothing else is read from a group. */
#ifndef BIND_EXPR_GROUP_H
#define BIND_EXPR_GROUP_H

#include "bind/core/scope.h"

/* Adds the aggregate to the innermost block whose columns it reads, and gives its slot. */
int bind_aggregate(struct binder *binder, const struct ast_expr *ast, const struct aggregate *aggregate,
                   struct expr **expr);

/* Whether the rows of the innermost block carry this slot, as opposed to those of a query around it. */
bool block_carries(const struct block *block, int slot);

/* Groups the innermost block by `value` too, and gives the slot that holds it. */
int group_add_key(struct binder *binder, struct expr *value, const char *name, int *slot);

/* Makes each part of `expr` that is computed already read its slot. */
void expr_reuse(struct expr *expr, struct computed_list known);

/* If the innermost block is grouped, `expr` may read only its keys; otherwise the error is `number`. */
int group_check(struct binder *binder, const struct expr *expr, enum error_number number);

/* Puts the innermost block's grouping, if it has one, on top of *rel. */
int group_finish(struct binder *binder, struct span span, struct rel **rel);

/* Puts a grouping by all the columns on top of the relation. */
int group_distinct(struct binder *binder, struct span span, struct relation *relation);

#endif
