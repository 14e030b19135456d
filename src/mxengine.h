/* libmxengine: an embeddable SQL engine in which any table is also a queue and a publish/subscribe channel.
 *
 * Results. Every int result is an SQLCODE, unless the call says that it is a count or an index: MX_OK,
 * MX_NO_DATA, or an error number negated. Warnings do not change the result; read them with mx_condition_at.
 * Parameters, columns and conditions count from 0. Text is UTF-8.
 *
 * Errors. A failure is described in the connection's diagnostics, and the connection stays usable. A
 * statement that fails is undone alone, unless mx_transaction_state says otherwise afterwards; a COMMIT that
 * fails rolls back. Each call names the errors that are its own; besides those, any that gives an SQLCODE can
 * give
 *   - MX_MISUSE: a NULL pointer where none is allowed, an index out of range, or a connection that failed to
 *     open. A NULL handle has no diagnostics. Calls with no SQLCODE give 0, false or NULL for such arguments.
 *   - MX_NO_MEMORY: it has the effect of any other failure of that call, and nothing leaks.
 *   - MX_DATABASE_GONE: the database was moved, removed or replaced. Close the connection, and open another.
 *
 * A handle that has been closed or freed must not be used; that cannot be detected.
 *
 * Ownership. The caller owns connections and statements, until mx_close and mx_free. The library keeps no
 * pointer that it is given, unless the call says so. What it returns is its own, to be neither changed nor
 * freed, and lasts as long as the call says, but never longer than its handle.
 *
 * Threads. One thread at a time uses a connection and its statements, and they may move between threads. Only
 * mx_cancel, mx_defer_signal and the calls that take no handle may be made at any time. Any number of
 * connections, in any number of threads and processes, share a directory. A child of fork cannot use its
 * parent's connections, except to close them; it may open its own.
 *
 * The library never prints, exits, aborts or installs a signal handler. It sets Berkeley DB's allocation and
 * file hooks (db_env_set_func_malloc and its like), so the program must not. */
#ifndef MXENGINE_H
#define MXENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

#define MX_OK 0
#define MX_NO_DATA 100
#define MX_CURSOR_CLOSED (-8005)
#define MX_STREAM_TIMEOUT (-8006) /* no failure: the cursor stays open */
#define MX_CANCELLED (-8007)
#define MX_WOULD_WAIT (-8020) /* from mx_try_fetch; no failure: the cursor stays open */
#define MX_DUPLICATE_KEY (-8102)
#define MX_NO_INDICATOR (-8420)
#define MX_LOCK_TIMEOUT (-8551)
#define MX_STREAM_OVERFLOW (-8553)
#define MX_DAMAGED (-8562)
#define MX_DATABASE_GONE (-8565)
#define MX_NO_MEMORY (-8571)
#define MX_TABLE_LOST (-8574)
#define MX_ABORTED (-8606)
#define MX_DEADLOCK (-8616)
#define MX_OUTCOME_UNKNOWN (-8617)
#define MX_MISUSE (-8830)
#define MX_SYNTAX_ERROR (-15001)

typedef struct mx_conn mx_conn; /* one connection: its own transaction and settings */
typedef struct mx_stmt mx_stmt; /* a prepared statement and, for a query, its cursor */

/* The library's version, such as "1.0.0". The string is constant. */
const char *mx_version(void);

/* ---- Connections ---- */

/* Opens the database in `dir`, creating it if the directory is missing or empty. A NULL `dir` is the default
 * database: $MX_DATABASE, else mxengine/default under the user's XDG data directory.
 *
 * `options` is NULL, or "name=value" pairs apart by spaces: any setting of CONTROL QUERY DEFAULT, such as
 * "durability=write timeout=500".
 *
 * Fails with 2050 or 2055 for a bad option, and 8563 or 8564 for a directory that cannot serve. On failure
 * *conn still holds the error and must be closed; it is NULL only when out of memory. */
int mx_open(const char *dir, const char *options, mx_conn **conn);

/* The same, but creates nothing: it fails with 8563 if the directory is missing or holds no database. */
int mx_open_existing(const char *dir, const char *options, mx_conn **conn);

/* Rolls back, frees the connection's statements, and frees it, whatever the result. An error means only that
 * the next mx_open may have to recover. NULL is allowed. */
int mx_close(mx_conn *conn);

