/* Finding when a condition that reads the clock changes, so that a consumer can sleep until a row is due. */
#ifndef EXEC_QUEUE_DUE_TIME_H
#define EXEC_QUEUE_DUE_TIME_H

#include "exec/run/operator.h"

/* For a condition on the row in the slots that changes at most once: lowers *time to when it does. */
int due_time_of_change(struct op *op, const struct expr *test, int64_t *time);

/* Whether it is true at that time. It is not if the row's values make it fail. */
int due_holds_at(struct op *op, const struct expr *test, int64_t time, bool *holds);

/* For one that is true at *time: moves that back to when it came true, if it ever was not. */
int due_time_in_past(struct op *op, const struct expr *test, int64_t *time);

/* For one that comes true with time: when, which is now if it is true or fails already; or FOREVER. */
int due_time_of_truth(struct op *op, const struct expr *test, int64_t *time);

#endif
