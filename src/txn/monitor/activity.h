/* What the monitoring views show: tables, connections, locks and subscribers. It is of the present,
 * whatever the reader's transaction sees. */
#ifndef TXN_MONITOR_ACTIVITY_H
#define TXN_MONITOR_ACTIVITY_H

#include <limits.h>

#include "base/buffer.h"
#include "txn/changelog/subscription.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/status.h"
#include "txn/table/layout.h"

struct backend;
struct buffer;
struct layout;
struct locker;
struct arena;

/* Clears away the dead, so that what follows does not count them. */
int activity_refresh(struct backend *backend);

struct table_activity {
    int64_t rows; /* committed; exact */
    int64_t rows_held;
    int64_t consumers;
    int64_t oldest_age; /* as oldest_row_age gives it */
    int64_t consumers_waiting;
    int64_t subscribers;
    struct table_counts counts;
    int64_t bytes;
};

/* The first call for a table reads it through. STATUS_END if it has been dropped. */
int activity_of_table(struct locker *locker, const struct layout *layout, struct table_activity *activity);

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
    char program[STATUS_PROGRAM_BYTES];
    char statement[STATUS_TEXT_BYTES];
};

/* Each live connection in turn, then STATUS_END. *position starts at 0. */
int activity_next_connection(struct backend *backend, int *position, struct connection_activity *activity);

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
int activity_list_locks(struct backend *backend, struct buffer *locks);

struct held_row_activity {
    uint64_t session;
    uint64_t table;
    int64_t age;
    struct record record; /* as last committed */
};

/* Appends one of those for each listed row of a slot's (lock/held_rows.h), with its bytes in `arena`.
 * STATUS_END past the last slot. */
int activity_list_held_rows(struct backend *backend, int slot, struct arena *arena, struct buffer *rows);

struct subscriber_activity {
    uint64_t table;
    struct backlog backlog;
};

/* Appends one of those for each channel cursor. */
int activity_list_subscribers(struct backend *backend, struct buffer *subscribers);

struct database_activity {
    uint64_t last_commit;
    char archive[PATH_MAX]; /* or "" */
    bool archive_is_behind;
};

int activity_of_database(struct backend *backend, struct database_activity *activity);

/* Appends an mx_node for each node of the cluster, if the database is a replica. */
int activity_list_nodes(struct backend *backend, struct buffer *list);

#endif
