/* Appending to the write-ahead log, and syncing it. */
#ifndef STORAGE_WAL_WAL_H
#define STORAGE_WAL_WAL_H

#include <stdalign.h>

#include "storage/os/file.h"
#include "storage/region/handle.h"
#include "storage/wal/record.h"

/* One generation's file. */
struct wal_file {
    struct wal_header header;
    uint64_t last_offset; /* of its last record, or 0; storing it is what appends one */
    uint64_t offset;      /* after that; 0 while the file has not been begun */
    struct log_end end;
    uint64_t allocated;
    uint64_t written; /* its blocks have been written this far, if only with zeros */
};

/* In shared memory. What is not atomic is guarded by the latch. */
struct wal_state {
    _Atomic uint64_t generation; /* that is being written */
    struct wal_file files[2];    /* its file and the one before, each at its generation modulo 2 */
    _Atomic uint64_t written;    /* the last commit */

    alignas(CACHE_LINE) _Atomic uint64_t durable; /* every commit up to this one is on disk */
    _Atomic uint64_t unsynced_generation;         /* no earlier one needs syncing */
    _Atomic int64_t leader_since;
    _Atomic int64_t sync_time;      /* of the last round */
    _Atomic int64_t next_gathering; /* no leader waits for more commits before this time */
    _Atomic uint32_t round;
    atomic_bool has_waiters;
    atomic_bool was_shared; /* the last round had waiters */
    atomic_int error;       /* of the sync that the crash header tells of */
};

/* One process's. */
struct wal {
    const struct directory *directory;
    struct wal_state *state;
    struct crash_header *crash;
    struct mapping mapping; /* guarded by the latch */
    uint64_t mapped_generation;
};

static inline struct wal_file *wal_file_of(const struct wal *wal, uint64_t generation)
{
    return &wal->state->files[generation % 2];
}

static inline struct wal_file *wal_present_file(const struct wal *wal)
{
    return wal_file_of(wal, wal->state->generation);
}

static inline void raise_mark(_Atomic uint64_t *mark, uint64_t to)
{
    uint64_t seen = *mark;
    while (seen < to && !atomic_compare_exchange_weak(mark, &seen, to))
        continue;
}

/* Makes sure that a generation's file exists and has its name on disk. The file of `retired`, unless that is
 * 0, is used again if it is there. But it replaces none, since a process whose freeze has failed may still
 * have that open. Needs no latch. */
int wal_prepare_file(struct wal *wal, struct diag *diag, uint64_t generation, uint64_t retired);

/* ---- Under the latch ---- */

/* Writes that file's header, so that it follows `previous`. It is not yet the present one. */
int wal_begin_file(struct wal *wal, struct diag *diag, uint64_t database_id, uint64_t generation,
                   struct log_end previous);

/* Fills in a record's checksum and writes it after the last. It counts from wal_advance on; but if the
 * process dies before that, wal_find_unfinished finds it. */
int wal_write(struct wal *wal, struct diag *diag, struct record_header *record, bool will_sync);
void wal_advance(struct wal *wal, const struct record_header *record);

/* After a holder of the latch has died: STATUS_END, or the record that it wrote and did not advance over. */
int wal_find_unfinished(struct wal *wal, struct diag *diag, const struct record_header **record);

/* ---- sync.c: outside the latch ---- */

/* Returns once the commit is on disk. STATUS_AGAIN if a sync has failed, so that only a checkpoint will do.
 */
int wal_sync(struct wal *wal, struct wal_syncer *syncer, uint64_t commit);

/* A checkpoint has made the generations before this one durable, which end in this commit. */
void wal_note_checkpoint(struct wal *wal, uint64_t generation, uint64_t commit);

#endif
