/* The write-ahead log on disk. Each generation has one file, wal.N, of a header and then a record for each
 * commit. Numbers are in the machine's byte order, and each record starts at a multiple of 8.
 *
 *     | struct wal_header | struct record_header | entries (entry.h) | struct record_header | ...
 *
 * A record's checksum is seeded with the checksum before it, and a file's header names the last checksum of
 * the file before. So the log ends at the first record that does not fit, whatever a power cut has torn and
 * whatever an earlier use of the file has left after it. */
#ifndef STORAGE_WAL_RECORD_H
#define STORAGE_WAL_RECORD_H

#include "storage/os/directory.h"

#define WAL_PREFIX "wal."

/* Numbers that are never given out twice. The order is stored. */
enum counter {
    COUNTER_COMMIT,
    COUNTER_SYSKEY,
    COUNTER_OBJECT,
    COUNTER_WRITER,
    COUNTER_COUNT
};

/* The end of some stretch of the log. */
struct log_end {
    uint64_t commit;
    uint64_t checksum;
};

struct wal_header {
    uint64_t checksum; /* of the rest */
    uint64_t database_id;
    uint64_t generation;
    uint64_t salt; /* so that a file which is begun again makes its old records void */
    struct log_end previous;
};

struct record_header {
    uint64_t checksum; /* of the rest, and of the entries */
    uint64_t length;   /* with this header */
    int64_t time;      /* UTC, in microseconds */
    uint64_t syskey_shift;
    uint64_t last[COUNTER_COUNT]; /* that have been given out; the first is this commit's number */
};

static inline size_t record_size(uint64_t length)
{
    return (length + 7) & ~UINT64_C(7);
}

/* Of bytes that begin with room for it. */
uint64_t checksum_after(uint64_t previous, const void *bytes, size_t length);

uint64_t random_id(void);

/* Reads a log file from one record to the next. Set the first two, and zero the rest. */
struct wal_reader {
    const struct directory *directory;
    struct diag *diag;

    uint64_t end_before; /* if it is set: the log is taken to end before this commit */

    struct file_name name;
    int fd;
    struct wal_header header;
    struct log_end end;   /* as of the last record given */
    uint64_t last_offset; /* where that begins, or 0 */
    uint64_t offset;

    struct buffer bytes; /* of the file, from `bytes_offset` on */
    uint64_t bytes_offset;
    size_t read_ahead;
};

/* STATUS_END if the file has no header of this generation. Close it whatever the outcome. */
int wal_reader_open(struct wal_reader *reader, struct file_name name, uint64_t generation);
void wal_reader_close(struct wal_reader *reader);

/* Goes on after the record that an earlier reader found at this offset. */
int wal_reader_resume(struct wal_reader *reader, uint64_t last_offset);

/* A whole record, aligned and valid until the next call; or STATUS_END. */
int wal_reader_next(struct wal_reader *reader, const struct record_header **record);

static inline struct slice record_entries(const struct record_header *record)
{
    return slice_of(record + 1, record->length - sizeof *record);
}

#endif
