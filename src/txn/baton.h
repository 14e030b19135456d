/* A commit wakes about as many consumers as it wrote rows, and gives each a baton. The one woken may want
 * another row, or none, so the last to put a baton down checks that no new row is left lying, and wakes a
 * consumer that has not seen it if one is. */
#ifndef TXN_BATON_H
#define TXN_BATON_H

#include "txn/state.h"

/* Inside a visit, after the consumer has looked. Does nothing if it has no baton. */
int baton_put_down(struct txn *txn, struct claim *consumer);

#endif
