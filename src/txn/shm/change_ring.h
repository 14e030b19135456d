/* A table's change ring holds the keys of the rows lately written or released, for as long as the table
 * has consumers. It tells a consumer what has happened behind its scan, and it decides which consumer a
 * commit wakes. Everything here needs the latch. */
#ifndef TXN_SHM_CHANGE_RING_H
#define TXN_SHM_CHANGE_RING_H

#include "base/buffer.h"
#include "txn/shm/shared_state.h"

struct buffer;
struct store;

/* With no ring to be had the table goes without, and each push makes every consumer start again. */
int ring_attach(struct store *store, struct table_state *table);
void ring_detach(struct shared_state *shared, struct table_state *table);

/* A vacancy is an entry that has left a tree which some consumer groups rows by. */
bool ring_wants_vacancies(struct shared_state *shared, const struct table_state *table, uint64_t tree);
void ring_push_vacancy(struct shared_state *shared, struct table_state *table, uint64_t tree,
                       struct slice key);

static inline void ring_push(struct shared_state *shared, struct table_state *table, struct slice key)
{
    ring_push_vacancy(shared, table, 0, key);
}

/* Says that any row may have changed. */
void ring_invalidate(struct table_state *table);

static inline bool ring_has_lost(const struct table_state *table, uint64_t position)
{
    return position < table->ring_tail;
}

/* Reads the key at a position that is before the head and not lost, and moves the position on. The tree
 * is 0 if the key is a row's. */
int ring_read(const struct shared_state *shared, const struct table_state *table, uint64_t *position,
              struct buffer *key, uint64_t *vacated_tree);

/* The waiting consumer that has seen least, if there is one that has not seen everything. */
struct table_use *ring_hindmost_waiter(struct shared_state *shared, const struct table_state *table);

/* Wakes up to `count` waiting consumers, each of which then owes a hand-off (queue/wakeup_handoff.h). */
void ring_wake_consumers(struct store *store, struct table_state *table, uint64_t count);

#endif