/* The absolute path of the database. Valid until mx_close; NULL if mx_open failed. */
const char *mx_directory(const mx_conn *conn);

/* Runs any number of statements, and stops at the first error. Rows are discarded, so a query over a stream
 * or an embedded statement is refused with MX_MISUSE. The statements before the one that failed stand. It can
 * give any error of mx_prepare, mx_execute and mx_fetch. */
int mx_exec(mx_conn *conn, const char *sql);

/* From any thread or a signal handler: the call that is running gives MX_CANCELLED. If none is, the next wait
 * does, unless mx_withdraw_cancel comes first. It never fails a COMMIT or a ROLLBACK. It must not race with
 * mx_close. */
void mx_cancel(mx_conn *conn);

/* Forgets the cancels that no call has answered yet. Only for the thread that uses the connection. */
void mx_withdraw_cancel(mx_conn *conn);

/* For a handler of SIGTSTP, in the thread that uses the connection. A process that stops while it has the
 * database locked stalls all the others. If it has, this gives true, and the signal is raised again as soon
 * as it has not: the handler should return. Otherwise it gives false, and the handler can stop the process
 * now. */
bool mx_defer_signal(mx_conn *conn, int signal_number);

enum mx_activity {
    MX_WORKING,
    MX_AWAITING_ROW,
    MX_AWAITING_LOCK
};

/* Has the connection's calls run `handler` in their own thread: before each sleep, and so also after a signal
 * and twice a second while they wait; and ten times a second while they work. `blocker` is the CONNECTION_ID
 * of one that holds the awaited lock, or 0. If it gives false, the call is cancelled. It holds nobody up, and
 * may use other connections, but of this one only mx_cancel. NULL is none. */
typedef bool mx_wait_fn(void *context, enum mx_activity activity, int64_t blocker);
int mx_set_wait_handler(mx_conn *conn, mx_wait_fn *handler, void *context);

enum mx_transaction_state {
    MX_TRANSACTION_NONE,
    MX_TRANSACTION_AUTOMATIC, /* under autocommit, until the rows that cursors took are acknowledged */
    MX_TRANSACTION_OPEN,      /* until COMMIT or ROLLBACK */
    MX_TRANSACTION_ABORTED    /* undone already; every statement fails until ROLLBACK */
};
enum mx_transaction_state mx_transaction_state(const mx_conn *conn);

/* How many rows the open transaction has taken through embedded statements and subscriptions. */
int64_t mx_rows_taken(const mx_conn *conn);

/* How many taken rows have gone back to their tables, by any rollback, since the connection opened. */
int64_t mx_rows_returned(const mx_conn *conn);

/* Undoes the transaction now. An open one becomes MX_TRANSACTION_ABORTED, so that a COMMIT further down a
 * script cannot acknowledge rows whose processing failed. */
int mx_abort_transaction(mx_conn *conn);

/* ---- Statements ---- */

#define MX_WITH_HOLD 1U /* the cursor outlives COMMIT and ROLLBACK */
#define MX_POLLED 2U    /* see "Event loops" */

/* Compiles one statement; a final semicolon is optional. `flags` is 0 or some of those. The statement keeps
 * the default catalog and schema of this moment, and recompiles itself after DDL. Fails with MX_SYNTAX_ERROR,
 * also for no statement or for two, or with an error in its names or types; *stmt is then NULL. */
int mx_prepare(mx_conn *conn, const char *sql, unsigned flags, mx_stmt **stmt);

/* Runs the statement. For a query it opens the cursor, or opens it again, and takes no row. A change with
 * RETURNING is carried out whole, and under autocommit committed, before its rows are fetched.
 *
 * Fails with 15016 for a parameter that is not bound, with an error of the data such as MX_DUPLICATE_KEY,
 * with MX_ABORTED in an aborted transaction, and if it waits with MX_LOCK_TIMEOUT, MX_CANCELLED or
 * MX_DEADLOCK, which aborts the transaction. After MX_OUTCOME_UNKNOWN, from any call that commits, the commit
 * may or may not stand. */
int mx_execute(mx_stmt *stmt);

