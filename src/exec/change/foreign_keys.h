/* Foreign keys. A child's parent is looked up, and its key locked, as the child is written. All else waits
 * for the end of the statement: parents that were not there yet, and the children of parents that went.
 *
 * A parent is deleted or moved under ROW_EXCLUSIVE, which no uncommitted child's ROW_KEY_SHARE allows. So a
 * snapshot taken after that shows every child that there can be. */
#ifndef EXEC_CHANGE_FOREIGN_KEYS_H
#define EXEC_CHANGE_FOREIGN_KEYS_H

#include "exec/run/run.h"

/* After a row is written. `old_row` is NULL for an insert, and `new_row` for a delete. */
int foreign_keys_note_change(struct run *run, const struct table *table, const struct value *old_row,
                             const struct value *new_row);

/* Does the work that has been put off, in steps of its own. */
int foreign_keys_finish(struct run *run);

/* For the `close` and `destroy` of an operator that changes rows. The first drops the work of a statement
 * that failed. Neither does anything in a nested statement. */
void foreign_keys_forget(struct run *run);
void foreign_keys_free(struct run *run);

#endif
