/* Making a new row: computing its columns, and the checks that need no other row. */
#ifndef EXEC_CHANGE_ASSIGN_H
#define EXEC_CHANGE_ASSIGN_H

#include "exec/run/operator.h"

/* The values' bytes go in the operator's scratch arena. */
int assign_value(struct op *op, const struct table *table, const struct assignment *assignment,
                 struct value *value);

/* Test the row in the new slots: against NOT NULL and the table's CHECKs, and against the views' CHECK
 * OPTIONs. */
int assign_check_constraints(struct op *op, const struct table *table);
int assign_check_view_options(struct op *op);

/* Fills the new slots from the source's, as an UPDATE begins by doing. */
struct value *assign_from_old_row(struct op *op);

#endif