/* Moves the cursor: MX_OK with a row, or MX_NO_DATA. On a stream it waits for a row. Under autocommit it
 * acknowledges the rows taken when it reports their end or times out, and sooner under STREAM_COMMIT_ROWS.
 *
 * Fails as mx_execute does, with MX_CURSOR_CLOSED if the cursor is not open, and on a stream with
 * MX_STREAM_TIMEOUT, MX_STREAM_OVERFLOW or MX_TABLE_LOST. Any error but MX_STREAM_TIMEOUT closes the cursor,
 * unless the fetch could not begin: a held cursor outlives MX_ABORTED in an open transaction. */
int mx_fetch(mx_stmt *stmt);

/* As mx_fetch, but gives MX_WOULD_WAIT instead of waiting for a stream, for a row that another holds, or for
 * a lock that the next row of a stream or an embedded statement needs. So it never gives MX_STREAM_TIMEOUT.
 * It can still wait for the disk, for the locks of a query that has neither, and for the locks of a row's
 * remaining matches if the transaction has ended among them. */
int mx_try_fetch(mx_stmt *stmt);

/* For a program that passes rows on. Unless STREAM_COMMIT_ROWS is set, this statement's fetches act as if it
 * were `rows`. Before one of them acknowledges any rows it calls `confirm`, which may be NULL and must not
 * use the connection. If that gives false, the rows go back and the fetch fails with MX_CANCELLED. With
 * a `confirm`, a change with RETURNING is acknowledged in this way too, as a whole, after its last row. */
typedef bool mx_confirm_fn(void *context);
int mx_set_acknowledgement(mx_stmt *stmt, int64_t rows, mx_confirm_fn *confirm, void *context);

/* Under autocommit this acknowledges the rows that the cursor took, and so can fail as a COMMIT does. The
 * cursor is closed even then. Closing a closed cursor does nothing. */
int mx_close_cursor(mx_stmt *stmt);

/* Frees the statement, whatever the result. Under autocommit this rolls back rows that are not acknowledged.
 * It leaves the diagnostics alone unless it fails. NULL is allowed. */
int mx_free(mx_stmt *stmt);

/* Names the statement's cursor, for UPDATE and DELETE ... WHERE CURRENT OF. The name is copied, and is read
 * as SQL reads one: in upper case unless it is in double quotes. Fails with MX_SYNTAX_ERROR if it is no name,
 * and with MX_MISUSE if another statement of the connection has it. */
int mx_set_cursor_name(mx_stmt *stmt, const char *name);

enum mx_statement_kind {
    MX_STATEMENT_OTHER,  /* DDL, transaction control, settings */
    MX_STATEMENT_SELECT, /* any query, also one over an embedded statement */
    MX_STATEMENT_INSERT,
    MX_STATEMENT_UPDATE,
    MX_STATEMENT_DELETE,
    MX_STATEMENT_EXPLAIN, /* a query of one column, a line of the plan to a row */
    MX_STATEMENT_MERGE
};
enum mx_statement_kind mx_statement_kind(const mx_stmt *stmt);

#define MX_STREAMS 1U       /* it reads a stream, so a fetch can wait */
#define MX_TAKES_ROWS 2U    /* it has an embedded DELETE or UPDATE, or reads a subscription */
#define MX_ONE_ROW_EACH 4U  /* it takes rows, and no join can give several for one of them */
#define MX_SUBSCRIBES 8U    /* it reads a subscription, which has one reader at a time */
#define MX_KEEPS_REASON 16U /* its SET ON ROLLBACK has ROLLBACK_REASON */
#define MX_SETS_SESSION 32U /* it changes only a setting of the connection, as SET and CONTROL do */
#define MX_LOCKS_ROWS 64U   /* its fetches lock the rows that they read */
unsigned mx_statement_traits(const mx_stmt *stmt);

/* A count: how many more rows the FIRST or LIMIT of an open cursor allows. -1 if it has none. */
int64_t mx_rows_allowed(const mx_stmt *stmt);

/* Rows that the last statement changed. */
int64_t mx_row_count(const mx_conn *conn);

/* The greatest SYSKEY that the connection's last commit gave to a row, or 0 if it gave none. A transaction
 * that changed nothing does not count. */
int64_t mx_last_syskey(const mx_conn *conn);

/* ---- Event loops ---- */

/* Gives a descriptor that poll, select and epoll report readable while one of the connection's open stream
 * cursors may have a row. It stays readable until mx_try_fetch or mx_try_fetch_rows has given MX_WOULD_WAIT
 * for each of them. While one is open it also becomes readable twice a second, to find the rows of processes
 * that have died.
 *
 * The connection owns it, gives the same one each time, and closes it in mx_close. Never read or close it. */
