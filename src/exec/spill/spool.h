/* A sequence of byte records that is appended to and then read. It stays in memory while it is small, and
 * otherwise goes to a file in the budget's directory that has no name, so that nothing can be left behind. */
#ifndef EXEC_SPILL_SPOOL_H
#define EXEC_SPILL_SPOOL_H

#include "base/budget.h"
#include "base/buffer.h"
#include "base/diag.h"

/* A place in a spool. Zeroed, it is at the start; `position` may be set to any that spool_end has given. */
struct spool_reader {
    uint64_t position;
    size_t read_size; /* bytes to ask of the file at a time, or 0 for what suits reading straight through */
    struct buffer window;
    uint64_t window_start;
    size_t held;
};

/* Start as { .diag = diag, .budget = budget }. */
struct spool {
    struct diag *diag;
    struct budget *budget;
    uint64_t count; /* of records */
    bool has_file;
    int file;
    uint64_t file_size;
    struct buffer tail; /* the records that follow those of the file */
    size_t held;
    struct spool_reader reader;
};

/* Appending is allowed between reads too. A record that fails is not added, and the rest can be read. */
int spool_append(struct spool *spool, struct slice record);

/* Appends one record: `first` as take_counted reads it, then `second`. */
int spool_append_pair(struct spool *spool, struct slice first, struct slice second);

/* The position of the next record to be appended. */
static inline uint64_t spool_end(const struct spool *spool)
{
    return spool->file_size + spool->tail.length;
}

/* STATUS_OK with the next record, or STATUS_END. It lasts until the next append, or read by that reader. */
int spool_read(struct spool *spool, struct spool_reader *reader, struct slice *record);
int spool_read_pair(struct spool *spool, struct spool_reader *reader, struct slice *first,
                    struct slice *second);
/* For a reader of the spool's earlier contents: goes to the start of the present ones. */
static inline void spool_reader_restart(struct spool_reader *reader)
{
    reader->position = 0;
    reader->window.length = 0;
}

void spool_reader_free(struct spool *spool, struct spool_reader *reader);

/* The same with the spool's own reader. */
static inline int spool_next(struct spool *spool, struct slice *record)
{
    return spool_read(spool, &spool->reader, record);
}

static inline void spool_rewind(struct spool *spool)
{
    spool->reader.position = 0;
}

/* Both leave it empty and ready. Clearing keeps a little memory for the next use. */
void spool_clear(struct spool *spool);
void spool_free(struct spool *spool);

#endif
