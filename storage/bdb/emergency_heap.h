/* Memory set aside for Berkeley DB, which does not survive a failed malloc: it leaks, and may print. So
 * what malloc refuses it comes from here, and the shortage is reported by the engine's own next
 * allocation, which can fail cleanly. */
#ifndef STORAGE_BDB_EMERGENCY_HEAP_H
#define STORAGE_BDB_EMERGENCY_HEAP_H

#include <stdbool.h>

/* For hooks_install. */
void emergency_heap_install(void);

/* Whether this thread may draw on it. A program's own use of Berkeley DB must not, since that may hand blocks
 * to free. Gives what held before. */
bool emergency_heap_allow(bool is_allowed);

int emergency_heap_blocks_in_use(void);

#endif
