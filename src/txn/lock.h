/* Locks on tables and rows. They last until the transaction ends or the step that took them is undone. A wait
 * ends with ERR_LOCK_TIMEOUT, ERR_CANCELLED, or ERR_DEADLOCK, after which the caller must roll back. */
#ifndef TXN_LOCK_H
#define TXN_LOCK_H

#include "txn/layout.h"
#include "txn/snapshot.h"

struct txn;

enum table_mode {
    TABLE_HOLD,      /* will lock rows without changing them: keeps out TABLE_EXCLUSIVE */
    TABLE_WRITE,     /* will change rows: keeps out TABLE_SHARE too */
    TABLE_SHARE,     /* keeps out writers */
    TABLE_EXCLUSIVE, /* keeps out all but plain readers */
    TABLE_MODE_COUNT
};

/* In order of strength. */
enum row_mode {
    ROW_KEY_SHARE, /* keeps the row's keys as they are */
    ROW_SHARE,     /* keeps the whole row as it is */
    ROW_UPDATE,    /* to change it, but none of its unique keys */
    ROW_EXCLUSIVE, /* to delete it or change a unique key */
};

/* How long a row lock lasts. */
enum lock_scope {
    SCOPE_STEP,        /* until its step is undone, or the transaction ends */
    SCOPE_BULK,        /* likewise, and very many may become one lock on the table's existing rows */
    SCOPE_TRANSACTION, /* no undoing of steps gives it up */
    SCOPE_CURSOR,      /* as SCOPE_STEP, but it outlasts txn_commit_under_cursors */
};

int lock_table(struct txn *txn, const struct layout *layout, enum table_mode mode);

/* The same, but no undoing of steps gives it up: what was read under it has been seen. */
int lock_table_until_end(struct txn *txn, const struct layout *layout, enum table_mode mode);

/* Cursors are numbered from 1 to this, and a set of them has a bit for each number. */
#define LOCK_CURSORS 63

/* Names the cursor that locks of SCOPE_CURSOR are for, from now on. */
void lock_set_cursor(struct txn *txn, int cursor);

/* If the transaction has TABLE_SHARE on a table, makes it that cursor's too, and says so. */
bool lock_share_for_cursor(struct txn *txn, const struct layout *layout);

/* From now until the transaction ends, finding a unique key taken or free is a read that stays true. */
void lock_begin_serializable(struct txn *txn);
bool lock_is_serializable(const struct txn *txn);

struct row_request {
    const struct layout *layout;
    struct slice key;
    enum row_mode mode;
    bool skip_held; /* give STATUS_END instead of waiting */
    enum lock_scope scope;
    /* If not NULL: the row is followed from `key`, which it had then, and this is brought up to date. */
    struct read_point *seen;
};

/* Locks a row and reads it as last committed, or as this transaction has left it. The caller holds a lock on
 * the table. STATUS_END, with no lock taken, if the row is gone or was written in this
 * very step. The record's bytes are put in `copy`. */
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
