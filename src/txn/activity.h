/* Watching the connections of a database, and ending another's transaction. What is read here is of the
 * present, whatever the reader's transaction sees, and takes only short visits. */
#ifndef TXN_ACTIVITY_H
#define TXN_ACTIVITY_H

#include "base/buffer.h"
#include "txn/layout.h"
#include "txn/notice.h"
#include "txn/subscription.h"

struct txn;

/* ---- Telling: none of these makes a visit or a system call ---- */

/* The statement that the connection is at. A text is copied only once for as long as its `number`, which
 * stands for no other text, is in frequent use. 0 is for a text that is run once. */
void activity_show_statement(struct txn *txn, uint64_t number, struct slice text);

/* A transaction is open, though it may hold nothing yet. */
void activity_note_begin(struct txn *txn);

/* The row last taken from this table has given no row of the result. */
int activity_note_discard(struct txn *txn, uint64_t table);

/* That row is about to go back unseen, which is not to count as a rollback. */
void activity_note_put_back(struct txn *txn, uint64_t table);

/* ---- Reading ---- */

/* Clears away the dead, so that what follows does not count them. */
int activity_refresh(struct txn *txn);

struct table_activity {
    int64_t rows; /* committed; exact */
    int64_t rows_held;
    int64_t consumers;
    int64_t consumers_waiting;
    int64_t subscribers;
    struct table_counts counts;
    int64_t bytes;
};

/* The first call for a table reads it through. STATUS_END if it has been dropped. */
int activity_of_table(struct txn *txn, const struct layout *layout, struct table_activity *activity);

enum connection_state {
    CONNECTION_IDLE,
    CONNECTION_IN_TRANSACTION,
    CONNECTION_RUNNING,
    CONNECTION_WAITING, /* for a stream's row */
    CONNECTION_BLOCKED, /* by a lock */
    CONNECTION_ENDED,   /* by another, and it has not noticed */
};

/* The texts are UTF-8, and empty if they are not known. */
struct connection_activity {
    uint64_t session;
    bool is_own;
    int pid; /* 0 if it is in another pid namespace */
    enum connection_state state;
    int64_t transaction_age; /* microseconds, or -1 if there is no transaction */
    uint64_t waits_for;      /* a session, or 0 */
    char program[NOTICE_PROGRAM_BYTES];
    char statement[NOTICE_TEXT_BYTES];
};

/* Each live connection in turn, then STATUS_END. *position starts at 0. */
int activity_next_connection(struct txn *txn, int *position, struct connection_activity *activity);

struct lock_activity {
    uint64_t session;
    uint64_t table;
    unsigned held; /* a bit for each table_mode */
    unsigned wanted;
    int64_t age;
    int64_t rows_held;
    int64_t rows_taken;
    bool holds_all_rows;
};

/* Appends a struct lock_activity for each table of each transaction. */
int activity_list_locks(struct txn *txn, struct buffer *locks);

struct subscriber_activity {
    uint64_t table;
    struct backlog backlog;
};

/* Appends one of those for each channel cursor. */
int activity_list_subscribers(struct txn *txn, struct buffer *subscribers);

/* ---- Ending ---- */

/* Rolls back the transaction of the connection with this session. From then on that connection's visits,
 * sleeps and commits fail with ERR_ABORTED, until its txn_rollback. */
int ending_impose(struct txn *txn, int64_t session);

/* Whether another has done that to this connection. Costs no visit. */
bool ending_is_pending(const struct txn *txn);

struct ender {
    uint64_t session; /* 0 for nobody */
    uint64_t process;
};

/* Who had ended the transaction, if a txn_rollback has met an ended one since this was last asked. */
struct ender ending_take_ender(struct txn *txn);

/* Gives ERR_ABORTED. */
int ending_report(struct diag *diag, struct ender ender);

#endif
