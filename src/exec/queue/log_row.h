/* Putting an entry of a change log in the slots of the operator that reads it. */
#ifndef EXEC_QUEUE_LOG_ROW_H
#define EXEC_QUEUE_LOG_ROW_H

struct arena;
struct log_entry;
struct op;

/* The row is given the types that the plan knows, in the operator's `arena`. */
int log_row_load(struct op *op, struct arena *arena, const struct log_entry *entry);

#endif
