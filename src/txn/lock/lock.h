/* Table and row locks, as the layers above see them. A lock lasts until the transaction ends or the step
 * that took it is undone. A wait ends with ERR_LOCK_TIMEOUT, ERR_CANCELLED, or ERR_DEADLOCK, after which
 * the caller must roll back. */
#ifndef TXN_LOCK_LOCK_H
#define TXN_LOCK_LOCK_H

#include <stdbool.h>
#include <stdint.h>

struct layout;
struct locker;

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

int lock_table(struct locker *locker, const struct layout *layout, enum table_mode mode);

/* The same, but no undoing of steps gives it up: what was read under it has been seen. */
int lock_table_until_end(struct locker *locker, const struct layout *layout, enum table_mode mode);

/* Cursors are numbered from 1 to this, and a set of them has a bit for each number. */
#define LOCK_CURSORS 63

/* Names the cursor that locks of SCOPE_CURSOR are for, from now on. */
void lock_set_cursor(struct locker *locker, int cursor);

/* If the transaction has TABLE_SHARE on a table, makes it that cursor's too, and says so. */
bool lock_share_for_cursor(struct locker *locker, const struct layout *layout);

/* From now until the transaction ends, finding a unique key taken or free is a read that stays true. */
void lock_begin_serializable(struct locker *locker);
bool lock_is_serializable(const struct locker *locker);

/* Until it is called with FOREVER: a wait for a lock that reaches this time gives STATUS_LATE. With AT_ONCE
 * the caller will do other things first, so it is in no deadlock; it is woken when the lock may be free. */
void lock_bound_waits(struct locker *locker, int64_t until);

/* While it is set, the lock timeout is 0. Gives the earlier setting. */
bool lock_refuse_waits(struct locker *locker, bool refuses);

/* After such a refusal AT_ONCE, asking again is of no use until the holder has let something go. A stall
 * lasts until then, or the end of the caller's transaction, or the next look for dead backends. Zeroed, it is
 * over. */
struct stall {
    unsigned releases;
    uint64_t first_step;
    int64_t until;
};

struct stall lock_last_stall(const struct locker *locker);
bool lock_stall_lasts(struct locker *locker, const struct stall *stall);

/* The row last taken from this table has given no row of the result. */
int row_counts_note_discard(struct locker *locker, uint64_t table);

/* That row is about to go back unseen, which is not to count as a rollback. */
void row_counts_note_put_back(struct locker *locker, uint64_t table);

#endif