int mx_poll_descriptor(mx_conn *conn, int *descriptor);

/* A statement that is prepared with MX_POLLED is for a loop that leaves its fetches to another thread. For it
 * mx_try_fetch acts as mx_fetch does, with its lock waits, deadlocks and timeouts, but gives MX_WOULD_WAIT in
 * place of sleeping for a stream, or when a sleep for a held row is cancelled. The descriptor speaks of it
 * only from then until its next fetch, or until this call, which is for a program that no longer waits. */
int mx_stop_waiting(mx_stmt *stmt);

/* ---- Servers ---- */

/* Gives a new connection over to a server's client, for good. A NULL `user` is the database's owner.
 * Otherwise the client has proved that it knows the password of `verifier`, which is from
 * INFORMATION_SCHEMA.USERS, and it gets that user's privileges; 1008 if the two do not go together.
 *
 * Its SQL then reaches no file, AUTOCOMMIT is off, a call's column is named after the function, and
 * mx_setting knows PostgreSQL's parameters. Its waits use no processor time, and in return some other
 * connection must call mx_look_after three or four times a second, which finds the rows of processes that
 * have died. */
int mx_serve(mx_conn *conn, const char *user, const char *verifier);
int mx_look_after(mx_conn *conn);

/* ---- Replicas ----
 *
 * For a server that keeps several databases alike by a consensus of its own. Commits leave the leader as
 * pieces, which the server orders, and gives to every other replica once a majority has them on disk.
 *
 * Opens a database as a replica that follows, and makes it one for good: no other process can write to it.
 * This must be the process's first connection to it, and the last to be closed. It has at least what was
 * saved, and nothing that was not confirmed. If `dir`/replacement holds a backup, that takes its place first.
 * Fails as mx_open does, and with 8563 if another server has it, or it has an archive. */
int mx_replica_open(const char *dir, const char *options, mx_conn **conn);

/* Applies the next piece. One that the replica has is passed over, and one after a gap is MX_DAMAGED. */
int mx_replica_apply(mx_conn *conn, const void *piece, size_t size);

/* Saves what has been confirmed from a power cut. Only then may the server forget those pieces. */
int mx_replica_save(mx_conn *conn);

/* Makes it the leader, once every piece has been applied. It first rolls back what the last leader's clients
 * held, and waits for that to be confirmed. It writes to the eventfd `signal` when a piece is waited for. */
int mx_replica_lead(mx_conn *conn, int signal);

enum {
    MX_MOST_NODES = 9,
    MX_ADDRESS_SIZE = 264
};

enum mx_node_role {
    MX_NODE_UNREACHABLE,
    MX_NODE_JOINING,
    MX_NODE_FOLLOWER,
    MX_NODE_CANDIDATE,
    MX_NODE_LEADER
};

typedef struct mx_node {
    char address[MX_ADDRESS_SIZE];
    char serves[MX_ADDRESS_SIZE]; /* where its clients connect, or "" */
    enum mx_node_role role;
    bool is_this;
    int64_t lag; /* in entries of the server's log; these two are -1 if they are not known */
    int64_t commit;
    int64_t contact; /* when it was last heard of, in microseconds of CLOCK_MONOTONIC; or 0 */
} mx_node;

/* Sets what INFORMATION_SCHEMA.NODES shows, and which leader an error names. */
int mx_replica_show(mx_conn *conn, const mx_node *nodes, int count);

/* One other thread may make the rest of these calls at any time. They wait for no connection, and leave the
 * diagnostics alone. */

typedef struct mx_piece {
    const void *bytes; /* valid until the next is read */
    size_t size;
    int64_t commit; /* the last that is in it, or 0 if it is a part of a large one */
} mx_piece;

/* The leader's next piece, or MX_NO_DATA. After an error it must be deposed. */
int mx_replica_read(mx_conn *conn, mx_piece *piece);

/* A majority has the commits up to this one, which can now be acknowledged and shown. No other replica will
 * lead before `lease_until`, a time like `contact`; after that, queries wait for the next call. */
void mx_replica_confirm(mx_conn *conn, int64_t commit, int64_t lease_until);

/* Commits that are not confirmed give MX_OUTCOME_UNKNOWN, and all else 8569, until it is opened again. */
void mx_replica_depose(mx_conn *conn);

