/* A consumer finds and locks the rows of an embedded DELETE or UPDATE: each time, the first that qualifies
 * and is available at that moment. It reads the table itself and pins nothing. */
#ifndef TXN_QUEUE_CONSUMER_H
#define TXN_QUEUE_CONSUMER_H

#include "txn/lock/lock.h"

struct key_range;
struct layout;
struct record;
struct streams;
struct consumer;
struct snapshot;

/* Which entries of which key, in which order. */
struct scan_order {
    const struct layout *layout;
    int key;
    bool backward;
    int ordered_parts; /* going backward, entries that agree in this many parts still come ascending */
    int range_count;
    const struct key_range *ranges; /* ascending and disjoint */
};

/* ORDERED PER and AT MOST n PER: rows that agree in the first parts of one key form a group. */
struct grouping {
    int key;
    int parts;        /* 0 if there are no groups */
    int limit;        /* that n, or 0 */
    bool is_in_order; /* the entries of a group are in the order of the table key; with a limit, in that of
                         the scan */
};

struct verdict {
    bool holds;
    bool is_uncomputable; /* it does not hold, because the test failed on this row */
    int64_t until; /* when that may change with no commit, or the time it was given if that is earlier */
};

struct consumer_options {
    struct scan_order order;
    enum row_mode mode;
    bool is_stream;
    bool after_last_row;
    bool skip_held;
    bool marks_writes; /* the statement writes rows of this table, and must not take those again */

    struct grouping grouping;

    const int64_t *now; /* the clock that rows are tested by, in UTC */
    int (*qualifies)(void *context, const struct record *record, struct verdict *verdict);

    /* Optional: no row qualifies before this time,
     * which never falls from one row of `due_order` to the next. */
    int (*comes_due)(void *context, const struct record *record, int64_t *time);
    struct scan_order due_order;

    void *context;
    bool test_is_costly;                  /* so `qualifies` is called outside the latch */
    uint64_t test_hash;                   /* equal for consumers to whom the same rows qualify; or 0 */
    const struct snapshot *test_snapshot; /* if `qualifies` reads tables, which is costly */
    int watched_count;                    /* a commit to one of these tables wakes the connection */
    const uint64_t *watched;
};

/* What the options point to must outlive the consumer. */
int consumer_open(struct streams *streams, const struct consumer_options *options,
                  struct consumer **consumer);
void consumer_close(struct consumer *consumer);

/* A statement that takes one row each time it is run need not pass the same rows again. Parking is false if
 * the consumer has passed none, or a new one would take other rows. */
bool consumer_park(struct consumer *consumer);
void consumer_resume(struct consumer *consumer);

/* STATUS_OK with the row locked, and the table too; the record is valid until the next call. With no row,
 * STATUS_WAIT for a stream and STATUS_END otherwise; STATUS_WAIT also if a lock is in the way. STATUS_AGAIN
 * if the catalog is no longer at `schema_version`, the test's snapshot is older than the row, or
 * others are to have a turn at the latch.
 *
 * Without `may_sleep` the caller will do other things first,
 * so it is in no deadlock and no lock times out. */
int consumer_take(struct consumer *consumer, uint64_t schema_version, bool may_sleep, struct record *record);

/* What is about to be written for the row last taken may be taken again, in spite of `marks_writes`. */
void consumer_unmark_write(struct consumer *consumer);

/* The step of the last take is about to be undone, and its row is to come again. */
int consumer_untake(struct consumer *consumer);

/* Rows that did not qualify may do so now. */
void consumer_rewind(struct consumer *consumer);

/* The same, and the test may no longer be like that of consumers who open now. */
void consumer_note_alter(struct consumer *consumer);

#endif
