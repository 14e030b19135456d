/* Timers for the rows that a consumer has passed over and that time alone may make qualify. Only the
 * earliest are kept: at the horizon the scan must begin anew. Times are UTC. */
#ifndef TXN_QUEUE_DUE_TIMERS_H
#define TXN_QUEUE_DUE_TIMERS_H

#include "base/bytes.h"
#include "base/heap.h"

struct queue_scan;

struct due_timers {
    struct heap heap;
    int64_t horizon;
};

void timers_init(struct due_timers *timers);
void timers_free(struct due_timers *timers);
void timers_clear(struct due_timers *timers);

int timers_add(struct due_timers *timers, int64_t time, struct slice table_key);

/* FOREVER if there is none. */
int64_t timers_next(const struct due_timers *timers);

/* Under the latch: has the scan look again at each row whose time has come. */
int timers_fire(struct due_timers *timers, int64_t now, struct queue_scan *scan);

#endif
