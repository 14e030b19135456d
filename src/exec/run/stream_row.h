/* The row that a stream or an embedded statement has most recently produced. One such row may give many
 * results, as in a join, and until the first of them is returned it can still be put back. Others read
 * this structure, but only the functions here write it. */
#ifndef EXEC_RUN_STREAM_ROW_H
#define EXEC_RUN_STREAM_ROW_H

#include <stdbool.h>
#include <stdint.h>

struct run;
struct stall;

struct stream_row {
    uint64_t number;       /* counts the calls of stream_row_begin */
    uint64_t begun_in;     /* the transaction's step at the last of those */
    uint64_t taken_in;     /* the step that took it; 0 if it was only read, or has been committed */
    int64_t read_in_fetch; /* how many the present fetch has read */
    bool comes_again;      /* see REDO_NOW */
    bool was_undone;       /* by a rollback, so the rest of its results are to be dropped */
    bool is_pinned;        /* a stream is to give STATUS_WAIT rather than go on to another row */
};

/* Before looking for the next row. From here on, a lock that the fetch has no time to wait for gives
 * STATUS_LATE. */
void stream_row_begin(struct run *run);

/* The row has been found. If `is_taken`, it has left its queue or subscription and must be acknowledged. */
void stream_row_found(struct run *run, bool is_taken);

/* Undoes all since stream_row_begin, and notes the lock that was in the way. It is no failure, so SET ON
 * ROLLBACK does not count it. */
int stream_row_put_back(struct run *run, struct stall *stall);

static inline void stream_row_reset(struct stream_row *row)
{
    *row = (struct stream_row){ .number = row->number };
}

static inline void stream_row_begin_fetch(struct stream_row *row)
{
    row->read_in_fetch = 0;
}

/* Gives the earlier setting. */
static inline bool stream_row_pin(struct stream_row *row, bool is_pinned)
{
    bool was_pinned = row->is_pinned;
    row->is_pinned = is_pinned;
    return was_pinned;
}

static inline void stream_row_repeat(struct stream_row *row)
{
    row->comes_again = true;
}

/* True once after stream_row_repeat. */
static inline bool stream_row_repeats(struct stream_row *row)
{
    bool comes_again = row->comes_again;
    row->comes_again = false;
    return comes_again;
}

/* The transaction has undone this step and all later ones. */
static inline void stream_row_note_undo(struct stream_row *row, uint64_t step)
{
    row->was_undone |= row->taken_in != 0 && row->taken_in >= step;
}

static inline void stream_row_note_commit(struct stream_row *row)
{
    row->taken_in = 0;
}

#endif
