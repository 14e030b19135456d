/* A table's ring: the keys of the rows lately written or released, kept while the table has consumers. It
 * tells a consumer what happened behind it, and decides whom to wake. Everything here needs a visit. */
#ifndef TXN_RING_H
#define TXN_RING_H

#include "base/buffer.h"
#include "txn/board.h"

/* With no ring to be had the table goes without, and each push overtakes every reader. */
int ring_attach(struct link *link, struct table_state *table);
void ring_detach(struct board *board, struct table_state *table);

/* A vacancy is an entry that has left a tree which some consumer groups rows by. */
bool ring_wants_vacancies(struct board *board, const struct table_state *table, uint64_t tree);
void ring_push_vacancy(struct board *board, struct table_state *table, uint64_t tree, struct slice key);

static inline void ring_push(struct board *board, struct table_state *table, struct slice key)
{
    ring_push_vacancy(board, table, 0, key);
}

/* Says that any row may have changed. */
void ring_overtake(struct table_state *table);

static inline bool ring_has_overtaken(const struct table_state *table, uint64_t position)
{
    return position < table->ring_tail;
}

/* Reads the key at a position that is before the head and not overtaken, and moves the position on. The tree
 * is 0 if the key is a row's. */
int ring_read(const struct board *board, const struct table_state *table, uint64_t *position,
              struct buffer *key, uint64_t *vacated_tree);

/* The waiting consumer that has seen least, if there is one that has not seen everything. */
struct claim *ring_hindmost_waiter(struct board *board, const struct table_state *table);

/* The one that the next row will wake, if any waits. */
struct claim *ring_next_waiter(struct board *board, const struct table_state *table);

/* Wakes up to `count` waiting consumers, and hands each a baton. */
void ring_wake_consumers(struct link *link, struct table_state *table, uint64_t count);

#endif
