/* The values of identity columns and of sequences. */
#ifndef EXEC_EXPR_IDENTITY_H
#define EXEC_EXPR_IDENTITY_H

#include "exec/run/run.h"

/* The statement is an INSERT or UPDATE of the table. */
int identity_next(struct run *run, const struct table *table, int column, struct value *value);

/* An EXPR_SEQUENCE. */
int sequence_evaluate(struct run *run, struct arena *arena, const struct expr *expr, struct value *value);

#endif