/* The last commit that has been confirmed or applied; 0 for an empty database. */
int64_t mx_replica_commit(const mx_conn *conn);

/* ---- Types ---- */

enum mx_type_kind {
    MX_TYPE_NULL, /* a bare NULL */
    MX_TYPE_BOOLEAN,
    MX_TYPE_SMALLINT,
    MX_TYPE_INTEGER,
    MX_TYPE_LARGEINT,
    MX_TYPE_NUMERIC,
    MX_TYPE_DECIMAL,
    MX_TYPE_REAL,
    MX_TYPE_DOUBLE,
    MX_TYPE_CHAR,
    MX_TYPE_VARCHAR,
    MX_TYPE_BLOB, /* BYTEA too */
    MX_TYPE_DATE,
    MX_TYPE_TIME,
    MX_TYPE_TIMESTAMP,
    MX_TYPE_INTERVAL,
    MX_TYPE_TIMESTAMPTZ,
    MX_TYPE_JSON,
    MX_TYPE_UUID
};

enum mx_field {
    MX_YEAR,
    MX_MONTH,
    MX_DAY,
    MX_HOUR,
    MX_MINUTE,
    MX_SECOND
};

/* Only the library makes these, so later versions may add members at the end. */
typedef struct mx_type {
    enum mx_type_kind kind;
    const char *sql; /* as DDL spells it */
    int precision;   /* exact numbers: digits in all; INTERVAL: digits of the leading field */
    int scale;       /* digits after the point, of a number or of seconds */
    int length;      /* CHAR and VARCHAR: characters; 0 for TEXT */
    bool is_unsigned;
    bool nullable;
    enum mx_field first_field; /* INTERVAL */
    enum mx_field last_field;
    bool scale_varies; /* NUMERIC with no precision: each value has its own scale, and `scale` is the most */
} mx_type;

/* ---- Parameters ----
 *
 * Parameters are ?, ?name or :name, numbered in order of first appearance; a repeated name is one parameter.
 * $1 is parameter 0.
 * A bound value is copied, converts to the parameter's type, and lasts until it is bound again. A cursor
 * keeps the values that it was opened with.
 *
 * A value that does not convert fails the bind, with 15015 or with the conversion's own error such as 8402 or
 * 8411, and leaves the parameter unbound. Lengths are in bytes; with a length of 0 the pointer may be NULL,
 * and the value is empty. */

/* For a program whose values have types of their own: compiles the statement for a kind for each parameter,
 * so that each counts as a literal of that kind would. MX_TYPE_NULL, or a kind of string, leaves one to the
 * type of its place; and if the statement does not compile so, all are left to theirs. Unless the kinds are
 * as before, it closes the cursor and unbinds the parameters. MX_TYPE_INTERVAL is of days and seconds. */
int mx_expect_params(mx_stmt *stmt, const enum mx_type_kind *kinds, int count);

int mx_bind_null(mx_stmt *stmt, int param);
int mx_bind_int64(mx_stmt *stmt, int param, int64_t value);
int mx_bind_double(mx_stmt *stmt, int param, double value);
int mx_bind_text(mx_stmt *stmt, int param, const char *text, size_t length);
int mx_bind_blob(mx_stmt *stmt, int param, const void *bytes, size_t length);

/* Names and types, here and of columns, are valid until the statement is executed again or freed. */
int mx_param_count(const mx_stmt *stmt);                   /* a count */
const char *mx_param_name(const mx_stmt *stmt, int param); /* without its ? or :, and NULL for a bare ? */
int mx_param_index(const mx_stmt *stmt, const char *name); /* an index, or -1; case matters */
const mx_type *mx_param_type(const mx_stmt *stmt, int param);

/* ---- Columns ---- */

/* A count: 0 unless the statement returns rows. Known after mx_prepare. */
int mx_column_count(const mx_stmt *stmt);

/* NULL for a bad index. A regular identifier is in upper case; an expression without a name is "(EXPR)". */
const char *mx_column_name(const mx_stmt *stmt, int column);
const char *mx_column_heading(const mx_stmt *stmt, int column); /* its HEADING, else its name */
const mx_type *mx_column_type(const mx_stmt *stmt, int column);

/* A getter that cannot deliver returns 0, false or NULL and sets the diagnostics: 8013 with no row, MX_MISUSE
 * for a bad index, 8411 for an overflow, 4035 for the wrong type, or MX_NO_MEMORY. One that can leaves them
 * alone. Text and bytes are valid until the statement is fetched or executed again. */
