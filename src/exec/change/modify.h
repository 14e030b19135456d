/* Carrying out a change on one row: computing the new values, checking them and writing them. Top-level and
 * embedded statements both come through here. */
#ifndef EXEC_CHANGE_MODIFY_H
#define EXEC_CHANGE_MODIFY_H

#include "exec/operator.h"
#include "txn/lock.h"

struct modifier {
    struct op *op; /* its plan has the change, and its scratch arena holds the new values */
    struct buffer committed;
    struct value *image;
    int *clock_columns;
};

int modifier_create(struct modifier *modifier, struct op *op);
void modifier_destroy(struct modifier *modifier);

/* The lock that an UPDATE or DELETE needs on its rows. */
enum row_mode change_row_mode(const struct change *change);

/* Decodes every column into the source's slots. */
int modifier_load_row(struct modifier *modifier, const struct record *record);

/* Updates or deletes a row that is locked and loaded. */
int modifier_change_row(struct modifier *modifier, const struct table *table, const struct record *record);

int modifier_insert_row(struct modifier *modifier, const struct table *table);

#endif
