/* Evaluating expressions over a run's slots. Bytes of a result lie in `arena`, or where an operand's did. */
#ifndef EXEC_EXPR_EVAL_H
#define EXEC_EXPR_EVAL_H

#include "exec/run/operator.h"

int eval(struct run *run, struct arena *arena, const struct expr *expr, struct value *result);

/* Whether a condition is TRUE, rather than FALSE or NULL. No condition (NULL) is TRUE. */
int eval_condition(struct run *run, struct arena *arena, const struct expr *condition, bool *holds);

/* Evaluates a row limit. Without a count, *count is INT64_MAX. */
int eval_row_limit(struct run *run, struct arena *arena, const struct row_limit *limit, int64_t *count,
                   int64_t *offset);

/* Tests op->plan->condition on the row in the slots. */
static inline int op_test(struct op *op, bool *holds)
{
    *holds = true;
    if (op->plan->condition == NULL)
        return STATUS_OK;
    arena_reset(&op->scratch);
    return eval_condition(op->run, &op->scratch, op->plan->condition, holds);
}

#endif
