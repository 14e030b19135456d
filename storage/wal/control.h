/* The control file, which says what the trees on disk hold and so where the log is to be replayed from. Its
 * records each lie in one sector, which a disk writes whole or not at all.
 *
 *     at 0       struct checkpoint    written by the holder of the merge latch
 *     at 4096    struct ceilings      written by the holder of the latch
 *     at 8192    struct replica_mark  only in a replica, and written by its host */
#ifndef STORAGE_WAL_CONTROL_H
#define STORAGE_WAL_CONTROL_H

#include "storage/wal/record.h"

#define CONTROL_FILE "control"

/* The place in another database's log at which a backup was taken. */
struct origin {
    uint64_t database_id; /* 0 if this is no backup, or has been written since */
    uint64_t generation;
    struct log_end end;
    int64_t time;
};

struct checkpoint {
    uint64_t checksum;
    uint64_t database_id;
    uint64_t generation; /* the first that is not in the trees */
    struct log_end end;  /* of the one before */
    uint64_t next[COUNTER_COUNT];
    uint64_t is_closed; /* the last process out wrote it, so no number has been lost */
    struct origin origin;
};

/* No counter has reached these. After a crash they go on from here. */
struct ceilings {
    uint64_t checksum;
    uint64_t generation; /* that was being written */
    uint64_t values[COUNTER_COUNT];
};

/* No later commit is replayed, unless the crash header says that it was confirmed. */
struct replica_mark {
    uint64_t checksum;
    uint64_t confirmed;
};

/* The file appears whole. */
int control_create(const struct directory *directory, struct diag *diag, struct checkpoint checkpoint);

int control_read(const struct directory *directory, struct diag *diag, struct checkpoint *checkpoint,
                 struct ceilings *ceilings);

/* These sync it too. */
int control_write_checkpoint(const struct directory *directory, struct diag *diag,
                             struct checkpoint checkpoint);
int control_write_ceilings(const struct directory *directory, struct diag *diag, struct ceilings ceilings);

/* STATUS_END if the database is no replica. */
int control_read_mark(const struct directory *directory, struct diag *diag, uint64_t *confirmed);
int control_write_mark(const struct directory *directory, struct diag *diag, uint64_t confirmed);

#endif
