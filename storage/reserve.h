/* Memory set aside for Berkeley DB, which does not survive a failed malloc: it leaks, cannot abort the update
 * in hand, and declares the environment lost. So what malloc refuses it during a visit comes from here, and a
 * shortage is reported by the engine's own next allocation, which can fail cleanly. */
#ifndef STORAGE_RESERVE_H
#define STORAGE_RESERVE_H

#include <stdbool.h>

#include "storage/loans.h"

/* For hooks_install. */
void reserve_install(void);

/* Whether this thread may draw on it. A program's own use of Berkeley DB must not, since that may hand blocks
 * to free. Gives what held before. */
bool reserve_allow(bool is_allowed);

/* Whether this thread has been refused memory since reserve_allow. */
bool reserve_has_refused(void);

/* For what Berkeley DB has allocated for its caller, in place of free. */
void reserve_free(void *block);

/* From now on, what Berkeley DB allocates and frees in this thread is recorded there, unless that is NULL. */
void reserve_lend_to(struct loans *loans);

/* Frees all the blocks. */
void reserve_recall(struct loans *loans);

int reserve_blocks_in_use(void);

#endif