bool mx_column_is_null(mx_stmt *stmt, int column);

/* A number, or 0 for NULL. The first drops any fraction, and takes a BOOLEAN too. */
int64_t mx_column_int64(mx_stmt *stmt, int column);
double mx_column_double(mx_stmt *stmt, int column);

/* Any type as NUL-terminated text, or NULL for SQL NULL. `length` may be NULL.
 * Exact numbers are in plain notation at their scale (0.50), or without trailing zeros if that varies. Floats
 * are in the shortest form that reads back the same, datetimes in ISO form, and CHAR has its padding. */
const char *mx_column_text(mx_stmt *stmt, int column, size_t *length);

/* The bytes of a BLOB, which mx_column_text gives in hexadecimal, or of a string; NULL for SQL NULL, but not
 * for an empty value. `length` may be NULL. */
const void *mx_column_blob(mx_stmt *stmt, int column, size_t *length);

/* ---- Rowsets: many rows in one call ---- */

enum mx_array_kind {
    MX_ARRAY_NONE,   /* the parameter keeps the value that is bound to it, or the column is not wanted */
    MX_ARRAY_INT32,  /* values is an array of int32_t */
    MX_ARRAY_INT64,  /* of int64_t */
    MX_ARRAY_DOUBLE, /* of double */
    MX_ARRAY_TEXT,   /* of const char *; without `lengths`, each ends at its NUL */
    MX_ARRAY_BLOB    /* of const void *; it needs `lengths` */
};

/* The values of one parameter or column, with an element for each row. The caller owns the arrays. Values
 * convert as they do in mx_bind_* and mx_column_*. */
typedef struct mx_array {
    enum mx_array_kind kind;
    void *values;
    size_t *lengths; /* in bytes, for TEXT and BLOB; or NULL */
    bool *is_null;   /* or NULL, and then fetching an SQL NULL is the error MX_NO_INDICATOR */
} mx_array;

/* Runs an INSERT, UPDATE or DELETE without RETURNING once for each of `row_count` rows, in order, as one
 * statement: if any fails, all are undone, and the error's condition gives the row. There is an array for
 * each parameter, which is only read. The last row's values stay bound. mx_row_count gives the total. Fails
 * as the binds and mx_execute do, and with MX_MISUSE for any other statement. */
int mx_execute_rows(mx_stmt *stmt, const mx_array *params, int param_count, int row_count);

/* One fetch of up to `capacity` rows, into an array for each column. On a stream it waits for the first row,
 * and adds those that are there. MX_OK with at least one row; otherwise as mx_fetch, and *row_count is 0. If
 * it fails, every row that it took goes back. Text and bytes belong to the statement, until its next fetch.
 * Afterwards the cursor is on no row, unless `capacity` is 1. */
int mx_fetch_rows(mx_stmt *stmt, const mx_array *columns, int column_count, int capacity, int *row_count);

/* The same, but it waits no more than mx_try_fetch does. */
int mx_try_fetch_rows(mx_stmt *stmt, const mx_array *columns, int column_count, int capacity, int *row_count);

/* ---- Diagnostics ----
 *
 * They describe the last call that gave an SQLCODE, or the last getter that failed, and are valid until the
 * next such call on the connection or its statements. An error, if there is one, is condition 0; warnings
 * follow. */

/* Only the library makes these, so later versions may add members at the end. */
typedef struct mx_condition {
    int code; /* the error number negated, or the warning's number */
    const char *sqlstate;
    const char *message;
    int offset; /* the place in the SQL text, in bytes; -1 if there is none */
    int length;

    /* What an error concerns, as stored, with no quotes; NULL where that is not known. For a foreign key the
     * table is the one that refers, and for a CHECK OPTION it is the view. */
    const char *catalog;
    const char *schema;
    const char *table;
    const char *column;
    const char *constraint;
    int row; /* of a rowset, from 0; else -1 */
} mx_condition;

int mx_condition_count(const mx_conn *conn);                         /* a count */
const mx_condition *mx_condition_at(const mx_conn *conn, int index); /* NULL for a bad index */

/* Of condition 0. With no condition: "00000", or "02000" after MX_NO_DATA, and "". For a NULL connection they
 * tell of MX_NO_MEMORY, as mx_open would have. */
