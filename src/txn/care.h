/* Looking after the store while others use it. These are called between transactions, and give way to
 * txn_cancel. */
#ifndef TXN_CARE_H
#define TXN_CARE_H

#include "base/buffer.h"
#include "base/observer.h"

struct txn;

int care_back_up(struct txn *txn, const char *directory, struct observer *observer);

/* These give back the space that trees no longer need. One that is dropped meanwhile is passed over. */
int care_vacuum_tree(struct txn *txn, uint64_t tree, struct observer *observer);
int care_vacuum_own_trees(struct txn *txn, struct observer *observer);

/* As tree_verify. */
int care_verify_tree(struct txn *txn, uint64_t tree, const char *owner, struct observer *observer);

/* Verifies the engine's own trees, and that every file belongs to a tree. STATUS_END if the damage is such
 * that no other tree can be found. */
int care_verify_own_trees(struct txn *txn, struct observer *observer, bool *catalog_is_whole);

/* Replaces `trees` with the ids of the tables' and indexes' trees, in order, as an array of uint64_t. They
 * are those of the catalog at *schema_version. */
int care_list_trees(struct txn *txn, struct buffer *trees, uint64_t *schema_version);

#endif
