/* SET ON ROLLBACK: computing a row's image before the row is changed. */
#ifndef EXEC_CHANGE_ON_ROLLBACK_H
#define EXEC_CHANGE_ON_ROLLBACK_H

#include "exec/change/modify.h"

/* Makes, in the new slots, what the row in the source's slots would become, and checks it. */
int on_rollback_compute(struct modifier *modifier, const struct table *table);

/* Saves that as the image of a row that is locked and loaded. The row is loaded again afterwards, and the new
 * slots are used up. */
int on_rollback_prepare(struct modifier *modifier, const struct table *table, const struct record *record);

#endif
