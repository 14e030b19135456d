/* Subqueries in expressions. One that reads no outer row runs when it is first needed, and again only if what
 * it read may have changed. */
#ifndef EXEC_SUBQUERY_H
#define EXEC_SUBQUERY_H

#include "exec/run.h"
#include "exec/truth.h"

/* For run.c: all the subqueries of a run. */
int subqueries_create(struct run *run);
void subqueries_close(struct run *run);
void subqueries_destroy(struct run *run);

/* EXPR_SUBQUERY and EXPR_EXISTS. */
int subquery_value(struct run *run, struct arena *arena, const struct expr *expr, struct value *result);

/* EXPR_QUANTIFIED, given the values of its arguments. */
int subquery_any(struct run *run, const struct expr *expr, const struct value *operands, enum truth *truth);

#endif
