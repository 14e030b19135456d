/* The change logs of all tables, in one tree. A commit appends only if a subscriber or a subscription
 * follows the table, and the merge drops what they have all passed.
 *
 *     table (8), commit (8), order of the row's first write (8) -> 0, 0 (varints), counted table key, row
 *
 *     'G' table (8), in the system tree -> rows (8) and bytes (8) that have ever been logged
 *
 * A table with subscriptions has that record, so a backlog can be measured after a crash without reading
 * it. Format 1 has none, and instead has the totals before each commit in place of the two zeros. */
#ifndef TXN_CHANGELOG_CHANGE_LOG_H
#define TXN_CHANGELOG_CHANGE_LOG_H

#include "txn/changelog/subscription.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

struct backend;
struct tree_entry;
struct write_batch;

#define LOG_START ((struct log_position){ 0, 0 })
#define LOG_END ((struct log_position){ UINT64_MAX, UINT64_MAX })

struct log_key {
    char bytes[3 * sizeof(uint64_t)];
};

static inline struct slice log_key(struct log_key *key, uint64_t table, struct log_position position)
{
    put_u64(key->bytes, table);
    put_u64(key->bytes + sizeof table, position.commit);
    put_u64(key->bytes + 2 * sizeof table, position.order);
    return slice_of(key->bytes, sizeof key->bytes);
}

static inline bool log_is_before(struct log_position a, struct log_position b)
{
    return a.commit < b.commit || (a.commit == b.commit && a.order < b.order);
}

struct log_entry {
    struct log_position position;
    struct log_size before;
    uint64_t bytes;
    struct record record;
};

/* False if the bytes are damaged. */
bool log_read_entry(const struct tree_entry *stored, struct log_entry *entry);

static inline void log_pass(struct log_mark *mark, const struct log_entry *entry)
{
    mark->position = (struct log_position){ entry->position.commit, entry->position.order + 1 };
    mark->passed.rows++;
    mark->passed.bytes += entry->bytes;
}

/* Adds a row of a commit that has no number yet to its batch, and gives the size of its entry. */
int log_add_to_batch(struct backend *backend, struct write_batch *batch, uint64_t table, uint64_t order,
                     const struct record *record, bool has_new_syskey, uint64_t *bytes);

/* Whether the table's next commit is likely to need its log. Needs no latch. */
static inline bool log_seems_followed(const struct table_state *table)
{
    return __atomic_load_n(&table->uses[USE_SUBSCRIBER], __ATOMIC_RELAXED) != 0 ||
           __atomic_load_n(&table->uses[USE_SUBSCRIPTION], __ATOMIC_RELAXED) != 0;
}

/* ---- Under the latch ---- */

/* The first place that anyone needs, or LOG_END. */
struct log_position log_hindmost(struct shared_state *shared, const struct table_state *table);

/* Whether anyone needs what is committed from now on. */
bool log_is_followed(struct shared_state *shared, const struct table_state *table);

/* Adds the table's totals to a batch, or their deletion if it has no subscription. */
int log_store_size(struct write_batch *batch, const struct table_state *table);

static inline bool log_is_past_limit(const struct table_state *table, const struct table_use *use)
{
    return table->logged.bytes > use->subscriber.mark.passed.bytes + use->subscriber.limit;
}

/* After a commit that appended: wakes the subscribers, and cuts off those that are too far behind. */
void log_announce(struct backend *backend, struct table_state *table);

/* Works out table->logged from the store, given a mark from which on the log is whole. */
int log_measure(struct backend *backend, struct table_state *table, struct log_mark mark);

/* Of a channel cursor's use, or a subscription's. */
struct backlog log_backlog(const struct table_state *table, const struct table_use *use);

#endif
