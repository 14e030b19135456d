/* INSERT ... ON CONFLICT, for one row. */
#ifndef EXEC_CHANGE_UPSERT_H
#define EXEC_CHANGE_UPSERT_H

#include "exec/change/modify.h"

/* *is_changed says whether a row was inserted or updated. An existing row's bytes are put in `copy`. */
int upsert_row(struct modifier *modifier, const struct table *table, struct buffer *copy, bool *is_changed);

#endif
