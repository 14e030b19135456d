/* Getting commits onto the disk. The log is synced outside the gate, by one leader for all who wait. */
#ifndef STORAGE_FLUSH_H
#define STORAGE_FLUSH_H

#include "storage/store.h"

/* Inside a visit, once a commit's update has ended: the log now holds every commit up to this one. */
void flush_note_commit(struct store *store, uint64_t commit);

/* Every commit up to this one is on disk. Needs no visit. */
uint64_t flush_durable_mark(const struct store *store);

/* Outside a visit: returns once the commit is on disk. ERR_OUTCOME_UNKNOWN if a sync failed first. */
int flush_wait(struct store *store, uint64_t commit);

/* Outside a visit, after a commit: starts writing the log back, or takes a checkpoint and removes old log
 * files, if it is this link's turn. A failure is not the commit's, so it is not reported here; it will meet
 * whoever writes next. */
void flush_checkpoint_if_due(struct store *store);

#endif
