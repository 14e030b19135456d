/* Following a row whose table key an UPDATE has changed.
 *
 * A statement finds a row in its snapshot and locks it later, by which time the row may have another key, and
 * another row may have its old one. So each move is recorded under both keys: in the write set until it
 * commits, and then beside the saved versions of every snapshot of the table. */
#ifndef TXN_MOVES_H
#define TXN_MOVES_H

#include "txn/state.h"

/* Records that the present step moves a row. */
int moves_record(struct txn *txn, const struct layout *layout, struct slice from, struct slice to);

/* The rest need a visit. This one saves one of those records for the table's snapshots, during a commit. */
int moves_save(struct txn *txn, struct table_state *table, uint64_t commit, const struct write_entry *entry);

/* Makes `key` the key that its row has now, and brings `point` up to the present. STATUS_END if another row
 * has moved into its place. A key that is deleted and inserted again counts as the same row. */
int moves_follow(struct txn *txn, const struct table_state *table, struct read_point *point,
                 struct buffer *key);

/* Makes `key` the key that its row had before this transaction moved it. STATUS_END if the transaction
 * inserted the row in the place of one that it had moved. */
int moves_trace_back(struct txn *txn, uint64_t table, struct buffer *key);

#endif
