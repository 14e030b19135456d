/* Unique keys between transactions. A key that is free is locked, so that a second insert of it waits. A key
 * that is taken is a duplicate, unless its row is held by someone who may be removing it; then the answer
 * waits. */
#ifndef TXN_UNIQUE_H
#define TXN_UNIQUE_H

#include "base/bytes.h"
#include "txn/write.h"

struct buffer;
struct layout;
struct record;
struct txn;
struct value;

/* Locks each of a new row's unique keys, beginning with keys[first]. *taken is the first that another row
 * has, or -1. A key with a NULL in it equals no other. */
int unique_lock_keys(struct txn *txn, const struct layout *layout, const struct value *values,
                     struct key_check check, int *taken);

/* Under the latch: the row whose columns of keys[key] encode as `prefix`, or STATUS_END. Its bytes go in
 * `copy`. */
int unique_find(struct txn *txn, const struct layout *layout, int key, struct slice prefix,
                struct buffer *copy, struct record *record);

#endif
