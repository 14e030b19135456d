/* SET ON ROLLBACK: computing a row's image before the row is changed. */
#ifndef EXEC_CHANGE_ON_ROLLBACK_H
#define EXEC_CHANGE_ON_ROLLBACK_H

#include "exec/change/modify.h"

/* The row is locked and loaded, and is loaded again afterwards. The new slots are used up. */
int on_rollback_prepare(struct modifier *modifier, const struct table *table, const struct record *record);

#endif
