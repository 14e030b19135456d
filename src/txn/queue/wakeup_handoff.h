/* Passing a wake-up on. A commit wakes about as many consumers as it wrote rows, but one that is woken may
 * want another row, or none. So the last of them to look checks that no new row is left lying, and if one
 * is, wakes a consumer that has not seen it. */
#ifndef TXN_QUEUE_WAKEUP_HANDOFF_H
#define TXN_QUEUE_WAKEUP_HANDOFF_H

struct streams;
struct table_use;

/* Under the latch, after the consumer has looked. Does nothing unless it was woken for a row. */
int handoff_finish(struct streams *streams, struct table_use *consumer);

#endif
