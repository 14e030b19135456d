/* Where a connection's transactions begin and end.
 *
 * Under autocommit, a transaction lasts while any cursor has rows that are not acknowledged, and otherwise
 * ends with its statement. An open transaction lasts until COMMIT or ROLLBACK. */
#ifndef SESSION_TRANSACTION_H
#define SESSION_TRANSACTION_H

#include "mxengine.h"
#include "session/settings.h"
#include "txn/shm/remote_abort.h"

struct transaction_modes {
    enum isolation isolation;
    bool is_read_only;
};

struct savepoint;

struct transaction {
    bool autocommit;
    bool autobegin;
    bool is_open;
    bool was_begun; /* by BEGIN WORK, rather than by a statement with autocommit off */
    bool is_aborted;
    bool is_frozen;
    bool has_worked;                /* a step has begun */
    struct aborter aborter;         /* who aborted it, if another connection did */
    struct transaction_modes modes; /* of this transaction, or else of the next */
    bool modes_are_unused;          /* SET TRANSACTION has given them, and nothing has begun since */
    int64_t rows_taken;
    struct savepoint *savepoints; /* newest first */
};

enum mx_transaction_state transaction_state(const mx_conn *conn);
bool transaction_is_read_only(const mx_conn *conn);
void transaction_free(struct transaction *transaction);

/* Before a statement that reads: sees to it that the transaction is as isolated as it asked to be, and says
 * whether that takes table locks. One that is READ ONLY needs none, since it reads a single snapshot. */
int transaction_isolate(mx_conn *conn, bool *locks_tables);

/* An error if the transaction has been aborted. */
int transaction_check(mx_conn *conn);

/* Before a statement or a fetch that uses the database: begins a step, and a transaction if need be. */
int transaction_begin_step(mx_conn *conn, bool writes);

/* After work that succeeded: commits if the transaction is automatic and waits for no acknowledgement. */
int transaction_end_work(mx_conn *conn);

/* After work that failed with `status`, which is returned: undoes it from `step` on. */
int transaction_fail_work(mx_conn *conn, uint64_t step, int status);

/* A cursor has gone without acknowledging its rows: rolls back if the transaction is automatic. */
void transaction_abandon_rows(mx_conn *conn);

int transaction_begin(mx_conn *conn);
int transaction_commit(mx_conn *conn);
void transaction_rollback(mx_conn *conn);

/* Undoes all its work. An open one then stays aborted until COMMIT or ROLLBACK. Gives the connection that had
 * aborted it from outside, if one had. */
struct aborter transaction_abort(mx_conn *conn);

int savepoint_make(mx_conn *conn, const char *name);
int savepoint_release(mx_conn *conn, const char *name);
int savepoint_roll_back(mx_conn *conn, const char *name);

/* Releases a savepoint that makes several steps fail as one, after going back to it if `status` is an error.
 * Gives the outcome. */
int savepoint_end_guard(mx_conn *conn, const char *name, int status);

#endif
