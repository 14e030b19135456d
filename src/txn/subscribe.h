/* Creating, locking, dropping, restarting and restoring subscriptions. Each takes effect when the transaction
 * commits. */
#ifndef TXN_SUBSCRIBE_H
#define TXN_SUBSCRIBE_H

#include <stdbool.h>

#include "txn/changelog/change_log.h"

struct layout;
struct subscriber;
struct subscription;
struct value;
struct txn;

/* Its limit is the connection's subscription_limit. It keeps what its own transaction writes too; but in a
 * restore, only what that writes afterwards. */
int subscription_create(struct txn *txn, const struct subscription *subscription, int64_t retention,
                        bool is_restored);

/* For SERIALIZABLE: keeps other transactions from moving it until this one ends. */
int subscription_lock(struct txn *txn, const struct subscription *subscription);

/* Waits for the transaction that has read from it. Its readers end when this one commits. */
int subscription_drop(struct txn *txn, const struct subscription *subscription);

struct restart_place {
    enum {
        RESTART_WITH_COMMIT,
        RESTART_AT_TIME,
        RESTART_AT_END
    } kind;
    int64_t value;
};

/* Waits as a drop does, and moves it to the first commit at or after the place. */
int subscription_restart(struct txn *txn, const struct subscription *subscription,
                         struct restart_place place);

/* Gives `read` a subscriber for all that the subscription keeps, read or not. STATUS_END from it is no
 * failure. */
typedef int kept_log_fn(void *context, struct subscriber *subscriber);
int subscription_read_kept(struct txn *txn, const struct subscription *subscription, kept_log_fn *read,
                           void *context);

struct restored_entry {
    enum log_kind log;
    enum log_action action;
    uint64_t commit; /* 0 for the restore's own, and then its time too */
    int64_t time;
    const struct value *values;     /* the columns, and any SYSKEY, which is not provisional */
    const struct value *old_values; /* of an update in LOG_CHANGES */
};

/* For a restore: adds to a table's log, and not to the table. The caller holds TABLE_WRITE. */
int subscription_restore_entry(struct txn *txn, const struct layout *layout,
                               const struct restored_entry *restored);

#endif
