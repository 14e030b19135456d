/* libraft's raft_io, on our links and our log file. libraft's own has no TLS, and loses entries where a
 * truncation meets a snapshot.
 *
 * Writes are gathered until io_settle, which syncs them and then tells libraft. Nothing but more entries of
 * the same term is handed to libraft while any are outstanding. */
#ifndef CLUSTER_IO_H
#define CLUSTER_IO_H

#include "cluster/log_file.h"
#include "cluster/transport.h"

/* In milliseconds. */
enum {
    ELECTION_TIMEOUT = 800, /* and up to as much again, at random */
    HEARTBEAT_INTERVAL = 50,
};

enum {
    ENTRY_OVERHEAD = 64 /* bytes that an entry counts for, beyond its own, in the size of the log */
};

/* Set the first three, and zero the rest. */
struct io {
    struct raft *raft;
    struct log_file *log;
    struct transport *transport;

    /* The owner keeps these up to date. */
    int64_t saved_commit; /* that the database has on disk */
    bool is_congested;    /* so it takes no more entries */

    /* And looks at these. */
    struct peer *copy_source; /* a leader whose snapshot is beyond the database; or NULL */
    bool must_restart;
    raft_index last_change; /* of the configuration */

    struct raft_io calls;
    raft_io_tick_cb tick;
    raft_io_recv_cb receive;
    int64_t started_at;
    struct bytes completions;
    bool is_answering_snapshot;
    struct {
        struct raft_io_snapshot_put *request; /* or NULL */
        const struct raft_snapshot *snapshot;
    } trim;
};

/* For raft_init. raft_close releases what this takes. */
struct raft_io *io_start(struct io *io);

void io_receive(struct io *io, struct peer *from, struct reader *body);
void io_tick(struct io *io);

/* Syncs the log, and tells libraft of all that is done. False if the log has failed. */
bool io_settle(struct io *io);

/* Of an entry in memory, or of the snapshot; else 0. */
raft_term io_term_at(const struct io *io, raft_index index);

/* For a leader: until when no other node can be elected, in milliseconds. */
int64_t io_lease(struct io *io);

/* For a leader: tells the followers what has been committed, without waiting for the next heartbeat. */
void io_announce_commit(struct io *io);

#endif
