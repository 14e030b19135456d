/* The rows of one partition of a window, in a spool. They are all added, and then read by number, through as
 * many cursors as are wanted. Reading forward is quick, and any other move costs a few rows more. */
#ifndef EXEC_WINDOW_PARTITION_H
#define EXEC_WINDOW_PARTITION_H

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/status.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/spool.h"
#include "plan/plan.h"

struct partition {
    struct run *run;
    struct slot_codec codec;
    struct spool rows;    /* each is the number of its group of peers, and then the slots */
    struct buffer places; /* in the spool, of one row in every few */

    size_t held;
    int64_t count;
    uint64_t generation; /* counts the partitions */
};

/* Start from a zeroed one. */
struct row_cursor {
    struct spool_reader reader;
    uint64_t generation;
    int64_t number; /* of the row that it is on */
    int64_t group;
    struct slice row;
};

/* A zeroed partition, or one whose creation failed, can be freed. A freed one is empty and ready. */
int partition_create(struct partition *partition, struct run *run, struct slot_list slots);
void partition_clear(struct partition *partition);
void partition_free(struct partition *partition);

/* Adds the row in the slots. */
int partition_add(struct partition *partition, int64_t group);

/* Where a slot lies in the rows, for partition_read. */
int partition_field(const struct partition *partition, int slot);

int partition_move(struct partition *partition, struct row_cursor *cursor, int64_t number);

/* The row must be there. Its bytes last until the cursor moves. */
static inline int partition_seek(struct partition *partition, struct row_cursor *cursor, int64_t number)
{
    return cursor->number == number && cursor->generation == partition->generation
               ? STATUS_OK
               : partition_move(partition, cursor, number);
}

/* Of the row that the cursor is on. */
int partition_read(const struct partition *partition, const struct row_cursor *cursor, int field,
                   struct value *value);

static inline void row_cursor_free(struct partition *partition, struct row_cursor *cursor)
{
    spool_reader_free(&partition->rows, &cursor->reader);
    cursor->generation = 0;
}

#endif
