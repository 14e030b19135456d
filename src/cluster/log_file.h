/* What Raft keeps on disk: the node's identity, term and vote, a snapshot, and the entries after that.
 *
 * They are in one of two files, raft.0 and raft.1. To trim the log, all that is still needed is written at
 * the start of the other, which takes over with that one sync. So a snapshot and a truncation cannot meet
 * half way. */
#ifndef CLUSTER_LOG_FILE_H
#define CLUSTER_LOG_FILE_H

#include <raft.h>
#include <sys/types.h>

#include "net/bytes.h"

#define WAYS_OUT                                                                                             \
    "If the other nodes have a leader, move the directory aside and start again. If not, see "               \
    "--force-new-cluster."

struct node_state {
    raft_id id; /* 0 if the node has no log yet */
    uint64_t cluster_id;
    raft_term term;
    raft_id vote;
};

/* Whatever gives false has logged why, and nothing more can be written. */
struct log_file {
    const char *path;    /* of the directory */
    const char *address; /* of the node, or NULL for any */
    size_t kept_bytes;   /* of a file that is used again */

    struct node_state state;
    struct bytes snapshot; /* as put_snapshot has it; or empty */
    raft_index snapshot_index;
    raft_term snapshot_term;
    int64_t snapshot_commit;
    struct raft_entry *entries; /* after that, as they were loaded; until libraft takes them */
    size_t entry_count;

    int files[2];
    uint64_t epoch;
    off_t offset;
    off_t size;
    struct bytes record; /* that the next flush writes */
    bool has_failed;
    bool is_damaged; /* so that only some entries were loaded */
};

/* Set the first three, and zero the rest. Close it even if this fails. */
bool log_file_open(struct log_file *file);
void log_file_close(struct log_file *file);

bool log_file_exists(const char *directory);

/* Removes the files, once it has been opened. */
bool log_file_remove(struct log_file *file);

/* NULL if there is none, or no memory. */
struct raft_snapshot *log_file_snapshot(const struct log_file *file);

/* These count from the next flush. */
void log_file_put_state(struct log_file *file);
void log_file_put_entry(struct log_file *file, const struct raft_entry *entry);
void log_file_truncate(struct log_file *file, raft_index first_dropped);

/* Begins the other file, with the state and no entries. If the snapshot is NULL, it keeps the last. */
void log_file_restart(struct log_file *file, const struct raft_snapshot *snapshot);

bool log_file_flush(struct log_file *file);

#endif
