/* Raft's messages, entries and snapshots as bytes, for links and for the log. A snapshot's data is only the
 * number of the commit that the database must have reached.
 *
 * What is taken is allocated as libraft frees it. If it cannot be, the reader is malformed. */
#ifndef CLUSTER_MESSAGE_H
#define CLUSTER_MESSAGE_H

#include <raft.h>

#include "net/bytes.h"

void put_entry(struct bytes *out, const struct raft_entry *entry);

/* The entry's bytes are left where they are. */
struct raft_entry take_entry(struct reader *in);

/* These make and read the data of a snapshot. */
bool snapshot_make_data(int64_t commit, struct raft_buffer **buffers, unsigned *count);
int64_t snapshot_commit(const struct raft_buffer *data);

void put_snapshot(struct bytes *out, const struct raft_snapshot *snapshot);
struct raft_snapshot *take_snapshot(struct reader *in); /* or NULL */
void snapshot_free(struct raft_snapshot *snapshot);

/* These leave out who it is from and for. */
void put_message(struct bytes *out, const struct raft_message *message);
bool take_message(struct reader *in, struct raft_message *message);

/* For one that is not given to libraft. Of AppendEntries it leaves a message with no entries. */
void message_free(struct raft_message *message);

#endif
