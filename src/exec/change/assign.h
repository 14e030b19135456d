/* Making a new row: computing its columns, and the checks that need no other row. */
#ifndef EXEC_CHANGE_ASSIGN_H
#define EXEC_CHANGE_ASSIGN_H

#include "exec/run/operator.h"

/* The values' bytes go in the operator's scratch arena. */
int assign_value(struct op *op, const struct table *table, const struct assignment *assignment,
                 struct value *value);

/* Assigns into the change's new slots, whose other columns the caller has filled, and checks NOT NULL. */
int assign_row(struct op *op, const struct table *table, int count, const struct assignment *assignments);

/* Tests the row in the new slots against the table's CHECKs, and perhaps the views' CHECK OPTIONs. */
int assign_check_row(struct op *op, const struct table *table, bool with_view_options);

/* Fills the new slots from the source's, as an UPDATE begins by doing. */
struct value *assign_from_old_row(struct op *op);

#endif
