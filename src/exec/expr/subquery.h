/* Subqueries in expressions. One that reads no outer row runs when it is first needed, and again only if what
 * it read may have changed. */
#ifndef EXEC_EXPR_SUBQUERY_H
#define EXEC_EXPR_SUBQUERY_H

#include "exec/expr/truth.h"
#include "exec/run/run.h"

/* For program/executor.c: all the subqueries of a run. */
int subqueries_create(struct run *run);
void subqueries_close(struct run *run);
void subqueries_destroy(struct run *run);

/* EXPR_SUBQUERY and EXPR_EXISTS. */
int subquery_value(struct run *run, struct arena *arena, const struct expr *expr, struct value *result);

/* EXPR_QUANTIFIED, given the values of its arguments. */
int subquery_any(struct run *run, const struct expr *expr, const struct value *operands, enum truth *truth);

/* For the `listed` of a path: each call of the second puts the next distinct value in the subquery's slot. */
int subquery_begin_list(struct run *run, const struct expr *expr, bool descending);
int subquery_next_listed(struct run *run, const struct expr *expr);

#endif
