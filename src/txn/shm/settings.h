/* The settings of a connection that its transactions obey. */
#ifndef TXN_SHM_SETTINGS_H
#define TXN_SHM_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "mxengine.h"
#include "txn/table/layout.h"

struct table_timeout {
    uint64_t table;
    int64_t timeout;
};

/* Evaluates the SQL of computed indexes, which a transaction cannot. It needs nothing but the layout, and may
 * be called under the latch. *parts is a value for each of the key's, good until the next call; or NULL if
 * the row does not meet its condition. */
struct key_evaluator {
    int (*evaluate)(struct key_evaluator *evaluator, const struct layout *layout, int key,
                    const struct value *row, const struct value **parts);
};

/* The connection owns these and may change them between steps. Times are microseconds, or FOREVER. */
struct txn_settings {
    bool sync; /* a commit returns only once it is on disk */
    int64_t lock_timeout;
    int64_t hold_timeout;
    int table_timeout_count;
    struct table_timeout *table_timeouts;
    uint64_t backlog_limit;      /* bytes that a cursor on a channel may fall behind */
    uint64_t subscription_limit; /* likewise for a new subscription, or NO_BACKLOG_LIMIT */
    uint64_t restored_commits;   /* a restore may give its rows commit numbers up to this */
    size_t cache_bytes;
    size_t memtable_bytes;
    bool must_exist;      /* txn_open creates no database */
    bool hosts_replica;   /* it opens the database as mx_replica_open does */
    char application[64]; /* shown in place of the program's name, unless it is empty */
    bool is_looked_after; /* another connection of the process looks for the dead, so this one sleeps long */

    struct key_evaluator *evaluator;
    mx_wait_fn *wait_handler; /* or NULL */
    void *wait_context;
};

#endif
