/* What a cursor and the operators that stream, lock and change rows know of each other. */
#ifndef EXEC_QUEUE_QUEUE_H
#define EXEC_QUEUE_QUEUE_H

#include "exec/run.h"
#include "txn/mvcc/snapshot.h"

struct snapshot;
struct stall;
struct references;

struct queue_run {
    /* Set by the cursor. */
    struct catalog **latest_catalog; /* the connection's */
    int read_count;                  /* the tables of run->snapshot */
    const uint64_t *read_tables;
    int cursor_number;        /* for its locks; 0 if the statement is no cursor */
    int64_t take_limit;       /* take no row while this many are unacknowledged; 0 for no limit */
    int64_t deadline;         /* of this fetch's search for a row, or FOREVER */
    int64_t lock_deadline;    /* of its waits for the other locks that a row needs */
    bool may_sleep;           /* the caller will, if it is told to wait */
    struct slice current_key; /* of the row that WHERE CURRENT OF means, as of `row_seen` */

    /* Set by the operators, and reset by the cursor. */
    int64_t changed_rows;
    int64_t unacknowledged_rows;
    bool holds_locks;                 /* of SCOPE_CURSOR */
    int64_t fetch_rows;               /* stream rows that this fetch has read */
    uint64_t row_number;              /* counts the calls of stream_begin_row */
    uint64_t row_began;               /* the step of the last of those */
    bool repeats_row;                 /* see REDO_NOW */
    bool streams_pause;               /* a stream is to say that it would wait, rather than begin a row */
    uint64_t row_step;                /* that took the row whose matches are being returned */
    bool row_was_undone;              /* set by the cursor: the rest of those matches are to be dropped */
    bool row_is_unused;               /* the dequeue's last row has given no result so far */
    const struct source *row_in_hand; /* whose slots hold the row last taken, or NULL */
    struct read_point row_seen;       /* when the row that the cursor is on had the key in its record */

    /* For a union of streams and plain arms: the state that those arms read, and how many have yet to finish.
     * NULL and 0 for any other statement. */
    struct snapshot *start;
    int plain_arms;
    int plain_arms_left;

    struct catalog *catalog;       /* a reference to the last catalog that the plan was found to fit */
    struct references *references; /* foreign keys' work for the statement's end; NULL until there is any */
    bool is_nested; /* the statement is part of such work, and `references` is that of the one it is for */
};

static inline bool queue_commits_before_waiting(const struct queue_run *queue)
{
    return queue->take_limit > 0 && queue->unacknowledged_rows > 0;
}

static inline bool queue_may_sleep(const struct queue_run *queue)
{
    return queue->may_sleep && !queue_commits_before_waiting(queue);
}

static inline bool queue_is_at_take_limit(const struct queue_run *queue)
{
    return queue->take_limit > 0 && queue->unacknowledged_rows >= queue->take_limit;
}

/* True once after REDO_NOW. */
static inline bool queue_repeats_row(struct queue_run *queue)
{
    bool repeats = queue->repeats_row;
    queue->repeats_row = false;
    return repeats;
}

static inline void queue_note_take(struct queue_run *queue, uint64_t step)
{
    queue->unacknowledged_rows++;
    queue->row_step = step;
}

/* ERR_TABLE_LOST if DDL has changed a table or dropped an index that the plan reads. Costs nothing when the
 * catalog has not changed. */
int stream_check_catalog(struct run *run);

/* Before looking for a stream's next row. From here on, a wait for a lock that the fetch has no time for
 * gives STATUS_LATE. */
void stream_begin_row(struct run *run);

/* Undoes all since stream_begin_row. It is no failure, so SET ON ROLLBACK does not count it. */
int stream_put_back(struct run *run, struct stall *stall);

/* Before looking for a stream's next row: STATUS_WAIT if the fetch may not sleep and the lock that sent the
 * last one back is still held. Putting a row back wakes the connection, so an event loop that took it again
 * each time would never rest. */
int stream_check_stall(struct run *run, struct stall *stall);

/* Before looking for a stream's next row: STATUS_WAIT if the fetch has used up its time on rows that came to
 * nothing. */
int stream_check_deadline(struct run *run);

/* Brings the other tables and the clock up to the present, for one stream row. */
int stream_move_on(struct run *run);

/* Adds the key of the row in a source's slots to the error's message. */
void queue_name_row(struct run *run, const struct source *source);

/* For a condition on the row in the slots that changes at most once: lowers *time to when it does. */
int foresee_change(struct op *op, const struct expr *test, int64_t *time);

/* Whether it is true at that time. It is not if the row's values make it fail. */
int foresee_holds_at(struct op *op, const struct expr *test, int64_t time, bool *holds);

/* For one that is true at *time: moves that back to when it came true, if it ever was not. */
int foresee_past_truth(struct op *op, const struct expr *test, int64_t *time);

/* For one that comes true with time: when, which is now if it is true or fails already; or FOREVER. */
int foresee_truth(struct op *op, const struct expr *test, int64_t *time);

#endif
