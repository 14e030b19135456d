/* What DDL needs from a transaction. All of it is undone with the step or the transaction that did it.
 *
 * The catalog is the table with id CATALOG_TABLE, read and written as any other. One transaction at a time
 * changes it: the one that has called schema_begin_change. */
#ifndef TXN_SCHEMA_H
#define TXN_SCHEMA_H

#include <stdint.h>

#include "base/bytes.h"

struct layout;
struct record;
struct value;
struct txn;

/* A number that differs whenever the catalog, as this transaction sees it, does. Needs no latch. */
uint64_t txn_schema_version(struct txn *txn);

/* Waits until no other transaction is changing the catalog. Read the catalog afterwards. */
int schema_begin_change(struct txn *txn);

/* An id that was never used. As that of a tree, it names an empty one. */
int schema_new_id(struct txn *txn, uint64_t *id);

/* One of a table's trees is removed once the transaction has committed, and no snapshot from before then is
 * left. */
int schema_drop_tree(struct txn *txn, uint64_t table, uint64_t tree);

/* Before CREATE INDEX and the like: waits for the table's writers, and keeps new ones out. */
int schema_share_table(struct txn *txn, const struct layout *layout);

/* Before DROP TABLE and ALTER TABLE: the same, and for those who only hold rows too. */
int schema_lock_table(struct txn *txn, const struct layout *layout);

/* These visit a locked table's rows: as the earlier steps have left them, and as those that they changed are
 * committed. The second visitor must not write. */
typedef int row_visitor(void *context, const struct record *record);
int schema_visit_rows(struct txn *txn, const struct layout *layout, row_visitor *visit, void *context);
int schema_visit_replaced_rows(struct txn *txn, const struct layout *layout, row_visitor *visit,
                               void *context);

/* Fills the new, empty index keys[key] from a frozen table. ERR_INDEX_NOT_UNIQUE if it has duplicates. */
int schema_fill_index(struct txn *txn, const struct layout *layout, int key);

/* Replaces a row of a table that schema_lock_table has locked with one whose keys are all the same, and
 * publishes nothing. */
int schema_rewrite_row(struct txn *txn, const struct layout *layout, struct slice key,
                       const struct value *values);

#endif
