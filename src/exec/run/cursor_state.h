/* What the operators share with the cursor that reads them. Each structure says who writes it. */
#ifndef EXEC_RUN_CURSOR_STATE_H
#define EXEC_RUN_CURSOR_STATE_H

#include "base/bytes.h"
#include "txn/mvcc/snapshot.h"

/* How long the present fetch may wait, and how much it may take. The session sets them for each fetch, and
 * the operators only read them. Times are on the steady clock, or FOREVER. */
struct fetch_limits {
    bool may_sleep;             /* the caller will sleep if it is given STATUS_WAIT */
    bool sleeps_only_for_locks; /* and otherwise waits on its descriptor */
    int64_t deadline;           /* of all its waits, for a row or for a lock */
    int64_t search_deadline;    /* for reading stream rows that give no result */
    int64_t take_limit;         /* take no row while this many are unacknowledged; 0 for no limit */
};

/* The operators count, and the session reads. It clears `unacknowledged` when the rows are committed or
 * abandoned. */
struct row_tally {
    int64_t changed;
    int64_t unacknowledged; /* taken from a queue or a subscription */
};

/* The locks of SCOPE_CURSOR, which outlive an automatic commit. Whoever takes one sets `are_held`, and the
 * session clears it when it lets them go. */
struct cursor_locks {
    int number; /* of the cursor, among the connection's; 0 if the statement is no cursor */
    bool are_held;
};

/* For WHERE CURRENT OF. A cursor's lock operator keeps `seen` up to date, and the session gives both members
 * to the UPDATE or DELETE. */
struct row_position {
    struct slice key;
    struct read_point seen; /* when the row had that key */
};

#endif
