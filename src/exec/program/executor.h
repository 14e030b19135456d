/* Creating, opening and closing a run, like PostgreSQL's ExecutorStart and ExecutorEnd. Its rows come from
 * op_next on run->root. */
#ifndef EXEC_PROGRAM_EXECUTOR_H
#define EXEC_PROGRAM_EXECUTOR_H

#include "exec/run/operator.h"

int executor_create(const struct run_context *context, const struct statement_plan *plan, struct run **run);
int executor_open(struct run *run);   /* closes it first if it is open */
void executor_close(struct run *run); /* at any time: also after a failed executor_open, or none */
void executor_free(struct run *run);  /* closes it too; it may be NULL */

#endif
