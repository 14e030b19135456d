/* What the first process in does: making a new database, or bringing one back into use. */
#ifndef STORAGE_RECOVERY_H
#define STORAGE_RECOVERY_H

#include "storage/store.h"

/* Writes the files of an empty database. */
int recovery_create(const struct directory *directory, struct diag *diag);

/* Finishes the last checkpoint, and replays the log after it into the memtables. */
int recovery_run(struct store *store);

/* migration.c: whether the directory has a database of format 1, or one that was on its way from there. */
bool migration_is_due(const struct directory *directory, int format_version);
int migration_run(struct directory *directory, struct diag *diag, int format_version);

#endif
