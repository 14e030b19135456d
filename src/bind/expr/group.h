/* Grouping: aggregates, the keys of GROUP BY, and the rule that nothing else is read from a group. */
#ifndef BIND_EXPR_GROUP_H
#define BIND_EXPR_GROUP_H

#include "bind/core/scope.h"

/* Adds the aggregate to the innermost block whose columns it reads, and gives its slot. */
int bind_aggregate(struct binder *binder, const struct ast_expr *ast, const struct aggregate *aggregate,
                   struct expr **expr);

/* Binds and types the arguments and the clauses, for an aggregation that has its `call.aggregate`. */
int bind_aggregate_call(struct binder *binder, const struct ast_expr *ast, struct aggregation *aggregation);
struct slot describe_aggregation(const struct binder *binder, const struct aggregation *aggregation);

/* Gives a slot of the innermost block's rows that has the value: its own, one of the list, or a new one
 * there. */
int computed_share(struct binder *binder, struct computed_list *list, struct expr *value, const char *name,
                   int *slot);

bool grouping_has_key(const struct grouping *grouping, int slot);
int grouping_add_slot(struct binder *binder, struct grouping *grouping, int slot);

/* Whether the rows of the innermost block carry this slot, as opposed to those of a query around it. */
bool block_carries(const struct block *block, int slot);

/* Groups the innermost block by `value` too, and gives the slot that holds it. */
int group_add_key(struct binder *binder, struct expr *value, const char *name, int *slot);

/* Makes each part of `expr` that is computed already read its slot. */
void expr_reuse(struct expr *expr, struct computed_list known);

/* The same for the keys of the block, as they are in a group. */
void group_reuse(const struct block *block, struct expr *expr);

/* If the innermost block is grouped, `expr` may read only its keys; otherwise the error is `number`. */
int group_check(struct binder *binder, const struct expr *expr, enum error_number number);

/* Puts the innermost block's grouping, if it has one, on top of *rel. */
int group_finish(struct binder *binder, struct span span, struct rel **rel);

/* Puts a grouping by all the columns on top of the relation. */
int group_distinct(struct binder *binder, struct span span, struct relation *relation);

#endif
