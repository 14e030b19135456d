/* The rows that a walk has passed and that time alone may make qualify, each with the time to look again.
 * Only the earliest are kept: at the horizon the walk must begin anew. Times are UTC. */
#ifndef TXN_ALARMS_H
#define TXN_ALARMS_H

#include "txn/walk.h"

struct alarms {
    struct heap heap;
    int64_t horizon;
};

void alarms_init(struct alarms *alarms);
void alarms_free(struct alarms *alarms);
void alarms_clear(struct alarms *alarms);

int alarms_add(struct alarms *alarms, int64_t time, struct slice table_key);

/* FOREVER if there is none. */
int64_t alarms_next(const struct alarms *alarms);

/* Inside a visit: has the walk look again at each row whose time has come. */
int alarms_ring(struct alarms *alarms, int64_t now, struct walk *walk);

#endif
