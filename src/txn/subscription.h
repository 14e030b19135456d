/* Subscriptions: places in a table's change log that are stored, so that the log is kept with nobody reading.
 * What a transaction does to one is in its write set, and takes effect when it commits. */
#ifndef TXN_SUBSCRIPTION_H
#define TXN_SUBSCRIPTION_H

#include "txn/layout.h"

struct txn;

struct subscription {
    const struct layout *layout; /* of its table */
    uint64_t id;
    const char *name; /* for messages */
};

/* Its limit is the connection's subscription_limit. It keeps what its own transaction writes too; but in a
 * restore, only what that writes afterwards. */
int subscription_create(struct txn *txn, const struct subscription *subscription, bool is_restored);

/* For SERIALIZABLE: keeps other transactions from moving it until this one ends. */
int subscription_lock(struct txn *txn, const struct subscription *subscription);

/* Waits for the transaction that has read from it. Its readers end when this one commits. */
int subscription_drop(struct txn *txn, const struct subscription *subscription);

/* For a restore: adds a row to the table's log, and not to the table. `values` has the columns and then any
 * SYSKEY, which is not provisional. The caller holds TABLE_WRITE. */
int subscription_restore_row(struct txn *txn, const struct layout *layout, const struct value *values);

#define DEFAULT_CHANNEL_LIMIT (UINT64_C(1) << 30)
#define NO_BACKLOG_LIMIT ((uint64_t)INT64_MAX)

/* How far behind a subscription or a subscriber is. */
struct backlog {
    uint64_t rows;
    uint64_t bytes;
    uint64_t limit; /* in bytes, or NO_BACKLOG_LIMIT */
    bool has_overflowed;
    uint64_t session; /* of the connection that reads it, or 0 */
};

/* As last committed, or as of a frozen transaction's moment. STATUS_END if its creation has not committed. */
int subscription_backlog(struct txn *txn, const struct subscription *subscription, struct backlog *backlog);

/* ERR_STREAM_OVERFLOW, for one that has passed its limit. */
int subscription_overflowed(struct txn *txn, const struct subscription *subscription, uint64_t limit);

#endif