const char *mx_sqlstate(const mx_conn *conn);
const char *mx_error_message(const mx_conn *conn);

/* What an error number, of either sign, means in general, and its SQLSTATE as an error and as a warning
 * (either array may be NULL). The string is constant; NULL if there is no such number. */
const char *mx_error_summary(int number, char error_state[6], char warning_state[6]);

/* ---- Maintenance ----
 *
 * These, and the statement VACUUM, run while other connections go on working, and stop for mx_cancel. Their
 * callbacks run in the calling thread, at moments when they hold nobody up. A callback may use other
 * connections, but of this one only mx_cancel. What it is given is valid until it returns. */

/* Makes `dir` a copy of the database as it was at some moment of the call, and syncs it. The copy has what
 * was committed by then; rows that were held are in it as after a crash. `dir` must be empty, or be missing
 * from a directory that exists, and must not lie in the database; otherwise the call fails with 8563. A
 * backup that fails removes what it wrote, and what a killed one leaves cannot be opened. */
int mx_backup(mx_conn *conn, const char *dir);

/* Verifies pages, rows, indexes and constraints, and changes nothing. It calls `callback`, which may be NULL,
 * for each fault, and then fails with MX_DAMAGED if there was any. Fails with 8603 inside a transaction. */
typedef void mx_fault_fn(void *context, const mx_condition *fault);
int mx_check(mx_conn *conn, mx_fault_fn *callback, void *context);

/* Has those tasks call `callback` often, with what they are doing, in words, and about how much of that is
 * done, from 0 to 1. A task that has begun makes a last call with a NULL `activity`, however it ends. The
 * connection keeps both pointers until the next mx_set_progress; a NULL `callback` is none. */
typedef void mx_progress_fn(void *context, const char *activity, double fraction);
int mx_set_progress(mx_conn *conn, mx_progress_fn *callback, void *context);

typedef struct mx_restore_request {
    const char *backup;
    const char *archive; /* of the database that was backed up, or NULL */
    const char *until;   /* the last commit's number, or a time in UTC; NULL for all that the archive has */
    mx_progress_fn *progress; /* or NULL */
    void *context;

    /* Set by a restore that succeeds: its last commit, and when that or the backup was made, in UTC, or "".
     */
    int64_t commit;
    char time[32];
} mx_restore_request;

/* Makes `dir` a database of a backup and the archived commits after it, and opens that as mx_open would.
 * `dir` is as for mx_backup. A gap in the archive gives MX_DAMAGED, and a moment that cannot be reached 8563.
 */
int mx_restore(const char *dir, mx_restore_request *request, mx_conn **conn);

/* ---- Settings and words ----
 *
 * The lists give constant strings in upper case, and NULL past their last. */

const char *mx_setting_name(int index);

/* The value of a setting of CONTROL QUERY DEFAULT, or NULL if there is no such setting; valid until a setting
 * changes. *is_default is false if a statement has set it; the pointer may be NULL. CATALOG and SCHEMA give
 * the name as it is stored, with no quotes. */
const char *mx_setting(const mx_conn *conn, const char *name, bool *is_default);

const char *mx_keyword(int index, bool *is_reserved); /* the pointer may be NULL */
const char *mx_function_name(int index);

/* ---- Finding where a statement ends ---- */

enum mx_split_state {
    MX_SPLIT_EMPTY,     /* only blanks and complete comments so far */
    MX_SPLIT_STATEMENT, /* inside a statement */
    MX_SPLIT_QUOTE,     /* inside a string or a delimited name */
    MX_SPLIT_COMMENT,   /* inside a bracketed comment */
    MX_SPLIT_COMPLETE   /* a semicolon ended the statement */
};

/* Zero it before each statement. */
typedef struct mx_split {
    size_t start;  /* of the statement's first token, once it has one */
    size_t end;    /* how far the text has been read: just past the semicolon, when complete */
    unsigned mode; /* these two are the library's own */
    unsigned mark;
} mx_split;

/* Looks for the semicolon that ends the first statement of `text`: one that is in no quotes, comment or body,
 * as mxci(1) describes them. If there is none yet, append more text and call again with the same `split`,
 * which goes on where it stopped. With a NULL pointer it gives MX_SPLIT_EMPTY. */
enum mx_split_state mx_split_statement(const char *text, size_t length, mx_split *split);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
