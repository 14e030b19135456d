/* Following a row whose table key an UPDATE has changed.
 *
 * A statement finds a row in its snapshot and locks it later, by which time the row may have another key, and
 * another row may have its old one. So each move is recorded under both keys: in the write set until it
 * commits, and then in TREE_MOVES, for as long as the table has an older snapshot. */
#ifndef TXN_MVCC_KEY_MOVES_H
#define TXN_MVCC_KEY_MOVES_H

#include <stdint.h>

#include "base/bytes.h"

struct buffer;
struct layout;
struct read_point;
struct stage;
struct table_state;
struct write_batch;
struct write_entry;

/* Records that the present step moves a row. */
int moves_record(struct stage *stage, const struct layout *layout, struct slice from, struct slice to);

/* Adds one of those records to the batch of its commit. */
int moves_add_to_batch(struct stage *stage, struct write_batch *batch, uint64_t table,
                       const struct write_entry *entry);

/* ---- Under the latch ---- */

/* Makes `key` the key that its row has now, and brings `point` up to the present. STATUS_END if another row
 * has moved into its place. A key that is deleted and inserted again counts as the same row. */
int moves_follow(struct stage *stage, const struct table_state *table, struct read_point *point,
                 struct buffer *key);

/* Makes `key` the key that its row had before this transaction moved it. STATUS_END if the transaction
 * inserted the row in the place of one that it had moved. */
int moves_trace_back(struct stage *stage, uint64_t table, struct buffer *key);

#endif
