/* Passing a wake-up on. A commit wakes about as many consumers as it wrote rows, but one that is woken may
 * want another row, or none. So the last of them to look checks that no new row is left lying, and if one
 * is, wakes a consumer that has not seen it. */
#ifndef TXN_QUEUE_WAKEUP_HANDOFF_H
#define TXN_QUEUE_WAKEUP_HANDOFF_H

#include <stdint.h>

struct streams;
struct table_use;

/* Under the latch, after the consumer has looked. Does nothing unless it was woken for a row. */
int handoff_finish(struct streams *streams, struct table_use *consumer);

/* Before that. Consumers are alike if the same rows qualify for them, so one that has found nothing has
 * looked for all, and only one of them needs to wake when the next row is due. *due is that time, and becomes
 * FOREVER if another is to wake by then. If the one that was to wake stops waiting, another is woken to take
 * its place. */
void handoff_share_watch(struct streams *streams, struct table_use *consumer, uint64_t test_hash,
                         int64_t *due);

#endif
