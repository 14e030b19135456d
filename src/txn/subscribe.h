/* Creating, locking, dropping and restoring subscriptions. Each takes effect when the transaction commits. */
#ifndef TXN_SUBSCRIBE_H
#define TXN_SUBSCRIBE_H

#include <stdbool.h>

struct layout;
struct subscription;
struct value;
struct txn;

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

#endif
