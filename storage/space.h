/* Leaving a margin of the disk free, for what must go on when the database has filled the rest: commits that
 * take rows away, rollbacks, merges and recovery. */
#ifndef STORAGE_SPACE_H
#define STORAGE_SPACE_H

#include "storage/store.h"

/* The memtables and the log are files too, and must not be what fills a small disk. */
size_t space_for_memtable(const struct directory *directory, size_t wanted);

/* Under the latch: ERR_DISK_FULL if adding this much to the trees could eat into the margin. */
int space_charge(struct store *store, size_t bytes);

#endif
