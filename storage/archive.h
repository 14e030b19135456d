/* The archive: a directory that gets a copy of the log, from which a backup can be brought up to any moment.
 *
 *     wal.ID.N    generation N of the database with that id, as in wal/record.h
 *     run.ID      the runs that those name */
#ifndef STORAGE_ARCHIVE_H
#define STORAGE_ARCHIVE_H

#include "storage/store.h"

#define ARCHIVE_FILE "archive"

struct file_name archive_log_name(uint64_t database_id, uint64_t generation);

static inline uint64_t archive_generation(uint64_t position)
{
    return position >> 32;
}

/* By the first process in, once the log is replayed: finds whether there is an archive, which is to be given
 * the log from this generation. */
int archive_load(struct store *store, uint64_t oldest_generation, bool was_closed);

/* Copies what the archive lacks. Any number of processes may do so at once. */
int archive_catch_up(struct store *store);

#endif
