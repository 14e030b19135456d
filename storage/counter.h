/* Numbers that are never given out twice, whatever is lost in a crash or a power cut. They start at 1. */
#ifndef STORAGE_COUNTER_H
#define STORAGE_COUNTER_H

#include "storage/store.h"

/* The order is stored. */
enum counter {
    COUNTER_COMMIT,
    COUNTER_SYSKEY,
    COUNTER_OBJECT,
    COUNTER_WRITER,
    COUNTER_COUNT
};

/* Takes `count` numbers in a row. Inside a visit, and not inside an update. */
int counter_take(struct store *store, enum counter counter, uint64_t count, uint64_t *first);

/* No number above this has been taken. Inside a visit. */
uint64_t counter_last(const struct store *store, enum counter counter);

#endif
