/* Locking one row and reading its latest version, for UPDATE, DELETE, foreign keys and the reads that
 * lock. */
#ifndef TXN_LOCK_ROW_H
#define TXN_LOCK_ROW_H

#include "base/bytes.h"
#include "txn/lock/lock.h"

struct buffer;
struct layout;
struct read_point;
struct record;
struct txn;

struct row_request {
    const struct layout *layout;
    struct slice key;
    enum row_mode mode;
    bool skip_held; /* give STATUS_END instead of waiting */
    enum lock_scope scope;
    /* If not NULL: the row is followed from `key`, which it had then, and this is brought up to date. */
    struct read_point *seen;
    const struct record *found; /* or NULL: the row as that snapshot has it */
};

/* Locks a row and reads it as last committed, or as this transaction has left it. The caller holds a lock on
 * the table. STATUS_END, with no lock taken, if the row is gone or was written in this
 * very step. The record's bytes are those of `found`, or are put in `copy`. */
int lock_row(struct txn *txn, const struct row_request *request, struct buffer *copy, struct record *record);

/* As lock_row, for the row whose columns of the unique key keys[key] encode as request->key. It finds a row
 * that was written in this step too, and says so in *is_new. */
int lock_row_by_key(struct txn *txn, const struct row_request *request, int key, struct buffer *copy,
                    struct record *record, bool *is_new);

/* Whether another transaction holds a row in order to change it. Takes no lock and never waits. */
int lock_row_is_held(struct txn *txn, const struct layout *layout, const struct record *record,
                     bool *is_held);

/* Gives up the lock that the last lock_row took, if it took one, for a row that turns out not to qualify. */
int unlock_last_row(struct txn *txn, const struct layout *layout, struct slice key);

#endif
