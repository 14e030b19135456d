/* Format 1 kept Berkeley DB's own log beside the trees. */
#ifndef STORAGE_BDB_OLD_LOG_H
#define STORAGE_BDB_OLD_LOG_H

#include "storage/os/directory.h"

#define OLD_LOG_PREFIX "log."
#define OLD_REGION_PREFIX "__db."

/* Replays that log and syncs the trees, which then need it no more. The database is still one of format 1. */
int old_log_replay(const struct directory *directory, struct diag *diag);

#endif
