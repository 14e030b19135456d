/* RETAIN: how long a subscription keeps what it has read. As its mark moves on it leaves checkpoints
 * behind, each of which says when the log before it may go. They are an eighth of the retention apart, so
 * a row may be kept that much longer. All of this needs the latch. */
#ifndef TXN_CHANGELOG_RETAINED_H
#define TXN_CHANGELOG_RETAINED_H

#include <stdint.h>

struct log_mark;
struct backend;
struct table_use;
struct write_batch;

/* Where the log that a subscription still has a right to begins, at this time. */
int retained_start(struct backend *backend, const struct table_use *subscription, int64_t now,
                   struct log_mark *start);

/* After its mark has moved, either way: lets go of what has expired, and adds the new checkpoints to the
 * batch. */
int retained_note_move(struct backend *backend, struct write_batch *batch, struct table_use *subscription);

#endif
