/* Committed subscriptions: their stored records, and the copies in the shared state. These need the latch. */
#ifndef TXN_CHANGELOG_SUBSCRIPTION_STORE_H
#define TXN_CHANGELOG_SUBSCRIPTION_STORE_H

#include <stdint.h>

#include "storage/tree.h"

struct backend;
struct shared_state;
struct table_state;
struct table_use;
struct write_batch;
struct write_set;

/* NULL if it is not committed. */
struct table_use *subscription_use(struct shared_state *shared, const struct table_state *table, uint64_t id);

/* Makes the shared copies anew. */
int subscription_load_all(struct backend *backend);

/* Likewise for one whose record a leader has written, or with an empty value deleted. */
int subscription_reload(struct backend *backend, struct tree_entry entry);

/* Just before a commit's batch is written: before and after its rows are counted as logged; and for each
 * table that it has logged rows of. These change the shared state at once, so if the commit then fails that
 * must be repaired. */
int subscription_begin_commit(struct backend *backend, struct write_batch *batch, struct write_set *writes);
int subscription_finish_commit(struct backend *backend, struct write_batch *batch, struct write_set *writes);
int subscription_check_limits(struct backend *backend, struct write_batch *batch, struct table_state *table);

#endif
