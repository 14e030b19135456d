/* The change logs of all tables, in one tree. A commit appends to a log only if a subscriber or a
 * subscription follows it, and the merge drops what they have all let go. A log's id is its table's, with
 * its kind in the top bits.
 *
 *     log (8), commit (8), order of the row's first write (8)
 *         -> 0, 1, enum log_action (1), time (8), counted table key, [difference], row
 *
 *     'G' log (8), in the system tree -> rows (8) and bytes (8) that have ever been logged
 *
 * Only an update in LOG_CHANGES has a difference: how many bytes the old row shares with the new at their
 * start and at their end, as varints, and then its own bytes between those, counted. A delete's row is the
 * old one. A log with subscriptions has the 'G' record, so a backlog can be measured after a crash without
 * reading it.
 *
 * Format 1 has no such record, action or time. Its entries begin with the two totals before their commit,
 * as varints, which are never 0 and 1. */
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

static inline uint64_t log_id(uint64_t table, enum log_kind kind)
{
    return table | (uint64_t)kind << 62;
}

static inline struct slice log_key(struct log_key *key, uint64_t log, struct log_position position)
{
    put_u64(key->bytes, log);
    put_u64(key->bytes + sizeof log, position.commit);
    put_u64(key->bytes + 2 * sizeof log, position.order);
    return slice_of(key->bytes, sizeof key->bytes);
}

static inline bool log_is_before(struct log_position a, struct log_position b)
{
    return a.commit < b.commit || (a.commit == b.commit && a.order < b.order);
}

/* The numbers are stored. */
enum log_action {
    LOG_UNKNOWN,
    LOG_INSERT,
    LOG_UPDATE,
    LOG_DELETE,
    LOG_SNAPSHOT /* never stored */
};

/* As CHANGE_KIND has it, or NULL. */
const char *log_action_name(enum log_action action);

struct log_entry {
    struct log_position position;
    enum log_action action;
    int64_t time; /* of its commit, in UTC; or 0 */
    struct record record;
    struct slice old_row;  /* empty if it has none */
    uint64_t shared_start; /* the bytes of the new row that `old_row` lacks until log_complete_old_row */
    uint64_t shared_end;
    uint64_t bytes;         /* that it takes */
    struct log_size before; /* in format 1 */
};

/* False if the bytes are damaged. */
bool log_read_entry(const struct tree_entry *stored, struct log_entry *entry);

/* Makes the old row of an entry that has been read whole, in `room` if need be. */
int log_complete_old_row(struct log_entry *entry, struct buffer *room);

/* Appends the stored value of an entry. */
int log_encode(struct buffer *out, const struct log_entry *entry);

static inline void log_pass(struct log_mark *mark, const struct log_entry *entry)
{
    mark->position = (struct log_position){ entry->position.commit, entry->position.order + 1 };
    mark->passed.rows++;
    mark->passed.bytes += entry->bytes;
    mark->time = entry->time;
}

/* A mark as numbers, in the order in which they are stored. */
enum {
    MARK_FIELDS = 5
};

static inline void log_mark_to_fields(const struct log_mark *mark, uint64_t fields[MARK_FIELDS])
{
    fields[0] = mark->position.commit;
    fields[1] = mark->position.order;
    fields[2] = mark->passed.rows;
    fields[3] = mark->passed.bytes;
    fields[4] = (uint64_t)mark->time;
}

static inline struct log_mark log_mark_of_fields(const uint64_t fields[MARK_FIELDS])
{
    return (struct log_mark){ { fields[0], fields[1] }, { fields[2], fields[3] }, (int64_t)fields[4] };
}

/* The first commit of which nothing lies before the mark. */
static inline uint64_t log_first_commit(const struct log_mark *mark)
{
    return mark->position.commit + (mark->position.order != 0);
}

/* Adds an entry to a batch, and sets its `bytes`. If its commit is 0, it gets the batch's number and time. */
int log_add_to_batch(struct backend *backend, struct write_batch *batch, uint64_t table, enum log_kind kind,
                     struct log_entry *entry, bool has_new_syskey);

/* ---- Under the latch ---- */

/* The first place that anyone needs, or LOG_END. */
struct log_position log_hindmost(struct shared_state *shared, const struct table_state *table,
                                 enum log_kind kind);

bool log_has_subscription(struct shared_state *shared, const struct table_state *table, enum log_kind kind);

/* Adds the log's totals to a batch, or their deletion if it has no subscription. */
int log_store_size(struct shared_state *shared, struct write_batch *batch, const struct table_state *table,
                   enum log_kind kind);

static inline bool log_is_past_limit(const struct table_state *table, const struct table_use *use)
{
    return table->logged[use->subscriber.log].bytes >
           use->subscriber.mark.passed.bytes + use->subscriber.limit;
}

/* After a commit that appended: wakes the subscribers, and cuts off those that are too far behind. */
void log_announce(struct backend *backend, struct table_state *table, enum log_kind kind);

/* Works out the totals of a subscription's log from the store. */
int log_measure(struct backend *backend, const struct table_use *subscription);

/* Of a channel cursor's use, or a subscription's. */
struct backlog log_backlog(const struct table_state *table, const struct table_use *use);

/* The time of the first entry that it has not read: 0 if that is not known, and STATUS_END if there is none.
 */
int log_next_time(struct backend *backend, const struct table_use *use, int64_t *time);

#endif
